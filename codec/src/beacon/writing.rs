//! What the entries of a frame need, and writing them.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::grid::{CHANNELS, Cell, Channels, Grid, Steps};
use super::layout::{HEAD_LEN, Head, PAIRS_LEN, REST_LEN, WIDTH_LENS, WIDTHS_LEN, offset};
use crate::arith::{bit_len, each, join};
use crate::frame::words::{Pen, count_len};

/// The least value of each channel among some poses, and the bits that they take above that.
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub(crate) struct Basis {
    widths: [u8; CHANNELS],
    /// Of a least coordinate.
    least_len: u8,
    least: Channels,
}

/// What some poses of one cell span.
#[derive(FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(crate) struct Bounds {
    /// Its lengths are as of the last [`measure`](Self::measure).
    pub(crate) basis: Basis,
    most: Channels,
}

/// The bits that the least coordinates need once they are these, if they needed `len` before.
#[cfg_attr(target_os = "none", inline(never))]
fn least_len(least: &[i32; 3], len: u8) -> u8 {
    let [x, y, z] = each!(|n in 3| (least[n] ^ least[n] >> 31) as u32);
    let size = (x | y | z) << 1 | u32::from(least[0] | least[1] | least[2] != 0);
    len.max((bit_len(size) as u8 + 1) & !1)
}

impl Bounds {
    /// Starts afresh with one pose.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(crate) fn begin(&mut self, cell: Cell, pose: &Steps, largest: u8) {
        let channels = pose.channels(largest);
        each!(|n in 7| (self.basis.least[n], self.most[n]) = (channels[n], channels[n]));
        self.basis.widths = [0; CHANNELS];
        self.basis.least_len = least_len(&pose.location, cell.least_len() as u8);
    }

    /// Takes in a further pose.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn add(&mut self, pose: &Steps, largest: u8) {
        let pose = pose.channels(largest);
        each!(|n in 7| {
            let (value, least, most) = (pose[n], &mut self.basis.least[n], &mut self.most[n]);
            // This way a host has no branch to guess, and that way a device has little to store.
            if cfg!(not(target_os = "none")) {
                (*least, *most) = (value.min(*least), value.max(*most));
            } else if value < *least {
                *least = value;
            } else if value > *most {
                *most = value;
            }
        });
    }

    /// Gives the bits of one pose.
    #[cfg_attr(target_os = "none", inline(never))]
    fn measure(&mut self) -> u32 {
        let Basis { widths, least_len: len, least } = &mut self.basis;
        let [location @ .., _, _, _, _] = &*least;
        *len = least_len(location, *len);
        let mut pose_len = 0;
        for ((width, least), most) in widths.iter_mut().zip(least).zip(&self.most) {
            *width = bit_len(most.wrapping_sub(*least) as u32) as u8;
            pose_len += u32::from(*width);
        }
        pose_len
    }
}

impl Basis {
    /// Writes the least values and the widths, as far as the head calls for them.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn write(&self, head: &Head, cell: Cell, pen: &mut Pen<'_>) {
        if head.entries == 0 {
            return;
        }
        let len = self.least_len.into();
        pen.put(len / 2, PAIRS_LEN);
        for (axis, &least) in self.least.iter().take(3).enumerate() {
            let bits = join(cell.number(axis) as u32, 0) as i64 + i64::from(least) + offset(len);
            pen.put(bits as u32, len.min(32));
            pen.put((bits >> 32) as u32, len.saturating_sub(32));
        }
        each!(|n in 3| pen.put(self.least[3 + n] as u32, head.grid().ratio_len()));
        pen.put(self.least[6] as u32, 2);
        if head.entries > 1 {
            for (&width, &len) in self.widths.iter().zip(&WIDTH_LENS) {
                pen.put(width.into(), len.into());
            }
        }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn write_pose(&self, pose: &Steps, largest: u8, pen: &mut Pen<'_>) {
        let pose = pose.channels(largest);
        let field = |n: usize| (pose[n].wrapping_sub(self.least[n]) as u32, self.widths[n].into());
        each!(|n in 5| pen.put(field(n).0, field(n).1));
        let ((ratio, ratio_len), (largest, largest_len)) = (field(5), field(6));
        pen.put(ratio | largest.wrapping_shl(ratio_len), ratio_len + largest_len);
    }
}

/// The entries of a frame that is being planned.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub(crate) struct Extent {
    pub(crate) entries: u16,
    pub(crate) poses: u16,
    /// The bits of the gaps before the entries.
    gaps_len: u16,
    /// How many actors at rest are behind the last.
    tail: u16,
}

impl Extent {
    pub(crate) const EMPTY: Self = Self { entries: 0, poses: 0, gaps_len: 0, tail: 0 };

    #[inline(always)]
    pub(crate) const fn add_at_rest(&mut self) {
        self.tail += 1;
    }

    /// An entry that is no pose is a mark.
    #[inline(always)]
    pub(crate) fn add_entry(&mut self, is_pose: bool) {
        self.entries += 1;
        self.poses += u16::from(is_pose);
        self.gaps_len += count_len(core::mem::take(&mut self.tail).into()) as u16;
    }

    /// The bytes of a payload that has only this pose.
    #[cold]
    pub(crate) fn len_of_one(cell: Cell, pose: &Steps, grid: Grid) -> usize {
        (HEAD_LEN
            + count_len(1)
            + leasts_len(least_len(&pose.location, cell.least_len() as u8), grid))
        .div_ceil(8) as usize
    }

    /// The bits of the frame.
    #[inline]
    pub(crate) fn len(&self, bounds: &mut Bounds, grid: Grid, has_rest: bool) -> u32 {
        let (entries, poses) = (u32::from(self.entries), u32::from(self.poses));
        let mut len = HEAD_LEN + count_len(entries);
        if poses > 1 {
            len += poses * bounds.measure();
        }
        if entries > 0 {
            len += leasts_len(bounds.basis.least_len, grid);
        }
        if entries > 1 {
            len += WIDTHS_LEN;
        }
        if poses < entries {
            len += 2 * entries - poses;
        }
        if has_rest {
            len += REST_LEN + u32::from(self.gaps_len) + count_len(self.tail.into());
        }
        len
    }
}

/// The bits of all least values.
#[inline(always)]
const fn leasts_len(least_len: u8, grid: Grid) -> u32 {
    PAIRS_LEN + 3 * (least_len as u32 + grid.ratio_len()) + 2
}
