//! The beacon: precision, size, names, and who is followed.

use fastrand::Rng;
use usot_codec::beacon::{Entry, Poses};
use usot_codec::io::Drain;
use usot_codec::link::{Deframer, Event, FixedUnpacker, Kind};
use usot_codec::pose::*;
use usot_codec::space::{Quat, Transform, UnrealFrame, Vec3};
use usot_codec::storage::Borrowed;
use usot_codec::stream::{ActorIndex, Packets, Pose, Tolerance};
use usot_codec::time::Instant;
use usot_testing::promise::is_within;
use usot_testing::promise::sources::messages;

use crate::build::*;

const COARSE: Tolerance = Tolerance { centimetres: 0.05, degrees: 0.25 };

fn named<const N: usize>(options: SenderOptions, names: &[&str]) -> Box<FixedSender<N>> {
    let mut sender = Box::new(FixedSender::new(options));
    names.iter().for_each(|name| _ = sender.add(name).unwrap());
    sender
}

/// Actor n is at `x` + n.
fn tick<const N: usize>(sender: &mut FixedSender<N>, x: f64, millis: u64) -> Vec<u8> {
    for index in (0..).map(ActorIndex) {
        if sender.set(index, &at(x + f64::from(index.0))).is_err() {
            break;
        }
    }
    sender.sample(ms(millis));
    messages(sender).concat()
}

fn entries(mut bytes: &[u8]) -> Vec<(ActorIndex, Entry)> {
    let (mut deframer, mut all) = (Deframer::new(), Vec::new());
    while let Some(frame) = deframer.decode(&mut bytes) {
        if let Some(frame) = frame.ok().filter(|frame| frame.kind == Kind::POSES) {
            all.extend(Poses::parse(frame.payload).unwrap().entries());
        }
    }
    all
}

#[test]
fn every_pose_is_within_the_tolerance_and_every_frame_within_the_mtu() {
    let mut rng = Rng::with_seed(1);
    for round in 0..600 {
        let [centimetres, degrees] = [(); 2].map(|()| 0.0002 * 10f64.powf(rng.f64() * 4.5));
        let (tolerance, mtu) = (Tolerance { centimetres, degrees }, rng.usize(48..300));
        let options = OPTIONS.with_tolerance(tolerance).with_mtu(mtu);
        let (mut sender, reach) = (named::<20>(options, &[""; 20]), 10f64.powi(round % 12));
        let angle = |rng: &mut Rng| match rng.u8(..3) {
            0 => f32::from(rng.i8(-2..=2)) * 90.0 + (rng.f32() - 0.5) * 0.1,
            1 => f32::from(rng.i8(-2..=2)) * 90.0,
            _ => rng.f32() * 720.0 - 360.0,
        };
        let mut pose = |_| Pose {
            location: [(); 3].map(|()| (rng.f64() - 0.5) * reach),
            rotation: [(); 3].map(|()| angle(&mut rng)),
        };
        let poses: Vec<_> = (0..20).map(&mut pose).collect();
        (0..).zip(&poses).for_each(|(index, pose)| sender.set(ActorIndex(index), pose).unwrap());
        sender.sample(Instant::ZERO);
        let frames = messages(&mut *sender);
        assert!(frames.iter().all(|frame| frame.len() <= mtu));
        let entries = entries(&frames.concat());
        assert_eq!(entries.len(), 20);
        for ((_, entry), pose) in entries.iter().zip(&poses) {
            assert!(
                matches!(entry, Entry::Pose(got) if is_within(tolerance, got, pose)),
                "{entry:?} is not {pose:?} at {tolerance:?}"
            );
        }
    }
}

#[test]
fn thirty_two_bytes_carry_a_pose_within_fifty_metres_and_one_beyond_is_reported() {
    let options = OPTIONS.with_tolerance(COARSE).with_mtu(32);
    let name = "a name that is much longer than a frame of 32 bytes";
    let (mut sender, mut receiver) =
        (named::<4>(options, &[name, "b"]), receiver(Beacon::new(), [name, "b"]));
    let pose = Pose { location: [5000.0, -5000.0, 5000.0], rotation: [33.0, -66.0, 177.0] };
    for n in 0..20 {
        sender.set(ActorIndex(0), &pose).unwrap();
        let result = sender.set(ActorIndex(1), &at(if n < 10 { 1.0 } else { 1e7 }));
        assert_eq!(result.err(), (n >= 10).then_some(SenderError::DoesNotFit { needs: 36 }));
        sender.sample(ms(33 * n));
        for frame in messages(&mut *sender) {
            assert!(frame.len() <= 32);
            receiver.receive(&frame, ms(33 * n));
        }
        if n < WARM {
            continue;
        }
        assert!(is_within(COARSE, &receiver.pose(0, ms(33 * n)).unwrap().pose(), &pose));
        assert_eq!(x_of(&receiver, 1, 33 * n), if n < 13 { Ok(1.0) } else { Err(Doubt::Lost) });
    }
}

