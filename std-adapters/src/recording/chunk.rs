//! A chunk's header, and its records once its checksum has held.
//!
//! ```text
//! 0 start time   8 end time   16 unpacked length   24 checksum   28 length of the compression's name
//! 32 that name   then the stored length, and the records
//! ```

use mcap::McapError;
use mcap::records::op;
use mcap::sans_io::{LinearReadEvent, LinearReader, LinearReaderOptions};

use super::fault::Cause;

/// The most of a chunk that is held in memory, to be checked or unpacked.
const MAX_UNPACKED_LEN: usize = 256 << 20;
/// With no compression named.
pub(super) const LEAST_HEADER_LEN: usize = 40;
const MAX_NAME_LEN: u32 = 64;

pub(super) fn field<const LEN: usize>(bytes: &[u8], at: usize) -> Result<[u8; LEN], Cause> {
    bytes.get(at..).and_then(<[u8]>::first_chunk).copied().ok_or(Cause::Damaged)
}

pub(super) fn header_len(beginning: &[u8]) -> Result<usize, Cause> {
    match u32::from_le_bytes(field(beginning, 28)?) {
        name_len @ ..=MAX_NAME_LEN => Ok(LEAST_HEADER_LEN + name_len as usize),
        _ => Err(Cause::Damaged),
    }
}

pub(super) enum Next {
    Record(u8),
    NeedsInput,
    End,
}

pub(super) struct Chunk {
    reader: LinearReader,
    /// The bytes of the chunk that the reader has yet to be given.
    pub(super) left: u64,
}

impl Chunk {
    /// `beginning` is the record of a chunk of `len` bytes, up to the end of its `header`. There is
    /// none if it is neither compressed nor can be checked: its records are read like those outside.
    pub(super) fn new(beginning: &[u8], header: &[u8], len: u64) -> Result<Option<Self>, Cause> {
        let left = len.checked_sub(header.len() as u64).ok_or(Cause::Damaged)?;
        let held_len = u64::from_le_bytes(field(header, 16)?).max(left);
        let is_too_large = held_len > MAX_UNPACKED_LEN as u64;
        if header.len() == LEAST_HEADER_LEN && (is_too_large || field(header, 24)? == [0; 4]) {
            return Ok(None);
        } else if is_too_large {
            return Err(Cause::ChunkTooLarge);
        }
        let options = LinearReaderOptions::default()
            .with_skip_start_magic(true)
            .with_skip_end_magic(true)
            .with_prevalidate_chunk_crcs(true)
            .with_record_length_limit(held_len.max(1 << 20) as usize);
        let mut reader = LinearReader::new_with_options(options);
        give(&mut reader, beginning);
        Ok(Some(Self { reader, left }))
    }

    /// Adds the body of the next channel, or message of one that `is_wanted`, to `body`.
    pub(super) fn advance(
        &mut self,
        input: &mut &[u8],
        is_wanted: impl Fn(u16) -> bool,
        body: &mut Vec<u8>,
    ) -> Result<Next, Cause> {
        while let Some(event) = self.reader.next_event() {
            match event.map_err(cause)? {
                LinearReadEvent::Record { opcode, data } => {
                    if opcode == op::CHANNEL
                        || opcode == op::MESSAGE && is_wanted(u16::from_le_bytes(field(data, 0)?))
                    {
                        body.extend_from_slice(data);
                        return Ok(Next::Record(opcode));
                    }
                }
                LinearReadEvent::ReadRequest(_) if input.is_empty() && self.left > 0 => {
                    return Ok(Next::NeedsInput);
                }
                // Once the chunk is used up this gives nothing, which tells the reader so.
                LinearReadEvent::ReadRequest(wanted) => {
                    let len = self.left.min(wanted.min(input.len()) as u64);
                    give(&mut self.reader, input.split_off(..len as usize).unwrap_or_default());
                    self.left -= len;
                }
            }
        }
        Ok(Next::End)
    }
}

fn give(reader: &mut LinearReader, bytes: &[u8]) {
    reader.insert(bytes.len()).copy_from_slice(bytes);
    reader.notify_read(bytes.len());
}

fn cause(error: McapError) -> Cause {
    match error {
        McapError::UnsupportedCompression(_) => Cause::Compressed,
        _ => Cause::Damaged,
    }
}
