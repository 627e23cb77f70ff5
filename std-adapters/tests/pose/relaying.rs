//! What a device behind a relay sees of each thing that happens to the level.

use std::time::Duration;

use fastrand::Rng;
use usot_std::editor::WorldKind::{Editor, Play};
use usot_std::frame::{Framer, Kind};
use usot_std::io::Drain;
use usot_std::pose::*;
use usot_std::stream::{Packets, Revision};
use usot_std::time::Instant;
use usot_testing::promise::sources::messages;

use crate::host::{self, catalog, feed};

const WIRES: [Encoding; 3] = [Encoding::Usot, Encoding::Link, Encoding::Beacon];

/// Times and sequences here count from the end of a warm-up, of so many packets, 30 ms apart.
const WARM_UP: u64 = 20;
const START: u64 = 30 * WARM_UP;

const fn ms(millis: u64) -> Instant {
    host::ms(START + millis)
}

fn packet(revision: u64, sequence: u64, millis: u64, poses: &[(u16, f64)]) -> Step {
    host::packet(revision, WARM_UP + sequence, START + millis, poses)
}

fn take(level: &mut Level, step: Step, millis: u64) {
    host::take(level, step, START + millis);
}

/// A host, a relay, and a device on the relay's wire.
struct Way {
    level: Level,
    relay: Relay,
    encoding: Encoding,
    raw: FixedReceiver<Usot, 8>,
    link: Box<FixedReceiver<FixedLink<8>, 8>>,
    beacon: FixedReceiver<Beacon, 8>,
    sent: Vec<u8>,
    notes: Vec<RelayNote>,
    loses: Box<dyn FnMut() -> bool>,
}

