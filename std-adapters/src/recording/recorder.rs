use std::fmt;
use std::io::{self, BufWriter, Write};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use mcap::records::MessageHeader;
use mcap::write::NoSeek;

use super::{CATALOG, PACKETS, STALE, VERSION, VERSION_KEY};
use crate::editor::Catalog;
use crate::json;
use crate::stream::{Epoch, Packet};

/// Keeps the first error to itself, and writes nothing after it. So the file ends where the disk
/// filled up, with no later part behind a hole, and the MCAP writer is never left half way.
struct Latched<W> {
    output: W,
    error: Arc<OnceLock<io::Error>>,
}

impl<W: Write> Latched<W> {
    fn attempt(&mut self, action: impl FnOnce(&mut W) -> io::Result<()>) {
        if self.error.get().is_none()
            && let Err(error) = action(&mut self.output)
        {
            let _ = self.error.set(error);
        }
    }
}

impl<W: Write> Write for Latched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|output| output.write_all(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(Write::flush);
        Ok(())
    }
}

/// Writes a recording. It never seeks, and its memory does not grow.
///
/// [`flush`](Self::flush) it whenever the input pauses, and a recorder that is killed loses nothing
/// before that. After an error, such as a full disk, what was written is a cut recording, and every
/// later call gives the same error.
///
/// ```
/// use usot_std::recording::Recorder;
///
/// let mut small_disk = [0; 512];
/// let mut recorder = Recorder::new(&mut small_disk[..])?;
/// for _ in 0..100 {
///     recorder.write_stale(std::time::SystemTime::now())?;
/// }
/// assert!(recorder.finish().is_err());
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Recorder<W: Write> {
    mcap: mcap::Writer<NoSeek<BufWriter<Latched<W>>>>,
    error: Arc<OnceLock<io::Error>>,
    channels: [u16; 3],
    messages: u32,
}

impl<W: Write> Recorder<W> {
    /// Begins a recording in `output`, which needs no buffer of its own.
    pub fn new(output: W) -> io::Result<Self> {
        let error = Arc::default();
        let output = NoSeek::new(BufWriter::with_capacity(
            64 << 10,
            Latched { output, error: Arc::clone(&error) },
        ));
        // A chunk has one checksum, so a cut one could give none of its messages.
        let options =
            mcap::WriteOptions::new().library("usot").use_chunks(false).disable_seeking(true);
        let mut mcap = options.create(output).map_err(io::Error::other)?;
        let metadata = [(VERSION_KEY.into(), VERSION.into())].into();
        let mut channel = |topic, encoding| {
            mcap.add_channel(0, topic, encoding, &metadata).map_err(io::Error::other)
        };
        let channels =
            [channel(PACKETS, "usot")?, channel(CATALOG, "json")?, channel(STALE, "json")?];
        let mut recorder = Self { mcap, error, channels, messages: 0 };
        recorder.flush()?;
        Ok(recorder)
    }

    /// Adds a packet, unchanged.
    pub fn write_packet(&mut self, packet: &Packet<'_>, arrival: SystemTime) -> io::Result<()> {
        self.message(self.channels[0], packet.as_bytes(), arrival)
    }

    /// Adds the catalog that the packets of `epoch` after it refer to. One whose JSON is above
    /// [`json::MAX_LEN`] could not be read back, so it is refused, and the recording can go on.
    pub fn write_catalog(
        &mut self,
        epoch: Epoch,
        catalog: &Catalog,
        arrival: SystemTime,
    ) -> io::Result<()> {
        let text = catalog.to_json(epoch);
        if text.len() > json::MAX_LEN {
            let message =
                format!("the catalog is larger than the limit of {} MiB", json::MAX_LEN >> 20);
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        self.message(self.channels[1], text.as_bytes(), arrival)
    }

    /// Notes that the table went stale, for a reason that the packets may not show.
    pub fn write_stale(&mut self, time: SystemTime) -> io::Result<()> {
        self.message(self.channels[2], b"{}", time)
    }

    fn message(&mut self, channel_id: u16, data: &[u8], time: SystemTime) -> io::Result<()> {
        let nanos = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos();
        let log_time = u64::try_from(nanos).unwrap_or(u64::MAX);
        self.messages = self.messages.wrapping_add(1);
        let header =
            MessageHeader { channel_id, sequence: self.messages, log_time, publish_time: log_time };
        let result = self.mcap.write_to_known_channel(&header, data);
        self.checked(result)
    }

    /// Hands all that has been added to the output.
    pub fn flush(&mut self) -> io::Result<()> {
        let result = self.mcap.flush();
        self.checked(result)
    }

    /// Ends the recording, and gives back the output. Dropping the recorder ends it too, but cannot
    /// say if that fails.
    pub fn finish(mut self) -> io::Result<W> {
        let result = self.mcap.finish().map(drop);
        let Self { mcap, error, .. } = self;
        let mut latched = mcap.into_inner().into_inner().into_inner()?;
        latched.flush()?;
        first_error(&error, result).map(|()| latched.output)
    }

    fn checked(&self, result: mcap::McapResult<()>) -> io::Result<()> {
        first_error(&self.error, result)
    }
}

fn first_error(latched: &OnceLock<io::Error>, result: mcap::McapResult<()>) -> io::Result<()> {
    match latched.get() {
        Some(error) => Err(io::Error::new(error.kind(), error.to_string())),
        None => result.map_err(io::Error::other),
    }
}

impl<W: Write> fmt::Debug for Recorder<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("messages", &self.messages).finish_non_exhaustive()
    }
}
