//! Where the frames of a beacon in a file belong.

use usot_codec::internal::{SILENCE, TICK_BITS, nearest};

use super::Place;
use crate::beacon::Poses;

/// How many ticks behind a slow second path, such as a repeater, may have brought the same frames: 3 s.
const LONGEST_ECHO: i64 = 3_000_000 >> TICK_BITS;
/// Earlier ticks of the same run that go on for 0.1 s are a new start. A sender of release 0.1 could
/// have the same run at each boot.
const RESTART: i64 = 100_000 >> TICK_BITS;
/// Keeps ticks that do not wrap above 0.
const BASE: i64 = 1 << 24;

/// The ticks of one run's frames.
#[derive(Clone, Copy, Debug)]
struct Span {
    run: u32,
    first: i64,
    latest: i64,
}

#[derive(Debug, Default)]
pub(super) struct Frames {
    followed: Option<Span>,
    /// The strays since the last frame that was in order, if they are of one run.
    candidate: Option<Span>,
}

impl Frames {
    /// Also gives the frame's ticks. `paused` is how long it came after the last that was in order, or 0.
    pub(super) fn place(&mut self, poses: &Poses<'_>, paused: i64) -> (Place, i64) {
        let (run, wrapped) = (poses.run(), (poses.time().as_micros() >> TICK_BITS) as u32);
        let begun =
            Span { run, first: BASE + i64::from(wrapped), latest: BASE + i64::from(wrapped) };
        let Some(followed) = &mut self.followed else {
            self.followed = Some(begun);
            return (Place::InOrder, begun.first);
        };
        if followed.run == run {
            let ticks = nearest(wrapped, followed.latest + (paused >> TICK_BITS));
            // A new start goes back to where the run began, and an echo stays close behind.
            let echo = ((followed.latest - followed.first) / 2).min(LONGEST_ECHO);
            if ticks >= followed.latest - echo {
                if ticks > followed.latest {
                    followed.latest = ticks;
                    self.candidate = None;
                }
                return (Place::InOrder, ticks);
            }
        }
        let candidate = self.candidate.get_or_insert(begun);
        if candidate.run == run {
            candidate.latest = nearest(wrapped, candidate.latest);
        }
        let needs = if followed.run == run { RESTART } else { i64::from(SILENCE) >> TICK_BITS };
        let has_lasted = candidate.run == run && candidate.latest - candidate.first >= needs;
        let has_made_way = followed.run != run && paused > SILENCE.into();
        (
            if has_lasted || has_made_way { Place::AfterRestart } else { Place::Stray },
            wrapped.into(),
        )
    }
}
