//! What every wire is read into: a verdict, a time, and an update for each actor.

use super::clock::Clock;
use crate::beacon::{Poses, TICK_BITS};

/// What a packet or a frame of poses is to the stream that is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is of a later sample than any before.
    Next {
        /// No update can have been missed since the last.
        follows_on: bool,
    },
    /// The same, and no actor has travelled there.
    Jump,
    /// It is a further or a late frame of the latest sample or an earlier one.
    Earlier,
    /// It begins a catalog, on the same clock.
    NewCatalog,
    /// It begins a stream with a clock of its own.
    NewStart {
        /// The indices mean what they did.
        is_same_catalog: bool,
        /// The strays that came right before it are its own first packets.
        follows_on: bool,
    },
    /// It ends the catalog.
    Reset,
    /// It is doubled, late or another sender's, or else of a sender that has started again.
    Stray {
        /// It comes right after the stray before it.
        follows_on: bool,
    },
}

impl Verdict {
    /// Whether nothing that was known of any actor holds any more.
    pub const fn voids_poses(self) -> bool {
        matches!(self, Self::NewCatalog | Self::NewStart { .. })
    }

    /// Whether the poses in the strays right before it go on counting.
    pub const fn keeps_strays(self) -> bool {
        matches!(self, Self::Stray { follows_on: true } | Self::NewStart { follows_on: true, .. })
    }
}

/// A packet or a frame of poses that is believed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    /// Rises from one sample to the next, and is above 0.
    pub order: i64,
    /// The sender's steady time, in microseconds.
    pub time: i64,
    /// The order since which the actors that it calls [still](Update::Still) have not changed.
    pub still_since: i64,
}

impl Sample {
    /// The sample of a packet of USOT or of the link, if it has one. Its clock says `reading`.
    pub fn of_packet(verdict: Verdict, reading: i64, clock: &mut Clock, now: i64) -> Option<Self> {
        clock.hear(now);
        let time = match verdict {
            Verdict::Stray { .. } | Verdict::Reset => return None,
            Verdict::NewStart { .. } => clock.restart(reading, now),
            _ => clock.sample(reading, now),
        };
        clock.order += 1;
        let follows_on = verdict == Verdict::Next { follows_on: true };
        Some(Self { order: clock.order, time, still_since: clock.order - i64::from(follows_on) })
    }

    /// The same for a frame of the beacon, whose time is `ticks` with no wrapping.
    #[inline]
    pub fn of_frame(
        verdict: Verdict,
        poses: &Poses<'_>,
        ticks: i64,
        clock: &mut Clock,
        now: i64,
    ) -> Option<Self> {
        clock.hear(now);
        let time = match verdict {
            Verdict::Stray { .. } => return None,
            Verdict::Earlier => clock.latest() - ((clock.order - ticks) << TICK_BITS),
            Verdict::NewStart { .. } => clock.restart(ticks << TICK_BITS, now),
            _ => clock.sample(ticks << TICK_BITS, now),
        };
        if verdict != Verdict::Earlier {
            clock.order = ticks;
        }
        Some(Self {
            order: ticks,
            time,
            still_since: ticks - i64::from(poses.head.rest.unwrap_or(0)),
        })
    }

    /// The same for an editor's catalog, which has no time of its own and is taken to be new.
    pub fn of_catalog(clock: &mut Clock, now: i64) -> Self {
        clock.hear(now);
        clock.order += 1;
        Self { order: clock.order, time: clock.assume(now), still_since: clock.order }
    }
}

/// What a sample says of one actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update<P> {
    /// This was its pose.
    Given(P),
    /// It has not changed.
    Still,
    /// The sender has no pose for it.
    Withdrawn,
    /// Nothing, not even that it is still.
    Unknown,
}
