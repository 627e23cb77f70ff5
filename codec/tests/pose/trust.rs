//! The promise, through each sender and wire.

use usot_codec::link::{Event, FixedUnpacker};
use usot_codec::pose::{Beacon, FixedLink, SenderOptions, Usot};
use usot_codec::stream::{ActorIndex, FixedTracker, Pose, Status};
use usot_codec::time::Instant;
use usot_testing::promise::channel::Weather;
use usot_testing::promise::sources::{MOST_ACTORS, Produced, Sent, Source, Upset};
use usot_testing::promise::{Device, Trial, device, run};

const SEEDS: u64 = 6;

fn least_share<S: Source, D: Device>(source: impl Fn() -> S, device: impl Fn() -> D) -> f64 {
    let share = |seed| run(&Trial::stormy(seed), &mut source(), &mut device()).unwrap();
    (0..SEEDS).map(share).fold(1.0, f64::min)
}

#[test]
fn raw_usot_keeps_the_promise() {
    let share = least_share(|| Produced::new(false), || device(Usot::new(), 8, false));
    assert!(share > 0.83, "{share}");
}

#[test]
fn the_link_keeps_the_promise() {
    let wire = FixedLink::<MOST_ACTORS>::new;
    let share = least_share(|| Produced::new(true), || device(wire(), 8, false));
    assert!(share > 0.7, "{share}");
}

#[test]
fn the_beacon_keeps_the_promise_by_name_at_any_mtu() {
    for mtu in [36, 64, 250] {
        let source = || Sent::new(SenderOptions::new().with_mtu(mtu));
        let share = least_share(source, || device(Beacon::new(), 8, true));
        assert!(share > 0.8, "{share} at {mtu}");
    }
}

#[test]
fn the_beacon_has_a_young_pose_through_heavy_loss() {
    let light = Weather { lost: 0.05, ..Weather::default() };
    let heavy = Weather { lost: 0.2, doubled: 0.01, late: 0.01, ..Weather::default() };
    let bursts = Weather { lost: 0.01, burst: 20, ..Weather::default() };
    for (actors, seconds) in [(8, 120), (200, 10)] {
        for (weather, least) in [(light, 0.995), (heavy, 0.97), (bursts, 0.85)] {
            let trial = Trial { actors, seconds, weather, has_upsets: false, ..Trial::stormy(1) };
            let mut source = Sent::new(SenderOptions::new());
            let share =
                run(&trial, &mut source, &mut device(Beacon::new(), actors, false)).unwrap();
            println!("{actors} actors, {weather:?}: {share:.4}");
            assert!(share >= least, "{share} of {actors} in {weather:?}");
        }
    }
}

/// A table behind an unpacker, which counts age from arrival and asks nothing more.
struct Naive(Box<(FixedUnpacker<8>, FixedTracker<8>)>, Instant);

impl Device for Naive {
    fn receive(&mut self, mut bytes: &[u8], now: Instant) -> bool {
        let (unpacker, tracker) = &mut *self.0;
        tracker.follow();
        while let Some(event) = unpacker.decode(&mut bytes) {
            if let Ok(Event::Packet(packet)) = event {
                (_, self.1) = (tracker.apply(&packet), now);
            }
        }
        self.1 == now
    }

    fn pose(&self, actor: usize, now: Instant) -> Option<(Pose, Instant)> {
        let (unpacker, tracker) = &*self.0;
        let index = ActorIndex(actor as u16);
        let is_trusted = unpacker.vouches_for(index) && tracker.status() == Status::Live;
        tracker
            .pose(index)
            .filter(|_| is_trusted && now < self.1 + usot_testing::promise::PATIENCE)
            .map(|pose| (pose, self.1))
    }
}

/// Goes on sending the last pose of a covered actor.
struct Forgetful(Sent, Vec<Option<Pose>>);

impl Source for Forgetful {
    fn upset(&mut self, _: Upset) {}

    fn tick(&mut self, poses: &[Option<Pose>], _: Instant, now: u64) -> Vec<Vec<u8>> {
        self.1.iter_mut().zip(poses).for_each(|(last, pose)| *last = pose.or(*last));
        self.0.tick(&self.1, Instant::from_micros(now), now)
    }
}

#[test]
fn the_check_fails_a_device_or_a_sender_that_breaks_the_rule() {
    for seed in 0..3 {
        let mut naive = Naive(Box::default(), Instant::ZERO);
        let wrong = run(&Trial::stormy(seed), &mut Produced::new(true), &mut naive).unwrap_err();
        assert!(wrong.contains("was not its pose"), "{wrong}");

        let mut forgetful = Forgetful(Sent::new(SenderOptions::new()), vec![None; 8]);
        run(&Trial::stormy(seed), &mut forgetful, &mut device(Beacon::new(), 8, true)).unwrap_err();
    }
}