#[test]
fn what_cannot_be_sent_is_refused() {
    let refusal = |options| FixedSender::<1>::new(options).add("").err();
    assert_eq!(refusal(SenderOptions::new()), Some(SenderError::NoRun));
    assert_eq!(refusal(OPTIONS.with_mtu(31)), Some(SenderError::Mtu));
    assert_eq!(refusal(OPTIONS.with_tolerance(Tolerance::EXACT)), Some(SenderError::Tolerance));
    let mut sender = named::<2>(OPTIONS, &["a"]);
    assert_eq!(sender.add("a"), Err(SenderError::NameTwice));
    assert_eq!(sender.add(&"b".repeat(64)), Err(SenderError::Full));
    assert_eq!(sender.add(&"b".repeat(256)), Err(SenderError::NameLength));
    assert_eq!(sender.withdraw(ActorIndex(1)), Err(SenderError::NoSuchActor(ActorIndex(1))));
    let mut set =
        |metres, quaternion| sender.set_tracked(ActorIndex(0), Axes::Unreal, metres, quaternion);
    assert_eq!(set([f32::NAN; 3], [0.5; 4]), Err(SenderError::Location));
    assert_eq!(set([0.0; 3], [0.0; 4]), Err(SenderError::Orientation));
    assert_eq!(set([0.0; 3], [f32::INFINITY; 4]), Err(SenderError::Orientation));
}

#[test]
fn a_trackers_axes_become_unreals() {
    let sent = |axes, metres, quaternion| {
        let mut sender = named::<1>(OPTIONS, &[""]);
        sender.set_tracked(ActorIndex(0), axes, metres, quaternion).unwrap();
        sender.sample(Instant::ZERO);
        let [(_, Entry::Pose(pose))] = entries(sender.pending())[..] else { panic!() };
        pose
    };
    let rotation = Quat::normalize([0.1, -0.5, 0.3, 0.8]).unwrap();
    let expected = UnrealFrame::default().pose(&Transform {
        translation: Vec3::new(1.5, 2.0, -30.0),
        rotation,
        scale: Vec3::ONE,
    });
    let [x, y, z, w] = rotation.into();
    // Z up is Y up turned so that back becomes −X, right becomes −Y and up becomes Z.
    for pose in [
        sent(Axes::RightHandedYUp, [1.5, 2.0, -30.0], [x, y, z, w]),
        sent(Axes::RightHandedZUp, [30.0, -1.5, 2.0], [-z, -x, y, w]),
        sent(Axes::Unreal, [30.0, 1.5, 2.0], [-z, x, y, -w]),
    ] {
        assert!(is_within(Tolerance::EDITOR, &pose, &expected), "{pose} is not {expected}");
    }
}

#[test]
fn actors_far_apart_keep_their_precision_and_share_a_frame_only_within_a_cell() {
    // At the default tolerance a cell is 2^26 cm wide, and the origin is in the middle of one.
    let (border, step, limit) = (f64::from(1 << 25), 1.0 / 64.0, 2f64.powi(40));
    let cells: [&[f64]; 7] = [
        &[0.0, -border, border - step],
        &[border, 3.0 * border - step],
        &[-border - step],
        &[1e11, 1e11 + 1234.5],
        &[limit - 1.0],
        &[1.0 - limit],
        &[7.0],
    ];
    for axis in 0..3 {
        let pose = |length| Pose {
            location: [0, 1, 2].map(|n| if n == axis { length } else { -5.0 }),
            rotation: [10.0, 20.0, 30.0],
        };
        let mut poses: Vec<_> = cells.concat().into_iter().map(pose).collect();
        let mut sender = named::<11>(OPTIONS, &[""; 11]);
        let mut receiver = FixedReceiver::<_, 11>::new(Beacon::new());
        receiver.choose((0..11).map(Target::StableIndex), PATIENCE).unwrap();
        for n in 0..WARM + 11 {
            (0..).zip(&poses).for_each(|(index, it)| sender.set(ActorIndex(index), it).unwrap());
            sender.sample(ms(33 * n));
            let frames = messages(&mut *sender);
            assert!(n > 0 || frames.len() == cells.len());
            receiver.receive(&frames.concat(), ms(33 * n));
            for (place, pose) in poses.iter().enumerate().filter(|_| n >= WARM) {
                let seen = receiver.pose(place, ms(33 * n)).unwrap();
                assert_eq!((seen.location(), seen.age_micros() < 1000), (pose.location, true));
                assert!(is_within(Tolerance::EDITOR, &seen.pose(), pose));
            }
            // Each goes to the next one's place, which is mostly in another cell.
            poses.rotate_left(1);
        }
    }
}

