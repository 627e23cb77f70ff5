//! Outputs that cannot keep a program from ending.

use std::fmt;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use super::connection::{Connection, TICK, is_idle, retry};

const STUCK: Duration = Duration::from_secs(2);
/// A pipe makes room a page at a time, so a reader that is only slow shows after each.
const PIECE_LEN: usize = 4096;

/// Says when to give up on an output.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    is_ending: fn() -> bool,
    /// How long it has taken nothing.
    stuck: Duration,
}

impl Patience {
    pub(super) const fn until(is_ending: fn() -> bool) -> Self {
        Self { is_ending, stuck: Duration::ZERO }
    }

    /// Takes the result of an attempt that began at `start`, and waited a tick at most.
    pub(super) fn judge<T>(&mut self, start: Instant, result: io::Result<T>) -> io::Result<T> {
        // If the attempt took much longer, it was this process that stood still.
        let waited = start.elapsed().min(2 * TICK);
        let is_stuck = result.as_ref().is_err_and(is_idle);
        self.stuck = if is_stuck { self.stuck + waited } else { Duration::ZERO };
        if self.stuck > STUCK && (self.is_ending)() {
            return Err(io::Error::other("nobody reads it, and it is time to stop"));
        }
        result
    }
}

type Job<W> = Box<dyn FnOnce(&mut W) -> io::Result<()> + Send>;

/// Writes to what may block for ever, such as a pipe or a terminal, on a thread of its own.
///
/// A write waits until its bytes are written and flushed. It fails if the output has taken nothing
/// for two seconds and the program wants to end, and so do all that follow.
///
/// ```
/// use std::io::Write;
/// use usot_std::transport::Impatient;
///
/// let (_nobody_reads, pipe) = std::io::pipe()?;
/// let mut output = Impatient::new(pipe, || true);
/// assert!(output.write_all(&vec![0; 10_000_000]).is_err());
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Impatient<W> {
    jobs: Sender<Job<W>>,
    results: Receiver<io::Result<()>>,
    patience: Patience,
    is_busy: bool,
}

impl<W: Write + Send + 'static> Impatient<W> {
    /// `is_ending` says whether the program wants to end.
    pub fn new(mut output: W, is_ending: fn() -> bool) -> Self {
        let ((jobs, queue), (done, results)) = (channel::<Job<W>>(), channel());
        std::thread::spawn(move || queue.iter().try_for_each(|job| done.send(job(&mut output))));
        Self { jobs, results, patience: Patience::until(is_ending), is_busy: false }
    }

    fn run(&mut self, job: Job<W>) -> io::Result<()> {
        if self.is_busy {
            return self.patience.judge(Instant::now(), Err(ErrorKind::WouldBlock.into()));
        }
        self.is_busy = self.jobs.send(job).is_ok();
        let result = retry(None, || {
            let start = Instant::now();
            let result = self.results.recv_timeout(TICK).map_err(|error| match error {
                RecvTimeoutError::Timeout => ErrorKind::WouldBlock.into(),
                RecvTimeoutError::Disconnected => io::Error::other("its thread has ended"),
            });
            self.patience.judge(start, result)
        })?;
        self.is_busy = false;
        result
    }
}

impl<W: Write + Send + 'static> Write for Impatient<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = bytes.len().min(PIECE_LEN);
        let piece = bytes[..len].to_vec();
        self.run(Box::new(move |output| output.write_all(&piece).and_then(|()| output.flush())))?;
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<W> fmt::Debug for Impatient<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Impatient").finish_non_exhaustive()
    }
}

/// Standard output, a FIFO or a device, for a [`Sink`](super::Sink).
pub(super) struct ImpatientConnection(pub(super) Impatient<Box<dyn Connection>>);

impl Read for ImpatientConnection {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Ok(0)
    }
}

impl Write for ImpatientConnection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Connection for ImpatientConnection {
    fn commit(&mut self) -> io::Result<()> {
        self.0.run(Box::new(|output| output.commit()))
    }
}
