//! MCAP's bytes, in any pieces, as the records that may be ours.
//!
//! The `mcap` crate's reader holds every record whole, so it could not pass over a large one. It
//! is given only the compressed chunks.

use std::mem;

use crc32fast::Hasher;
use mcap::records::op;

use super::chunk::{self, Compressed, field};
use super::fault::Cause;
use crate::json;

/// The largest catalog, and room for the fields around it.
const MAX_RECORD: u64 = json::MAX_LEN as u64 + 1024;
/// A record's opcode and length.
const HEAD_LEN: usize = 9;
/// A message begins with its channel's id.
const CHANNEL_ID_LEN: usize = 2;

enum State {
    Opening,
    Record,
    Skipping(u64),
    Compressed(Box<Compressed>),
    Closing,
    Ended,
}

/// A chunk that is not compressed. Its records are read like those outside.
struct Plain {
    records_end: u64,
    padding: u64,
    crc: u32,
    hasher: Hasher,
}

/// Reads one MCAP file.
pub(super) struct Records {
    state: State,
    plain: Option<Plain>,
    /// The beginning of the record being read, or all of the one just given.
    held: Vec<u8>,
    is_given: bool,
    hasher: Hasher,
    /// How many bytes have been taken.
    pub(super) position: u64,
    /// Where the latest whole record began, and where it ended. In a compressed chunk, the chunk's
    /// beginning.
    pub(super) span: (u64, u64),
}

/// Why [`Records::advance`] gives no record.
pub(super) enum Pause {
    NeedsInput,
    Ended,
    Fault(Cause),
}

impl From<Cause> for Pause {
    fn from(cause: Cause) -> Self {
        Self::Fault(cause)
    }
}

impl Records {
    pub(super) fn new(position: u64) -> Self {
        Self {
            state: State::Opening,
            plain: None,
            held: Vec::new(),
            is_given: false,
            hasher: Hasher::new(),
            position,
            span: (position, position),
        }
    }

    /// The body of the record that [`advance`](Self::advance) has just given.
    pub(super) fn body(&self) -> &[u8] {
        &self.held[HEAD_LEN..]
    }

    /// Reads on to the next header, channel, or message of a channel that `is_wanted`, and gives
    /// its opcode.
    pub(super) fn advance(
        &mut self,
        input: &mut &[u8],
        is_wanted: impl Fn(u16) -> bool,
    ) -> Result<u8, Pause> {
        if mem::take(&mut self.is_given) {
            self.held.clear();
        }
        loop {
            let opcode = match &mut self.state {
                State::Opening => self.magic(input, State::Record)?,
                State::Closing => self.magic(input, State::Ended)?,
                State::Record => self.record(input, &is_wanted)?,
                &mut State::Skipping(left) => self.skip(input, left)?,
                State::Compressed(chunk) => {
                    let before = *input;
                    self.held.resize(HEAD_LEN, 0);
                    let next = chunk.advance(input, &is_wanted, &mut self.held);
                    self.count(&before[..before.len() - input.len()]);
                    match next? {
                        chunk::Next::Record(opcode) => Some(opcode),
                        chunk::Next::NeedsInput => return Err(Pause::NeedsInput),
                        chunk::Next::End => self.enter(State::Record),
                    }
                }
                State::Ended => return Err(Pause::Ended),
            };
            if let Some(opcode) = opcode {
                self.is_given = true;
                return Ok(opcode);
            }
        }
    }

    fn count(&mut self, bytes: &[u8]) {
        self.position += bytes.len() as u64;
        self.hasher.update(bytes);
        self.plain.iter_mut().for_each(|plain| plain.hasher.update(bytes));
    }

    /// Takes input until `len` bytes are held.
    fn hold(&mut self, input: &mut &[u8], len: usize) -> Result<(), Pause> {
        let missing = len.saturating_sub(self.held.len());
        let bytes = input.split_off(..missing.min(input.len())).unwrap_or_default();
        self.held.extend_from_slice(bytes);
        self.position += bytes.len() as u64;
        if bytes.len() == missing { Ok(()) } else { Err(Pause::NeedsInput) }
    }

