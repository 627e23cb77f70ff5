use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use interprocess::os::windows::named_pipe::pipe_mode::Bytes;
use interprocess::os::windows::named_pipe::{PipeListener, PipeListenerOptions, PipeStream};

use super::connection::{Connection, Listener, TICK};

/// Holds five packets of a full level, so that the editor's write does not wait for our poll.
const INPUT_LEN: u32 = 4 << 20;
/// All that can wait for a slow client, and grow old.
const OUTPUT_LEN: u32 = 4 << 10;
/// A pipe that does not wait may refuse all of a write that it has no room for.
const WRITE_LEN: usize = OUTPUT_LEN as usize / 2;

/// How many clients may wait to be read.
const BACKLOG: usize = 16;

/// A named pipe has no time-outs, so it is polled.
const POLL: Duration = Duration::from_millis(1);

pub(super) fn listen(name: &str) -> io::Result<Box<dyn Listener>> {
    let path = if name.starts_with(r"\\") { name.into() } else { format!(r"\\.\pipe\{name}") };
    if path.contains('\0') || !path.starts_with(r"\\.\pipe\") {
        return Err(ErrorKind::InvalidFilename.into());
    }
    let busy = || io::Error::new(ErrorKind::AddrInUse, "another program is serving it");
    // Wine lets a second server in where Windows would not, so ask as a client first.
    if knock(&path) {
        return Err(busy());
    }
    let options = PipeListenerOptions::new()
        .path(path.as_str())
        .accept_remote(false)
        .input_buffer_size_hint(INPUT_LEN)
        .output_buffer_size_hint(OUTPUT_LEN);
    match options.create_duplex::<Bytes>() {
        Ok(listener) => Ok(Box::new(Acceptor::start(listener, path))),
        // This is how Windows refuses a second first instance.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(busy()),
        Err(error) => Err(error),
    }
}

/// Connects as a client and leaves, if anything serves the pipe.
fn knock(path: &str) -> bool {
    std::fs::OpenOptions::new().write(true).open(path).is_ok()
}

/// Keeps a thread waiting in `accept`. A client that comes and goes between two calls of that is
/// disconnected, and what it wrote is lost.
struct Acceptor {
    clients: Receiver<PipeStream<Bytes, Bytes>>,
    path: String,
    is_done: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

impl Acceptor {
    fn start(listener: PipeListener<Bytes, Bytes>, path: String) -> Self {
        let ((sender, clients), is_done) =
            (mpsc::sync_channel(BACKLOG), Arc::new(AtomicBool::new(false)));
        let flag = Arc::clone(&is_done);
        let thread = std::thread::spawn(move || {
            while !flag.load(Ordering::Relaxed) {
                match listener.accept() {
                    Ok(client) => drop(sender.send(client)),
                    Err(_) => std::thread::sleep(POLL),
                }
            }
        });
        Self { clients, path, is_done, thread }
    }
}

impl Listener for Acceptor {
    fn accept(&mut self) -> io::Result<Box<dyn Connection>> {
        let client = self.clients.try_recv().map_err(|_| ErrorKind::WouldBlock)?;
        client.set_nonblocking(true)?;
        Ok(Box::new(Polled(client)))
    }
}

/// The name is free again when this returns.
impl Drop for Acceptor {
    fn drop(&mut self) {
        self.is_done.store(true, Ordering::Relaxed);
        while !self.thread.is_finished() {
            self.clients.try_iter().for_each(drop);
            knock(&self.path);
            std::thread::sleep(POLL);
        }
    }
}

struct Polled(PipeStream<Bytes, Bytes>);

fn wait() -> io::Result<usize> {
    std::thread::sleep(POLL);
    Err(ErrorKind::WouldBlock.into())
}

impl Connection for Polled {}

impl Read for Polled {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            // An empty pipe and a closed one read alike. Only an open one has room for no bytes.
            0 if self.0.write(&[]).is_ok() => {
                self.0.assume_flushed();
                wait()
            }
            0 => self.0.read(buffer),
            len => Ok(len),
        }
    }
}

impl Write for Polled {
    /// It does not sleep while the client keeps making room, or a fast one would get only a
    /// bufferful for each [`POLL`].
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (start, mut moved, mut rest) = (Instant::now(), Instant::now(), bytes);
        while !rest.is_empty() && (rest.len() == bytes.len() || start.elapsed() < TICK) {
            match self.0.write(&rest[..rest.len().min(WRITE_LEN)])? {
                0 if rest.len() == bytes.len() => return wait(),
                0 if moved.elapsed() > POLL => break,
                0 => std::thread::yield_now(),
                len => (rest, moved) = (&rest[len..], Instant::now()),
            }
        }
        Ok(bytes.len() - rest.len())
    }

    /// Flushing a pipe waits until the client has read it all, which may be never.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
