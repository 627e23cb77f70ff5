//! The things that a source says, whatever its format.

use alloc::boxed::Box;
#[cfg(not(target_has_atomic = "ptr"))]
pub(super) use alloc::rc::Rc as Shared;
#[cfg(target_has_atomic = "ptr")]
pub(super) use alloc::sync::Arc as Shared;
use alloc::vec::Vec;

use usot_codec::pose::parts::TICK_BITS;

use super::session;
use crate::beacon::{Entry, Poses};
use crate::editor::catalog::Catalog;
use crate::stream::{ActorIndex, Clocks, Epoch, Header, PacketBuf, Record, Revision};
use crate::time::Instant;

/// One thing that a source has said, or that has happened to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Step {
    /// The actors of a level, with their names and poses.
    Catalog(Epoch, Shared<Catalog>),
    /// A packet of USOT, or one that came over the link.
    Packet(PacketBuf),
    /// The payload of a frame of [`Poses`](crate::beacon::Poses).
    Poses(Box<[u8]>),
    /// The payload of a frame of [`Names`](crate::beacon::Names).
    Names(Box<[u8]>),
    /// The link cannot vouch for these actors in the packet that follows.
    Doubted(Box<[ActorIndex]>),
    /// The catalog no longer holds.
    Stale,
    /// Bytes were discarded here.
    Damage,
    /// The sender has started again, so its numbers owe nothing to those before.
    Restart,
    /// Steps have been passed over up to here, and the level is as they left it.
    Opening,
    /// A recording is about to be played again.
    Lap,
}

/// A [`Step`] that a [`Timeline`](super::Timeline) has given its place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Timed {
    /// What was said.
    pub step: Step,
    /// When it came or, if the source does not say, when it was sampled. It never runs backwards.
    pub time: Instant,
    /// Where it began in the input.
    pub offset: u64,
    /// It is doubled, late or another sender's, and changes no pose.
    pub is_stray: bool,
    /// The sender's clock in microseconds, with no wrapping.
    pub(super) reading: i64,
}

impl Timed {
    /// A step that needs no [`Timeline`](super::Timeline): any but a packet or a frame of poses.
    pub const fn new(step: Step, time: Instant) -> Self {
        Self { step, time, offset: 0, is_stray: false, reading: 0 }
    }

    /// The poses that a frame of the beacon lists, as a packet whose clock does not wrap. Its
    /// sequence number is that clock in ticks, and it does not say who is withdrawn.
    pub fn beacon_packet(&self) -> Option<PacketBuf> {
        let Step::Poses(payload) = &self.step else { return None };
        let poses = Poses::parse(payload).ok()?;
        let records: Vec<_> = poses
            .entries()
            .filter_map(|(index, it)| {
                if let Entry::Pose(pose) = it { Some(Record::new(index, pose)) } else { None }
            })
            .collect();
        let reading = if self.is_stray { poses.time().as_micros() as i64 } else { self.reading };
        let header = beacon_header(&poses, reading, records.len());
        PacketBuf::new(&header, &records).ok()
    }
}

pub(super) fn beacon_header(poses: &Poses<'_>, reading: i64, records: usize) -> Header {
    Header {
        epoch: Epoch { session: session::of_relay(poses.run(), false, 0), revision: Revision(0) },
        sequence: (reading >> TICK_BITS) as u64,
        clocks: Clocks { world_seconds: 0.0, monotonic_ms: reading as f64 / 1e3 },
        actors_sampled: poses.range().end.into(),
        actors_changed: records as u32,
        ..Header::default()
    }
}
