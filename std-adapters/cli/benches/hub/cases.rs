//! What is measured.

use std::io::{Read, Write};
use std::net::UdpSocket;
use std::time::Duration;

use usot_std::editor::{Simulator, SimulatorOptions};
use usot_std::io::Drain;
use usot_std::pose::{FixedLink, FixedReceiver, Target};
use usot_std::stream::{HEADER_LEN, RECORD_LEN};
use usot_std::time::Clock;
use usot_testing::stand_in;

use crate::rig::*;
use crate::viewer::Viewer;

pub(crate) const ALL: [(&str, fn()); 9] = [
    ("simulator", simulator),
    ("line", line),
    ("usb", usb),
    ("latency", latency),
    ("programs", programs),
    ("slow", slow),
    ("clients", clients),
    ("crowd", crowd),
    ("loss", loss),
];

fn report(name: &str, value: f64, unit: &str) {
    println!("{name:<64}{value:>9.2} {unit}");
}

fn simulator() {
    let (simulator, port) =
        (Simulator::start(SimulatorOptions::default()).unwrap(), Port::new(921_600));
    let _relay = Relay::start(&["--editor", simulator.url(), "--as=usot", "-o", &port.name]);
    let packets = read(port.device, 10.0, None).ages.len();
    report("the simulator's 24 actors at 921,600 baud", packets as f64 / 10.0, "Hz");
}

fn line() {
    for baud in [9600, 115_200, 921_600, 3_000_000] {
        let port = Port::new(baud);
        let _relay = Relay::of_movers(200, 60.0, &["--as=usot", "-o", &port.name]);
        let (reads, rate) = (read(port.device, 5.0, None).reads, f64::from(baud) / 10.0);
        let from = |start: f64, span: f64| {
            let within = reads.iter().filter(|(time, _)| (start..start + span).contains(time));
            within.map(|&(_, len)| len as f64).sum::<f64>() / span / rate * 100.0
        };
        report(&format!("a line of {baud} baud in use"), from(reads[0].0, 5.0), "%");
        let seconds = reads.iter().step_by(20).map(|&(start, _)| from(start, 1.0));
        report("  in its fullest second", seconds.fold(0.0, f64::max), "%");
    }
}

fn usb() {
    let simulator = Simulator::start(SimulatorOptions::default().with_actors(200)).unwrap();
    let (folder, port) = (tempfile::tempdir().unwrap(), Port::new(921_600));
    let driver = stand_in::build(stand_in::USB_CDC, folder.path());
    let args = ["--editor", simulator.url(), "--as=usot", "-o", &port.name];
    let _relay = Relay::start_with(Some(&driver), &args);
    let bytes: usize = read(port.device, 5.0, None).reads.iter().map(|&(_, len)| len).sum();
    report("a stand-in for USB CDC at 921600 baud in use", bytes as f64 / 5.0 / 921.6, "%");
}

fn latency() {
    let median = |mut seen: Seen| {
        seen.ages.sort_by(f64::total_cmp);
        seen.ages[seen.ages.len() / 2] * 1e3
    };
    let relay = Relay::of_movers(2, 30.0, &["--as=usot", "-o", "tcp-listen://:0"]);
    let ages = read(connect(&relay.address(), None), 5.0, None);
    report("from write to read, median: TCP", median(ages), "ms");
    for baud in [115_200, 921_600] {
        let port = Port::new(baud);
        let _relay = Relay::of_movers(2, 30.0, &["--as=usot", "-o", &port.name]);
        report(&format!("  {baud} baud"), median(read(port.device, 5.0, None)), "ms");
        let bits = 10 * (HEADER_LEN + 2 * RECORD_LEN);
        report("    the time that a wire would take", bits as f64 / f64::from(baud) * 1e3, "ms");
    }
}

/// The median age in milliseconds of what `next_x` gives, after the first second.
fn median_age(mut next_x: impl FnMut() -> Option<f64>) -> f64 {
    let (start, mut ages) = (seconds(), Vec::new());
    while seconds() < start + 6.0 {
        ages.extend(next_x().filter(|_| seconds() > start + 1.0).map(|x| seconds() - x));
    }
    ages.sort_by(f64::total_cmp);
    ages[ages.len() / 2] * 1e3
}

