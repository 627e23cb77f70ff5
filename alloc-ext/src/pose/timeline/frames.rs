//! Where the frames of a beacon in a file belong.

use alloc::vec::Vec;

use usot_codec::internal::{SILENCE, TICK_BITS, nearest};

use super::Place;
use crate::beacon::Poses;

/// How many ticks behind a slow second path, such as a repeater, may have brought the same frames: 3 s.
const LONGEST_ECHO: i64 = 3_000_000 >> TICK_BITS;
/// Earlier ticks of the same run that go on for 0.1 s are a new start. A sender of release 0.1 could
/// have the same run at each boot.
const RESTART: i64 = 100_000 >> TICK_BITS;
/// A relay's next run has the next number, and goes on by the same clock within this time: a minute.
const LONGEST_BREAK: i64 = 60_000_000 >> TICK_BITS;
const MOST_CANDIDATES: usize = 16;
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
    /// The latest runs among the strays since the last frame that was in order.
    candidates: Vec<Span>,
    /// The run after the one that is followed has been heard beside it, so it is another sender's.
    is_next_taken: bool,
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
        let ticks = nearest(wrapped, followed.latest + (paused >> TICK_BITS));
        if run == followed.run.wrapping_add(1) {
            self.is_next_taken |= !(1..LONGEST_BREAK).contains(&(ticks - followed.latest));
            if !self.is_next_taken {
                *followed = Span { run, first: ticks, latest: ticks };
                self.candidates.clear();
                return (Place::NextRun, ticks);
            }
        } else if followed.run == run {
            // A new start goes back to where the run began, and an echo stays close behind.
            let echo = ((followed.latest - followed.first) / 2).min(LONGEST_ECHO);
            if ticks >= followed.latest - echo {
                if ticks > followed.latest {
                    followed.latest = ticks;
                    self.candidates.clear();
                }
                return (Place::InOrder, ticks);
            }
        }
        let mut candidate =
            self.candidates.extract_if(.., |it| it.run == run).next().unwrap_or(begun);
        candidate.latest = nearest(wrapped, candidate.latest);
        self.candidates.truncate(MOST_CANDIDATES - 1);
        self.candidates.insert(0, candidate);
        let needs = if followed.run == run { RESTART } else { i64::from(SILENCE) >> TICK_BITS };
        let has_lasted = candidate.latest - candidate.first >= needs;
        let has_made_way = followed.run != run && paused > SILENCE.into();
        (
            if has_lasted || has_made_way { Place::AfterRestart } else { Place::Stray },
            wrapped.into(),
        )
    }
}
