//! Turning a link's doubt of single actors into something that USOT can say.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use usot_codec::pose::parts::is_loss;

use super::level::Level;
use super::step::{Step, Timed};
use crate::stream::{ActorIndex, Header, PacketBuf, SessionId};

/// Where a link has withdrawn or withheld an actor, its packet would vouch for an old pose. This
/// gives such a packet a gap in the sequence, and the pose of every other actor.
#[derive(Debug, Default)]
pub struct Gaps {
    doubted: Box<[ActorIndex]>,
    /// How many numbers this session's packets have been made to skip.
    skipped: Option<(SessionId, u64)>,
}

impl Gaps {
    /// Mends a step before `level` takes it.
    pub fn mend(&mut self, timed: &mut Timed, level: &Level) {
        let owned = match &mut timed.step {
            Step::Doubted(doubted) => return self.doubted.clone_from(doubted),
            Step::Restart | Step::Lap => return self.skipped = None,
            Step::Packet(packet) => packet,
            _ => return,
        };
        let (doubted, packet, last) =
            (core::mem::take(&mut self.doubted), owned.as_packet(), level.last_header());
        let header = packet.header();
        let mut skipped =
            self.skipped.filter(|&(it, _)| it == header.epoch.session).map_or(0, |(_, it)| it);
        let missed =
            header.sequence.saturating_add(skipped).saturating_sub(last.sequence).saturating_sub(1);
        let follows_on = header.epoch == last.epoch
            && !header.flags.is_reset()
            && !is_loss(missed, header.replacements.saturating_sub(last.replacements), false);
        let mut others = Vec::new();
        if follows_on && !timed.is_stray && doubted.iter().any(|&index| level.vouches_for(index)) {
            let given = packet.records().iter().map(|record| record.index());
            let spoken_for: BTreeSet<_> = given.chain(doubted).collect();
            let at_rest = level.tracker().actors().filter(|it| !spoken_for.contains(&it.index()));
            others.extend(at_rest.filter(|record| level.vouches_for(record.index())));
            skipped += 1 + u64::from(header.replacements.saturating_sub(last.replacements));
            self.skipped = Some((header.epoch.session, skipped));
        }
        if skipped > 0 {
            let header = Header { sequence: header.sequence.saturating_add(skipped), ..header };
            if let Ok(mended) = PacketBuf::new(&header, &[packet.records(), &others].concat()) {
                *owned = mended;
            }
        }
    }
}