#[test]
fn passing_over_the_frames_of_other_actors_changes_no_answer() {
    const ACTORS: usize = 200;
    let answer = |seen: Result<Reading, Doubt>| seen.map(|it| (it.pose(), it.sender_micros()));
    for (seed, followed) in (0..).zip([0, 1, 57, 100, 101, 199]) {
        let (mut rng, mut sender) = (Rng::with_seed(seed), named::<ACTORS>(OPTIONS, &[""; ACTORS]));
        let mut of_one = receiver(Beacon::new(), [Target::StableIndex(followed)]);
        let mut of_all = FixedReceiver::<_, ACTORS>::new(Beacon::new());
        of_all.choose((0..ACTORS as u16).map(Target::StableIndex), PATIENCE).unwrap();
        let mut given = 0;
        for n in 0..150 {
            for index in 0..ACTORS as u16 {
                let location = [(); 3].map(|()| rng.f64() * 1000.0);
                let pose = Pose { location, rotation: [0.0, 0.0, rng.f32() * 90.0] };
                // Tens of neighbours at a time move, rest and are withdrawn.
                match (n / 10 + u64::from(index / 10)) % 8 {
                    0 | 1 => sender.keep(ActorIndex(index)),
                    2 if index % 2 == 1 => sender.withdraw(ActorIndex(index)),
                    _ => sender.set(ActorIndex(index), &pose),
                }
                .unwrap();
            }
            sender.sample(ms(32 * n));
            let mut frames = messages(&mut *sender);
            assert!(n == 0 || frames.len() > 4);
            frames.retain(|_| rng.u8(..20) > 0);
            let mut bytes = frames.concat();
            let damaged = rng.usize(..bytes.len());
            bytes[damaged] ^= 1 << rng.u8(..8);
            for piece in bytes.chunks(rng.usize(1..300)) {
                of_one.receive(piece, ms(32 * n));
                of_all.receive(piece, ms(32 * n));
            }
            let seen = answer(of_one.pose(0, ms(32 * n)));
            assert_eq!(seen, answer(of_all.pose(followed.into(), ms(32 * n))), "{followed}, {n}");
            given += usize::from(seen.is_ok());
        }
        let (read, all) = (of_one.stats().messages, of_all.stats().messages);
        assert!(
            given > 80 && 3 * read < 2 * all,
            "{followed}: {given} poses, {read} of {all} frames"
        );
    }
}

#[test]
fn an_actor_at_rest_is_vouched_for_after_quick_samples_and_a_pause() {
    for pause in 1..240 {
        let mut sender = named::<1>(OPTIONS.with_refresh_samples(0), &["a"]);
        let mut receiver = receiver(Beacon::new(), ["a"]);
        let moving = (0..10).map(|n| (n as f64, 32 * n));
        let resting = [320, 321, 322, 323, 323 + pause].map(|millis| (50.0, millis));
        for (x, millis) in moving.chain(resting) {
            receiver.receive(&tick(&mut sender, x, millis), ms(millis));
        }
        let age = receiver.pose(0, ms(323 + pause)).map(|it| it.age().as_millis());
        assert_eq!(age, Ok(0), "after {pause} ms");
    }
}

