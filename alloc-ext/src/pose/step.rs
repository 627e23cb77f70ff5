//! The things that a source says, whatever its format.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::catalog::Catalog;
use crate::link::Unpacker;
use crate::storage::{Shared, Storage};
use crate::stream::{ActorIndex, Epoch, PacketBuf};
use crate::time::Instant;

/// One thing that a source has said, or that has happened to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Step {
    /// The actors of a level, with their names and poses.
    Catalog(Epoch, Shared<Catalog>),
    /// A packet of USOT or of the link, and the actors that it does not call still.
    Packet(PacketBuf, Absences),
    /// The payload of a frame of [`Poses`](crate::beacon::Poses).
    Poses(Box<[u8]>),
    /// The payload of a frame of [`Names`](crate::beacon::Names).
    Names(Box<[u8]>),
    /// The payload of a frame of [`Kind::ANSWER`](crate::frame::Kind::ANSWER).
    Answer(Box<[u8]>),
    /// The catalog no longer holds.
    Stale,
    /// Bytes that may have held a packet were discarded here.
    Damage,
    /// Another connection begins, on which a sender may start its numbers again.
    Reconnect,
    /// The sender has started again, so its numbers owe nothing to those before.
    Restart,
    /// Steps have been passed over up to here, and the level is as they left it.
    Opening,
    /// A recording is about to be played again.
    Lap,
}

impl From<PacketBuf> for Step {
    fn from(packet: PacketBuf) -> Self {
        Self::Packet(packet, Absences::default())
    }
}

/// The actors that a packet of the link leaves out, though they may have moved. Raw USOT has none.
#[derive(Clone, Debug, Default)]
pub struct Absences {
    /// Both are sorted, and the first includes the second.
    pub(super) doubted: Vec<ActorIndex>,
    pub(super) withdrawn: Vec<ActorIndex>,
}

impl Absences {
    /// Those of the packet that `unpacker` has just given.
    pub fn of<S: Storage>(unpacker: &Unpacker<S>) -> Self {
        let mut doubted: Vec<_> = unpacker.doubted().collect();
        doubted.sort_unstable();
        let mut withdrawn: Vec<_> = unpacker.withdrawn().take(doubted.len()).collect();
        withdrawn.sort_unstable();
        Self { doubted, withdrawn }
    }
}

/// A [`Step`] with its time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Timed {
    /// What was said.
    pub step: Step,
    /// When it came or, if the source does not say, when it was sampled. It never runs backwards.
    pub time: Instant,
    /// Where it began in the input.
    pub offset: u64,
    /// The sender's own clock in microseconds, with no wrapping, for a sample that has been through a
    /// [`Timeline`](super::Timeline).
    pub reading: i64,
    pub(super) filed: Option<Filed>,
    /// Its time by the sender's clock, if it has been through a timeline.
    pub(super) taken: Instant,
}

/// What a [`Timeline`](super::Timeline) has found of a step.
#[derive(Clone, Copy, Debug)]
pub(super) enum Filed {
    /// It is a new sample, taken at this time. That rises through every restart and bad timestamp.
    Sample(i64),
    /// It is a stray, or no sample.
    Stray,
    /// It is a further or a late frame.
    Earlier,
}

impl Timed {
    /// A step of a live source, which came at `time`.
    pub const fn new(step: Step, time: Instant) -> Self {
        Self { step, time, offset: 0, reading: 0, filed: None, taken: time }
    }

    /// The same step at the time of its sampling, however it arrived. That is on the clock of the
    /// arrivals, which it meets at a sender's first sample.
    #[must_use]
    pub const fn by_sampling(mut self) -> Self {
        self.time = self.taken;
        self
    }

    /// The same step in a later lap, which began at `start`.
    #[must_use]
    pub fn in_lap(mut self, start: Instant) -> Self {
        self.time = start + self.time.duration_since(Instant::ZERO);
        self.taken = start + self.taken.duration_since(Instant::ZERO);
        if let Some(Filed::Sample(sampled)) = &mut self.filed {
            *sampled += start.as_micros() as i64;
        }
        self
    }
}
