//! The JSON contracts.

mod packet;
