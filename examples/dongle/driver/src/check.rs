//! The dongle's answers against the host's own reading of the same stream.
//!
//! Silence may make the dongle send a reset between any two packets, and a slow emulator is silent
//! more often. No rule here depends on where.

use std::io::{Read, Write};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use usot_std::io::Input;
use usot_std::pose::{Doubt, Link, Receiver, Target, Usot, Wire};
use usot_std::storage::Heap;
use usot_std::stream::*;
use usot_std::time::Instant;

use crate::{Dongle, packed};

/// What the smallest board must have left, in bytes.
const SPARE_RAM: u64 = 4096;

/// What a dongle that agrees with the host has done.
#[derive(Debug, Default)]
pub struct Checked {
    /// Packets that it sent, other than resets.
    pub packets: usize,
    /// Resets that it sent.
    pub resets: usize,
    /// Poses in doubt that it held back, summed over the packets.
    pub withheld: usize,
    /// The poses that its peer is left with.
    pub actors: Vec<Record>,
    /// The RAM that it never touched, in bytes.
    pub unused_ram: u64,
    /// For a packed output, its length. Every byte is the one that the host packs.
    pub packed_bytes: Option<usize>,
}

/// What the host's receiver has after a message that brought news.
pub(crate) struct Sample {
    pub(crate) is_new_table: bool,
    pub(crate) poses: Vec<Result<Pose, Doubt>>,
}

/// Feeds `stream` to a dongle that has just started, and fails unless each answer and each counter
/// is what the host makes of it.
pub fn check(dongle: &Dongle, stream: &[u8]) -> anyhow::Result<Checked> {
    let actors = dongle.choice().len();
    let (samples, expected, first_len) = if dongle.reads_packed() {
        read_on_host(Link::new_in(Heap, actors)?, dongle.choice(), stream)?
    } else {
        read_on_host(Usot::new(), dongle.choice(), stream)?
    };
    // Poses begin only once samples have come at their own pace, so the second must not follow the
    // first at once. The dongle logs the first byte, and then nothing for a second of its own clock.
    let (mut uart, input) = (dongle.uart()?, stream[first_len..].to_vec());
    uart.write_all(&stream[..first_len])?;
    dongle.counters_after(first_len as u64)?;
    std::thread::spawn(move || uart.write_all(&input));

    // The answers are short enough to wait in the socket.
    let counters = dongle.counters_after(stream.len() as u64)?;
    for (name, expected) in expected {
        let found = counters.get(name)?;
        ensure!(found == expected, "the dongle counts {name}={found}, and the host {expected}");
    }
    let unused_ram = counters.get("unused_ram")?;
    ensure!(unused_ram >= SPARE_RAM, "only {unused_ram} bytes of RAM are left");

    let uart = dongle.uart()?;
    uart.set_read_timeout(Some(Duration::from_secs(1)))?;
    let mut answers = Recorded { input: uart, bytes: Vec::new() };
    let tolerance = dongle.packed_refresh.map_or(Tolerance::EXACT, |_| Tolerance::EDITOR);
    let checked = compare(&mut answers, &samples, actors, tolerance)?;
    if let Some(refresh) = dongle.packed_refresh {
        packed::compare_bytes(&answers.bytes, &samples, actors, refresh)?;
    }
    let packed_bytes = dongle.packed_refresh.map(|_| answers.bytes.len());
    Ok(Checked { unused_ram, packed_bytes, ..checked })
}

/// Keeps what is read.
struct Recorded<R> {
    input: R,
    bytes: Vec<u8>,
}

impl<R: Read> Read for Recorded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.input.read(buffer).inspect(|&len| self.bytes.extend(&buffer[..len]))
    }
}

