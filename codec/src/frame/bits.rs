//! The codes that packed motion and the beacon are made of. Bits fill each byte from its lowest.

use crate::arith::{IS_SMALL_CORE, bit_len, bit_len_inline, few_trailing_zeros, normalise};

/// More bytes than any header, record or refreshed pose takes.
pub(crate) const MAX_ITEM_LEN: usize = 128;

/// One unaligned word holds more bits than this at any position.
const WORD_BITS: u32 = 24;
/// A Rice quotient from here up goes on in a gamma code, which bounds the cost of a jump.
const UNARY_LIMIT: u32 = 6;

#[inline(always)]
pub(crate) const fn zigzag(n: i32) -> u32 {
    (n << 1 ^ n >> 31) as u32
}

#[inline(always)]
pub(crate) const fn unzigzag(n: u32) -> i32 {
    (n >> 1) as i32 ^ -((n & 1) as i32)
}

#[inline(always)]
const fn mask(len: u32) -> u32 {
    (1 << len) - 1
}

/// How large a run of numbers has lately been, in eighths of a bit above [`Level::ZEROS`].
#[derive(
    Clone, Copy, PartialEq, Eq, zerocopy::FromBytes, zerocopy::IntoBytes, zerocopy::Immutable,
)]
#[repr(transparent)]
pub(crate) struct Level(u8);

impl Level {
    /// Nothing but zeros for a while.
    pub(crate) const QUIET: Self = Self(0);
    /// From here down, a level counts zeros.
    const ZEROS: u8 = 20;

    /// Of a run that holds only `n`.
    #[inline(always)]
    pub(crate) fn of(n: u32) -> Self {
        Self::of_len(bit_len(n))
    }

    /// The same for a number of `len` bits.
    #[inline(always)]
    const fn of_len(len: u32) -> Self {
        Self(match len {
            0 => Self::ZEROS - 4,
            1..28 => Self::ZEROS + 8 * len as u8,
            _ => Self::ZEROS + 8 * 28,
        })
    }

    /// How many low bits a Rice code sends as they are.
    #[inline(always)]
    fn low_bits(self) -> u32 {
        u32::from(self.0.saturating_sub(Self::ZEROS) >> 3)
    }

    #[inline(always)]
    fn learn(&mut self, n: u32) {
        /// By the number's bits and the level before. Only a host has the 8 KiB to spare.
        static LEARNT: [[Level; 256]; 33] = {
            let (mut learnt, mut at) = ([[Level::QUIET; 256]; 33], 0);
            while at < 33 * 256 {
                let (len, level) = (at / 256, Level(at as u8));
                learnt[len][at % 256] = level.towards(Level::of_len(len as u32), len == 0);
                at += 1;
            }
            learnt
        };
        *self = match cfg!(target_os = "none") {
            true => self.towards(Self::of_len(bit_len_inline(n)), n == 0),
            false => LEARNT[(u64::from(n) << 1 | 1).ilog2() as usize][usize::from(self.0)],
        };
    }

    #[inline(always)]
    const fn towards(self, other: Self, is_zero: bool) -> Self {
        let nearer = (3 * self.0 as u32 + other.0 as u32 + 2) >> 2;
        let is_fading = is_zero & (self.0 <= Self::ZEROS);
        Self(if is_fading { self.0.saturating_sub(1) } else { nearer as u8 })
    }

    /// Whether the code of `n` could be taken for the marker.
    #[inline(always)]
    pub(crate) fn spells_marker(self, n: u32) -> bool {
        n >> self.low_bits() >= UNARY_LIMIT - 1 + (1 << (MARKER_LEN - UNARY_LIMIT))
    }
}

/// A marker is this many zeros where a Rice code is due.
pub(crate) const MARKER_LEN: u32 = 8;

/// The bits of a byte that is not full yet.
#[derive(Clone, Copy)]
pub(crate) struct Carry {
    bits: u32,
    len: u32,
}

impl Carry {
    pub(crate) const NONE: Self = Self { bits: 0, len: 0 };
}

/// Needs four bytes of room beyond what it is given to write.
pub(crate) struct Writer<'a> {
    bytes: &'a mut [u8],
    len: usize,
    carry: Carry,
}

impl<'a> Writer<'a> {
    pub(crate) const fn new(bytes: &'a mut [u8], carry: Carry) -> Self {
        Self { bytes, len: 0, carry }
    }

    /// In whole bytes.
    pub(crate) const fn len(&self) -> usize {
        self.len
    }

    pub(crate) const fn carry(&self) -> Carry {
        self.carry
    }

