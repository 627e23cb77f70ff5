//! Files and standard output, as connections. Unlike the others, a write to them may block.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::connection::Connection;

/// Whether a program reads it as it is written, and not a disk.
#[cfg(feature = "hub")]
pub(crate) fn is_piped(endpoint: &super::endpoint::Endpoint) -> bool {
    match endpoint {
        #[cfg(unix)]
        super::endpoint::Endpoint::Standard => {
            std::fs::metadata("/dev/stdout").is_ok_and(|it| !it.is_file())
        }
        #[cfg(unix)]
        super::endpoint::Endpoint::File(path) => {
            path.metadata().is_ok_and(|it| std::os::unix::fs::FileTypeExt::is_fifo(&it.file_type()))
        }
        _ => false,
    }
}

/// A file that is checked at once and opened by the first write. So a job that fails before then
/// leaves no new file, and harms no old one.
pub(super) struct OutputFile {
    path: PathBuf,
    overwrites: bool,
    file: Option<File>,
}

impl OutputFile {
    pub(super) fn new(path: &Path, overwrites: bool) -> io::Result<Self> {
        match path.metadata() {
            Ok(found) if found.is_dir() => return Err(ErrorKind::IsADirectory.into()),
            // Opening a device or a FIFO is not without effect.
            Ok(found) if !found.is_file() => {}
            Ok(_) if overwrites => drop(File::options().write(true).open(path)?),
            Err(_) if overwrites && path.is_symlink() => {}
            _ => {
                File::create_new(path)?;
                fs::remove_file(path)?;
            }
        }
        Ok(Self { path: path.into(), overwrites, file: None })
    }

    fn opened(&mut self) -> io::Result<&mut File> {
        let file = match self.file.take() {
            Some(file) => file,
            // A device or a FIFO holds nothing that writing could destroy.
            None if self.path.metadata().is_ok_and(|found| !found.is_file()) => {
                File::options().write(true).open(&self.path)?
            }
            None if self.overwrites => File::create(&self.path)?,
            None => File::create_new(&self.path)?,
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
        self.opened().map(drop)
    }
}

pub(super) struct StandardOutput;

impl Read for StandardOutput {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Ok(0)
    }
}

impl Write for StandardOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = io::stdout().write(bytes)?;
        self.flush().map(|()| len)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

impl Connection for StandardOutput {
    /// A pipe of one page has room only when it is empty.
    #[cfg(all(feature = "hub", target_os = "linux"))]
    fn shorten_queue(&mut self) {
        let _ = rustix::pipe::fcntl_setpipe_size(io::stdout(), 4096);
    }

    #[cfg(all(feature = "hub", unix))]
    fn has_room(&mut self) -> io::Result<bool> {
        super::socket::is_ready(&[io::stdout()], super::socket::WRITABLE, super::connection::TICK)
    }
}

/// Whether standard output is a pipe that still holds what was written to it last. A program whose
/// lines go out of date writes the next only once it does not.
#[cfg(feature = "hub")]
pub fn is_output_unread() -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::FileTypeExt;

        let is_pipe = fs::metadata("/dev/stdout").is_ok_and(|it| it.file_type().is_fifo());
        is_pipe && rustix::io::ioctl_fionread(io::stdout()).is_ok_and(|unread| unread > 0)
    }
    #[cfg(not(unix))]
    false
}
