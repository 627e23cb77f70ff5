//! Standard output and standard error, neither of which may keep a command from ending.

use std::io::{self, Write};
use std::sync::{LazyLock, OnceLock};

use parking_lot::Mutex;
use same_file::Handle;
use usot_std::transport::{Endpoint, Impatient, Sink};

static IS_DUE: OnceLock<Box<dyn Fn() -> bool + Send + Sync>> = OnceLock::new();

/// `None` for a file on a disk, which is always waited for.
type Shared<W> = LazyLock<Option<Mutex<Impatient<W>>>>;

static OUTPUT: Shared<io::Stdout> = LazyLock::new(|| impatient(Handle::stdout(), io::stdout()));
static ERROR: Shared<io::Stderr> = LazyLock::new(|| impatient(Handle::stderr(), io::stderr()));

/// For a command that ends by itself. Until this is called a signal ends the process, so writes
/// may simply block.
pub(crate) fn give_up_when(is_due: impl Fn() -> bool + Send + Sync + 'static) {
    IS_DUE.get_or_init(|| Box::new(is_due));
}

fn is_due() -> bool {
    IS_DUE.get().is_some_and(|is_due| is_due())
}

/// To the standard library, a pipe of Windows looks like a file.
#[cfg(windows)]
fn is_disk(handle: io::Result<Handle>) -> bool {
    handle.and_then(|it| winapi_util::file::typ(it.as_file())).is_ok_and(|kind| kind.is_disk())
}

#[cfg(not(windows))]
fn is_disk(handle: io::Result<Handle>) -> bool {
    handle.and_then(|it| it.as_file().metadata()).is_ok_and(|found| found.is_file())
}

fn impatient<W: Write + Send + 'static>(
    handle: io::Result<Handle>,
    stream: W,
) -> Option<Mutex<Impatient<W>>> {
    (!is_disk(handle)).then(|| Mutex::new(Impatient::new(stream, is_due)))
}

/// Holds an OUT to the same rule.
pub(crate) fn limit(sink: &mut Sink) {
    let is_redirected = *sink.endpoint() == Endpoint::Standard && is_disk(Handle::stdout());
    if IS_DUE.get().is_some() && !is_redirected {
        sink.give_up_when(is_due);
    }
}

fn write<W: Write + Send + 'static>(
    shared: &Shared<W>,
    mut plain: W,
    bytes: &[u8],
) -> io::Result<usize> {
    match IS_DUE.get().and_then(|_| shared.as_ref()) {
        Some(stream) => stream.lock().write(bytes),
        None => plain.write_all(bytes).and_then(|()| plain.flush()).map(|()| bytes.len()),
    }
}

/// It has no buffer.
pub(crate) struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let named = |error: io::Error| {
            io::Error::new(error.kind(), format!("cannot write to standard output: {error}"))
        };
        write(&OUTPUT, io::stdout(), bytes).map_err(named)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Debug)]
pub(crate) struct Stderr;

impl Write for Stderr {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        write(&ERROR, io::stderr(), bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
