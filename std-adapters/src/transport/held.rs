//! Keeping a header back until there is a result to follow it.

use std::io::{self, Seek, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tempfile::SpooledTempFile;

/// More than this waits in a temporary file.
const HELD_IN_MEMORY: usize = 1 << 20;

/// Keeps what is written from its output until the [`Hold`] is released, and loses it if that never
/// happens. A writer that begins with a header needs one to leave a [`Sink`](super::Sink)'s file alone.
///
/// ```
/// use std::io::Write;
/// use usot_std::transport::Held;
///
/// let mut file = Vec::new();
/// let (mut output, hold) = Held::new(&mut file);
/// writeln!(output, "time,x")?;
/// hold.release();
/// output.flush()?;
/// assert_eq!(file, b"time,x\n");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Held<W> {
    output: W,
    hold: Hold,
    held: Option<SpooledTempFile>,
}

/// Keeps a [`Held`] output shut. Dropping it does not release the output.
#[derive(Clone, Debug)]
pub struct Hold(Arc<AtomicBool>);

impl Hold {
    /// Lets the next write or flush pass on all that was held.
    pub fn release(&self) {
        self.0.store(true, Relaxed);
    }
}

impl<W: Write> Held<W> {
    /// Holds `output`.
    pub fn new(output: W) -> (Self, Hold) {
        let hold = Hold(Arc::default());
        let held = Some(SpooledTempFile::new(HELD_IN_MEMORY));
        (Self { output, hold: hold.clone(), held }, hold)
    }

    fn target(&mut self) -> io::Result<&mut dyn Write> {
        if let Some(mut held) = self.held.take_if(|_| self.hold.0.load(Relaxed)) {
            held.rewind()?;
            io::copy(&mut held, &mut self.output)?;
        }
        Ok(match &mut self.held {
            Some(held) => held,
            None => &mut self.output,
        })
    }
}

impl<W: Write> Write for Held<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.target()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.target()?.flush()
    }
}
