//! Checks that every way delivers the poses, times it, and writes the devices' inputs into a folder.

use std::f64::consts::TAU;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use usot_codec::space::UnrealFrame;
use usot_peers::*;
use zerocopy::IntoBytes;

const TICKS: usize = 300;
/// One way, usot gives no pose for the first 0.2 s.
const WARM_UP_TICKS: usize = 7;
const ROUNDS: usize = 300;

/// Each actor swings through a room of 18 m in all six numbers, with a tremor of 2 mm and 0.2°.
fn motion() -> Vec<Tick> {
    let sample = |tick: usize, actor: usize| {
        let value = |axis: usize, reach: f64| {
            let (own, tick) = ((actor * 6 + axis) as f64, tick as f64);
            let tremor = (tick * tick * 1.7 + own).sin() * 0.2;
            (TAU * (own * 0.13 + tick * (0.002 + own * 1e-5))).sin() * reach + tremor
        };
        let centimetres = [0, 1, 2].map(|axis| value(axis, 900.0));
        let degrees = [value(3, 175.0), value(4, 85.0), value(5, 175.0)].map(|angle| angle as f32);
        let [x, y, z, w] = UnrealFrame::rotation(degrees).expect("it is finite").into();
        let metres = centimetres.map(|length| (length / 100.0) as f32);
        Sample { centimetres, metres, degrees, quaternion: [z, -x, -y, w] }
    };
    (0..TICKS).map(|tick| std::array::from_fn(|actor| sample(tick, actor))).collect()
}

fn times() -> impl Iterator<Item = u32> {
    (1..).map(|tick| tick * MICROS)
}

fn send<S: Sends>(motion: &[Tick], mut wire: impl FnMut(usize, &[u8])) {
    let mut sender = S::NEW;
    sender.start();
    for (n, (tick, micros)) in motion.iter().zip(times()).enumerate() {
        sender.send(black_box(tick), micros, &mut |bytes| wire(n, bytes));
    }
}

fn receive<R: Receives>(wire: &[Vec<u8>], mut after_tick: impl FnMut(usize, &R, u32)) {
    let mut receiver = R::NEW;
    receiver.start();
    for (n, (bytes, micros)) in wire.iter().zip(times()).enumerate() {
        receiver.receive(black_box(bytes), micros);
        after_tick(n, black_box(&receiver), micros);
    }
}

struct Entrant<'a> {
    name: &'static str,
    bytes: usize,
    /// Sending, receiving, and receiving with every pose read; each with its best time.
    races: [(Box<dyn Fn() + 'a>, Duration); 3],
}

fn enter<'a, S: Sends, R: Receives>(
    name: &'static str,
    motion: &'a [Tick],
    folder: &Path,
) -> io::Result<Entrant<'a>> {
    let mut wire = vec![Vec::new(); TICKS];
    send::<S>(motion, |n, bytes| wire[n].extend(bytes));
    receive::<R>(&wire, |n, receiver, micros| {
        for (actor, sample) in motion[n].iter().enumerate().filter(|_| n >= WARM_UP_TICKS) {
            let seen = match receiver.read(actor, micros).expect(name) {
                Position::Metres(metres) => metres.map(|length| f64::from(length) * 100.0),
                Position::Centimetres(centimetres) => centimetres,
            };
            let is_near = |(a, b): (&f64, f64)| (a - b).abs() < 0.0101;
            assert!(seen.iter().zip(sample.centimetres).all(is_near), "{name}");
        }
    });

    for (suffix, reads) in [("receive", 0u32), ("read", 1)] {
        let mut file = reads.as_bytes().to_vec();
        for bytes in &wire[..DEVICE_TICKS] {
            file.extend((bytes.len() as u32).as_bytes().iter().chain(bytes));
            file.resize(file.len().next_multiple_of(4), 0);
        }
        fs::write(folder.join(format!("{name}.{suffix}")), file)?;
    }
    let (bytes, copy) = (wire.iter().map(Vec::len).sum(), wire.clone());
    let read_all = |_, receiver: &R, micros| {
        (0..ACTORS).for_each(|actor| _ = black_box(receiver.read(actor, micros)));
    };
    let races: [Box<dyn Fn()>; 3] = [
        Box::new(|| send::<S>(motion, |_, bytes| _ = black_box(bytes))),
        Box::new(move || receive::<R>(&wire, |_, _, _| {})),
        Box::new(move || receive::<R>(&copy, read_all)),
    ];
    Ok(Entrant { name, bytes, races: races.map(|race| (race, Duration::MAX)) })
}

fn main() -> io::Result<()> {
    let folder = &PathBuf::from(std::env::args_os().nth(1).expect("a folder for the inputs"));
    let motion = &motion();
    fs::write(folder.join("poses"), motion[..DEVICE_TICKS].as_bytes())?;
    let mut entrants = [
        enter::<mavlink::Sender, mavlink::Receiver>("mavlink", motion, folder)?,
        enter::<postcard::Sender, postcard::Receiver>("postcard", motion, folder)?,
        enter::<usot::UsotSender, usot::UsotReceiver>("usot", motion, folder)?,
        enter::<usot::LinkSender, usot::LinkReceiver>("link", motion, folder)?,
        enter::<usot::BeaconSender, usot::BeaconReceiver>("beacon", motion, folder)?,
    ];
    // They take turns, so that other load on the machine meets them all alike.
    for _ in 0..ROUNDS {
        for (race, best) in entrants.iter_mut().flat_map(|entrant| &mut entrant.races) {
            let start = Instant::now();
            race();
            *best = start.elapsed().min(*best);
        }
    }
    let poses = (TICKS * ACTORS) as f64;
    println!("Host       bytes a pose   million poses a second: send  receive  and read");
    for Entrant { name, bytes, races } in entrants {
        let [send, receive, read] = races.map(|(_, best)| poses / best.as_secs_f64() / 1e6);
        println!("{name:<11}{:>12.1}{send:>31.1}{receive:>9.1}{read:>10.1}", bytes as f64 / poses);
    }
    Ok(())
}
