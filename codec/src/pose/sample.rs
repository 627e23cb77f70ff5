//! What every wire is read into: a verdict, a time, and an update for each actor.

use super::clock::{Clock, Offer};
use super::rules::Rules;

/// In microseconds.
const LEAP: i64 = 1_000_000;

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
    /// It is the next, and gives every actor that is left. The others have been withdrawn.
    Fewer,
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
    /// The sender's time, in microseconds.
    pub time: i64,
    /// The order since which the actors that it calls [still](Update::Still) have not changed.
    pub still_since: i64,
}

impl Sample {
    /// The sample of a packet of USOT or of the link, if it has one. Its clock says `reading`.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn of_packet(
        verdict: Verdict,
        reading: i64,
        clock: &mut Clock,
        now: i64,
        rules: &Rules,
    ) -> Option<Self> {
        match verdict {
            Verdict::Stray { .. } | Verdict::Reset => return None,
            Verdict::NewStart { .. } => {
                clock.restart();
                clock.offer = Offer::Unheard;
            }
            _ => {}
        }
        // One damaged timestamp would make all later packets late, so a leap counts only once the
        // next packet confirms it. Until then the packet is as old as the one before.
        let is_leap = clock.is_warm() && reading > clock.sender_time(now) + LEAP;
        clock.has_leapt = is_leap && !clock.has_leapt;
        let time = clock.sample(if clock.has_leapt { clock.latest() } else { reading }, now, rules);
        clock.order += 1;
        let follows_on = verdict == Verdict::Next { follows_on: true };
        Some(Self { order: clock.order, time, still_since: clock.order - i64::from(follows_on) })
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