fn programs() {
    // FreeD counts in 1/640 cm, so a centimetre has to stand for much less than a second.
    const CENTIMETRES: f64 = 100.0;
    let start = seconds();
    let time_of = |x: f64| start + x / CENTIMETRES;
    let relay = |actors, args: &[&str]| {
        Relay::of_movers_at(actors, 30.0, args, move |time| (time - start) * CENTIMETRES)
    };
    let datagrams = |wire: &str, x_of: fn(&[u8]) -> Option<f64>| {
        let (socket, mut bytes) = (UdpSocket::bind("127.0.0.1:0").unwrap(), [0; 200]);
        let output = format!("udp://{}?as={wire}", socket.local_addr().unwrap());
        let _relay = relay(2, &["--actor=0", "-o", &output]);
        let age = median_age(|| {
            socket.recv(&mut bytes).ok().and_then(|n| x_of(&bytes[..n])).map(time_of)
        });
        report(&format!("from write to read, median: --as {wire}"), age, "ms");
    };
    datagrams("freed", |it| {
        Some(f64::from(u32::from_be_bytes([0, it[14], it[15], it[16]])) / 640.0)
    });
    datagrams("mavlink", |it| {
        (it[7] == 102)
            .then(|| 100.0 * f64::from(f32::from_le_bytes(*it[18..].first_chunk().unwrap())))
    });
    for actors in [2, 24, 200] {
        let relay = relay(actors, &["-o", "foxglove://:0"]);
        let mut viewer = Viewer::join(&relay.says("serving on foxglove://"));
        let age = median_age(|| viewer.next_x().map(time_of));
        report(&format!("  foxglove://, {actors} moving actors"), age, "ms");
    }
}

fn slow() {
    let third = (HEADER_LEN + 22 * RECORD_LEN) as f64 * 30.0 / 3.0;
    for output in ["tcp-listen://:0", "tcp-listen://:0?baud=115200"] {
        let relay = Relay::of_movers(22, 30.0, &["--as=usot", "-o", output]);
        let ages = read(connect(&relay.address(), Some(4096)), 30.0, Some(third)).ages;
        let oldest = ages[ages.len() - 50..].iter().copied().fold(0.0, f64::max);
        report(&format!("a peer that takes a third, {output}: worst age"), oldest, "s");
    }
}

fn clients() {
    let relay = Relay::of_movers(200, 60.0, &["--as=usot", "-o", "tcp-listen://:0"]);
    let address = relay.address();
    let _stalled = [(); 8].map(|()| connect(&address, None));
    let start = |()| {
        let wire = connect(&address, None);
        std::thread::spawn(move || read(wire, 20.0, None).ages.len())
    };
    let (readers, began) = ([(); 56].map(start), seconds());
    let usage = |time| (sleep_until(began + time), relay.usage()).1;
    let (early, late) = (usage(5.0), usage(20.0));
    let slowest = readers.map(|reader| reader.join().unwrap()).into_iter().min().unwrap();
    report("64 clients, 8 stalled, 200 actors: the slowest other", slowest as f64 / 20.0, "Hz");
    report("  the relay's share of a core", (late.0 - early.0) / 15.0 * 100.0, "%");
    report("  its memory after 5 s", early.1, "MiB");
    report("  and after 20 s", late.1, "MiB");
}

fn crowd() {
    let editor = Simulator::start(SimulatorOptions::default()).unwrap();
    for wire in ["--as=beacon", "--as=link", "--as=usot"] {
        let relay = Relay::start(&[editor.url(), wire, "-o", "tcp-listen://:0"]);
        let address = relay.address();
        // Those of the second crowd get memory that has been used.
        let memory = [(); 2].map(|()| {
            let mut clients = [(); 256].map(|()| connect(&address, None));
            let start = seconds();
            while seconds() < start + 4.0 {
                clients.iter_mut().for_each(|it| assert!(it.read(&mut [0; 1 << 14]).unwrap() > 0));
            }
            let memory = relay.usage().1;
            drop(clients);
            sleep_until(seconds() + 1.0);
            memory
        });
        report(&format!("256 clients of the simulator, {wire}"), memory[0], "MiB");
        report("  and the next 256", memory[1], "MiB");
    }
}

fn loss() {
    let relay = Relay::of_movers(8, 30.0, &["--as", "link", "-o", "tcp-listen://:0"]);
    let (mut wire, clock) = (connect(&relay.address(), None), Clock::start());
    wire.set_read_timeout(Some(Duration::from_millis(4))).unwrap();
    let mut device = FixedReceiver::<_, 8>::new(FixedLink::<8>::new());
    device.choose((0..8).map(Target::Index), Duration::from_millis(100)).unwrap();
    let (mut rng, mut bytes, mut frame) = (fastrand::Rng::with_seed(1), [0; 4096], Vec::new());
    let (start, mut asked, mut given) = (seconds() + 1.0, 0, 0);
    while seconds() < start + 60.0 {
        let len = wire.read(&mut bytes).unwrap_or(0);
        for piece in bytes[..len].split_inclusive(|&byte| byte == 0) {
            frame.extend(piece);
            if frame.len() > 1 && frame.ends_with(&[0]) {
                if rng.f64() >= 0.01 {
                    device.receive(&frame, clock.now());
                }
                frame.clear();
            }
        }
        wire.write_all(device.pending()).unwrap();
        device.drained(usize::MAX);
        // A read that has timed out is as likely at any instant, and one that has not is not.
        if len == 0 && seconds() > start {
            asked += 8;
            given += (0..8).filter(|&place| device.pose(place, clock.now()).is_ok()).count();
        }
    }
    let share = given as f64 / f64::from(asked) * 100.0;
    report("the link at 1% loss, with a way back: time with a pose", share, "%");
}
