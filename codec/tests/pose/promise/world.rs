//! The truth: where every actor really was at every tick.

use fastrand::Rng;
use usot_codec::stream::Pose;

pub(crate) const PERIOD: u64 = 33_333;

pub(crate) struct World {
    /// For each tick and actor. A covered actor has none.
    history: Vec<Vec<Option<Pose>>>,
    poses: Vec<Pose>,
    /// The tick until which each actor rests, and until which it is covered.
    resting: Vec<usize>,
    covered: Vec<usize>,
    is_restless: bool,
    rng: Rng,
}

impl World {
    /// Every fourth actor never moves. If it `is_restless`, the others stop, go and get covered.
    pub(crate) fn new(actors: usize, is_restless: bool, mut rng: Rng) -> Self {
        let mut place = |_| Pose {
            location: [(); 3].map(|()| rng.f64() * 4000.0 - 2000.0),
            rotation: [(); 3].map(|()| rng.f32() * 360.0 - 180.0),
        };
        let poses = (0..actors).map(&mut place).collect();
        let resting =
            (0..actors).map(|actor| if actor % 4 == 3 { usize::MAX } else { 0 }).collect();
        Self { history: Vec::new(), poses, resting, covered: vec![0; actors], is_restless, rng }
    }

    pub(crate) fn name(actor: usize) -> String {
        format!("Actor_{actor}")
    }

    pub(crate) fn tick(&mut self) {
        let (tick, rng) = (self.history.len(), &mut self.rng);
        for (actor, pose) in self.poses.iter_mut().enumerate() {
            if tick >= self.resting[actor] {
                // Every move shows, and none is ever undone.
                pose.location[0] += 1.0 + rng.f64();
                pose.location[1] += rng.f64() - 0.5;
                pose.rotation[2] = (pose.rotation[2] + 183.0) % 360.0 - 180.0;
                if self.is_restless && rng.u8(..60) == 0 {
                    self.resting[actor] = tick + rng.usize(1..90);
                }
            }
            if self.is_restless && rng.u16(..2000) == 0 {
                self.covered[actor] = tick + rng.usize(1..40);
            }
        }
        let seen = self.poses.iter().zip(&self.covered);
        self.history.push(seen.map(|(&pose, &until)| (tick >= until).then_some(pose)).collect());
    }

    pub(crate) fn latest(&self) -> &[Option<Pose>] {
        self.history.last().unwrap()
    }

    /// The times, from `from` to `to`, at which `actor` had a pose that passes `is_it`.
    pub(crate) fn times_of(
        &self,
        actor: usize,
        (from, to): (u64, u64),
        is_it: impl Fn(&Pose) -> bool,
    ) -> impl Iterator<Item = u64> {
        let ticks =
            from.div_ceil(PERIOD) as usize..self.history.len().min((to / PERIOD) as usize + 1);
        ticks
            .filter(move |&tick| self.history[tick][actor].as_ref().is_some_and(&is_it))
            .map(|tick| tick as u64 * PERIOD)
    }
}
