//! The editor's end of the pipe.

use std::io::{self, ErrorKind, Write};
use std::time::Duration;

use super::Shared;
use crate::editor::lock;
use crate::stream::SessionId;

const RETRY: Duration = Duration::from_millis(100);

#[cfg(unix)]
fn connect(name: &str) -> io::Result<impl Write + use<>> {
    let stream = std::os::unix::net::UnixStream::connect(name)?;
    stream.set_write_timeout(Some(RETRY))?;
    Ok(stream)
}

#[cfg(not(unix))]
fn connect(name: &str) -> io::Result<impl Write + use<>> {
    std::fs::OpenOptions::new().read(true).write(true).open(name)
}

/// Connects for each session, and again after a failed write.
pub(super) fn run(shared: &Shared) {
    while !shared.is_done() {
        let wanted = {
            let model = lock(&shared.model);
            model
                .session()
                .filter(|_| model.can_connect())
                .map(|session| (session, model.pipe_name()))
        };
        match wanted.map(|(session, name)| (session, connect(&name))) {
            None => drop(shared.wait(lock(&shared.model), RETRY)),
            Some((_, Err(_))) => std::thread::sleep(RETRY),
            Some((session, Ok(pipe))) => {
                lock(&shared.model).is_connected = true;
                let _ = write_session(pipe, session, shared);
                lock(&shared.model).is_connected = false;
            }
        }
    }
}

fn write_session(mut pipe: impl Write, session: SessionId, shared: &Shared) -> io::Result<()> {
    let mut packet = Vec::new();
    while !shared.is_done() {
        let mut model = lock(&shared.model);
        if model.session() != Some(session) {
            break;
        }
        if !model.take_packet(&mut packet) {
            drop(shared.wait(model, RETRY));
            continue;
        }
        drop(model);
        let (_writing, mut rest) = (lock(&shared.writing), &packet[..]);
        while !rest.is_empty() && !shared.is_done() {
            match pipe.write(rest) {
                Ok(len) => rest = &rest[len..],
                Err(error)
                    if error.kind() == ErrorKind::WouldBlock
                        && lock(&shared.model).session() == Some(session) => {}
                Err(error) => {
                    lock(&shared.model).lose_connection(session);
                    return Err(error);
                }
            }
        }
    }
    Ok(())
}
