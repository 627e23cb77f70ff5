//! A host and a device that get the same bytes give the same answers.

use fastrand::Rng;
use usot_std::pose::*;
use usot_std::time::Instant;
use usot_testing::promise::channel::{Channel, Weather};
use usot_testing::promise::sources::{MOST_ACTORS, Produced, Sent, Source, Upset};
use usot_testing::promise::world::{PERIOD, World};
use usot_testing::promise::{PATIENCE, STORM};

use crate::host::{feed, ms, packet, take};

const ACTORS: usize = 8;
const SEEDS: u64 = 12;
const WEATHER: Weather = Weather { doubled: 0.05, late: 0.02, ..STORM };

/// Gives how many answers were poses, and how many were doubts.
fn compare<W: Wire>(wire: W, mut source: impl Source, is_by_name: bool, seed: u64) -> [u32; 2] {
    let mut rng = Rng::with_seed(seed);
    let mut world = World::new(ACTORS, true, rng.fork());
    let mut channel = Channel::new(WEATHER, source.has_checksum(), rng.fork());
    let name = |actor| if is_by_name { World::name(actor) } else { actor.to_string() };
    let names: Vec<_> = (0..ACTORS).map(name).collect();
    let targets = names.iter().zip(0..).map(|(name, index)| match is_by_name {
        true => Target::Name(name),
        false => Target::StableIndex(index),
    });
    let mut device = Box::new(FixedReceiver::<W, ACTORS>::new(wire));
    device.choose(targets, PATIENCE).unwrap();
    let mut host = Follower::of_bytes();
    host.level_mut().set_patience(PATIENCE);
    host.level_mut().set_stable_indices(true);
    host.level_mut().choose(&names);

    let (mut booted, mut counts) = (0, [0; 2]);
    for now in (0..1200).map(|tick| tick * PERIOD) {
        if rng.u8(..100) == 0 {
            match [Upset::Reboot, Upset::Replace, Upset::NewCatalog].get(rng.usize(..4)) {
                Some(&upset) => {
                    source.upset(upset);
                    booted = if upset == Upset::NewCatalog { booted } else { now };
                }
                None => channel.stall(now, rng.u64(100_000..1_500_000)),
            }
        }
        world.tick();
        for message in source.tick(world.latest(), Instant::from_micros(now - booted), now) {
            channel.send(message, now);
        }
        let now = now + PERIOD - 1;
        for message in channel.arrivals(now) {
            let due = Instant::from_micros(message.due);
            device.receive(&message.bytes, due);
            feed(&mut host, &message.bytes, due, |_| {});
        }
        let now = Instant::from_micros(now);
        for (place, name) in names.iter().enumerate() {
            let answer = |reading: Reading| (reading.pose(), reading.time());
            let on_device = device.pose(place, now).map(answer);
            let on_host = host.level().pose(name, now).map(answer);
            // A device has no room for the poses that come before their actor's name.
            let has_passed_over = is_by_name
                && matches!(on_device, Err(Doubt::Unknown | Doubt::Unnamed | Doubt::Lost));
            assert!(
                on_device == on_host || has_passed_over,
                "seed {seed}, {name} at {now:?}: the device has {on_device:?}, and the host {on_host:?}"
            );
            counts[usize::from(on_device.is_err())] += 1;
        }
    }
    counts
}

fn assert_both_are_common(counts: impl Iterator<Item = [u32; 2]>) {
    let [poses, doubts] = counts.fold([0; 2], |[a, b], [poses, doubts]| [a + poses, b + doubts]);
    assert!(poses > doubts && doubts > poses / 50, "{poses} poses, {doubts} doubts");
}

#[test]
fn on_raw_usot() {
    assert_both_are_common(
        (0..SEEDS).map(|seed| compare(Usot::new(), Produced::new(false), false, seed)),
    );
}

#[test]
fn on_the_link() {
    let wire = FixedLink::<MOST_ACTORS>::new;
    assert_both_are_common(
        (0..SEEDS).map(|seed| compare(wire(), Produced::new(true), false, seed)),
    );
}

#[test]
fn on_the_beacon_by_index_and_by_name() {
    let source = |mtu| Sent::new(SenderOptions::new().with_mtu(mtu).with_refresh_samples(15));
    let run = |seed| {
        compare(Beacon::new(), source([60, 250][seed as usize / 2 % 2]), seed % 2 == 0, seed)
    };
    assert_both_are_common((0..SEEDS).map(run));
}

/// A level stores only the last of a series of packets that each give every actor.
#[test]
fn on_packets_that_mostly_give_every_actor() {
    let (mut rng, mut level) = (Rng::with_seed(1), Level::new());
    let mut device = FixedReceiver::<_, 3>::new(Usot::new());
    device.choose((0..3).map(Target::StableIndex), Level::PATIENCE).unwrap();
    let (mut sequence, mut millis, mut poses) = (0, 0, 0);
    for n in 0..2000 {
        sequence += 1 + u64::from(rng.u8(..20) == 0);
        millis += if rng.u8(..30) == 0 { 400 } else { 30 };
        let given = if n > 0 && rng.u8(..8) == 0 { rng.u16(..3) } else { 3 };
        let records: Vec<_> = (0..given).map(|index| (index, f64::from(n + index))).collect();
        let step = packet(0, sequence, millis, &records);
        let Step::Packet(bytes, _) = &step else { unreachable!() };
        device.receive(bytes.as_bytes(), ms(millis));
        take(&mut level, step, millis);

        let changes: Vec<_> = level.changes().collect();
        assert!((0..given).all(|row| changes.contains(&Change::Moved(RowId(row)))), "{n}");
        for place in 0..3 {
            let answer = |reading: Reading| (reading.pose(), reading.time(), reading.jumps());
            let on_host = level.pose(&place.to_string(), ms(millis)).map(answer);
            assert_eq!(on_host, device.pose(place, ms(millis)).map(answer), "{place} at {n}");
            poses += u32::from(on_host.is_ok());
        }
    }
    assert!(poses > 5000, "{poses}");
}
