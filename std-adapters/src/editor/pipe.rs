//! Serving the editor's pipe, on a thread that does nothing else.

use std::io::{ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use super::BindError;
use crate::transport::{Endpoint, READ_LEN, Source};

/// The pipe is served until this is dropped.
pub(super) struct Served {
    is_done: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

/// The name comes from the peer, so it must not make us create just any file.
fn check_name(name: &str, is_on_this_machine: bool) -> Result<(), &'static str> {
    let is_windows_pipe = name.starts_with(r"\\.\pipe\");
    match (cfg!(windows), is_windows_pipe) {
        (true, true) => Ok(()),
        (true, false) => Err("it is not a local named pipe"),
        (false, true) => Err("it is a Windows pipe, and this is not Windows"),
        (false, false) if !name.starts_with('/') => Err("it is not an absolute path"),
        (false, false) if !is_on_this_machine => Err("the editor is on another machine"),
        (false, false) => Ok(()),
    }
}

impl Served {
    /// `take` gets the bytes as they come, and `None` at the end of each connection.
    pub(super) fn bind(
        name: &str,
        is_on_this_machine: bool,
        take: impl Fn(Option<&[u8]>) + Send + 'static,
    ) -> Result<Self, BindError> {
        check_name(name, is_on_this_machine)
            .map_err(|reason| BindError::Impossible(reason.into()))?;
        let mut source =
            Source::open(&Endpoint::Pipe(name.into())).map_err(|failure| {
                match failure.error.kind() {
                    ErrorKind::AddrInUse => BindError::Busy,
                    _ => BindError::Impossible(failure.to_string()),
                }
            })?;
        source.set_timeout(Some(Duration::ZERO));
        let is_done = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&is_done);
        let thread = std::thread::spawn(move || drain(source, take, &flag));
        Ok(Self { is_done, thread: Some(thread) })
    }
}

fn drain(mut source: Source, take: impl Fn(Option<&[u8]>), is_done: &AtomicBool) {
    let mut buffer = vec![0; READ_LEN];
    while !is_done.load(Ordering::Relaxed) {
        match source.read(&mut buffer) {
            Ok(len @ 1..) => take(Some(&buffer[..len])),
            Err(error) if error.kind() == ErrorKind::TimedOut => {}
            Ok(0) | Err(_) => take(None),
        }
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.is_done.store(true, Ordering::Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}
