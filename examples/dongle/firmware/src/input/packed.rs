use usot_codec::link::{Event, FixedUnpacker};
use usot_codec::stream::Part;

use super::Counts;
use crate::board::ACTORS;

/// The input may have this many actors, at any indices.
pub type Input = FixedUnpacker<ACTORS>;

/// Gives `apply` the parts of the next packet, and says whether there was any event. A loss needs
/// no part of its own, since it shows as a gap in the sequence.
pub fn step(input: &mut Input, mut apply: impl FnMut(&Part<'_>)) -> bool {
    match input.poll() {
        None => return false,
        Some(Ok(Event::Packet(packet))) => {
            apply(&Part::Header(packet.header()));
            packet.records().iter().for_each(|record| apply(&Part::Record(record)));
            apply(&Part::End);
        }
        Some(Ok(_)) => {}
        Some(Err(fault)) => defmt::warn!("{}", fault),
    }
    true
}

pub fn counts(input: &Input) -> Counts {
    let stats = input.frame_stats();
    let read = stats.delivered_bytes + stats.discarded_bytes + input.held() as u64;
    Counts { read, discarded: stats.discarded_bytes, damage: stats.faults }
}
