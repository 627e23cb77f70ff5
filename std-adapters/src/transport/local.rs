//! Standard output, as a connection. Unlike the others, a write to it may block.

use std::io::{self, Read, Write};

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

        let is_pipe = std::fs::metadata("/dev/stdout").is_ok_and(|it| it.file_type().is_fifo());
        is_pipe && rustix::io::ioctl_fionread(io::stdout()).is_ok_and(|unread| unread > 0)
    }
    #[cfg(not(unix))]
    false
}
