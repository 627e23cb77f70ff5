//! Length-prefixed frames, as in Atrinik's Game Protocol 1: an unsigned LEB128, then that many bytes.
//!
//! ```
//! use usot_codec::scene::frame;
//!
//! let mut buffer = [0; 8];
//! let len = frame::encode(b"abc", &mut buffer)?;
//! assert_eq!(frame::parse(&buffer[..len + 1], frame::MAX_LEN)?, (&b"abc"[..], &[0][..]));
//! # Ok::<(), usot_codec::scene::Cause>(())
//! ```

use super::Cause;
use super::fault::require;

/// The longest message, in bytes.
pub const MAX_LEN: usize = 1 << 20;

/// The most bytes that are read before a length is accepted or refused.
pub(super) const MAX_PREFIX: usize = 5;

/// The message at the front of `bytes`, of at most `limit` bytes, and what follows it.
/// [`Cause::Truncated`] asks for more input.
pub fn parse(bytes: &[u8], limit: usize) -> Result<(&[u8], &[u8]), Cause> {
    let (mut rest, mut len) = (bytes, 0);
    for position in 0..MAX_PREFIX {
        let &byte = rest.split_off_first().ok_or(Cause::Truncated)?;
        require(position < MAX_PREFIX - 1 || byte <= 0x0F, Cause::LengthOverflow)?;
        len |= u32::from(byte & 0x7F) << (7 * position);
        if byte < 0x80 {
            require(byte != 0 || position == 0, Cause::NoncanonicalLength)?;
            break;
        }
    }
    require(len != 0, Cause::EmptyFrame)?;
    require(len <= limit.min(MAX_LEN) as u32, Cause::FrameTooLarge)?;
    rest.split_at_checked(len as usize).ok_or(Cause::Truncated)
}

/// Writes `message` as a frame at the front of `buffer`, and gives the frame's length.
pub fn encode(message: &[u8], buffer: &mut [u8]) -> Result<usize, Cause> {
    let prefix = prefix(message.len())?;
    let len = prefix.len() + message.len();
    let frame = buffer.get_mut(..len).ok_or(Cause::BufferTooSmall)?;
    frame.iter_mut().zip(prefix.iter().chain(message)).for_each(|(to, from)| *to = *from);
    Ok(len)
}

/// The longest prefix that is written.
pub(super) const PREFIX_ROOM: usize = 3;

pub(super) fn prefix(mut len: usize) -> Result<heapless::Vec<u8, PREFIX_ROOM>, Cause> {
    require(len != 0, Cause::EmptyFrame)?;
    require(len <= MAX_LEN, Cause::FrameTooLarge)?;
    let mut prefix = heapless::Vec::new();
    while len != 0 {
        let more = if len > 0x7F { 0x80 } else { 0 };
        prefix.push(len as u8 & 0x7F | more).map_err(|_| Cause::FrameTooLarge)?;
        len >>= 7;
    }
    Ok(prefix)
}
