//! A file that grows as it is written, for what cannot be had again.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use super::connection::Connection;

/// With the time that a writer buffers and a disk takes, a power cut costs about a second.
const SYNC_PERIOD: Duration = Duration::from_millis(500);

/// A file that is checked at once and opened by the first write. So a job that fails before then
/// leaves no new file, and harms no old one.
pub(super) struct OutputFile {
    path: PathBuf,
    overwrites: bool,
    file: Option<File>,
    syncer: Option<Syncer>,
}

/// Has the disk keep what was written, on a thread of its own so that no write waits for that.
struct Syncer {
    /// Dropping it ends the thread.
    _alive: Sender<()>,
    thread: JoinHandle<io::Result<()>>,
}

impl Syncer {
    fn start(file: File) -> Self {
        let (_alive, dropped) = channel();
        let thread = std::thread::spawn(move || {
            while dropped.recv_timeout(SYNC_PERIOD) == Err(RecvTimeoutError::Timeout) {
                sync(&file)?;
            }
            Ok(())
        });
        Self { _alive, thread }
    }
}

/// A file system that cannot sync is still written to.
pub(super) fn sync(file: &File) -> io::Result<()> {
    match file.sync_data() {
        Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => {
            Ok(())
        }
        result => result,
    }
}

/// A device or a FIFO holds nothing that writing could destroy.
pub(super) fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file())
}

/// Fails if the file could not be written, or may not be.
pub(super) fn check_writable(path: &Path, overwrites: bool) -> io::Result<()> {
    match path.metadata() {
        Ok(found) if found.is_dir() => Err(ErrorKind::IsADirectory.into()),
        // Opening a device or a FIFO is not without effect.
        Ok(found) if !found.is_file() => Ok(()),
        Ok(_) if overwrites => File::options().write(true).open(path).map(drop),
        Err(_) if overwrites && path.is_symlink() => Ok(()),
        _ => File::create_new(path).map(drop).and_then(|()| fs::remove_file(path)),
    }
}

impl OutputFile {
    pub(super) fn new(path: &Path, overwrites: bool) -> io::Result<Self> {
        check_writable(path, overwrites)?;
        Ok(Self { path: path.into(), overwrites, file: None, syncer: None })
    }

    fn opened(&mut self) -> io::Result<&mut File> {
        if let Some(failed) = self.syncer.take_if(|syncer| syncer.thread.is_finished()) {
            failed.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
        let file = match self.file.take() {
            Some(file) => file,
            None if is_special(&self.path) => File::options().write(true).open(&self.path)?,
            None => {
                let create = if self.overwrites { File::create } else { File::create_new };
                let file = create(&self.path)?;
                self.syncer = Some(Syncer::start(file.try_clone()?));
                file
            }
        };
        Ok(self.file.insert(file))
    }
}

impl Read for OutputFile {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Ok(0)
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.opened()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Connection for OutputFile {
    fn commit(&mut self) -> io::Result<()> {
        self.opened()?;
        self.file.as_ref().filter(|_| self.syncer.is_some()).map_or(Ok(()), sync)
    }
}
