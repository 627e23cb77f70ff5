//! Files and standard output, as connections that may block. Only their own threads write to them.

use std::io::{self, Read, Write};

use crate::output::{Deferred, check_writable};
use crate::transport::connection::Connection;
use crate::transport::{Endpoint, Sink};

/// Whether a program reads it as it is written, and not a disk.
pub(super) fn is_piped(endpoint: &Endpoint) -> bool {
    match endpoint {
        #[cfg(unix)]
        Endpoint::Standard => std::fs::metadata("/dev/stdout").is_ok_and(|it| !it.is_file()),
        #[cfg(unix)]
        Endpoint::File(path) => {
            path.metadata().is_ok_and(|it| std::os::unix::fs::FileTypeExt::is_fifo(&it.file_type()))
        }
        _ => false,
    }
}

pub(super) struct Local {
    sink: Deferred<Sink>,
    is_standard: bool,
}

impl Local {
    /// A file is checked now, and opened by the first write.
    pub(super) fn new(endpoint: &Endpoint, overwrites: bool) -> io::Result<Self> {
        if let Endpoint::File(path) = endpoint {
            check_writable(path, overwrites)?;
        }
        let (is_standard, endpoint) = (*endpoint == Endpoint::Standard, endpoint.clone());
        let open = if overwrites { Sink::overwrite } else { Sink::open };
        Ok(Self {
            sink: Deferred::new(move || open(&endpoint).map_err(|it| it.error)),
            is_standard,
        })
    }
}

impl Read for Local {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Ok(0)
    }
}

impl Write for Local {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.sink.write(bytes)?;
        self.sink.flush().map(|()| len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Connection for Local {
    /// An empty file is a result too.
    fn close(&mut self) -> io::Result<()> {
        let unused = Deferred::new(|| Err(io::ErrorKind::NotConnected.into()));
        std::mem::replace(&mut self.sink, unused).finish().map(drop)
    }

    /// A pipe of one page has room only when it is empty.
    fn shorten_queue(&mut self) {
        #[cfg(target_os = "linux")]
        if self.is_standard {
            let _ = rustix::pipe::fcntl_setpipe_size(io::stdout(), 4096);
        }
    }

    fn has_room(&mut self) -> io::Result<bool> {
        match self.is_standard {
            #[cfg(unix)]
            true => crate::transport::connection::is_ready(&io::stdout(), true),
            _ => Ok(true),
        }
    }
}
