//! A frame of names.
//!
//! ```text
//! run:32   [clock]   ( index:14 is_first:1 is_last:1   [offset:8]   len:8   bytes )*
//! ```

use core::hash::Hasher;

use fnv::FnvHasher;

use super::Malformed;
use crate::io::copy_bytes;
use crate::stream::{ActorIndex, SessionId};

/// The most bytes in a name.
pub const MAX_NAME_LEN: usize = 255;

const IS_FIRST: u16 = 1 << 14;
const IS_LAST: u16 = 1 << 15;

pub(super) const CLOCK_LEN: usize = 7;

/// What a sender says of itself in a frame of names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct SenderClock {
    /// A time that its clock had reached when the frame was made. It is ahead of its samples by as much
    /// as those are old already. It wraps as [`Poses::time`](super::Poses::time) does.
    pub ticks: u32,
    /// Whether it answers pings.
    pub answers: bool,
}

impl SenderClock {
    /// It reads as a piece which joins no name: the last index or the one before, neither first nor
    /// last, and ending at byte 255.
    pub(super) fn to_bytes(self) -> [u8; CLOCK_LEN] {
        let [low, middle, high, _] = self.ticks.to_le_bytes();
        [0xFE | u8::from(self.answers), 0x3F, 252, 3, low, middle, high]
    }
}

/// The run that a frame of names has when it names the actors of packed motion.
pub const fn run_of(session: SessionId) -> u32 {
    let [a, b, c, d, ..] = session.0;
    u32::from_le_bytes([a, b, c, d])
}

/// A name, or as much of one as its frame had room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct NamePiece<'a> {
    /// Whose name it is.
    pub index: ActorIndex,
    /// How many bytes of the name come before it.
    pub offset: u8,
    /// Whether the name ends with it.
    pub is_last: bool,
    /// UTF-8 if the sender keeps the rules, and cut anywhere.
    pub bytes: &'a [u8],
}

impl<'a> NamePiece<'a> {
    fn take(payload: &mut &'a [u8]) -> Option<Self> {
        let (word, mut rest) = payload.split_first_chunk()?;
        let word = u16::from_le_bytes(*word);
        let offset = if word & IS_FIRST == 0 { *rest.split_off_first()? } else { 0 };
        let len = *rest.split_off_first()?;
        offset.checked_add(len)?;
        let bytes = rest.split_off(..len.into())?;
        *payload = rest;
        Some(Self { index: ActorIndex(word % IS_FIRST), offset, is_last: word >= IS_LAST, bytes })
    }

    /// Writes as much of `name` from `offset` on as `room` takes, and says how much that was.
    pub(super) fn write(index: u16, name: &[u8], offset: u8, room: &mut &mut [u8]) -> Option<u8> {
        let rest = name.get(offset.into()..)?;
        let head_len = if offset == 0 { 3 } else { 4 };
        let len = rest.len().min(room.len().checked_sub(head_len).filter(|&len| len > 0)?);
        let marks = if offset == 0 { IS_FIRST } else { 0 } | u16::from(len == rest.len()) << 15;
        let [low, high] = (index | marks).to_le_bytes();
        let piece = room.split_off_mut(..head_len + len)?;
        // A short head's fourth byte makes way for the name's first.
        *piece.first_chunk_mut()? =
            [low, high, if offset == 0 { len as u8 } else { offset }, len as u8];
        copy_bytes(piece.get_mut(head_len..)?, rest);
        Some(len as u8)
    }
}

/// Tells which pieces make up a name. Its user keeps their bytes, or a hash of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct NameJoiner {
    /// How much of the open name has come, or 0.
    end: u8,
    index: u16,
}

impl NameJoiner {
    /// With no name open.
    pub const fn new() -> Self {
        Self { end: 0, index: 0 }
    }

    /// Whether a name has begun, and not ended.
    pub const fn is_open(&self) -> bool {
        self.end > 0
    }

    /// Whether the piece begins a name, or goes on with the one that is open.
    #[inline]
    pub fn accepts(&mut self, piece: &NamePiece<'_>) -> bool {
        if piece.offset != 0 && (piece.index.0, piece.offset) != (self.index, self.end) {
            return false;
        }
        self.index = piece.index.0;
        self.end = if piece.is_last { 0 } else { piece.offset + piece.bytes.len() as u8 };
        true
    }
}

/// A frame of [`Kind::NAMES`](crate::frame::Kind::NAMES) that keeps every rule.
#[derive(Clone, Copy, Debug)]
pub struct Names<'a> {
    run: u32,
    clock: Option<SenderClock>,
    pieces: &'a [u8],
}

impl<'a> Names<'a> {
    /// Checks a frame's payload.
    #[inline]
    pub fn parse(payload: &'a [u8]) -> Result<Self, Malformed> {
        let (run, mut pieces) = payload.split_first_chunk().ok_or(Malformed)?;
        let mut clock = None;
        if let [offer @ (0xFE | 0xFF), 0x3F, 252, 3, low, middle, high, ref rest @ ..] = *pieces {
            let ticks = u32::from_le_bytes([low, middle, high, 0]);
            clock = Some(SenderClock { ticks, answers: offer == 0xFF });
            pieces = rest;
        }
        let mut rest = pieces;
        while !rest.is_empty() {
            NamePiece::take(&mut rest).ok_or(Malformed)?;
        }
        Ok(Self { run: u32::from_le_bytes(*run), clock, pieces })
    }

    /// The only run in which these names hold: that of [`Poses::run`](super::Poses::run), or of
    /// [`run_of`].
    pub const fn run(&self) -> u32 {
        self.run
    }

    /// A sender says this in every frame of names, or in none.
    pub const fn clock(&self) -> Option<SenderClock> {
        self.clock
    }

    /// In the order sent.
    pub fn pieces(&self) -> impl Iterator<Item = NamePiece<'a>> + use<'a> {
        let mut rest = self.pieces;
        core::iter::from_fn(move || NamePiece::take(&mut rest))
    }
}

/// Stands for a name, so that a device stores none: 64 bits of FNV-1a.
pub(crate) struct NameHash;

impl NameHash {
    pub(crate) const EMPTY: u64 = 0xCBF2_9CE4_8422_2325;

    #[inline(never)]
    pub(crate) fn extend(hash: u64, bytes: &[u8]) -> u64 {
        let mut hasher = FnvHasher::with_key(hash);
        hasher.write(bytes);
        hasher.finish()
    }
}
