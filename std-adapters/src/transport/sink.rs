use std::fmt;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use super::connection::{Connection, Listener, idle, is_idle, retry};
use super::endpoint::Endpoint;
use super::error::OpenError;
use super::impatient::{Impatient, ImpatientConnection, Patience};
use super::open::{Opened, open_output};

/// An [`Endpoint`], opened for writing. It has no buffer.
///
/// A file is checked at once, and created or emptied only by the first write. So a job that fails
/// before then leaves no new file, and harms no old one. From then on it is synced twice a second.
///
/// A sink that listens waits for a client at its first write. When a write to a listener's client,
/// a TCP server or a serial port fails, the next write goes to a new connection, so start it at the
/// beginning of a packet.
///
/// ```
/// use std::io::{ErrorKind, Write};
/// use usot_std::transport::{Endpoint, Sink};
///
/// # let folder = tempfile::tempdir()?;
/// let file = Endpoint::File(folder.path().join("run.usot"));
/// Sink::open(&file)?.write_all(b"bytes")?;
/// assert_eq!(Sink::open(&file).unwrap_err().error.kind(), ErrorKind::AlreadyExists);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Sink {
    endpoint: Endpoint,
    output: Option<Box<dyn Connection>>,
    listener: Option<Box<dyn Listener>>,
    timeout: Option<Duration>,
    patience: Patience,
}

impl Sink {
    /// Checks the file, connects, or starts to listen. It never overwrites a file.
    pub fn open(endpoint: &Endpoint) -> Result<Self, OpenError> {
        Self::new(endpoint, open_output(endpoint, false))
    }

    /// Like [`open`](Self::open), but may overwrite a file that exists.
    pub fn overwrite(endpoint: &Endpoint) -> Result<Self, OpenError> {
        Self::new(endpoint, open_output(endpoint, true))
    }

    /// Like those, but a regular file is written under a hidden name beside it, until it is
    /// [committed](Self::commit). Dropping the sink before then leaves all as it was.
    #[cfg(feature = "recording")]
    pub fn staged(endpoint: &Endpoint, overwrite: bool) -> Result<Self, OpenError> {
        Self::new(endpoint, super::staged::open_staged(endpoint, overwrite))
    }

    fn new(endpoint: &Endpoint, opened: io::Result<Opened>) -> Result<Self, OpenError> {
        let mut sink = Self {
            endpoint: endpoint.clone(),
            output: None,
            listener: None,
            timeout: None,
            patience: Patience::until(|| false),
        };
        match opened.map(|opened| sink.attach(opened)) {
            Ok(()) => Ok(sink),
            Err(error) => Err(OpenError { endpoint: sink.endpoint, error }),
        }
    }

    fn attach(&mut self, opened: Opened) {
        match opened {
            Opened::Connection(connection) => self.output = Some(connection),
            Opened::Listener(listener) => self.listener = Some(listener),
        }
    }

    /// Makes a file exist under its name with all that has been written, even if that is nothing.
    pub fn commit(&mut self) -> io::Result<()> {
        self.output.as_mut().map_or(Ok(()), |output| output.commit())
    }

    /// What was opened.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// For `tcp-listen://`, what a peer should connect to, with the port that was really bound.
    pub fn peer_endpoint(&self) -> Option<Endpoint> {
        self.listener.as_ref()?.peer_endpoint()
    }

    /// Makes a write to a peer fail with [`io::ErrorKind::TimedOut`] after about this long, having
    /// taken nothing. Files and standard output always wait.
    pub fn set_timeout(&mut self, timeout: Option<Duration>) {
        self.timeout = timeout;
    }

    /// Makes a write fail once `is_ending` is true and the output has taken nothing for two seconds,
    /// so that a reader which is stuck cannot keep the program from ending. A disk is waited for.
    pub fn give_up_when(&mut self, is_ending: fn() -> bool) {
        self.patience = Patience::until(is_ending);
        let may_block = match &self.endpoint {
            Endpoint::File(path) => path.metadata().is_ok_and(|found| !found.is_file()),
            endpoint => !endpoint.is_live(),
        };
        if let Some(output) = self.output.take_if(|_| may_block) {
            self.output = Some(Box::new(ImpatientConnection(Impatient::new(output, is_ending))));
        }
    }

    fn persist<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> io::Result<T>) -> io::Result<T> {
        retry(self.timeout, || {
            let (start, result) = (Instant::now(), attempt(self));
            self.patience.judge(start, result)
        })
    }

    fn write_for_a_tick(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match (&self.output, &mut self.listener) {
            (Some(_), _) => {}
            (None, Some(listener)) => self.output = listener.accept().ok(),
            (None, None) => self.attach(open_output(&self.endpoint, false)?),
        }
        let Some(output) = &mut self.output else { return idle() };
        let result = output.write(bytes);
        if self.endpoint.is_live() && result.as_ref().is_err_and(|error| !is_idle(error)) {
            self.output = None;
        }
        result
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.persist(|sink| sink.write_for_a_tick(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.persist(|sink| sink.output.as_mut().map_or(Ok(()), |output| output.flush()))
    }
}

impl fmt::Debug for Sink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sink").field(&self.endpoint).finish()
    }
}
