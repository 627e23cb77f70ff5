//! Messages and preambles in postcard's encoding. The order of variants and fields is
//! the format.

use postcard::fixint::le;
use serde::Serialize;

use super::cursor::{Cursor, Read};
use super::{Cause, Instance, InstanceId, frame};

/// A preamble up to the letter that tells a stream from a bundle.
pub(super) const PREAMBLE_START: [u8; 4] = *b"\x05USC";
pub(super) const STREAM: [u8; 6] = *b"\x05USCS\x01";
pub(super) const BUNDLE: [u8; 6] = *b"\x05USCB\x01";

pub(super) const DIGEST_LEN: usize = 32;
/// The most bytes of entries in one transaction.
pub(super) const MAX_TRANSACTION: u32 = 64 << 20;
/// The longest [`Message`], without the entries and the digest that may follow it.
pub(super) const MAX_MESSAGE_START: usize = 64;
/// The longest frame that holds a request or a refusal.
pub(super) const MAX_CONTROL_FRAME: usize = 23;

/// The start of a message.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(serde::Deserialize))]
pub(super) enum Message {
    Whole(Head),
    Begin(Head),
    Chunk,
    Commit,
    Request(Id16),
    Refusal { request: Id16, wait_millis: u32 },
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(serde::Deserialize))]
pub(super) struct Id16(#[serde(with = "le")] pub(super) u128);

impl From<InstanceId> for Id16 {
    fn from(id: InstanceId) -> Self {
        Self(u128::from_le_bytes(id.0))
    }
}

impl Id16 {
    pub(super) const fn instance(self, generation: u32, tile_size: f32) -> Instance {
        Instance { id: InstanceId(self.0.to_le_bytes()), generation, tile_size }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(serde::Deserialize))]
pub(super) struct Stamp {
    #[serde(with = "le")]
    pub(super) session: u64,
    #[serde(with = "le")]
    pub(super) revision: u64,
}

impl Stamp {
    pub(super) const NONE: Self = Self { session: 0, revision: 0 };
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(serde::Deserialize))]
pub(super) enum Basis {
    Snapshot { stamp: Stamp, tile_size: f32 },
    Delta { stamp: Stamp, base: u64 },
    Bundle { tile_size: f32 },
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(serde::Deserialize))]
pub(super) struct Counts {
    pub(super) entries: u32,
    pub(super) records: u32,
    pub(super) bytes: u32,
}

impl Counts {
    pub(super) const ZERO: Self = Self { entries: 0, records: 0, bytes: 0 };
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(serde::Deserialize))]
pub(super) struct Head {
    pub(super) basis: Basis,
    pub(super) instance: Id16,
    pub(super) generation: u32,
    pub(super) counts: Counts,
}

impl Read<'_> for Message {
    #[inline]
    fn read(c: &mut Cursor<'_>) -> Self {
        match c.read::<u32>() {
            number @ 0..=1 => {
                let head = c.read();
                if number == 0 { Self::Whole(head) } else { Self::Begin(head) }
            }
            2 => Self::Chunk,
            3 => Self::Commit,
            4 => Self::Request(c.read()),
            5 => Self::Refusal { request: c.read(), wait_millis: c.read() },
            _ => c.refuse(Self::Chunk),
        }
    }
}

impl Read<'_> for Id16 {
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn read(c: &mut Cursor<'_>) -> Self {
        Self(u128::from(c.fixed()) | u128::from(c.fixed()) << 64)
    }
}

impl Read<'_> for Stamp {
    #[inline]
    fn read(c: &mut Cursor<'_>) -> Self {
        Self { session: c.fixed(), revision: c.fixed() }
    }
}

impl Read<'_> for Head {
    #[inline]
    fn read(c: &mut Cursor<'_>) -> Self {
        let basis = match c.read::<u32>() {
            0 => Basis::Snapshot { stamp: c.read(), tile_size: c.read() },
            1 => Basis::Delta { stamp: c.read(), base: c.var(u64::BITS) },
            2 => Basis::Bundle { tile_size: c.read() },
            _ => c.refuse(Basis::Bundle { tile_size: 0.0 }),
        };
        let (instance, generation) = (c.read(), c.read());
        let counts = Counts { entries: c.read(), records: c.read(), bytes: c.read() };
        Self { basis, instance, generation, counts }
    }
}

/// Writes `value` at the front of `buffer`, and gives what it wrote.
#[inline]
pub(super) fn emit<'a>(value: &impl Serialize, buffer: &'a mut [u8]) -> Result<&'a [u8], Cause> {
    postcard::to_slice(value, buffer).map(|bytes| &*bytes).map_err(|_| Cause::BufferTooSmall)
}

/// Writes a refusal as a frame, and gives its length.
pub(super) fn emit_refusal(
    request: Id16,
    wait_millis: u32,
    buffer: &mut [u8],
) -> Result<usize, Cause> {
    frame::encode(
        emit(&Message::Refusal { request, wait_millis }, &mut [0; MAX_CONTROL_FRAME])?,
        buffer,
    )
}

/// Writes a request as a frame, and gives its length. Its one form needs no encoder, which keeps
/// that out of a device that only receives.
pub(super) fn emit_request(id: Id16, buffer: &mut [u8]) -> Result<usize, Cause> {
    const REQUEST: u8 = 4;
    let mut message = [REQUEST; 1 + size_of::<Id16>()];
    let [_, body @ ..] = &mut message;
    *body = id.0.to_le_bytes();
    frame::encode(&message, buffer)
}
