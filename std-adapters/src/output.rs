//! Outputs that a job leaves alone until it has a result.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tempfile::SpooledTempFile;

/// More than this waits in a temporary file.
const HELD_IN_MEMORY: usize = 1 << 20;

/// An output that is opened by the first write. So a job that fails before then leaves no new file,
/// and harms no old one.
///
/// A writer that begins with a header needs a [`Hold`], which keeps even what is written back.
///
/// ```
/// use std::{fs::File, io::Write};
/// use usot_std::output::Deferred;
///
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("run.csv");
/// let mut output = Deferred::new({
///     let path = path.clone();
///     move || File::create(&path)
/// });
/// let hold = output.hold();
/// writeln!(output, "time,x")?;
/// assert!(!path.exists());
///
/// hold.release();
/// writeln!(output, "0,1")?;
/// output.finish()?;
/// assert_eq!(std::fs::read_to_string(path)?, "time,x\n0,1\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Deferred<W> {
    open: Option<Box<dyn FnOnce() -> io::Result<W> + Send>>,
    output: Option<W>,
    hold: Option<Hold>,
    held: SpooledTempFile,
}

/// Keeps a [`Deferred`] output shut. Dropping it does not release the output.
#[derive(Clone, Debug)]
pub struct Hold {
    is_released: Arc<AtomicBool>,
}

impl Hold {
    /// Lets the next write or flush open the output, and pass on all that was held.
    pub fn release(&self) {
        self.is_released.store(true, Relaxed);
    }
}

impl<W: Write> Deferred<W> {
    /// An output that calls `open` when it is first needed.
    pub fn new(open: impl FnOnce() -> io::Result<W> + Send + 'static) -> Self {
        let held = SpooledTempFile::new(HELD_IN_MEMORY);
        Self { open: Some(Box::new(open)), output: None, hold: None, held }
    }

    /// Keeps what is written aside until the hold is released. Call it before the first write.
    pub fn hold(&mut self) -> Hold {
        self.hold.get_or_insert_with(|| Hold { is_released: Arc::default() }).clone()
    }

    /// Ends a job that has succeeded: opens the output even if it is held or empty, and flushes it.
    pub fn finish(mut self) -> io::Result<W> {
        self.opened()?.flush()?;
        self.output.ok_or_else(failed_before)
    }

    fn is_held(&self) -> bool {
        self.hold.as_ref().is_some_and(|hold| !hold.is_released.load(Relaxed))
    }

    fn opened(&mut self) -> io::Result<&mut W> {
        if let Some(open) = self.open.take() {
            let (mut output, mut held) =
                (open()?, std::mem::replace(&mut self.held, SpooledTempFile::new(0)));
            held.rewind()?;
            io::copy(&mut held, &mut output)?;
            self.output = Some(output);
        }
        self.output.as_mut().ok_or_else(failed_before)
    }
}

fn failed_before() -> io::Error {
    io::Error::other("the output has failed before")
}

impl<W: Write> Write for Deferred<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.is_held() { self.held.write(bytes) } else { self.opened()?.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        let is_untouched = self.open.is_some() && self.held.stream_position()? == 0;
        if self.is_held() || is_untouched { Ok(()) } else { self.opened()?.flush() }
    }
}

impl<W> fmt::Debug for Deferred<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Deferred").field("is_open", &self.output.is_some()).finish_non_exhaustive()
    }
}

/// Fails now if the file could not be written later, and leaves it as it is. Without `overwrite`,
/// a file that exists is [`ErrorKind::AlreadyExists`].
pub fn check_writable(path: &Path, overwrite: bool) -> io::Result<()> {
    match path.metadata() {
        Ok(found) if found.is_dir() => Err(ErrorKind::IsADirectory.into()),
        // Opening a device or a FIFO is not without effect.
        Ok(found) if !found.is_file() => Ok(()),
        Ok(_) if overwrite => File::options().write(true).open(path).map(drop),
        Err(_) if overwrite && path.is_symlink() => Ok(()),
        _ => File::create_new(path).map(drop).and_then(|()| fs::remove_file(path)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn over(path: &Path) -> Deferred<File> {
        let path = path.to_owned();
        Deferred::new(move || File::create(path))
    }

    #[test]
    fn only_a_result_touches_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let (new, old) = (folder.path().join("new"), folder.path().join("old"));
        fs::write(&old, "good").unwrap();
        for path in [&new, &old] {
            check_writable(path, true).unwrap();
            over(path).flush().unwrap();
            let mut output = over(path);
            drop(output.hold());
            output.write_all(&vec![0; 2 * HELD_IN_MEMORY]).and_then(|()| output.flush()).unwrap();
        }
        assert!(!new.exists() && fs::read(&old).unwrap() == b"good");
        assert_eq!(check_writable(&old, false).unwrap_err().kind(), ErrorKind::AlreadyExists);
        assert_eq!(check_writable(&new.join("x"), true).unwrap_err().kind(), ErrorKind::NotFound);

        let mut output = over(&old);
        let hold = output.hold();
        output.write_all(&vec![7; 2 * HELD_IN_MEMORY]).unwrap();
        hold.release();
        output.flush().unwrap();
        assert!(fs::read(&old).unwrap() == vec![7; 2 * HELD_IN_MEMORY]);
        over(&new).finish().unwrap();
        assert!(new.exists());
    }
}