    /// Works on a copy, so that a call that is not inlined does not keep `self` out of a host's registers.
    #[inline(always)]
    pub(crate) fn aside(&mut self, work: impl FnOnce(&mut Writer<'_>)) {
        if cfg!(target_os = "none") {
            return work(self);
        }
        let mut copy = Writer { bytes: self.bytes, len: self.len, carry: self.carry };
        work(&mut copy);
        (self.len, self.carry) = (copy.len, copy.carry);
    }

    /// Up to [`WORD_BITS`] bits, of which `bits` has no more.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn short(&mut self, bits: u32, len: u32) {
        self.short_inline(bits, len);
    }

    #[inline(always)]
    fn short_inline(&mut self, bits: u32, len: u32) {
        let (word, len) = (self.carry.bits | bits << self.carry.len, self.carry.len + len);
        if IS_SMALL_CORE {
            return self.carry_by_bytes(Carry { bits: word, len });
        }
        if let Some(place) = self.bytes.get_mut(self.len..).and_then(<[u8]>::first_chunk_mut) {
            *place = word.to_le_bytes();
        }
        self.len += len as usize / 8;
        self.carry = Carry { bits: word.wrapping_shr(len & !7), len: len & 7 };
    }

    /// A small core writes no word at an odd address, and most codes fill one byte or none.
    #[inline(always)]
    fn carry_by_bytes(&mut self, mut carry: Carry) {
        while carry.len >= 8 {
            self.bytes.get_mut(self.len).into_iter().for_each(|byte| *byte = carry.bits as u8);
            (self.len, carry) = (self.len + 1, Carry { bits: carry.bits >> 8, len: carry.len - 8 });
        }
        self.carry = carry;
    }

    /// The low `len` bits of `bits`.
    #[inline(never)]
    pub(crate) fn bits(&mut self, mut bits: u64, mut len: u32) {
        while len > 0 {
            let part = len.min(WORD_BITS);
            self.short(bits as u32 & mask(part), part);
            (bits, len) = (bits >> WORD_BITS, len - part);
        }
    }

    /// Gives `flag` back, to branch on.
    #[inline(never)]
    pub(crate) fn flag(&mut self, flag: bool) -> bool {
        self.short(flag.into(), 1);
        flag
    }

    /// Elias gamma, for 1 and up.
    pub(crate) fn gamma(&mut self, n: u32) {
        let rest = bit_len(n >> 1);
        self.bits(1 << rest, rest + 1);
        self.bits(n.into(), rest);
    }

    /// Elias delta, for 0 and up.
    #[inline(never)]
    pub(crate) fn number(&mut self, n: u64) {
        let (_, len) = normalise(n);
        // The gamma code of a length always fits one word.
        let (zeros, rest) = (bit_len((len + 1) >> 1), len.saturating_sub(1));
        self.short(((len + 1 - (1 << zeros)) << 1 | 1) << zeros, 2 * zeros + 1);
        if rest <= WORD_BITS {
            self.short(n as u32 & mask(rest), rest);
        } else {
            self.bits(n, rest);
        }
    }

    pub(crate) fn signed(&mut self, n: i64) {
        self.number((n << 1 ^ n >> 63) as u64);
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn rice(&mut self, n: u32, level: &mut Level) {
        let low = level.low_bits();
        let high = n >> low;
        if high < UNARY_LIMIT && low <= WORD_BITS - UNARY_LIMIT {
            self.short_inline(((n - (high << low)) << 1 | 1) << high, high + 1 + low);
        } else {
            self.aside(|writer| writer.long_rice(n, low));
        }
        level.learn(n);
    }

    #[cold]
    fn long_rice(&mut self, n: u32, low: u32) {
        let high = n >> low;
        self.bits(0, high.min(UNARY_LIMIT));
        self.gamma(high.saturating_sub(UNARY_LIMIT) + 1);
        self.bits(n.into(), low);
    }

    pub(crate) fn pad(&mut self) {
        self.bits(0, (8 - self.carry.len) & 7);
    }
}

/// Reads zeros past the end, so ask [`is_sound`](Self::is_sound) before believing anything.
#[derive(Clone, Debug)]
pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
    is_refused: bool,
}

