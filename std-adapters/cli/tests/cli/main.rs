//! The `usot` command, run as a user runs it.

mod conformance;
mod run;
mod scene;
mod stream;
