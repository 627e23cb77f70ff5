//! The host's part in checking a dongle that reads or writes the link.

use anyhow::{Context, ensure};
use usot_std::link::{self, Packer, PackerOptions, Unpacker};
use usot_std::storage::Heap;
use usot_std::stream::*;
use usot_std::transport::drain;

use crate::check::Sample;

/// The sound packets of `raw` on a link that flips a bit in every ninth.
pub fn pack_badly(raw: &[u8]) -> anyhow::Result<Vec<u8>> {
    let options = PackerOptions::new().with_refresh_packets(4);
    let (mut packer, mut wire) = (Packer::new_in(Heap, MAX_ACTORS, options)?, Vec::new());
    for (n, packet) in Packets::new(raw).flatten().enumerate() {
        let start = wire.len();
        drain(&mut packer.pack(&packet), &mut wire)?;
        wire[start + 7] ^= u8::from(n % 9 == 5);
    }
    Ok(wire)
}

/// The packets on a link as raw USOT.
fn unpack(mut wire: &[u8], actors: usize) -> anyhow::Result<Vec<u8>> {
    let (mut unpacker, mut raw) = (Unpacker::new_in(Heap, actors)?, Vec::new());
    while let Some(event) = unpacker.decode(&mut wire) {
        if let Ok(link::Event::Packet(packet)) = event {
            raw.extend(packet.as_bytes());
        }
    }
    Ok(raw)
}

/// Fails unless `answers` are the very bytes that the host packs `samples` into. It takes from them
/// only what depends on timing: the clocks, where the resets are, and the epochs.
pub(crate) fn compare_bytes(
    answers: &[u8],
    samples: &[Sample],
    actors: usize,
    refresh: u16,
) -> anyhow::Result<()> {
    let pack = |waits_in_a_tick| pack_like(answers, samples, actors, refresh, waits_in_a_tick);
    let expected = pack(false)?;
    let same = answers.iter().zip(&expected).take_while(|(a, b)| a == b).count();
    let is_same = answers == expected || answers == pack(true)?;
    ensure!(is_same, "the dongle's bytes differ from the host's at byte {same}");
    Ok(())
}

/// A reset goes out at once with the last sample's clocks, or waits and has the next one's. When both
/// samples are of one tick of the dongle's clock, `waits_in_a_tick` says which it did.
fn pack_like(
    answers: &[u8],
    samples: &[Sample],
    actors: usize,
    refresh: u16,
    waits_in_a_tick: bool,
) -> anyhow::Result<Vec<u8>> {
    let mut producer = Producer::new_in(Heap, actors, ProducerOptions::new())?;
    let options = PackerOptions::new().with_refresh_packets(refresh);
    let (mut packer, mut expected) = (Packer::new_in(Heap, actors, options)?, Vec::new());
    let (mut samples, mut clocks) = (samples.iter(), None);
    let raw = unpack(answers, actors)?;
    let headers = Packets::new(&raw).map(|packet| packet.map(|it| it.header()));
    let headers = headers.collect::<Result<Vec<_>, _>>()?;
    for (at, header) in headers.iter().enumerate() {
        if header.flags.is_reset() {
            producer.invalidate();
            let may_have_waited =
                headers.get(at + 1).is_some_and(|next| next.clocks == header.clocks);
            if clocks == Some(header.clocks) && !(may_have_waited && waits_in_a_tick) {
                drain(&mut packer.carry(&mut producer), &mut expected)?;
            }
            continue;
        }
        if producer.epoch().is_none() {
            producer.install(header.epoch, (0..actors).map(|_| None))?;
        }
        let sample = samples.next().context("the dongle sent too much")?;
        for (pose, index) in sample.poses.iter().zip((0..).map(ActorIndex)) {
            match pose {
                Ok(pose) => producer.set(index, *pose)?,
                Err(_) => {
                    producer.forget(index)?;
                    packer.forget(index);
                }
            }
        }
        producer.sample(header.clocks)?;
        clocks = Some(header.clocks);
        drain(&mut packer.carry(&mut producer), &mut expected)?;
    }
    ensure!(samples.len() == 0, "the dongle sent too little");
    Ok(expected)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_for_a_pose_one_step_away_are_noticed() {
        let at = |x| Pose { location: [x, 0.0, 0.0], ..Pose::default() };
        let mut producer = FixedProducer::<1>::new(ProducerOptions::new());
        producer.install(Epoch::default(), [at(1.0)]).unwrap();
        producer.sample(Clocks::default()).unwrap();
        let (mut packer, mut wire) =
            (link::FixedPacker::<1>::new(PackerOptions::new()), Vec::new());
        drain(&mut packer.carry(&mut producer), &mut wire).unwrap();

        let verdict = |x| {
            let poses = vec![Ok(at(x))];
            let sample = Sample { is_new_table: true, poses };
            compare_bytes(&wire, &[sample], 1, 0)
        };
        verdict(1.0).unwrap();
        assert!(verdict(1.02).unwrap_err().to_string().contains("differ"));
    }
}
