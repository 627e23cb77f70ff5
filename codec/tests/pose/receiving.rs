//! What a receiver makes of each thing that happens to raw USOT and to the link.

use usot_codec::io::Drain;
use usot_codec::link::{Deframer, FixedPacker, Kind, PackerOptions};
use usot_codec::pose::Target::{Index, StableIndex};
use usot_codec::pose::*;
use usot_codec::storage::Borrowed;
use usot_codec::stream::{
    ActorIndex, Clocks, Epoch, FixedProducer, Flags, Header, Packet, Pose, ProducerOptions,
    Revision,
};
use usot_testing::promise::sources::messages;

use crate::build::*;

/// Either wire, behind the same calls.
struct Line {
    packer: Option<FixedPacker<4>>,
    raw: FixedReceiver<Usot, 2>,
    link: FixedReceiver<FixedLink<4>, 2>,
}

impl Line {
    fn both(actors: [Target<'_>; 2]) -> [Self; 2] {
        [None, Some(FixedPacker::new(PackerOptions::new()))].map(|packer| Self {
            packer,
            raw: receiver(Usot::new(), actors),
            link: receiver(FixedLink::new(), actors),
        })
    }

    /// Has had packets with no actors, up to the sequence 9 and the time 297 ms.
    fn both_warm(actors: [Target<'_>; 2]) -> [Self; 2] {
        Self::both(actors).map(|mut line| {
            (0..10).for_each(|n| line.send(&header(n, 33 * n), &[], 33 * n));
            line
        })
    }

    fn encode(&mut self, header: &Header, poses: &[(u16, Pose)]) -> Vec<u8> {
        let raw = packet(header, poses);
        match &mut self.packer {
            Some(packer) => messages(packer.pack(&Packet::parse(&raw).unwrap())).concat(),
            None => raw,
        }
    }

    fn receive(&mut self, bytes: &[u8], millis: u64) {
        match self.packer {
            Some(_) => self.link.receive(bytes, ms(millis)),
            None => self.raw.receive(bytes, ms(millis)),
        }
    }

    fn send(&mut self, header: &Header, poses: &[(u16, Pose)], millis: u64) {
        let bytes = self.encode(header, poses);
        self.receive(&bytes, millis);
    }

    fn x(&self, place: usize, millis: u64) -> Result<f64, Doubt> {
        match self.packer {
            Some(_) => x_of(&self.link, place, millis),
            None => x_of(&self.raw, place, millis),
        }
    }

    fn reboot(&mut self) {
        self.packer = self.packer.take().map(|_| FixedPacker::new(PackerOptions::new()));
    }
}

fn in_revision(revision: u64, header: Header) -> Header {
    Header { epoch: Epoch { revision: Revision(revision), ..header.epoch }, ..header }
}

#[test]
fn any_indices_are_followed_with_no_other_call() {
    for mut line in Line::both([Index(40), Index(16_383)]) {
        assert_eq!(line.x(0, 0), Err(Doubt::Silent));
        for n in 0..300 {
            line.send(&header(n, 33 * n), &[(0, at(0.0)), (40, at(n as f64))], 33 * n);
            assert_eq!(
                line.x(0, 33 * n),
                if n < WARM { Err(Doubt::Starting) } else { Ok(n as f64) }
            );
        }
        assert_eq!(
            (line.x(1, 9900), line.x(2, 9900)),
            (Err(Doubt::Unknown), Err(Doubt::NotChosen))
        );
    }
}

#[test]
fn a_link_that_is_too_small_says_so() {
    let mut packer = FixedPacker::<4>::new(PackerOptions::new().with_refresh_packets(4));
    let mut small = receiver(FixedLink::<2>::new(), [StableIndex(0)]);
    let mut send = |header: Header, actors: &[u16]| {
        let raw = packet(&header, &actors.iter().map(|&it| (it, at(1.0))).collect::<Vec<_>>());
        let now = 33 * header.sequence;
        small.receive(&messages(packer.pack(&Packet::parse(&raw).unwrap())).concat(), ms(now));
        x_of(&small, 0, now)
    };
    for n in 0..20 {
        assert_eq!(send(header(n, 33 * n), &[0, 7, 40]), Err(Doubt::Capacity));
    }
    let with_two = (20..=20 + WARM).map(|n| send(in_revision(1, header(n, 33 * n)), &[0, 7]));
    assert_eq!(Vec::from_iter(with_two).pop(), Some(Ok(1.0)));
}

#[test]
fn a_sender_that_reboots_with_the_same_epoch_is_followed_after_a_short_doubt() {
    for mut line in Line::both([Index(0), Index(1)]) {
        for n in 0..1200 {
            line.send(&header(n, 33 * n), &[(0, at(1.0)), (1, at(2.0))], 33 * n);
        }
        line.reboot();
        line.send(&header(0, 0), &[(0, at(500.0)), (1, at(900.0))], 40_000);
        assert_eq!(line.x(0, 40_000), Err(Doubt::Silent));
        for n in 1..=12 {
            line.send(&header(n, 33 * n), &[(0, at(500.0 + n as f64))], 40_000 + 33 * n);
        }
        assert_eq!((line.x(0, 40_396), line.x(1, 40_396)), (Ok(512.0), Ok(900.0)));
    }
}

#[test]
fn a_reset_is_a_doubt_and_only_a_stable_index_outlives_it() {
    for mut line in Line::both_warm([Index(0), StableIndex(0)]) {
        line.send(&header(10, 300), &[(0, at(1.0))], 300);
        let reset =
            line.encode(&in_revision(1, Header { flags: Flags::RESET, ..header(11, 310) }), &[]);
        line.receive(&reset, 310);
        assert_eq!((line.x(0, 310), line.x(1, 310)), (Err(Doubt::Reset), Err(Doubt::Reset)));
        line.send(&in_revision(1, header(12, 320)), &[(0, at(7.0))], 320);
        line.receive(&reset, 321);
        assert_eq!((line.x(0, 321), line.x(1, 321)), (Err(Doubt::Reindexed), Ok(7.0)));
    }
}

#[test]
fn a_doubled_message_changes_nothing() {
    for mut line in Line::both([Index(0), Index(1)]) {
        let mut sent = Vec::new();
        for n in 0..40 {
            let poses = [(0, at(n as f64)), (1, at(9.0))];
            sent.push(line.encode(&header(n, 33 * n), &poses[..if n == 0 { 2 } else { 1 }]));
            line.receive(&sent[n as usize], 33 * n);
            line.receive(&sent[(n - n % 3) as usize], 33 * n);
            let both = (line.x(0, 33 * n), line.x(1, 33 * n));
            assert!(n < WARM || both == (Ok(n as f64), Ok(9.0)), "{both:?} at {n}");
        }
    }
}

#[test]
fn after_a_loss_an_actor_at_rest_ages_and_a_refresh_is_asked_for() {
    for mut line in Line::both_warm([Index(0), Index(1)]) {
        line.send(&header(10, 330), &[(0, at(0.0)), (1, at(1.0))], 330);
        line.link.set_timing(Timing::new().one_way());
        messages(&mut line.raw);
        messages(&mut line.link);
        let _lost = line.encode(&header(11, 363), &[(1, at(2.0))]);
        for n in 12..16 {
            line.send(&header(n, 33 * n), &[(0, at(n as f64))], 33 * n);
        }
        assert!(line.x(1, 495).is_err());
        let request = [line.raw.pending(), line.link.pending()].concat();
        assert_eq!(Deframer::new().decode(&mut &request[..]).unwrap().unwrap().kind, Kind::REFRESH);

        line.packer.iter_mut().for_each(|packer| packer.refresh());
        line.send(&header(16, 528), &[(0, at(6.0)), (1, at(2.0))], 528);
        assert_eq!(line.x(1, 528), Ok(2.0));
    }
}

#[test]
fn what_no_refresh_mends_is_asked_for_ever_more_rarely() {
    let mut raw = receiver(Usot::new(), [Index(5)]);
    let asks = |n: &u64| {
        raw.receive(&packet(&header(*n, 33 * n), &[]), ms(33 * n));
        !messages(&mut raw).is_empty()
    };
    assert!((8..=20).contains(&(0..1000).filter(asks).count()));
}

#[test]
fn a_forgotten_actor_is_doubted_and_the_others_are_not() {
    let mut producer = FixedProducer::<2>::new(ProducerOptions::new());
    let mut packer = FixedPacker::<2>::new(PackerOptions::new());
    let (mut raw, mut link) = (
        receiver(Usot::new(), [Index(0), Index(1)]),
        receiver(FixedLink::<2>::new(), [Index(0), Index(1)]),
    );
    producer.install(Epoch::default(), [at(1.0), at(2.0)]).unwrap();
    for n in 0..10 {
        if n == 3 {
            producer.withdraw(ActorIndex(1)).unwrap();
            packer.forget(ActorIndex(1));
        }
        producer.sample(Clocks { world_seconds: 0.0, monotonic_ms: 33.0 * n as f64 }).unwrap();
        let bytes = messages(&mut producer).concat();
        raw.receive(&bytes, ms(33 * n));
        link.receive(&messages(packer.pack(&Packet::parse(&bytes).unwrap())).concat(), ms(33 * n));
    }
    assert_eq!((x_of(&raw, 0, 300), x_of(&raw, 1, 300)), (Ok(1.0), Err(Doubt::Lost)));
    assert_eq!((x_of(&link, 0, 300), x_of(&link, 1, 300)), (Ok(1.0), Err(Doubt::Withdrawn)));
}

#[test]
fn poses_that_waited_in_a_buffer_are_late_though_they_keep_coming() {
    for mut line in Line::both([Index(0), Index(1)]) {
        for n in 0..600 {
            let arrival = 33 * n + if (100..500).contains(&n) { 1000 } else { 0 };
            let arrival = if n >= 500 { arrival.max(33 * 499 + 1000) } else { arrival };
            line.send(&header(n, 33 * n), &[(0, at(n as f64))], arrival);
            match n {
                100..500 => assert_eq!(line.x(0, arrival), Err(Doubt::Late), "{n}"),
                0..WARM | 500..530 => {}
                _ => assert_eq!(line.x(0, arrival), Ok(n as f64)),
            }
        }
    }
}

#[test]
fn a_clock_that_leaps_or_has_one_bad_reading_blinds_nobody() {
    let clocks: [fn(u64) -> u64; 3] = [
        |n| 33 * n + if n < 50 { 0 } else { 3_600_000 },
        |n| if n % 60 == 30 { 0 } else { 5_000_000 + 33 * n },
        |n| if n % 60 == 30 { 9_000_000 } else { 33 * n },
    ];
    for clock in clocks {
        for mut line in Line::both([Index(0), Index(1)]) {
            for n in 0..300 {
                line.send(&header(n, clock(n)), &[(0, at(n as f64))], 33 * n);
                assert!(n < WARM || line.x(0, 33 * n + 30) == Ok(n as f64), "{n}");
            }
            assert_eq!(line.x(0, 33 * 299 + 101), Err(Doubt::Silent));
        }
    }
}

#[test]
fn a_clock_that_stands_or_goes_back_vouches_for_nothing() {
    let clocks: [fn(u64) -> u64; 2] =
        [|n| 33 * n.min(50), |n| 5_000_000 + 33 * n - if n < 50 { 0 } else { 4_000_000 }];
    for clock in clocks {
        for mut line in Line::both([Index(0), Index(1)]) {
            for n in 0..300 {
                line.send(&header(n, clock(n)), &[(0, at(n as f64))], 33 * n);
                assert!(n < 54 || line.x(0, 33 * n) == Err(Doubt::Late), "{n}");
            }
        }
    }
}

#[test]
fn a_bad_choice_is_refused_and_the_earlier_one_stands() {
    let [Line { mut raw, .. }, _] = Line::both_warm([Index(0); 2]);
    raw.receive(&packet(&header(10, 330), &[(0, at(1.0))]), ms(330));
    assert_eq!(raw.choose(["Crane"], PATIENCE), Err(ChooseError::NoNames));
    assert_eq!(
        raw.choose([Index(16_384)], PATIENCE),
        Err(ChooseError::IndexOutOfRange(ActorIndex(16_384)))
    );
    assert_eq!(raw.choose([Index(1); 3], PATIENCE), Err(ChooseError::TooMany { capacity: 2 }));
    assert_eq!(x_of(&raw, 0, 330), Ok(1.0));
    assert_eq!(receiver(Beacon::new(), ["a"]).choose([""], PATIENCE), Err(ChooseError::NameLength));
}

#[test]
fn borrowed_memory_of_the_stated_size_is_enough_and_nothing_is_allocated() {
    let packets = [0, 1].map(|n| packet(&header(n, 200 * n), &[(2, at(1.0))]));
    let mut memory = [0; 1 + receiver_bytes(3, SMOOTH) + sender_bytes(3) + link_bytes(3)];
    let allocations = allocation_counter::measure(|| {
        let (first, rest) = memory[1..].split_at_mut(receiver_bytes(3, SMOOTH));
        let (second, third) = rest.split_at_mut(sender_bytes(3));
        let mut receiver =
            Receiver::<_, _, SMOOTH>::new_in(Usot::new(), Borrowed::new(first), 3).unwrap();
        receiver.choose([Index(2), Index(2), Index(0)], PATIENCE).unwrap();
        receiver.receive(&packets[0], ms(0));
        receiver.receive(&packets[1], ms(200));
        assert_eq!((x_of(&receiver, 0, 200), x_of(&receiver, 1, 200)), (Ok(1.0), Ok(1.0)));
        Sender::new_in(Borrowed::new(second), 3, OPTIONS).unwrap().add("head").unwrap();
        Link::new_in(Borrowed::new(third), 3).unwrap();
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_static_takes_no_flash() {
    use std::sync::Mutex;

    use usot_testing::is_in_bss;

    static RAW: Mutex<FixedReceiver<Usot, 4>> = Mutex::new(FixedReceiver::new(Usot::new()));
    static LINK: Mutex<FixedReceiver<FixedLink<4>, 4>> =
        Mutex::new(FixedReceiver::new(FixedLink::new()));
    static BEACON: Mutex<SmoothReceiver<Beacon, 4>> =
        Mutex::new(SmoothReceiver::new(Beacon::new()));
    static SENDER: Mutex<FixedSender<4>> = Mutex::new(FixedSender::new(SenderOptions::new()));
    assert_eq!(
        [is_in_bss(&RAW), is_in_bss(&LINK), is_in_bss(&BEACON), is_in_bss(&SENDER)],
        [true; 4]
    );
}