#[test]
fn a_receiver_with_room_for_one_finds_its_own_among_16384() {
    let mut memory = vec![0; sender_bytes(16_384)];
    let mut sender = Sender::new_in(Borrowed::new(&mut memory), 16_384, OPTIONS).unwrap();
    for n in 0..16_384 {
        // `add` would compare each name with all before it.
        usot_codec::internal::names_of(&mut sender).add(&format!("drone {n}")).unwrap();
        let index = ActorIndex(n);
        sender.set_tracked(index, Axes::Unreal, [n as f32, 0.0, 0.0], [0.5; 4]).unwrap();
    }
    let mut receiver = FixedReceiver::<_, 1>::new(Beacon::new());
    receiver.choose(["drone 16383"], PATIENCE).unwrap();
    for n in 0..=WARM {
        (0..16_384).for_each(|index| sender.keep(ActorIndex(index)).unwrap());
        sender.sample(ms(33 * n));
        receiver.receive(&messages(&mut sender).concat(), ms(33 * n));
    }
    assert_eq!(x_of(&receiver, 0, 33 * WARM), Ok(1_638_300.0));
}

#[test]
fn a_late_joiner_has_its_name_within_a_second_and_a_still_pose_within_the_refresh() {
    let names: Vec<_> = (0..200).map(|n| format!("Actor_{n}")).collect();
    let mut sender = named::<200>(OPTIONS, &names.iter().map(|it| &**it).collect::<Vec<_>>());
    let stream: Vec<_> = (0..200).map(|n| tick(&mut sender, 0.0, 33 * n)).collect();
    let moving: usize =
        (200..210).map(|n| tick(&mut sender, n as f64, 33 * n).len()).min().unwrap();
    assert!(stream[100..].concat().len() / 100 < 250 && moving > 500, "{moving}");
    for (joined, actor) in (10..130).zip((0..200).cycle().step_by(37)) {
        let mut receiver = receiver(Beacon::new(), [&*names[actor]]);
        for n in joined..=joined + 60 {
            receiver.receive(&stream[n as usize], ms(33 * n));
            assert!(n < joined + 25 || x_of(&receiver, 0, 33 * n) != Err(Doubt::Unnamed));
        }
        assert_eq!(x_of(&receiver, 0, 33 * (joined + 60)), Ok(actor as f64));
    }
}

#[test]
fn a_name_is_never_another_actors_across_a_reboot() {
    let mut receiver = receiver(Beacon::new(), ["head", "hand"]);
    for (boot, names) in (0..).zip([["head", "hand"], ["hand", "head"], ["foot", "head"]]) {
        let mut sender = named::<2>(OPTIONS.with_run(boot as u32), &names);
        let expected = ["head", "hand"].map(|name| names.iter().position(|it| *it == name));
        for n in 0..60 {
            let now = 2200 * boot + 33 * n;
            receiver.receive(&tick(&mut sender, 0.0, 33 * n), ms(now));
            for (place, expected) in expected.into_iter().enumerate() {
                let (x, expected) =
                    (x_of(&receiver, place, now).ok(), expected.map(|it| it as f64));
                assert!(x == expected || x.is_none() && n < 40, "{x:?} at {n} of boot {boot}");
            }
        }
    }
}

#[test]
fn a_withdrawn_actor_is_doubted_at_once_and_a_late_frame_takes_nothing_back() {
    let (mut sender, mut receiver) = (named::<1>(OPTIONS, &["a"]), receiver(Beacon::new(), ["a"]));
    (0..30).for_each(|n| receiver.receive(&tick(&mut sender, -1.0, 10 * n), ms(10 * n)));
    let [first, second, third] = [0, 1, 2].map(|n| tick(&mut sender, n as f64, 300 + 10 * n));
    receiver.receive(&[first, third, second.clone()].concat(), ms(320));
    assert_eq!(x_of(&receiver, 0, 320), Ok(2.0));
    sender.withdraw(ActorIndex(0)).unwrap();
    sender.sample(ms(330));
    receiver.receive(&[messages(&mut *sender).concat(), second].concat(), ms(330));
    assert_eq!(x_of(&receiver, 0, 330), Err(Doubt::Withdrawn));
}

#[test]
fn a_senders_clock_may_wrap_go_back_or_leap() {
    let clocks: [fn(u64) -> u64; 3] =
        [|n| 33 * (n % 100), |n| 1_070_000 + 33 * n, |n| 33 * n + n / 100 * 10_000];
    for clock in clocks {
        let (mut sender, mut receiver) =
            (named::<1>(OPTIONS, &["a"]), receiver(Beacon::new(), ["a"]));
        for n in 0..300 {
            receiver.receive(&tick(&mut sender, n as f64, clock(n)), ms(33 * n));
            let x = x_of(&receiver, 0, 33 * n + 30);
            assert!(x == Ok(n as f64) || x.is_err() && n % 100 < 16, "{x:?} at {n}");
        }
    }
}

