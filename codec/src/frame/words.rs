//! A frame in whole words, where its fields are written and read in place. Bits fill each word from
//! its lowest.

use zerocopy::IntoBytes;

use super::Kind;
use crate::arith::{IS_SMALL_CORE, bit_len, join};

/// Those of the longest frame, and of the two bytes before it that put its body on a word.
pub(crate) const WORDS: usize = 65;
/// Where the frame's opening zero is, and its body.
pub(super) const FRAME_AT: usize = 2;
pub(super) const BODY_AT: usize = 4;
const PAYLOAD_AT: usize = BODY_AT + 2;
/// The first bit of the payload.
pub(crate) const PAYLOAD_BIT: u32 = 8 * PAYLOAD_AT as u32;

pub(crate) type Words = [u32; WORDS];

pub(crate) fn payload_mut(words: &mut Words) -> &mut [u8] {
    &mut words.as_mut_bytes()[PAYLOAD_AT..]
}

/// What a frame says that they are. Nothing is checked.
#[inline(always)]
pub(crate) fn kind_and_counter(words: &Words) -> (Kind, u8) {
    (Kind::of_head(words.as_bytes()[BODY_AT]), words.as_bytes()[BODY_AT + 1])
}

/// The word that holds a bit. There is always one behind it.
#[inline(always)]
const fn word_of(bit: u32) -> usize {
    (bit / 32) as usize % (WORDS - 1)
}

/// Reads nonsense past the payload, so compare [`at`](Self::at) with its end before believing anything.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a> {
    pub(crate) words: &'a Words,
    pub(crate) at: u32,
}

impl Fields<'_> {
    /// The next 32 bits.
    #[inline(always)]
    fn peek(&self) -> u32 {
        let (word, shift) = (word_of(self.at), self.at % 32);
        self.words[word].to_le() >> shift | self.words[word + 1].to_le() << 1 << (31 - shift)
    }

    /// Up to 32 bits.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn take(&mut self, len: u32) -> u32 {
        let bits = self.peek() & !u32::MAX.unbounded_shl(len);
        self.at += len;
        bits
    }

    /// Up to 64.
    #[inline(always)]
    pub(crate) fn take_wide(&mut self, len: u32) -> u64 {
        if len <= 32 { self.take(len).into() } else { self.take_two(len) }
    }

    #[cold]
    #[inline(never)]
    fn take_two(&mut self, len: u32) -> u64 {
        let low = self.take(32);
        join(self.take(len - 32), low)
    }

    /// A count in Elias's gamma code of one more. One above 2¹⁵ may be read as any other such.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(crate) fn count(&mut self) -> u32 {
        let (mut word, mut zeros) = (self.take(32), 0);
        while word & 1 == 0 && zeros < 16 {
            (word, zeros) = (word >> 1, zeros + 1);
        }
        self.at -= 31 - 2 * zeros.min(15);
        (1 << zeros | word >> 1 & ((1 << zeros) - 1)) - 1
    }
}

/// Writes a payload from its start.
pub(crate) struct Pen<'a> {
    words: &'a mut Words,
    at: u32,
}

impl<'a> Pen<'a> {
    #[inline]
    pub(crate) fn new(words: &'a mut Words) -> Self {
        words[word_of(PAYLOAD_BIT)] = 0;
        Self { words, at: PAYLOAD_BIT }
    }

    /// Up to 32 bits.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn put(&mut self, bits: u32, len: u32) {
        let at = self.at;
        self.at += len;
        let low = bits << (at % 32);
        self.words[word_of(at) + 1] = (bits.rotate_left(at) ^ low).to_le();
        self.words[word_of(at)] |= low.to_le();
    }

    /// As [`Fields::count`] reads it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn count(&mut self, count: u32) {
        let zeros = count_len(count) / 2;
        let rest = count + 1 - 1u32.wrapping_shl(zeros);
        self.put((rest << 1 | 1).wrapping_shl(zeros), 2 * zeros + 1);
    }

    /// The bytes of the payload, with its padding.
    pub(crate) const fn len(&self) -> usize {
        (self.at - PAYLOAD_BIT).div_ceil(8) as usize
    }
}

/// The bits that [`Pen::count`] takes.
#[inline]
pub(crate) const fn count_len(count: u32) -> u32 {
    if !IS_SMALL_CORE {
        return 2 * bit_len(count + 1) - 1;
    }
    let (mut rest, mut len) = ((count + 1) >> 1, 1);
    while rest != 0 {
        (rest, len) = (rest >> 1, len + 2);
    }
    len
}
