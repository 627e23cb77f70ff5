use usot_codec::stream::{Part, RecordDecoder};

use super::Counts;

pub type Input = RecordDecoder;

/// Gives `apply` the next part, and says whether there was one.
pub fn step(input: &mut Input, mut apply: impl FnMut(&Part<'_>)) -> bool {
    let Some(part) = input.poll() else { return false };
    if let Part::Fault(fault) = part {
        defmt::warn!("{}", fault);
    }
    apply(&part);
    true
}

pub fn counts(input: &Input) -> Counts {
    let stats = input.stats();
    let read = stats.delivered_bytes + stats.discarded_bytes + input.held() as u64;
    Counts { read, discarded: stats.discarded_bytes, damage: stats.faults }
}
