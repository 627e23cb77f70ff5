//! The editor's end of the pipe.

use std::io::{self, ErrorKind, Write};
use std::time::Duration;

use usot_alloc::stream::SessionId;

use super::Shared;

const RETRY: Duration = Duration::from_millis(100);

#[cfg(unix)]
fn connect(name: &str) -> io::Result<impl Write + use<>> {
    crate::transport::socket::Stream::new(std::os::unix::net::UnixStream::connect(name)?)
}

#[cfg(not(unix))]
fn connect(name: &str) -> io::Result<impl Write + use<>> {
    std::fs::OpenOptions::new().read(true).write(true).open(name)
}

/// Connects for each session, and again after a failed write.
pub(super) fn run(shared: &Shared) {
    while !shared.is_done() {
        let wanted = {
            let model = shared.model.lock();
            model
                .session()
                .filter(|_| model.can_connect())
                .map(|session| (session, model.pipe_name()))
        };
        match wanted.map(|(session, name)| (session, connect(&name))) {
            None => _ = shared.changed.wait_for(&mut shared.model.lock(), RETRY),
            Some((_, Err(_))) => std::thread::sleep(RETRY),
            Some((session, Ok(pipe))) => {
                shared.model.lock().is_connected = true;
                let _ = write_session(pipe, session, shared);
                shared.model.lock().is_connected = false;
            }
        }
    }
}

fn write_session(mut pipe: impl Write, session: SessionId, shared: &Shared) -> io::Result<()> {
    let mut packet = Vec::new();
    while !shared.is_done() {
        let mut model = shared.model.lock();
        if model.session() != Some(session) {
            break;
        }
        if !model.take_packet(&mut packet) {
            shared.changed.wait_for(&mut model, RETRY);
            continue;
        }
        drop(model);
        let (_writing, mut rest) = (shared.writing.lock(), &packet[..]);
        while !rest.is_empty() && !shared.is_done() {
            match pipe.write(rest) {
                Ok(len) => rest = &rest[len..],
                Err(error)
                    if error.kind() == ErrorKind::WouldBlock
                        && shared.model.lock().session() == Some(session) => {}
                Err(error) => {
                    shared.model.lock().lose_connection(session);
                    return Err(error);
                }
            }
        }
    }
    Ok(())
}
