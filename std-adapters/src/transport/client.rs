//! Reading from a TCP server that may lose its power, and come back.

use std::io::{self, Read};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::connection::{idle, is_idle};
use super::socket::Stream;
use super::tcp;

/// A server that ends may reset its connection too, but does not fall silent for this long first.
const SILENCE: Duration = Duration::from_millis(500);
const RETRY: Duration = Duration::from_millis(250);

pub(super) struct Client {
    address: String,
    /// `None` while the server is lost.
    pub(super) stream: Option<Stream>,
    /// Connecting can take seconds, and a read must not.
    attempt: Option<JoinHandle<io::Result<Stream>>>,
    heard: Instant,
}

fn connect(address: &str) -> io::Result<Stream> {
    let stream = tcp::connect(address, tcp::CONNECT_TIMEOUT)?;
    // Keep-alive rests while a ping is unacknowledged, and Linux would repeat that for 15 minutes.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    stream.socket.set_tcp_user_timeout(Some(Duration::from_secs(10)))?;
    Ok(stream)
}

impl Client {
    pub(super) fn connect(address: &str) -> io::Result<Self> {
        let stream = Some(connect(address)?);
        Ok(Self { address: address.into(), stream, attempt: None, heard: Instant::now() })
    }

    fn connect_again(&mut self) {
        if let Some(attempt) = self.attempt.take_if(|attempt| attempt.is_finished()) {
            self.stream = attempt.join().ok().and_then(Result::ok);
            self.heard = Instant::now();
        } else if self.attempt.is_none() {
            let address = self.address.clone();
            self.attempt = Some(std::thread::spawn(move || {
                std::thread::sleep(RETRY);
                connect(&address)
            }));
        }
    }
}

impl Read for Client {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(stream) = &mut self.stream else {
            self.connect_again();
            return idle();
        };
        let result = stream.read(buffer);
        match &result {
            Ok(_) => self.heard = Instant::now(),
            Err(error) if !is_idle(error) && self.heard.elapsed() > SILENCE => self.stream = None,
            Err(_) => {}
        }
        result
    }
}