impl Way {
    /// The device follows `targets` where the wire has names, and else the first indices.
    fn new(encoding: Encoding, relayed: &[&str], targets: &[Target<'_>]) -> Self {
        let (mut raw, mut link, mut beacon) = (
            FixedReceiver::new(Usot::new()),
            Box::new(FixedReceiver::new(FixedLink::new())),
            FixedReceiver::new(Beacon::new()),
        );
        raw.choose((0..targets.len() as u16).map(Target::StableIndex), Level::PATIENCE).unwrap();
        link.choose(targets.iter().copied(), Level::PATIENCE).unwrap();
        beacon.choose(targets.iter().copied(), Level::PATIENCE).unwrap();
        let relay = Relay::new(RelayOptions::new(encoding).with_actors(relayed.iter().copied()), 7)
            .unwrap();
        let (sent, notes) = Default::default();
        Self {
            level: Level::new(),
            relay,
            encoding,
            raw,
            link,
            beacon,
            sent,
            notes,
            loses: Box::new(|| false),
        }
    }

    /// Has had the catalog, if any, and then empty packets up to the sequence 0 and the time 0.
    fn warm(mut self, revision: u64, catalog: Option<Step>) -> Self {
        let packets = (1..=WARM_UP).map(|n| (host::packet(revision, n, 30 * n, &[]), 30 * n));
        for (step, millis) in catalog.map(|it| (it, 0)).into_iter().chain(packets) {
            host::take(&mut self.level, step, millis);
            self.pass_on(host::ms(millis));
        }
        self
    }

    fn take(&mut self, step: Step, millis: u64) {
        take(&mut self.level, step, millis);
        self.tick(millis);
    }

    fn tick(&mut self, millis: u64) {
        self.pass_on(ms(millis));
    }

    fn pass_on(&mut self, now: Instant) {
        self.notes.extend(self.relay.update(&self.level, now));
        for message in messages(&mut self.relay).into_iter().filter(|_| !(self.loses)()) {
            match self.encoding {
                Encoding::Usot => self.raw.receive(&message, now),
                Encoding::Link => self.link.receive(&message, now),
                _ => self.beacon.receive(&message, now),
            }
            self.sent.extend(message);
        }
    }

    fn seen(&self, place: usize, millis: u64) -> Result<Reading, Doubt> {
        match self.encoding {
            Encoding::Usot => self.raw.pose(place, ms(millis)),
            Encoding::Link => self.link.pose(place, ms(millis)),
            _ => self.beacon.pose(place, ms(millis)),
        }
    }

    fn x(&self, place: usize, millis: u64) -> Result<f64, Doubt> {
        self.seen(place, millis).map(|seen| seen.location()[0].round())
    }
}

const BOTH: [Target<'_>; 2] = [Target::Name("Cart"), Target::Name("Post")];

#[test]
fn a_rebuilt_catalog_costs_only_its_pause_with_or_without_a_choice() {
    for (encoding, relayed) in
        WIRES.into_iter().flat_map(|it| [(it, &["Cart", "Post"][..]), (it, &[])])
    {
        let first = catalog(1, Play, &[("Cart", 1.0), ("Post", 9.0)]);
        let mut way = Way::new(encoding, relayed, &BOTH).warm(1, Some(first));
        way.take(packet(1, 1, 30, &[(0, 2.0)]), 30);
        let jumps = way.seen(0, 30).unwrap().jumps();
        way.take(Step::Stale, 60);
        way.tick(200);
        assert_eq!(
            (way.x(0, 200), way.level.pose("Cart", ms(200)).map(|it| it.location()[0])),
            (Ok(2.0), Ok(2.0))
        );
        way.take(catalog(2, Play, &[("Shell", 50.0), ("Post", 9.0), ("Cart", 3.0)]), 210);
        way.take(packet(2, 2, 240, &[(0, 60.0), (2, 4.0)]), 240);
        assert_eq!((way.x(0, 240), way.x(1, 240)), (Ok(4.0), Ok(9.0)), "{encoding}");
        assert_eq!(
            (way.seen(0, 240).unwrap().jumps(), way.seen(0, 240).unwrap().age()),
            (jumps, Duration::ZERO)
        );
        if encoding == Encoding::Usot {
            let headers: Vec<_> = Packets::new(&way.sent).map(|it| it.unwrap().header()).collect();
            assert!(
                headers.iter().all(|it| !it.flags.is_reset() && it.epoch.revision == Revision(1))
            );
            assert!(
                headers
                    .iter()
                    .map(|it| it.clocks.monotonic_ms.round() - START as f64)
                    .skip_while(|&millis| millis < 0.0)
                    .eq([0.0, 30.0, 210.0, 240.0])
            );
        }
    }
}

#[test]
fn the_start_of_play_and_a_slow_catalog_are_breaks() {
    for encoding in WIRES {
        let first = catalog(1, Editor, &[("Cart", 1.0), ("Post", 9.0)]);
        let mut way = Way::new(encoding, &["Cart", "Post"], &BOTH).warm(1, Some(first));
        way.take(packet(1, 1, 30, &[]), 30);
        let jumps = way.seen(0, 30).unwrap().jumps();
        way.take(catalog(2, Play, &[("Post", 8.0), ("Cart", 500.0)]), 60);
        assert_eq!((way.x(0, 60), way.x(1, 60)), (Ok(500.0), Ok(8.0)), "{encoding}");
        assert_ne!(way.seen(0, 60).unwrap().jumps(), jumps);

        way.take(Step::Stale, 61);
        way.tick(312);
        assert!(way.x(0, 312).is_err());
        assert_eq!(encoding == Encoding::Beacon, way.x(0, 312) != Err(Doubt::Reset));
        way.take(catalog(3, Play, &[("Cart", 7.0)]), 900);
        assert_eq!((way.x(0, 900), way.x(1, 900).ok()), (Ok(7.0), None), "{encoding}");
        assert!(matches!(way.notes[..], [RelayNote::Missing(_)]));
    }
}

#[test]
fn an_actor_that_the_level_doubts_is_not_vouched_for_on_any_wire() {
    for encoding in WIRES {
        let mut way = Way::new(encoding, &[], &[0, 1].map(Target::StableIndex)).warm(0, None);
        way.take(packet(0, 1, 0, &[(0, 1.0), (1, 9.0)]), 0);
        for sequence in 3..100 {
            let millis = 33 * sequence;
            way.take(packet(0, sequence, millis, &[(0, 2.0)]), millis);
            assert_eq!(way.x(0, millis), Ok(2.0));
            assert!(way.seen(1, millis).is_err() || way.seen(1, millis).unwrap().time() < ms(5));
            assert_eq!(way.level.pose("1", ms(millis)).is_ok(), millis <= 250);
        }
        way.take(packet(0, 100, 3300, &[(1, 500.0)]), 3300);
        assert_eq!(way.x(1, 3300), Ok(500.0));
    }
}

#[test]
fn a_new_peer_gets_nothing_older_than_it_looks_and_an_old_one_sees_lateness() {
    for encoding in WIRES {
        let mut way = Way::new(encoding, &[], &[Target::StableIndex(0)]);
        host::take(&mut way.level, host::packet(0, WARM_UP, 0, &[]), 0);
        take(&mut way.level, packet(0, 1, 0, &[(0, 1.0)]), 0);
        way.tick(6000);
        way.take(packet(0, 2, 33, &[(0, 2.0)]), 6000);
        assert!(way.sent.is_empty());
        way.take(packet(0, 3, 6001, &[(0, 3.0)]), 6001);
        way.take(packet(0, 4, 6202, &[(0, 4.0)]), 6202);
        assert_eq!(way.x(0, 6202), Ok(4.0));
        way.take(packet(0, 5, 6235, &[(0, 5.0)]), 7000);
        assert_eq!(way.x(0, 7000), Err(Doubt::Late));
    }
}

#[test]
fn only_raw_usot_waits_for_a_prompt_sample_and_the_others_say_its_age() {
    for encoding in WIRES {
        let mut way = Way::new(encoding, &[], &[Target::StableIndex(0)]);
        for n in 0..30 {
            take(&mut way.level, packet(0, n, 100 * n, &[(0, n as f64)]), 100 * n);
            way.tick(100 * n + 80);
        }
        let is_raw = encoding == Encoding::Usot;
        let age = way.seen(0, 2980).ok().map(|it| it.age().as_secs_f64().mul_add(1e3, 0.5) as u64);
        assert_eq!(age, (!is_raw).then_some(80), "{encoding}");
        assert_eq!(way.notes.contains(&RelayNote::TooOld), is_raw);
    }
}

#[test]
fn the_smallest_mtu_carries_a_room_at_a_coarser_tolerance_and_says_so_once() {
    let mut way = Way::new(Encoding::Beacon, &[], &[Target::StableIndex(0)]);
    let mut options = RelayOptions::default();
    options.mtu = Some(32);
    way.relay = Relay::new(options, 7).unwrap();
    way = way.warm(0, None);
    for n in 1..10 {
        way.take(packet(0, n, n, &[(0, 200.0 * n as f64)]), n);
        assert_eq!(way.x(0, n), Ok(200.0 * n as f64));
    }
    assert!(matches!(way.notes[..], [RelayNote::Coarser(_)]), "{:?}", way.notes);
}

#[test]
fn the_actors_of_a_source_that_stalls_leave_a_scene() {
    let mut way = Way::new(Encoding::Scene, &[], &[]);
    way = way.warm(1, Some(catalog(1, Play, &[("Cart", 1.0)])));
    let mut replica = Box::new(usot_std::scene::FixedReplica::<8, 4, 4, 2, 4096>::new());
    for (millis, is_there) in [(200, true), (300, false)] {
        way.tick(millis);
        let mut bytes = &std::mem::take(&mut way.sent)[..];
        while replica.decode(&mut bytes).transpose().unwrap().is_some() {}
        let cart = replica.scene().unwrap().position_of(usot_std::scene::RecordId::new(1));
        assert_eq!(cart.is_some(), is_there, "{millis}");
    }
}

#[test]
fn an_index_with_no_name_is_not_sent_in_a_new_catalog_unless_it_is_known_to_be_kept() {
    for (encoding, is_stable) in [Encoding::Usot, Encoding::Link, Encoding::Beacon]
        .into_iter()
        .flat_map(|encoding| [(encoding, false), (encoding, true)])
    {
        let mut way = Way::new(encoding, &["1"], &[Target::StableIndex(0)]);
        way.level.set_stable_indices(is_stable);
        way = way.warm(1, None);
        for n in 0..60 {
            let revision = if n < 10 { 1 } else { 2 };
            way.take(packet(revision, n + 1, 33 * n, &[(1, revision as f64)]), 33 * n);
            assert!(is_stable || way.x(0, 33 * n).ok().is_none_or(|x| x < 1.5), "{encoding}");
        }
        assert_eq!(way.x(0, 33 * 59).ok().map(f64::round), is_stable.then_some(2.0), "{encoding}");
        let note = RelayNote::Missing(LookupError::Reindexed("1".into()));
        assert_eq!(way.notes, Vec::from_iter((!is_stable).then_some(note)));
    }

    let mut first = Way::new(Encoding::Usot, &[], &[])
        .warm(1, Some(catalog(1, Editor, &[("Cart", 1.0), ("Post", 9.0)])));
    first.take(catalog(2, Play, &[("Post", 8.0), ("Cart", 2.0)]), 33);
    let mut second = Way::new(Encoding::Usot, &["1"], &[Target::StableIndex(0)]);
    let mut follower = Follower::of_bytes();
    for packet in Packets::new(&first.sent).map(Result::unwrap) {
        let now = Instant::from_micros((packet.header().clocks.monotonic_ms * 1e3) as u64);
        feed(&mut follower, packet.as_bytes(), now, |level| {
            second.level = level.clone();
            second.pass_on(now);
        });
    }
    assert_eq!(
        (second.x(0, 33), second.level.pose("1", ms(33)).is_ok(), second.notes),
        (Ok(8.0), true, vec![])
    );
}

#[test]
fn with_a_way_back_the_link_has_a_pose_through_one_percent_of_loss() {
    let mut way = Way::new(Encoding::Link, &[], &[0, 1, 2, 3, 4, 5, 6, 7].map(Target::StableIndex));
    way.link.choose((0..8).map(Target::StableIndex), Duration::from_millis(100)).unwrap();
    let mut rng = Rng::with_seed(1);
    way.loses = Box::new(move || rng.f64() < 0.01);
    let mut poses = 0;
    way = way.warm(0, None);
    for n in 1..=9000 {
        let moved: Vec<_> = (0..if n == 1 { 8 } else { 6 }).map(|it| (it, n as f64)).collect();
        way.take(packet(0, n, 33 * n, &moved), 33 * n);
        way.relay.hear(&messages(&mut *way.link).concat(), ms(33 * n), drop);
        poses += (0..8).filter(|&place| way.seen(place, 33 * n + 16).is_ok()).count();
    }
    let share = poses as f64 / 72_000.0;
    println!("time with a pose: {share:.4}");
    assert!(share >= 0.97);
}

#[test]
fn refreshes_keep_to_a_budget() {
    let mut way = Way::new(Encoding::Usot, &[], &[]).warm(0, None);
    way.take(packet(0, 1, 0, &[(0, 1.0)]), 0);
    let mut request = Framer::new();
    request.push(Kind::REFRESH, &[]).unwrap();
    for n in 2..=1000 {
        way.relay.hear(request.pending(), ms(n), drop);
        way.take(packet(0, n, n, &[]), n);
    }
    assert!((10..=15).contains(&way.relay.stats().records));
}

#[test]
fn a_level_interpolates_as_a_device_does() {
    let mut level = Level::new();
    level.set_smoothing(Smoothing::new().with_delay(Duration::from_millis(60)));
    take(&mut level, catalog(1, Play, &[("Cart", 0.0)]), 0);
    for n in 1..4 {
        take(&mut level, packet(1, n, 900 + 40 * n, &[(0, 4.0 * n as f64)]), 40 * n);
    }
    let seen = level.smooth_pose("Cart", ms(130)).unwrap();
    assert_eq!((seen.location()[0], seen.basis()), (7.0, Basis::Interpolated));
    assert_eq!(level.velocity("Cart", ms(130)).unwrap().linear[0], 100.0);
    assert_eq!(level.pose("Dog", ms(130)).err(), Some(Doubt::Unnamed));
}