type Counts = [(&'static str, u64); 3];

/// Also gives where the first message ends, after which a second passes. From then on the script's
/// clock outruns this one, so whatever a message vouches for has no age.
fn read_on_host(
    wire: impl Wire,
    choice: &[ActorIndex],
    stream: &[u8],
) -> anyhow::Result<(Vec<Sample>, Counts, usize)> {
    let mut receiver = Receiver::<_, _>::new_in(wire, Heap, choice.len())?;
    receiver.choose(choice.iter().map(|index| Target::StableIndex(index.0)), Duration::MAX)?;
    let (mut samples, mut is_new_table, mut first_len) = (Vec::new(), true, 0);
    for (&byte, micros) in stream.iter().zip(0..) {
        let messages = receiver.stats().messages;
        first_len += usize::from(messages == 0);
        let now = Instant::from_micros(micros + if messages == 0 { 0 } else { 1_000_000 });
        receiver.receive(&[byte], now);
        if receiver.stats().messages == messages {
            continue;
        }
        let current = |place| {
            let reading = receiver.pose(place, now)?;
            reading.age().is_zero().then(|| reading.pose()).ok_or(Doubt::Lost)
        };
        let poses: Vec<_> = (0..choice.len()).map(current).collect();
        is_new_table |= poses.contains(&Err(Doubt::Reset));
        if poses.iter().any(Result::is_ok) {
            samples.push(Sample { is_new_table: std::mem::take(&mut is_new_table), poses });
        }
    }
    let stats = receiver.stats();
    let counts = [("messages", stats.messages), ("strays", stats.strays), ("faults", stats.faults)];
    Ok((samples, counts.map(|(name, count)| (name, count.into())), first_len))
}

/// Reads one packet for each sample, and then the reset that the silence must bring.
fn compare(
    answers: impl Read,
    samples: &[Sample],
    actors: usize,
    tolerance: Tolerance,
) -> anyhow::Result<Checked> {
    let (mut reader, mut peer) = (Reader::new(answers), Tracker::new_in(Heap, actors)?);
    peer.follow();
    let mut checked = Checked::default();
    let deadline = std::time::Instant::now() + Duration::from_secs(30);
    while checked.packets < samples.len() || peer.status() == Status::Live {
        let is_open = std::time::Instant::now() < deadline && reader.fill()? == Input::Open;
        ensure!(is_open, "the answers end with no reset, after {} packets", checked.packets);
        while let Some(event) = reader.poll() {
            let Ok(ReadEvent::Packet(packet)) = event else {
                bail!("the dongle sent damage: {event:?}")
            };
            let was_live = peer.status() == Status::Live;
            if peer.apply(&packet)? == Applied::Reset {
                checked.resets += 1;
                continue;
            }
            let sample = samples.get(checked.packets).context("the dongle sent too much")?;
            ensure!(!(was_live && sample.is_new_table), "a new table came with no reset");
            agree(&packet, &peer, sample, tolerance).with_context(|| format!("{packet:?}"))?;
            checked.packets += 1;
            checked.withheld +=
                sample.poses.iter().filter(|&pose| *pose == Err(Doubt::Lost)).count();
        }
    }
    Ok(Checked { actors: peer.actors().collect(), ..checked })
}

fn agree(
    packet: &Packet<'_>,
    peer: &Tracker<Heap>,
    sample: &Sample,
    tolerance: Tolerance,
) -> anyhow::Result<()> {
    for (pose, index) in sample.poses.iter().zip((0..).map(ActorIndex)) {
        let is_sent = packet.records().iter().any(|record| record.index() == index);
        match pose {
            Ok(pose) => {
                let is_there = peer.pose(index).is_some_and(|sent| tolerance.covers(&sent, pose));
                ensure!(is_there, "actor {index} is not at {pose:?}")
            }
            Err(doubt) => ensure!(!is_sent, "actor {index} was sent, though {doubt}"),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_script_has_every_kind_of_trouble() {
        let choice = [0, 1, 2, 3, 900, 16_383].map(ActorIndex);
        let script = crate::script(&choice, true, false);
        let (samples, counts, _) = read_on_host(Usot::new(), &choice, &script).unwrap();
        assert!(counts.iter().all(|&(_, count)| count > 0), "{counts:?}");
        assert!(script.len() > packet_len(MAX_ACTORS));
        assert!(samples[1..].iter().any(|sample| sample.is_new_table));
        for doubt in [Doubt::Lost, Doubt::Unknown] {
            assert!(samples.iter().any(|sample| sample.poses.contains(&Err(doubt))), "{doubt}");
        }
    }

    #[test]
    fn wrong_answers_are_noticed() {
        let at = |x| Pose { location: [x, 0.0, 0.0], ..Pose::default() };
        let verdict = |sent: &[(u16, f64)], resets: bool| {
            let records: Vec<_> =
                sent.iter().map(|&(n, x)| Record::new(ActorIndex(n), at(x))).collect();
            let mut answers = PacketBuf::new(&Header::default(), &records)?.as_bytes().to_vec();
            if resets {
                let reset = Header { flags: Flags::RESET, ..Header::default() };
                answers.extend(PacketBuf::new(&reset, &[])?.as_bytes());
            }
            let poses = vec![Ok(at(1.0)), Err(Doubt::Lost)];
            compare(&answers[..], &[Sample { is_new_table: true, poses }], 2, Tolerance::EXACT)
        };
        assert_eq!(verdict(&[(0, 1.0)], true).unwrap().withheld, 1);
        for (sent, resets, complaint) in [
            (&[(0, 1.5)][..], true, "actor 0 is not at"),
            (&[], true, "actor 0 is not at"),
            (&[(0, 1.0), (1, 2.0)], true, "actor 1 was sent"),
            (&[(0, 1.0)], false, "no reset"),
        ] {
            assert!(format!("{:#}", verdict(sent, resets).unwrap_err()).contains(complaint));
        }
    }
}