    /// Adds what is held to the checksums, in one piece because that is faster.
    fn hash_held(&mut self) {
        self.hasher.update(&self.held);
        self.plain.iter_mut().for_each(|plain| plain.hasher.update(&self.held));
    }

    fn enter(&mut self, state: State) -> Option<u8> {
        if matches!(state, State::Record | State::Ended) {
            self.span = (self.position, self.position);
        }
        self.held.clear();
        self.state = state;
        None
    }

    fn magic(&mut self, input: &mut &[u8], next: State) -> Result<Option<u8>, Pause> {
        self.hold(input, mcap::MAGIC.len())?;
        if self.held != mcap::MAGIC {
            return Err(Cause::Damaged.into());
        }
        self.hash_held();
        Ok(self.enter(next))
    }

    fn skip(&mut self, input: &mut &[u8], left: u64) -> Result<Option<u8>, Pause> {
        let bytes = input.split_off(..left.min(input.len() as u64) as usize).unwrap_or_default();
        self.count(bytes);
        self.state = State::Skipping(left - bytes.len() as u64);
        if bytes.len() as u64 == left {
            Ok(self.enter(State::Record))
        } else {
            Err(Pause::NeedsInput)
        }
    }

    fn record(
        &mut self,
        input: &mut &[u8],
        is_wanted: impl Fn(u16) -> bool,
    ) -> Result<Option<u8>, Pause> {
        let start = self.position - self.held.len() as u64;
        if let Some(plain) = self.plain.take_if(|plain| start == plain.records_end) {
            check(plain.crc, plain.hasher)?;
            return Ok(self.enter(State::Skipping(plain.padding)));
        }
        self.hold(input, HEAD_LEN)?;
        let (opcode, len) = (self.held[0], u64::from_le_bytes(field(&self.held, 1)?));
        let end = (start + HEAD_LEN as u64).saturating_add(len);
        if self.plain.as_ref().is_some_and(|plain| end > plain.records_end) {
            return Err(Cause::Damaged.into());
        }
        let is_read = match opcode {
            op::MESSAGE if len < CHANNEL_ID_LEN as u64 => return Err(Cause::Damaged.into()),
            op::MESSAGE => {
                self.hold(input, HEAD_LEN + CHANNEL_ID_LEN)?;
                is_wanted(u16::from_le_bytes(field(&self.held, HEAD_LEN)?))
            }
            op::CHANNEL => len <= MAX_RECORD,
            _ if self.plain.is_some() => false,
            op::CHUNK => return self.chunk(input, len),
            _ => matches!(opcode, op::HEADER | op::DATA_END | op::FOOTER),
        };
        if !is_read {
            self.hash_held();
            return Ok(self.enter(State::Skipping(end - self.position)));
        }
        if len > MAX_RECORD {
            return Err(Cause::TooLarge.into());
        }
        self.hold(input, HEAD_LEN + len as usize)?;
        if opcode == op::DATA_END {
            check(u32::from_le_bytes(field(&self.held, HEAD_LEN)?), self.hasher.clone())?;
        }
        self.hash_held();
        self.span = (start, end);
        Ok(match opcode {
            op::DATA_END => self.enter(State::Record),
            op::FOOTER => self.enter(State::Closing),
            _ => Some(opcode),
        })
    }

    fn chunk(&mut self, input: &mut &[u8], len: u64) -> Result<Option<u8>, Pause> {
        self.hold(input, HEAD_LEN + chunk::LEAST_HEADER_LEN)?;
        let header_len = chunk::header_len(self.body())?;
        self.hold(input, HEAD_LEN + header_len)?;
        let header = chunk::Header::parse(self.body(), len)?;
        self.hash_held();
        if header.is_compressed {
            let chunk = Compressed::new(&self.held, &header)?;
            return Ok(self.enter(State::Compressed(chunk.into())));
        }
        self.plain = Some(Plain {
            records_end: self.position.saturating_add(header.stored_len),
            padding: header.padding,
            crc: header.crc,
            hasher: Hasher::new(),
        });
        Ok(self.enter(State::Record))
    }
}

/// A writer that made no checksum has saved a zero.
fn check(saved: u32, hasher: Hasher) -> Result<(), Cause> {
    if saved == 0 || saved == hasher.finalize() { Ok(()) } else { Err(Cause::Checksum) }
}
