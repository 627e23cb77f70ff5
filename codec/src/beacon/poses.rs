//! A frame of poses, for programs that look at single frames.

use core::fmt;
use core::marker::PhantomData;
use core::ops::Range;
use core::time::Duration;

use super::Malformed;
use super::layout::TICK_BITS;
use super::reading::{Contents, Listed};
use crate::frame::MAX_PAYLOAD_LEN;
use crate::frame::words::{WORDS, Words, payload_mut};
use crate::io::copy;
use crate::space::fixed::{LENGTH_BITS, to_f64};
use crate::stream::{ActorIndex, Pose};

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

/// A frame of [`Kind::POSES`](crate::frame::Kind::POSES) that keeps every rule.
///
/// It speaks for a [`range`](Self::range) of actors at one [`time`](Self::time). It lists some, and
/// the others are at [`rest`](Self::rest).
#[derive(Clone)]
pub struct Poses<'a> {
    pub(crate) contents: Contents,
    words: Words,
    payload: PhantomData<&'a [u8]>,
}

impl<'a> Poses<'a> {
    /// Checks a frame's payload.
    pub fn parse(payload: &'a [u8]) -> Result<Self, Malformed> {
        let mut words = [0; WORDS];
        let room = payload_mut(&mut words).get_mut(..payload.len());
        copy(room.filter(|it| it.len() <= MAX_PAYLOAD_LEN).ok_or(Malformed)?, payload);
        let mut contents = Contents::EMPTY;
        contents.read(&words, payload.len())?;
        Ok(Self { contents, words, payload: PhantomData })
    }

    /// Names the sender and the meaning of its indices. A new one voids all that was known.
    pub const fn run(&self) -> u32 {
        self.contents.head.run
    }

    /// When the poses were sampled. The clock starts anywhere, and wraps after `2^30` µs.
    pub const fn time(&self) -> Duration {
        Duration::from_micros((self.contents.head.time as u64) << TICK_BITS)
    }

    /// The indices that the frame speaks for.
    pub const fn range(&self) -> Range<u16> {
        self.contents.head.first() as u16..self.contents.end as u16
    }

    /// For how long, at least, no actor in the range that is not listed has changed.
    pub fn rest(&self) -> Duration {
        Duration::from_micros(u64::from(self.contents.head.rest) << TICK_BITS)
    }

    /// Counts the sender's [jumps](crate::pose::Sender::jump), modulo 4.
    pub const fn jumps(&self) -> u8 {
        self.contents.head.jumps()
    }

    /// Whether the sender had no more poses to send after this frame.
    pub const fn is_last(&self) -> bool {
        self.contents.head.is_last()
    }

    /// The actors that are listed, by rising index.
    pub fn entries(&self) -> impl Iterator<Item = (ActorIndex, Entry)> {
        let mut cursor = self.contents.cursor(&self.words);
        (0..self.contents.head.entries).map(move |_| {
            let (index, listed) = self.contents.step(&mut cursor);
            let entry = match listed {
                Listed::Pose(at) => {
                    let mut location = [0.0; 3];
                    let set =
                        |axis: usize, length| location[axis % 3] = to_f64(length, LENGTH_BITS);
                    let turn = self.contents.pose(&self.words, at, set);
                    Entry::Pose(Pose { location, rotation: turn.rotator() })
                }
                Listed::Withdrawn => Entry::Withdrawn,
                Listed::Skipped | Listed::AtRest => Entry::Skipped,
            };
            (ActorIndex(index as u16), entry)
        })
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
