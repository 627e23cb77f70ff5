//! A world with rests, absences and jumps, and the files that it begins as.

use std::fmt::Write;
use std::time::{Duration, SystemTime};

use fastrand::Rng;
use usot_std::io::Drain;
use usot_std::pose::{FixedSender, SenderOptions};
use usot_std::recording::Recorder;
use usot_std::stream::Pose;
use usot_std::time::Instant;

use crate::import::import;

pub(super) const NAMES: [&str; 4] = ["ant", "bee", "cat", "dog"];
pub(super) const TICK: Duration = Duration::from_millis(50);
pub(super) const TICKS: usize = 80;

/// An actor's y is its number, and its x is the tick of its latest move, both in metres.
pub(super) struct World {
    /// By tick and actor.
    pub(super) xs: Vec<[Option<usize>; NAMES.len()]>,
    /// The ticks to which nobody has travelled.
    pub(super) jumps: Vec<usize>,
}

impl World {
    /// Now and then all actors do the same, so that there are times when all rest or none is there.
    pub(super) fn new(random: &mut Rng) -> Self {
        #[derive(Clone, Copy)]
        enum Doing {
            Moving,
            Resting,
            Absent,
        }
        let any =
            |random: &mut Rng| [Doing::Moving, Doing::Resting, Doing::Absent][random.usize(..3)];
        let (mut doings, mut xs) = ([Doing::Moving; NAMES.len()], [None; NAMES.len()]);
        let mut step = |tick| {
            if tick > 2 && random.usize(..25) == 0 {
                doings.fill(any(random));
            }
            for (doing, x) in doings.iter_mut().zip(&mut xs) {
                if tick > 2 && random.usize(..15) == 0 {
                    *doing = any(random);
                }
                *x = match doing {
                    Doing::Moving => Some(tick),
                    Doing::Resting => x.or(Some(tick)),
                    Doing::Absent => None,
                };
            }
            xs
        };
        Self { xs: (0..TICKS).map(&mut step).collect(), jumps: Vec::new() }
    }

    /// A table cannot tell of a jump.
    pub(super) fn imported(&self) -> Vec<u8> {
        let mut table = String::from("time,name,x,y\n");
        for (tick, xs) in (0..).zip(&self.xs) {
            for (y, (name, x)) in NAMES.iter().zip(xs).enumerate() {
                let place = x.map_or(",".into(), |x| format!("{x},-{y}"));
                writeln!(table, "{},{name},{place}", (TICK * tick).as_secs_f64()).unwrap();
            }
        }
        import(table, &[]).exits(0, "").stdout
    }

    /// A tracker's beacon, which comes in bursts. Of its frames a `lost` share does not come.
    pub(super) fn tracked(&mut self, random: &mut Rng, lost: f64) -> Vec<u8> {
        self.jumps = (1..TICKS).filter(|_| random.usize(..30) == 0).collect();
        let mtu = if random.bool() { 48 } else { 250 };
        let options = SenderOptions::new().with_run(7).with_mtu(mtu).with_refresh_samples(10);
        let mut sender = FixedSender::<{ NAMES.len() }>::new(options);
        let indices = NAMES.map(|name| sender.add(name).unwrap());
        let (mut recorder, burst) = (Recorder::new(Vec::new()).unwrap(), random.u32(1..8));
        for (tick, xs) in (0..).zip(&self.xs) {
            for (index, x) in indices.into_iter().zip(xs) {
                let at = |x| [100.0 * x as f64, 100.0 * f64::from(index.0), 0.0];
                match *x {
                    Some(x) => sender.set(index, &Pose { location: at(x), ..Pose::default() }),
                    None => sender.withdraw(index),
                }
                .unwrap();
            }
            if self.jumps.contains(&(tick as usize)) {
                sender.jump();
            }
            sender.sample(Instant::from_millis(5000) + TICK * tick);
            let arrival = SystemTime::UNIX_EPOCH + TICK * (tick + 1).next_multiple_of(burst);
            while let frame @ [_, ..] = sender.pending() {
                let len = frame.len();
                if tick == 0 || random.f64() >= lost {
                    recorder.write_frame(frame, arrival).unwrap();
                }
                sender.drained(len);
            }
        }
        recorder.finish().unwrap()
    }

    /// Whether the actor was away or has jumped, after one tick and up to another.
    pub(super) fn has_break(&self, actor: usize, after: usize, until: usize) -> bool {
        (after + 1..=until).any(|tick| self.xs[tick][actor].is_none() || self.jumps.contains(&tick))
    }
}
