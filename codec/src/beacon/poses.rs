//! Reading a frame of poses.

use core::fmt;
use core::ops::Range;
use core::time::Duration;

use super::Malformed;
use super::grid::Steps;
use super::layout::{Basis, Head, TICK_BITS};
use crate::frame::bits::Reader;
use crate::space::fixed::{LENGTH_BITS, to_f64};
use crate::stream::{ActorIndex, MAX_ACTORS, Pose};

/// What a frame says of an actor that it lists.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Entry {
    /// Where it was at the frame's time.
    Pose(Pose),
    /// The sender has no pose for it, and says so.
    Withdrawn,
    /// This frame says nothing of it, not even that it is at rest.
    Skipped,
}

/// An [`Entry`] whose pose has not been read.
#[derive(Clone, Copy)]
pub(crate) enum Listed {
    /// At which bit it begins.
    Pose(usize),
    Withdrawn,
    Skipped,
}

/// A frame of [`Kind::POSES`](crate::frame::Kind::POSES) that keeps every rule.
///
/// It speaks for a [`range`](Self::range) of actors at one [`time`](Self::time). It lists some, and
/// the others are at [`rest`](Self::rest).
#[derive(Clone)]
pub struct Poses<'a> {
    pub(crate) head: Head,
    end: u16,
    pose_len: usize,
    basis: Basis,
    entries: Reader<'a>,
}

impl<'a> Poses<'a> {
    /// Checks a frame's payload.
    pub fn parse(payload: &'a [u8]) -> Result<Self, Malformed> {
        let mut entries = Reader::new(payload, 0);
        let head = Head::read(&mut entries);
        let basis = Basis::read(&head, &mut entries);
        if head.entries as usize > MAX_ACTORS || !basis.is_sound() {
            return Err(Malformed);
        }
        let mut poses = Self { head, end: 0, pose_len: basis.pose_len() as usize, basis, entries };
        let (mut reader, mut end) = (poses.entries.clone(), u32::from(head.first));
        if head.rest.is_none() && !head.has_marks {
            reader.skip(poses.pose_len * head.entries as usize);
            end += head.entries;
        } else {
            for _ in 0..head.entries {
                end = poses.next_entry(&mut reader, end).0.saturating_add(1);
                if !reader.is_sound() {
                    break;
                }
            }
            end = end.saturating_add(poses.gap(&mut reader));
        }
        if !reader.is_sound() || reader.left() >= 8 || end as usize > MAX_ACTORS {
            return Err(Malformed);
        }
        poses.end = end as u16;
        Ok(poses)
    }

    /// Names the sender and the meaning of its indices. A new one voids all that was known.
    pub const fn run(&self) -> u32 {
        self.head.run
    }

    /// When the poses were sampled. The clock starts anywhere, and wraps after `2^30` µs.
    pub const fn time(&self) -> Duration {
        Duration::from_micros((self.head.time as u64) << TICK_BITS)
    }

    /// The indices that the frame speaks for.
    pub const fn range(&self) -> Range<u16> {
        self.head.first..self.end
    }

    /// For how long, at least, no actor in the range that is not listed has changed.
    pub fn rest(&self) -> Duration {
        Duration::from_micros(u64::from(self.head.rest.unwrap_or(0)) << TICK_BITS)
    }

    /// Counts the sender's [jumps](crate::pose::Sender::jump), modulo 4.
    pub const fn jumps(&self) -> u8 {
        self.head.jumps
    }

    /// Whether the sender had no more poses to send after this frame.
    pub const fn is_last(&self) -> bool {
        self.head.is_last
    }

    /// The actors that are listed, by rising index.
    pub fn entries(&self) -> impl Iterator<Item = (ActorIndex, Entry)> {
        let mut next_listed = self.listed();
        (0..self.head.entries).map(move |_| {
            let (index, listed) = next_listed();
            let entry = match listed {
                Listed::Pose(at) => {
                    let (point, turn) = self.read_pose(at).pose();
                    let location = point.map(|length| to_f64(length, LENGTH_BITS));
                    Entry::Pose(Pose { location, rotation: turn.rotator() })
                }
                Listed::Withdrawn => Entry::Withdrawn,
                Listed::Skipped => Entry::Skipped,
            };
            (ActorIndex(index), entry)
        })
    }

    /// Gives one entry at each call. An iterator would cost a small core 20 instructions more.
    #[inline]
    pub(crate) fn listed(&self) -> impl FnMut() -> (u16, Listed) {
        let (mut reader, mut next) = (self.entries.clone(), u32::from(self.head.first));
        move || {
            let (index, listed) = self.next_entry(&mut reader, next);
            next = index + 1;
            (index as u16, listed)
        }
    }

    #[inline(always)]
    pub(crate) fn read_pose(&self, at: usize) -> Steps {
        self.basis.read_pose(self.entries.at(at)).on(self.head.grid)
    }

    #[inline]
    fn gap(&self, reader: &mut Reader<'_>) -> u32 {
        if self.head.rest.is_some() { reader.gamma() - 1 } else { 0 }
    }

    #[inline]
    fn next_entry(&self, reader: &mut Reader<'a>, next: u32) -> (u32, Listed) {
        let index = next.saturating_add(self.gap(reader));
        if self.head.has_marks && !reader.flag() {
            return (index, if reader.flag() { Listed::Withdrawn } else { Listed::Skipped });
        }
        let at = reader.position();
        reader.skip(self.pose_len);
        (index, Listed::Pose(at))
    }
}

impl fmt::Debug for Poses<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Poses")
            .field("run", &self.run())
            .field("time", &self.time())
            .field("range", &self.range())
            .finish_non_exhaustive()
    }
}
