//! Actors that the editor lists with a number that is not finite.
//!
//! They are taken out of the catalog, so the indices of its packets have to close up too.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

use crate::editor::{ActorId, Catalog, Staleness};
use crate::stream::{ActorIndex, Packet, PacketBuf, Record};

#[derive(Debug, Default)]
pub(super) struct Omissions {
    /// The editor's index for each, ascending, and whether it had no pose.
    indices: Vec<(ActorIndex, bool)>,
    ids: BTreeSet<ActorId>,
}

impl Omissions {
    /// Gives the labels of those that the catalog before did not lose.
    pub(super) fn take_from(&mut self, catalog: &mut Catalog) -> Vec<String> {
        let (known, mut labels) = (core::mem::take(self).ids, Vec::new());
        let indexed = (0..=u16::MAX).map(ActorIndex).zip(&catalog.actors);
        for (index, actor) in indexed.filter(|(_, actor)| !actor.is_finite()) {
            let (location, rotation) = (actor.pose.location, actor.pose.rotation.map(f64::from));
            self.indices.push((index, !location.iter().chain(&rotation).all(|it| it.is_finite())));
            self.ids.insert(actor.id.clone());
            labels.extend((!known.contains(&actor.id)).then(|| actor.display_name.clone()));
        }
        catalog.actors.retain(|actor| actor.is_finite());
        labels
    }

    /// The packet in our indices, unless they are the editor's. One that gives an actor the pose
    /// that it lacked calls for a new catalog.
    pub(super) fn close_up(&self, packet: &Packet<'_>) -> Result<Option<PacketBuf>, Staleness> {
        if self.indices.is_empty() {
            return Ok(None);
        }
        let (mut header, mut records) = (packet.header(), Vec::new());
        for record in packet.records() {
            match self.indices.binary_search_by_key(&record.index(), |&(index, _)| index) {
                Ok(at) if self.indices[at].1 => return Err(Staleness::Reset),
                Ok(_) => {}
                Err(before) => {
                    let index = ActorIndex(record.index().0 - before as u16);
                    records.push(Record::new(index, record.pose()));
                }
            }
        }
        header.actors_sampled = header.actors_sampled.saturating_sub(self.indices.len() as u32);
        PacketBuf::new(&header, &records).map(Some).map_err(|_| Staleness::Damage)
    }
}
