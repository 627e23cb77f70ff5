//! MCAP's bytes, in any pieces, as the records that may be ours.
//!
//! The `mcap` crate's reader holds every record whole, so it could not pass over a large one, and it
//! cannot go on after damage. It is given only the chunks.

use std::mem;

use crc32fast::Hasher;
use mcap::records::op;

use super::TOPICS;
use super::chunk::{self, Chunk, field};
use super::fault::Cause;
use super::intake::{Intake, NeedsInput};
use super::message::{Fields, PAYLOAD_AT, checksum};
use crate::error::Fault;
use crate::json;

/// The largest catalog, and room for the fields around it.
const MAX_RECORD: u64 = json::MAX_LEN as u64 + 1024;
/// Not even a video that is attached has a terabyte.
const ABSURD_LEN: u64 = 1 << 40;
/// A record's opcode and length.
const HEAD_LEN: usize = 9;
/// What a recorder writes behind its header, and what tools add to a file in place.
const OWN_RECORDS: [u8; 5] = [op::CHANNEL, op::MESSAGE, op::DATA_END, op::ATTACHMENT, op::METADATA];

enum State {
    Opening,
    Record,
    Skipping(u64),
    Chunk(Box<Chunk>),
    /// For the next message of ours, behind damage of this kind.
    Searching(Cause),
    Closing,
    Ended,
}

/// Who has written the file, and so what tells a sound message from damage.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Writer {
    Other,
    /// A recorder of release 0.1.
    WithoutChecksums,
    WithChecksums,
}

/// Reads one MCAP file.
pub(super) struct Records {
    state: State,
    intake: Intake,
    is_given: bool,
    writer: Writer,
    /// There has been no chunk, and the summary has not begun.
    is_plain: bool,
    /// Of the whole file, for as long as that can tell anything new.
    hasher: Option<Hasher>,
    /// Of the latest message of our own writing.
    log_time: u64,
    /// Where the latest whole record began, and where it ended. In a chunk, the chunk's beginning.
    pub(super) span: (u64, u64),
}

/// Why [`Records::advance`] gives no record.
pub(super) enum Pause {
    NeedsInput,
    Ended,
    /// So many bytes have been left out, and reading goes on.
    LeftOut(Fault<Cause>, u64),
    /// Nothing more can be read.
    Fault(Cause),
}

impl From<Cause> for Pause {
    fn from(cause: Cause) -> Self {
        Self::Fault(cause)
    }
}

impl From<NeedsInput> for Pause {
    fn from(_: NeedsInput) -> Self {
        Self::NeedsInput
    }
}

impl Records {
    pub(super) fn new() -> Self {
        Self {
            state: State::Opening,
            intake: Intake::default(),
            is_given: false,
            writer: Writer::Other,
            is_plain: true,
            hasher: Some(Hasher::new()),
            log_time: 0,
            span: (0, 0),
        }
    }

    /// Begins on another file, if one follows the end of this. Says whether one does.
    pub(super) fn begin_next_file(&mut self, input: &[u8]) -> bool {
        let follows = self.intake.peek(input).is_some();
        if follows {
            *self = Self { intake: mem::take(&mut self.intake), span: self.span, ..Self::new() };
        }
        follows
    }

    /// How many bytes have been taken.
    pub(super) const fn position(&self) -> u64 {
        self.intake.position
    }

    /// The body of the record that [`advance`](Self::advance) has just given.
    pub(super) fn body(&self) -> &[u8] {
        &self.intake.held[HEAD_LEN..]
    }

    pub(super) fn set_writer(&mut self, writer: Writer) {
        self.writer = self.writer.max(writer);
        if self.is_own() && self.writer == Writer::WithChecksums {
            self.hasher = None;
        }
    }

    /// Whether the records are as a recorder wrote them, so that a channel's id tells its topic.
    pub(super) fn is_own(&self) -> bool {
        self.is_plain && self.writer != Writer::Other
    }