impl<'a> Reader<'a> {
    pub(crate) const fn new(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position, is_refused: false }
    }

    /// In bits.
    pub(crate) const fn position(&self) -> usize {
        self.position
    }

    /// In bits.
    pub(crate) const fn left(&self) -> usize {
        (self.bytes.len() * 8).saturating_sub(self.position)
    }

    pub(crate) const fn is_sound(&self) -> bool {
        !self.is_refused && self.position <= self.bytes.len() * 8
    }

    /// `n` as the type of its field, which it must fit.
    pub(crate) fn fit<T: Default>(&mut self, n: impl TryInto<T>) -> T {
        n.try_into().unwrap_or_else(|_| {
            self.is_refused = true;
            T::default()
        })
    }

    /// As [`Writer::aside`].
    #[inline(always)]
    pub(crate) fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if cfg!(target_os = "none") {
            return work(self);
        }
        let mut copy = Self { is_refused: false, ..*self };
        let result = work(&mut copy);
        self.position = copy.position;
        self.is_refused |= copy.is_refused;
        result
    }

    /// At least the next [`WORD_BITS`] bits.
    #[inline(always)]
    fn peek(&self) -> u32 {
        let at = self.position / 8;
        let word = match self.bytes.get(at..at + 4).and_then(<[u8]>::first_chunk) {
            Some(word) => u32::from_le_bytes(*word),
            None => short_word(self.bytes, at),
        };
        word >> (self.position % 8)
    }

    #[inline(never)]
    pub(crate) fn bits(&mut self, len: u32) -> u64 {
        let mut part = |from: u32| u64::from(self.short(len.saturating_sub(from).min(WORD_BITS)));
        let low = part(0);
        if len <= WORD_BITS {
            return low;
        }
        low | part(WORD_BITS) << WORD_BITS | part(2 * WORD_BITS) << (2 * WORD_BITS)
    }

    /// Up to [`WORD_BITS`] bits.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub(crate) fn short(&mut self, len: u32) -> u32 {
        self.short_inline(len)
    }

    #[inline(always)]
    pub(crate) fn short_inline(&mut self, len: u32) -> u32 {
        let bits = self.peek() & !u32::MAX.wrapping_shl(len);
        self.skip(len as usize);
        bits
    }

    #[inline(always)]
    pub(crate) fn skip(&mut self, len: usize) {
        self.position += len;
    }

    #[inline(always)]
    pub(crate) fn flag(&mut self) -> bool {
        self.short(1) != 0
    }

    /// Takes the marker if it comes next.
    #[inline(always)]
    pub(crate) fn marker(&mut self) -> bool {
        let is_marker = self.short(MARKER_LEN) == 0;
        if !is_marker {
            self.position -= MARKER_LEN as usize;
        }
        is_marker
    }

    #[inline(never)]
    pub(crate) fn gamma(&mut self) -> u32 {
        let start = self.position;
        let word = match self.short(WORD_BITS) {
            0 => self.short(u32::BITS - WORD_BITS) << WORD_BITS,
            word => word,
        };
        if word == 0 {
            self.is_refused = true;
            return 1;
        }
        let rest = bit_len((word ^ (word - 1)) >> 1);
        self.position = start + rest as usize + 1;
        if rest == 0 { 1 } else { 1u32.wrapping_shl(rest) | self.bits(rest) as u32 }
    }

    #[inline(never)]
    pub(crate) fn number<T: Default + TryFrom<u64>>(&mut self) -> T {
        let n = self.wide_number();
        self.fit(n)
    }

    fn wide_number(&mut self) -> u64 {
        let len = self.gamma() - 1;
        self.is_refused |= len > u64::BITS;
        match len.min(u64::BITS).checked_sub(1) {
            Some(rest) => 1 << rest | self.bits(rest),
            None => 0,
        }
    }

    pub(crate) fn signed(&mut self) -> i64 {
        let n = self.wide_number();
        (n >> 1) as i64 ^ -((n & 1) as i64)
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn rice(&mut self, level: &mut Level) -> u32 {
        let (word, low) = (self.peek(), level.low_bits());
        let high = few_trailing_zeros(word | 1 << UNARY_LIMIT);
        let n = if high < UNARY_LIMIT && low <= WORD_BITS - UNARY_LIMIT {
            self.position += (high + 1 + low) as usize;
            high << low | word >> (high + 1) & mask(low)
        } else {
            self.aside(|reader| reader.long_rice(high, low))
        };
        level.learn(n);
        n
    }

    #[cold]
    fn long_rice(&mut self, zeros: u32, low: u32) -> u32 {
        self.position += zeros as usize;
        let high = u64::from(zeros) + u64::from(self.gamma()) - 1;
        let n = high << low | self.bits(low);
        self.fit(n)
    }
}

#[cold]
#[inline(never)]
fn short_word(bytes: &[u8], at: usize) -> u32 {
    bytes
        .get(at..)
        .unwrap_or_default()
        .iter()
        .rev()
        .fold(0, |word, &byte| word << 8 | u32::from(byte))
}
