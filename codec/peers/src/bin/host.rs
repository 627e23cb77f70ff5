//! Checks that every way delivers the poses, times it, and writes the devices' inputs into a folder.

use std::f64::consts::TAU;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use usot_codec::pose::{Beacon, FixedLink, Keyed, Usot};
use usot_codec::space::UnrealFrame;
use usot_peers::usot::{BeaconSender, LinkSender, Receiver, UsotSender};
use usot_peers::*;
use zerocopy::IntoBytes;

const TICKS: usize = 300;
/// One way, usot gives no pose for the first 0.2 s.
const WARM_UP_TICKS: usize = 7;
/// An emulated core has room for this much input.
const INPUT_LEN: usize = 120 << 10;
const ROUNDS: usize = 300;

/// Each actor swings through a room of 18 m in all six numbers, with a tremor of 2 mm and 0.2°.
fn motion<const N: usize>() -> Vec<[Sample; N]> {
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

fn send<S: Sends<N>, const N: usize>(motion: &[[Sample; N]], back: &[Vec<u8>]) {
    let mut sender = S::NEW;
    sender.start();
    for ((tick, back), micros) in motion.iter().zip(back).zip(times()) {
        sender.hear(back, micros);
        sender.send(black_box(tick), micros, &mut |bytes| _ = black_box(bytes));
    }
}

fn receive<R: Receives<N>, const N: usize>(wire: &[Vec<u8>], reads: usize) {
    let mut receiver = R::NEW;
    receiver.start(0);
    for (bytes, micros) in wire.iter().zip(times()) {
        receiver.receive(black_box(bytes), micros);
        receiver.reply(&mut |bytes| _ = black_box(bytes));
        (0..reads).for_each(|actor| _ = black_box(black_box(&receiver).read(actor, micros)));
    }
}

/// Joins a sender of `SENT` actors to a receiver of `N` in their middle, and checks every pose. Writes
/// the inputs of a device, and gives what went each way at each tick.
fn join<S: Sends<SENT>, R: Receives<N>, const SENT: usize, const N: usize>(
    name: &str,
    folder: &Path,
) -> io::Result<[Vec<Vec<u8>>; 2]> {
    let (mut sender, mut receiver, first) = (Box::new(S::NEW), R::NEW, (SENT - N) / 2);
    let (mut wire, mut back) = (vec![Vec::new(); TICKS], vec![Vec::new(); TICKS + 1]);
    sender.start();
    receiver.start(first);
    for (n, (tick, micros)) in motion::<SENT>().iter().zip(times()).enumerate() {
        sender.hear(&back[n], micros);
        sender.send(tick, micros, &mut |bytes| wire[n].extend(bytes));
        receiver.receive(&wire[n], micros);
        receiver.reply(&mut |bytes| back[n + 1].extend(bytes));
        for (place, sample) in tick[first..][..N].iter().enumerate().filter(|_| n >= WARM_UP_TICKS)
        {
            let seen = match receiver.read(place, micros).expect(name) {
                Position::Metres(metres) => metres.map(|length| f64::from(length) * 100.0),
                Position::Centimetres(centimetres) => centimetres,
            };
            let is_near = |(a, b): (&f64, f64)| (a - b).abs() < 0.0101;
            assert!(seen.iter().zip(sample.centimetres).all(is_near), "{name}");
        }
    }

    // The peers need no warm-up, so they can do without the first ticks of a swarm.
    let left_out = DEVICE_TICKS.saturating_sub(INPUT_LEN / wire[DEVICE_TICKS].len());
    for (suffix, reads) in [("receive", 0), ("read", 1)] {
        let mut file = [reads, first as u32].as_bytes().to_vec();
        for (n, bytes) in wire[..DEVICE_TICKS].iter().enumerate() {
            let bytes = if n < left_out { &[] } else { &bytes[..] };
            file.extend((bytes.len() as u32).as_bytes().iter().chain(bytes));
            file.resize(file.len().next_multiple_of(4), 0);
        }
        fs::write(folder.join(format!("{name}.{suffix}")), file)?;
    }
    Ok([wire, back])
}

struct Entrant {
    name: &'static str,
    bytes: usize,
    /// Sending, receiving, and receiving with every pose read; each with its best time.
    races: [(Box<dyn Fn()>, Duration); 3],
}

fn enter<S: Sends<ACTORS>, R: Receives<ACTORS>>(
    name: &'static str,
    folder: &Path,
) -> io::Result<Entrant> {
    let [wire, back] = join::<S, R, ACTORS, ACTORS>(name, folder)?;
    let (motion, bytes, copy) = (motion(), wire.iter().map(Vec::len).sum(), wire.clone());
    let races: [Box<dyn Fn()>; 3] = [
        Box::new(move || send::<S, ACTORS>(&motion, &back)),
        Box::new(move || receive::<R, ACTORS>(&wire, 0)),
        Box::new(move || receive::<R, ACTORS>(&copy, ACTORS)),
    ];
    Ok(Entrant { name, bytes, races: races.map(|race| (race, Duration::MAX)) })
}

/// One tracker, or one actor of a swarm. Only a device is measured.
fn write_inputs_for_one<const SENT: usize>(folder: &Path) -> io::Result<()> {
    let name = |way| format!("{way}-{SENT}");
    join::<mavlink::Sender<false>, mavlink::Receiver<1, false>, SENT, 1>(&name("mavlink"), folder)?;
    join::<postcard::Sender, postcard::Receiver<1>, SENT, 1>(&name("postcard"), folder)?;
    join::<BeaconSender<SENT, false>, Receiver<Beacon, 1>, SENT, 1>(&name("beacon"), folder)
        .map(drop)
}

fn main() -> io::Result<()> {
    let folder = &PathBuf::from(std::env::args_os().nth(1).expect("a folder for the inputs"));
    fs::write(folder.join("poses"), motion::<ACTORS>()[..DEVICE_TICKS].as_bytes())?;
    fs::write(folder.join("poses-1"), motion::<1>()[..DEVICE_TICKS].as_bytes())?;
    write_inputs_for_one::<1>(folder)?;
    write_inputs_for_one::<SWARM>(folder)?;
    let mut entrants = [
        enter::<mavlink::Sender<false>, mavlink::Receiver<ACTORS, false>>("mavlink", folder)?,
        enter::<mavlink::Sender<true>, mavlink::Receiver<ACTORS, true>>("signed", folder)?,
        enter::<postcard::Sender, postcard::Receiver<ACTORS>>("postcard", folder)?,
        enter::<UsotSender, Receiver<Usot, ACTORS>>("usot", folder)?,
        enter::<LinkSender, Receiver<FixedLink<ACTORS>, ACTORS>>("link", folder)?,
        enter::<BeaconSender<ACTORS, false>, Receiver<Beacon, ACTORS>>("beacon", folder)?,
        enter::<BeaconSender<ACTORS, true>, Receiver<Beacon, ACTORS, true>>("two-way", folder)?,
        enter::<BeaconSender<ACTORS, true, Keyed>, Receiver<Beacon<Keyed>, ACTORS, true>>(
            "keyed", folder,
        )?,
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
