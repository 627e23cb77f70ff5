//! Where the actors really were.

use fastrand::Rng;
use usot_std::stream::Pose;

pub(super) const ACTORS: usize = 3;

/// An actor's x is the tick of its last move, its y is its number, and its z says who tracked it.
#[derive(Default)]
pub(super) struct Truth {
    /// The time of each tick, and each actor's x.
    ticks: Vec<(u64, [usize; ACTORS])>,
}

impl Truth {
    /// The first actor always moves, the second now and then, and the third never.
    pub(super) fn tick(&mut self, now: u64, rng: &mut Rng) {
        let [_, second, _] = self.ticks.last().map_or([0; ACTORS], |(_, xs)| *xs);
        let tick = self.ticks.len();
        self.ticks.push((now, [tick, if rng.u8(..10) == 0 { tick } else { second }, 0]));
    }

    pub(super) fn poses(&self, origin: u32) -> [Option<Pose>; ACTORS] {
        let (_, xs) = self.ticks.last().unwrap();
        let location = |actor: usize| [xs[actor] as f64, actor as f64, origin.into()];
        std::array::from_fn(|actor| Some(Pose { location: location(actor), ..Pose::default() }))
    }

    /// The last time at which `actor` was at `location`, if it ever was.
    pub(super) fn last_at(&self, actor: usize, location: [f64; 3]) -> Option<u64> {
        let [x, y, _] = location.map(|it| it.round() as usize);
        let is_exact = location.iter().all(|it| (it - it.round()).abs() < 0.05);
        let later = self.ticks.partition_point(|(_, xs)| xs[actor] <= x);
        let (time, xs) = self.ticks[later.checked_sub(1)?];
        (is_exact && y == actor && xs[actor] == x).then_some(time)
    }
}