    /// Reads on to the next header, channel, or message of a channel that `is_wanted`, and gives
    /// its opcode.
    pub(super) fn advance(
        &mut self,
        input: &mut &[u8],
        has_ended: bool,
        is_wanted: impl Fn(u16) -> bool,
    ) -> Result<u8, Pause> {
        if mem::take(&mut self.is_given) {
            self.intake.held.clear();
        }
        loop {
            let result = match self.state {
                State::Opening => self.magic(input, State::Record),
                State::Closing => self.magic(input, State::Ended),
                State::Record => self.record(input, has_ended, &is_wanted),
                State::Skipping(left) => self.skip(input, left),
                State::Chunk(_) => self.in_chunk(input, &is_wanted),
                State::Searching(cause) => self.search(input, has_ended, cause),
                State::Ended => return Err(Pause::Ended),
            };
            let is_at_record = matches!(self.state, State::Opening | State::Record);
            match result {
                Ok(Some(opcode)) => {
                    self.is_given = true;
                    return Ok(opcode);
                }
                Ok(None) => {}
                // A length that is damaged can reach beyond the end of the file.
                Err(Pause::NeedsInput) if has_ended && is_at_record => {
                    self.reject(Cause::Truncated);
                }
                Err(Pause::NeedsInput) if has_ended => return Err(Cause::Truncated.into()),
                Err(Pause::Fault(cause @ (Cause::Damaged | Cause::TooLarge))) if is_at_record => {
                    self.reject(cause);
                }
                Err(pause) => return Err(pause),
            }
        }
    }

    /// What is held is no record, so the next may begin anywhere behind its first byte.
    pub(super) fn reject(&mut self, cause: Cause) {
        if matches!(self.state, State::Chunk(_)) {
            self.intake.held.clear();
        } else if mem::take(&mut self.is_given) {
            self.span.1 = self.span.0;
        }
        self.intake.put_back(1);
        self.hasher = None;
        self.state = State::Searching(cause);
    }

    fn search(
        &mut self,
        input: &mut &[u8],
        has_ended: bool,
        cause: Cause,
    ) -> Result<Option<u8>, Pause> {
        match self.own_message(input, has_ended) {
            Ok(()) => {}
            Err(Pause::NeedsInput) if !has_ended => return Err(Pause::NeedsInput),
            Err(_) if self.intake.held.is_empty() => return Err(cause.into()),
            Err(_) => {
                let held = &self.intake.held;
                let next = held[1..].iter().position(|&byte| byte == op::MESSAGE);
                self.intake.put_back(next.map_or(held.len(), |next| next + 1));
                return Ok(None);
            }
        }
        self.intake.put_back(0);
        self.is_plain = true;
        if self.writer == Writer::Other {
            self.writer = Writer::WithChecksums;
        }
        Err(self.leave_out(0, Cause::Damaged))
    }

    /// Gives up all since the latest whole record, and so many bytes more.
    fn leave_out(&mut self, more: u64, cause: Cause) -> Pause {
        let offset = self.span.1;
        self.enter(State::Skipping(more));
        Pause::LeftOut(Fault { offset, cause }, self.position() - offset + more)
    }

    /// Holds a message as a recorder writes them, or fails.
    fn own_message(&mut self, input: &mut &[u8], has_ended: bool) -> Result<(), Pause> {
        self.intake.hold(input, HEAD_LEN + PAYLOAD_AT)?;
        let (opcode, len) = self.head()?;
        let Fields { channel, sequence, log_time, publish_time } = Fields::parse(self.body())?;
        let is_plausible = opcode == op::MESSAGE
            && (PAYLOAD_AT as u64..=MAX_RECORD).contains(&len)
            && (1..=TOPICS.len()).contains(&channel.into())
            && log_time == publish_time;
        if !is_plausible {
            return Err(Cause::Damaged.into());
        }
        self.intake.hold(input, HEAD_LEN + len as usize)?;
        let is_sound = if self.writer == Writer::WithoutChecksums {
            // A block that a disk has lost reads as zeros, and no record begins with one.
            let next = self.intake.peek(input).or(has_ended.then_some(op::MESSAGE));
            next.ok_or(NeedsInput)? != 0 && (log_time > 0 || self.log_time == 0)
        } else {
            sequence == checksum(channel, log_time, &self.body()[PAYLOAD_AT..])
        };
        if !is_sound {
            return Err(Cause::Damaged.into());
        }
        self.log_time = log_time;
        Ok(())
    }

    fn head(&self) -> Result<(u8, u64), Cause> {
        Ok((self.intake.held[0], u64::from_le_bytes(field(&self.intake.held, 1)?)))
    }

    fn hash_held(&mut self) {
        self.hasher.iter_mut().for_each(|hasher| hasher.update(&self.intake.held));
    }

    fn enter(&mut self, state: State) -> Option<u8> {
        if matches!(state, State::Record | State::Ended) {
            self.span = (self.position(), self.position());
        }
        self.intake.held.clear();
        self.state = state;
        None
    }

    fn magic(&mut self, input: &mut &[u8], next: State) -> Result<Option<u8>, Pause> {
        self.intake.hold(input, mcap::MAGIC.len())?;
        if self.intake.held != mcap::MAGIC {
            return Err(Cause::Damaged.into());
        }
        self.hash_held();
        Ok(self.enter(next))
    }