#[test]
fn on_a_thin_wire_actors_take_turns_and_names_get_through() {
    let names: Vec<_> = (0..100).map(|n| format!("Actor_{n}")).collect();
    let options = OPTIONS.with_mtu(64);
    let mut sender = named::<100>(options, &names.iter().map(|it| &**it).collect::<Vec<_>>());
    let (mut listed, mut receiver) = ([0; 100], receiver(Beacon::new(), ["Actor_99"]));
    for n in 0..600 {
        (0..100).for_each(|it| sender.set(ActorIndex(it), &at(f64::from(it) * n as f64)).unwrap());
        sender.set(ActorIndex(0), &at(n as f64)).unwrap();
        sender.sample(ms(n));
        let frame = sender.pending().to_vec();
        sender.drained(frame.len());
        entries(&frame).iter().for_each(|&(index, _)| listed[usize::from(index)] += 1);
        receiver.receive(&frame, ms(n));
    }
    let (least, most) = (listed.iter().min().unwrap(), listed.iter().max().unwrap());
    assert!(*least > 30 && most - least <= 1, "{listed:?}");
    assert!(receiver.pose(0, ms(600)).is_ok());
}

#[test]
fn an_unpacker_passes_over_the_beacon() {
    let bytes = tick(&mut named::<1>(OPTIONS, &["a"]), 0.0, 0);
    let (mut unpacker, mut input, mut kinds) = (FixedUnpacker::<1>::new(), &bytes[..], Vec::new());
    while let Some(event) = unpacker.decode(&mut input) {
        let Ok(Event::Frame(frame)) = event else { panic!("{event:?}") };
        kinds.push(frame.kind);
    }
    assert_eq!(kinds, [Kind::NAMES, Kind::POSES]);
}

#[test]
fn most_poses_of_1000_actors_get_through_bad_bytes() {
    let mut rng = Rng::with_seed(1);
    let options = OPTIONS.with_refresh_samples(0);
    let mut memory = vec![0; sender_bytes(1000)];
    let mut sender = Sender::new_in(Borrowed::new(&mut memory), 1000, options).unwrap();
    (0..1000).for_each(|_| _ = sender.add("").unwrap());
    let mut stream = Vec::new();
    for n in 0..60 {
        for index in (0..1000).map(ActorIndex) {
            let quaternion = [rng.f32(), rng.f32(), rng.f32(), 0.5];
            sender
                .set_tracked(index, Axes::Unreal, [(); 3].map(|()| rng.f32() * 50.0), quaternion)
                .unwrap();
        }
        sender.sample(ms(33 * n));
        stream.extend(messages(&mut sender).concat());
    }
    for (one_in, least) in [(10_000, 0.96), (1000, 0.75)] {
        let damaged: Vec<_> = stream
            .iter()
            .map(|byte| byte ^ if rng.u32(..one_in) == 0 { rng.u8(1..) } else { 0 })
            .collect();
        let share = entries(&damaged).len() as f64 / 60_000.0;
        println!("one bad byte in {one_in}: {share:.3}");
        assert!(share >= least);
    }
}

#[test]
#[ignore = "needs USOT_UPSTREAM_DATA"]
fn conformance_real_motion_takes_few_bytes() {
    for (file, limits) in [("corridor", [6.5, 8.6]), ("skeleton", [10.5, 13.5])] {
        let stream = crate::upstream(&format!("motion/{file}.usot"));
        for (tolerance, limit) in [COARSE, Tolerance::EDITOR].into_iter().zip(limits) {
            let mut sender =
                named::<512>(OPTIONS.with_tolerance(tolerance).with_refresh_samples(0), &[""; 512]);
            let (mut poses, mut bytes) = (0, 0);
            for packet in Packets::new(&stream).map(Result::unwrap) {
                (0..512).for_each(|index| sender.keep(ActorIndex(index)).unwrap());
                packet.records().iter().for_each(|it| sender.set(it.index(), &it.pose()).unwrap());
                sender.sample(Instant::from_micros(
                    (packet.header().clocks.monotonic_ms * 1e3) as u64,
                ));
                (poses, bytes) =
                    (poses + packet.records().len(), bytes + messages(&mut *sender).concat().len());
            }
            let each = bytes as f64 / poses as f64;
            println!("{file} at {tolerance:?}: {each:.2} bytes a pose");
            assert!(each <= limit);
        }
    }
}
