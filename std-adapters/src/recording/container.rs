//! Writing MCAP, for recordings and for exports.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use mcap::McapResult;
use mcap::records::MessageHeader;
use mcap::write::NoSeek;
use sync_wrapper::SyncWrapper;

use super::message::checksum;

/// In the header of each file.
pub(crate) const LIBRARY: &str = "usot";
/// The first topic of an export, which tells it from a recording.
pub(crate) const TRANSFORMS: &str = "/tf";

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

/// An MCAP writer that never seeks. After its output has failed, every call gives that error.
pub(crate) struct Container<W: Write> {
    /// The writer alone is not `Sync` once any crate in the build turns its compression on.
    mcap: SyncWrapper<mcap::Writer<NoSeek<BufWriter<Latched<W>>>>>,
    error: Arc<OnceLock<io::Error>>,
    has_chunks: bool,
    pub(crate) messages: u32,
}

impl<W: Write> Container<W> {
    /// With no `chunk_len` there are no chunks, and each message has a checksum of its own.
    pub(crate) fn new(output: W, chunk_len: Option<u64>) -> io::Result<Self> {
        let error = Arc::default();
        let output =
            BufWriter::with_capacity(64 << 10, Latched { output, error: Arc::clone(&error) });
        let options = mcap::WriteOptions::new()
            .library(LIBRARY)
            .disable_seeking(true)
            .use_chunks(chunk_len.is_some())
            .chunk_size(chunk_len)
            .compression(None);
        let mcap = options.create(NoSeek::new(output)).map_err(io::Error::other)?;
        Ok(Self {
            mcap: SyncWrapper::new(mcap),
            error,
            has_chunks: chunk_len.is_some(),
            messages: 0,
        })
    }

    /// `schema` is a name and its definition, in the same encoding as the messages.
    pub(crate) fn add_channel(
        &mut self,
        topic: &str,
        encoding: &str,
        schema: Option<(&str, &[u8])>,
        metadata: &BTreeMap<String, String>,
    ) -> io::Result<u16> {
        let mcap = self.mcap.get_mut();
        let schema = schema.map_or(Ok(0), |(name, data)| mcap.add_schema(name, encoding, data));
        let channel = schema.and_then(|id| mcap.add_channel(id, topic, encoding, metadata));
        first_error(&self.error, channel)
    }

    pub(crate) fn write(
        &mut self,
        channel_id: u16,
        data: &[u8],
        time: SystemTime,
    ) -> io::Result<()> {
        let log_time = nanos(time);
        self.messages = self.messages.wrapping_add(1);
        let sequence =
            if self.has_chunks { self.messages } else { checksum(channel_id, log_time, data) };
        let header = MessageHeader { channel_id, sequence, log_time, publish_time: log_time };
        first_error(&self.error, self.mcap.get_mut().write_to_known_channel(&header, data))
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        first_error(&self.error, self.mcap.get_mut().flush())
    }

    pub(crate) fn finish(self) -> io::Result<W> {
        let mut mcap = self.mcap.into_inner();
        let result = mcap.finish().map(drop);
        let mut latched = mcap.into_inner().into_inner().into_inner()?;
        latched.flush()?;
        first_error(&self.error, result).map(|()| latched.output)
    }
}

/// Since 1970, as MCAP counts time.
fn nanos(time: SystemTime) -> u64 {
    let since = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    u64::try_from(since.as_nanos()).unwrap_or(u64::MAX)
}

fn first_error<T>(latched: &OnceLock<io::Error>, result: McapResult<T>) -> io::Result<T> {
    match latched.get() {
        Some(error) => Err(io::Error::new(error.kind(), error.to_string())),
        None => result.map_err(io::Error::other),
    }
}
