//! Who and what is where.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{string::String, vec::Vec};
use core::fmt;

use super::{Key, Kind, World};

/// A reference to something that the world does not have. A sound server sends these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dangling<'a> {
    /// What refers.
    pub from: Key<'a>,
    /// What is missing.
    pub to: Key<'a>,
}

impl fmt::Display for Dangling<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} refers to {}, which does not exist", self.from, self.to)
    }
}

/// The server lists under `commons` whatever has no location.
fn location(id: &str) -> Key<'_> {
    Key::new(Kind::Location, if id.is_empty() { "commons" } else { id })
}

fn members(lists: &BTreeMap<String, Vec<String>>) -> impl Iterator<Item = (&str, &str)> {
    lists.iter().flat_map(|(place, ids)| ids.iter().map(move |id| (&**id, &**place)))
}

impl World {
    /// Each room, character and entity, with the location or room that it is in, sorted by key. A
    /// location may be one that does not exist. An NPC in such a room counts as in its location.
    pub fn places(&self) -> Vec<(Key<'_>, Key<'_>)> {
        let rooms: BTreeMap<_, _> =
            self.rooms.iter().map(|room| (&*room.id, location(&room.location_id))).collect();

        // From the weakest evidence to the strongest.
        let mut npcs = BTreeMap::new();
        npcs.extend(
            self.active_npcs.iter().chain(self.npcs.keys()).map(|id| (&**id, location(""))),
        );
        npcs.extend(members(&self.occupancy).map(|(id, place)| (id, location(place))));
        let located = self.npcs.iter().filter(|(_, npc)| !npc.location_id.is_empty());
        npcs.extend(located.map(|(id, npc)| (&**id, location(&npc.location_id))));
        let inside = self.npcs.iter().map(|(id, npc)| (&**id, &*npc.room_id));
        let inside = members(&self.room_occupancy).chain(inside);
        let inside = inside.filter(|(_, room)| rooms.contains_key(room));
        npcs.extend(inside.map(|(id, room)| (id, Key::new(Kind::Room, room))));

        let player = (self.player != Default::default())
            .then(|| (Key::new(Kind::Player, &self.player.id), location(&self.player.location_id)));
        let entities = self.entities.iter();
        (rooms.into_iter().map(|(id, place)| (Key::new(Kind::Room, id), place)))
            .chain(player)
            .chain(npcs.into_iter().map(|(id, place)| (Key::new(Kind::Npc, id), place)))
            .chain(entities.map(|(id, it)| (Key::new(Kind::Entity, id), location(&it.location_id))))
            .collect()
    }

    /// Every reference to a location, room, quest or NPC that is not there.
    pub fn dangling(&self) -> Vec<Dangling<'_>> {
        let (mut known, mut references) = (BTreeSet::new(), self.places());
        let mut add = |kind, id, targets: &mut dyn Iterator<Item = (Kind, _)>| {
            let from = Key::new(kind, id);
            known.insert(from);
            let set = targets.filter(|(_, id): &(_, &String)| !id.is_empty());
            references.extend(set.map(|(kind, id)| (from, Key::new(kind, id))));
        };
        for (id, location) in &self.locations {
            add(Kind::Location, id, &mut location.neighbors.iter().map(|id| (Kind::Location, id)));
        }
        for (id, npc) in &self.npcs {
            add(Kind::Npc, id, &mut [(Kind::Room, &npc.room_id)].into_iter());
        }
        for room in &self.rooms {
            let npcs = room.assigned_npc_ids.iter().map(|id| (Kind::Npc, id));
            add(Kind::Room, &room.id, &mut npcs.chain([(Kind::Quest, &room.linked_quest_id)]));
        }
        for quest in &self.quests {
            let npcs = quest.participants.iter().chain([&quest.owner_npc_id]);
            add(Kind::Quest, &quest.id, &mut npcs.map(|id| (Kind::Npc, id)));
        }
        let missing = references.into_iter().filter(|(_, to)| !known.contains(to));
        missing.map(|(from, to)| Dangling { from, to }).collect()
    }
}
