//! Checking a frame of poses, and finding its entries in place.

use super::Malformed;
use super::grid::{CHANNELS, Grid};
use super::layout::{Head, PAIRS_LEN, WIDTH_LENS, offset};
use crate::arith::{each, shift_up};
use crate::frame::words::{Fields, PAYLOAD_BIT, Words};
use crate::space::turn::{RATIO_BITS, Turn};
use crate::stream::MAX_ACTORS;

/// What a frame says of an actor in its range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Listed {
    /// At which bit its pose begins.
    Pose(u32),
    Withdrawn,
    Skipped,
    AtRest,
}

/// What a frame that keeps every rule says before its entries.
#[derive(Clone, Debug)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub(crate) struct Contents {
    widths: [u8; CHANNELS],
    pub(crate) head: Head,
    /// Of its range.
    pub(crate) end: u32,
    /// The first bit of the entries, and the bits of one pose.
    start: u32,
    pose_len: u32,
    least_turn: [u32; 4],
    least_location: [i64; 3],
}

/// Goes through the entries of a frame.
pub(crate) struct Cursor<'a> {
    fields: Fields<'a>,
    /// The lowest index that it has not passed, and that of the next entry, or the end of the range.
    from: u32,
    next: u32,
    left: u32,
}

impl Contents {
    pub(crate) const EMPTY: Self = Self {
        widths: [0; CHANNELS],
        head: Head::new(0, 0, 0, Grid { length: 0, turn: 0 }, 0),
        end: 0,
        start: 0,
        pose_len: 0,
        least_turn: [0; 4],
        least_location: [0; 3],
    };

    /// Takes the payload of `len` bytes that `words` hold. After an error it means nothing.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(crate) fn read(&mut self, words: &Words, len: usize) -> Result<(), Malformed> {
        let mut fields = Fields { words, at: PAYLOAD_BIT };
        self.head.read(&mut fields);
        self.read_basis(&mut fields)?;
        self.start = fields.at;
        self.end = self.head.first() + self.head.entries;
        let mut at = self.start + self.head.entries * self.pose_len;
        let payload_end = PAYLOAD_BIT + 8 * len as u32;
        if self.head.has_rest() || self.head.has_marks() {
            let mut cursor = self.cursor(words);
            while cursor.left > 0 && cursor.fields.at <= payload_end {
                self.step(&mut cursor);
            }
            (at, self.end) = (cursor.fields.at, cursor.next);
        }
        let is_sound = payload_end.wrapping_sub(at) < 8 && self.end as usize <= MAX_ACTORS;
        if is_sound { Ok(()) } else { Err(Malformed) }
    }

    /// A field that the frame lacks is read as one of no bits.
    #[inline]
    fn read_basis(&mut self, fields: &mut Fields<'_>) -> Result<(), Malformed> {
        let once = u32::from(self.head.entries > 0);
        let len = 2 * fields.take(once * PAIRS_LEN);
        for least in &mut self.least_location {
            *least = (fields.take_wide(len) as i64).wrapping_sub(offset(len));
        }
        for (n, least) in self.least_turn.iter_mut().enumerate() {
            *least = fields.take(once * if n < 3 { self.head.grid().ratio_len() } else { 2 });
        }
        self.pose_len = 0;
        for (width, &len) in self.widths.iter_mut().zip(&WIDTH_LENS) {
            *width = if self.head.entries > 1 { fields.take(len.into()) as u8 } else { 0 };
            self.pose_len += u32::from(*width);
            // No ratio is wider than the widest that a grid has.
            if len == 5 && *width > 21 {
                return Err(Malformed);
            }
        }
        Ok(())
    }

    #[cfg_attr(target_os = "none", inline(never))]
    pub(crate) fn cursor<'a>(&self, words: &'a Words) -> Cursor<'a> {
        let mut fields = Fields { words, at: self.start };
        let from = self.head.first();
        Cursor { next: from + self.gap(&mut fields), fields, from, left: self.head.entries }
    }

    #[inline(always)]
    fn gap(&self, fields: &mut Fields<'_>) -> u32 {
        if self.head.has_rest() { fields.count() } else { 0 }
    }

    /// Takes the next entry, which there must be, and gives its index too.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(crate) fn step(&self, cursor: &mut Cursor<'_>) -> (u32, Listed) {
        let fields = &mut cursor.fields;
        let listed = if self.head.has_marks() && fields.take(1) == 0 {
            if fields.take(1) == 0 { Listed::Skipped } else { Listed::Withdrawn }
        } else {
            fields.at += self.pose_len;
            Listed::Pose(fields.at - self.pose_len)
        };
        let index = cursor.next;
        cursor.left -= 1;
        cursor.from = index + 1;
        cursor.next = cursor.from + self.gap(fields);
        (index, listed)
    }

    /// What it says of an index in its range. That is fastest for indices that rise.
    #[inline]
    pub(crate) fn find(&self, index: u32, cursor: &mut Cursor<'_>) -> Listed {
        if !self.head.has_rest() && !self.head.has_marks() {
            return Listed::Pose(self.start + (index - self.head.first()) * self.pose_len);
        }
        if index < cursor.from {
            *cursor = self.cursor(cursor.fields.words);
        }
        while cursor.next <= index {
            match self.step(cursor) {
                (found, listed) if found == index => return listed,
                _ => {}
            }
        }
        Listed::AtRest
    }

    /// The pose that begins at a bit. `set` is given each length of its point.
    #[inline(always)]
    pub(crate) fn pose(&self, words: &Words, at: u32, mut set: impl FnMut(usize, i64)) -> Turn {
        let (mut fields, grid) = (Fields { words, at }, self.head.grid());
        for (axis, (least, &width)) in self.least_location.iter().zip(&self.widths).enumerate() {
            let steps = least.wrapping_add_unsigned(fields.take_wide(width.into()));
            set(axis, shift_up(steps, grid.length_shift()));
        }
        let [a, b, c, largest] =
            each!(|n in 4| self.least_turn[n] + fields.take(self.widths[3 + n].into()));
        let ratio = |steps: u32| (steps << (32 - grid.ratio_len()) >> 2) as i32 - (1 << RATIO_BITS);
        Turn::from_ratios(largest, [ratio(a), ratio(b), ratio(c)])
    }
}
