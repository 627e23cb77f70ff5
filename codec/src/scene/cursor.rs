//! Reading postcard's encoding. Its own reader takes four times the flash, and a test holds this one
//! to it.

use super::Cause;
use super::fault::require;

/// What a [`Cursor`] can read.
pub(super) trait Read<'a>: Sized {
    fn read(cursor: &mut Cursor<'a>) -> Self;
}

/// Reads a `T` off the front of `bytes`.
#[inline]
pub(super) fn take<'a, T: Read<'a>>(bytes: &mut &'a [u8]) -> Result<T, Cause> {
    let mut cursor = Cursor { rest: bytes, is_sound: true };
    let value = T::read(&mut cursor);
    require(cursor.is_sound, Cause::Malformed)?;
    *bytes = cursor.rest;
    Ok(value)
}

/// It gives zeros for what is missing or malformed, so that [`take`] need ask only once.
pub(super) struct Cursor<'a> {
    rest: &'a [u8],
    is_sound: bool,
}

impl<'a> Cursor<'a> {
    /// Gives `stand_in`, which nobody will see.
    pub(super) fn refuse<T>(&mut self, stand_in: T) -> T {
        self.is_sound = false;
        stand_in
    }

    #[inline]
    pub(super) fn read<T: Read<'a>>(&mut self) -> T {
        T::read(self)
    }

    #[inline]
    pub(super) fn byte(&mut self) -> u8 {
        self.rest.split_off_first().copied().unwrap_or_else(|| self.refuse(0))
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn word(&mut self) -> u32 {
        let Some((word, rest)) = self.rest.split_first_chunk() else { return self.refuse(0) };
        self.rest = rest;
        u32::from_le_bytes(*word)
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub(super) fn fixed(&mut self) -> u64 {
        u64::from(self.word()) | u64::from(self.word()) << 32
    }

    /// A LEB128 of at most `bits` bits.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub(super) fn var(&mut self, bits: u32) -> u64 {
        let (mut number, mut shift) = (0, 0);
        loop {
            let (byte, left) = (self.byte(), bits - shift);
            if left <= 7 && byte >> left != 0 {
                return self.refuse(0);
            }
            if shift == 0 && byte < 0x80 {
                return byte.into();
            }
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return number;
            }
            shift += 7;
        }
    }

    pub(super) fn bytes(&mut self) -> &'a [u8] {
        let len = self.var(usize::BITS) as usize;
        self.rest.split_off(..len).unwrap_or_else(|| self.refuse(&[]))
    }
}

impl Read<'_> for bool {
    #[inline]
    fn read(cursor: &mut Cursor<'_>) -> Self {
        let byte = cursor.byte();
        cursor.is_sound &= byte <= 1;
        byte != 0
    }
}

impl Read<'_> for u16 {
    #[inline]
    fn read(cursor: &mut Cursor<'_>) -> Self {
        cursor.var(Self::BITS) as Self
    }
}

impl Read<'_> for u32 {
    #[inline]
    fn read(cursor: &mut Cursor<'_>) -> Self {
        cursor.var(Self::BITS) as Self
    }
}

impl Read<'_> for i32 {
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn read(cursor: &mut Cursor<'_>) -> Self {
        let zigzag: u32 = cursor.read();
        (zigzag >> 1) as Self ^ -((zigzag & 1) as Self)
    }
}

impl Read<'_> for f32 {
    #[inline]
    fn read(cursor: &mut Cursor<'_>) -> Self {
        Self::from_bits(cursor.word())
    }
}

impl<const N: usize> Read<'_> for [f32; N] {
    #[inline]
    fn read(cursor: &mut Cursor<'_>) -> Self {
        let mut floats = [0.0; N];
        floats.iter_mut().for_each(|float| *float = cursor.read());
        floats
    }
}

impl<'a, T: Read<'a>> Read<'a> for Option<T> {
    #[inline]
    fn read(cursor: &mut Cursor<'a>) -> Self {
        cursor.read::<bool>().then(|| cursor.read())
    }
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, Serialize};

    use super::super::message::{Message, emit};
    use super::super::wire::WireEntry;
    use super::*;

    /// Whether it is a `T`.
    fn agree_on<'a, T: Read<'a> + Serialize + Deserialize<'a>>(bytes: &'a [u8]) -> bool {
        let (mut rest, [mut a, mut b]) = (bytes, [[0; 200]; 2]);
        let ours = take::<T>(&mut rest).ok().map(|value| (emit(&value, &mut a), rest));
        let theirs = postcard::take_from_bytes::<T>(bytes).ok();
        assert_eq!(ours, theirs.map(|(value, rest)| (emit(&value, &mut b), rest)), "{bytes:?}");
        ours.is_some()
    }

    #[test]
    fn reads_and_refuses_what_postcard_does() {
        let (mut rng, mut sound) = (fastrand::Rng::with_seed(1), [[0; 15]; 2]);
        for _ in 0..60_000 {
            let (mut bytes, long) = ([0; 100], rng.u8(..12));
            bytes.fill_with(|| match rng.u8(..16) {
                n if n < long => rng.u8(0x80..),
                15 => rng.u8(..20),
                _ => rng.u8(..2),
            });
            bytes[0] = if rng.bool() { rng.u8(..16) } else { bytes[0] };
            let bytes = &bytes[..rng.usize(1..=100)];
            let answers = [agree_on::<WireEntry<'_>>(bytes), agree_on::<Message>(bytes)];
            for (counts, is_sound) in sound.iter_mut().zip(answers) {
                counts[usize::from(bytes[0]) % 15] += u32::from(is_sound);
            }
        }
        assert!(sound[0].iter().chain(&sound[1][..6]).all(|&count| count > 10), "{sound:?}");
    }
}