    fn skip(&mut self, input: &mut &[u8], left: u64) -> Result<Option<u8>, Pause> {
        if left == 0 {
            return Ok(self.enter(State::Record));
        }
        self.intake.peek(input).ok_or(NeedsInput)?;
        let skipped = self.intake.lend(input, |bytes, _| {
            let len = left.min(bytes.len() as u64);
            let skipped = bytes.split_off(..len as usize).unwrap_or_default();
            self.hasher.iter_mut().for_each(|hasher| hasher.update(skipped));
            len
        });
        self.state = State::Skipping(left - skipped);
        Ok(None)
    }

    fn record(
        &mut self,
        input: &mut &[u8],
        has_ended: bool,
        is_wanted: impl Fn(u16) -> bool,
    ) -> Result<Option<u8>, Pause> {
        let start = self.intake.start();
        self.intake.hold(input, HEAD_LEN)?;
        let (opcode, len) = self.head()?;
        if opcode == 0 || len >= ABSURD_LEN || self.is_own() && !OWN_RECORDS.contains(&opcode) {
            return Err(Cause::Damaged.into());
        }
        let end = start + HEAD_LEN as u64 + len;
        let is_read = match opcode {
            op::MESSAGE if self.is_own() => self.own_message(input, has_ended).map(|()| true)?,
            op::MESSAGE if len < PAYLOAD_AT as u64 => return Err(Cause::Damaged.into()),
            op::MESSAGE => {
                self.intake.hold(input, HEAD_LEN + PAYLOAD_AT)?;
                is_wanted(Fields::parse(self.body())?.channel)
            }
            op::CHUNK => return self.begin_chunk(input, len),
            _ => matches!(opcode, op::HEADER | op::CHANNEL | op::DATA_END | op::FOOTER),
        };
        if !is_read {
            self.hash_held();
            return Ok(self.enter(State::Skipping(end - self.position())));
        }
        if len > MAX_RECORD {
            return Err(Cause::TooLarge.into());
        }
        self.intake.hold(input, HEAD_LEN + len as usize)?;
        if opcode == op::DATA_END {
            return self.end_data();
        }
        self.hash_held();
        self.span = (start, end);
        Ok(if opcode == op::FOOTER { self.enter(State::Closing) } else { Some(opcode) })
    }

    /// A writer that made no checksum has saved a zero.
    fn end_data(&mut self) -> Result<Option<u8>, Pause> {
        let saved = u32::from_le_bytes(self.body().try_into().map_err(|_| Cause::Damaged)?);
        if self.hasher.take().is_some_and(|hasher| saved != 0 && saved != hasher.finalize()) {
            return Err(Cause::Checksum.into());
        }
        self.is_plain = false;
        Ok(self.enter(State::Record))
    }

    fn begin_chunk(&mut self, input: &mut &[u8], len: u64) -> Result<Option<u8>, Pause> {
        self.intake.hold(input, HEAD_LEN + chunk::LEAST_HEADER_LEN)?;
        self.intake.hold(input, HEAD_LEN + chunk::header_len(self.body())?)?;
        let chunk = Chunk::new(&self.intake.held, self.body(), len)?;
        self.hash_held();
        self.is_plain = false;
        Ok(self.enter(chunk.map_or(State::Record, |chunk| State::Chunk(chunk.into()))))
    }

    fn in_chunk(
        &mut self,
        input: &mut &[u8],
        is_wanted: impl Fn(u16) -> bool,
    ) -> Result<Option<u8>, Pause> {
        let State::Chunk(chunk) = &mut self.state else { return Ok(None) };
        let next = self.intake.lend(input, |bytes, held| {
            let before = *bytes;
            held.resize(HEAD_LEN, 0);
            let next = chunk.advance(bytes, is_wanted, held);
            let used = &before[..before.len() - bytes.len()];
            self.hasher.iter_mut().for_each(|hasher| hasher.update(used));
            next
        });
        match next {
            Ok(chunk::Next::Record(opcode)) => Ok(Some(opcode)),
            Ok(chunk::Next::NeedsInput) if self.intake.peek(input).is_some() => Ok(None),
            Ok(chunk::Next::NeedsInput) => Err(Pause::NeedsInput),
            Ok(chunk::Next::End) => Ok(self.enter(State::Record)),
            Err(Cause::Damaged) => {
                let left = chunk.left;
                self.hasher = None;
                Err(self.leave_out(left, Cause::Damaged))
            }
            Err(cause) => Err(cause.into()),
        }
    }
}
