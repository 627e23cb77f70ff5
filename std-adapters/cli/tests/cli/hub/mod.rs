//! One source and many consumers, through real sockets, pipes and pseudo-terminals.

mod datagrams;
mod ends;
mod faults;
mod health;
mod keys;
mod peers;
#[cfg(target_os = "linux")]
mod ports;
mod programs;
mod time;
