//! Reading from one client at a time, so that no client can wedge the listener.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::time::{Duration, Instant};

use super::connection::{Connection, Listener, idle, is_idle};

/// How many silent clients are kept. One more pushes out the oldest.
const MAX_WAITING: usize = 8;

/// How long a client must have been silent to lose its place to one that speaks. The editor sends
/// at least once a second.
const TAKEOVER: Duration = Duration::from_secs(2);

/// A client counts only once it has sent a byte. Each one's input ends with a read of 0.
pub(super) struct Server {
    pub(super) listener: Box<dyn Listener>,
    waiting: VecDeque<Box<dyn Connection>>,
    current: Option<Client>,
}

struct Client {
    connection: Box<dyn Connection>,
    /// The byte by which it became the current client, until that is passed on.
    first: Option<u8>,
    heard: Instant,
}

impl Server {
    pub(super) fn new(listener: Box<dyn Listener>) -> Self {
        Self { listener, waiting: VecDeque::new(), current: None }
    }

    pub(super) fn client(&mut self) -> Option<&mut Box<dyn Connection>> {
        self.current.as_mut().map(|client| &mut client.connection)
    }

    #[cfg(feature = "hub")]
    pub(super) const fn has_client(&self) -> bool {
        self.current.is_some()
    }

    #[cfg(feature = "hub")]
    pub(super) fn drop_client(&mut self) {
        self.current = None;
    }

    fn next_speaker(&mut self) -> Option<Client> {
        // A failure to accept concerns that one client.
        if let Ok(connection) = self.listener.accept() {
            self.waiting.push_back(connection);
        }
        for _ in 0..self.waiting.len() {
            let (mut connection, mut first) = (self.waiting.pop_front()?, [0]);
            match connection.read(&mut first) {
                Ok(1) => {
                    return Some(Client {
                        connection,
                        first: Some(first[0]),
                        heard: Instant::now(),
                    });
                }
                Err(error) if is_idle(&error) => self.waiting.push_back(connection),
                _ => {}
            }
        }
        self.waiting.drain(..self.waiting.len().saturating_sub(MAX_WAITING));
        None
    }
}

impl Read for Server {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.is_none() {
            self.current = self.next_speaker();
        }
        let Some(client) = &mut self.current else { return idle() };
        if let Some(byte) = client.first.take() {
            buffer[0] = byte;
            return Ok(1);
        }
        match client.connection.read(buffer) {
            Ok(len @ 1..) => {
                client.heard = Instant::now();
                Ok(len)
            }
            Err(error) if is_idle(&error) => {
                if client.heard.elapsed() >= TAKEOVER
                    && let Some(speaker) = self.next_speaker()
                {
                    self.current = Some(speaker);
                    return Ok(0);
                }
                Err(ErrorKind::WouldBlock.into())
            }
            // However a client goes, its input has ended, and the next one is welcome.
            Ok(0) | Err(_) => {
                self.current = None;
                Ok(0)
            }
        }
    }
}
