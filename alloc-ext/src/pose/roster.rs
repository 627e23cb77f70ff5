//! Seats: the indices that a level's actors keep, while the editor gives out its own anew.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use crate::beacon::MAX_NAME_LEN;
use crate::editor::actor_id::ActorId;
use crate::editor::catalog::{Actor, Catalog};
use crate::stream::MAX_ACTORS;

#[derive(Clone, Debug)]
struct Seat {
    id: ActorId,
    /// No other seat has it. It is empty if the actor has no name to spare.
    name: String,
    is_taken: bool,
}

/// With no catalog it is empty, and each index is its own seat.
#[derive(Clone, Debug, Default)]
pub(super) struct Roster {
    seats: Vec<Seat>,
    /// For each index of the current catalog.
    seat_of: Vec<u16>,
    by_id: BTreeMap<ActorId, usize>,
    by_name: BTreeMap<String, usize>,
}

/// What a catalog did to the seats, besides taking and leaving them.
#[derive(Default)]
pub(super) struct Seating {
    /// Another actor has taken one's name, and its seat with it.
    pub(super) has_replaced: bool,
    /// The seats ran out, and those of actors that had left have new names.
    pub(super) has_renamed: bool,
}

impl Roster {
    pub(super) const fn len(&self) -> usize {
        self.seats.len()
    }

    pub(super) const fn is_empty(&self) -> bool {
        self.seats.is_empty()
    }

    pub(super) fn seat_of(&self, index: usize) -> Option<usize> {
        if self.is_empty() { Some(index) } else { self.seat_of.get(index).map(|&it| it.into()) }
    }

    pub(super) fn name(&self, seat: usize) -> Option<&str> {
        self.seats.get(seat).map(|seat| seat.name.as_str())
    }

    pub(super) fn is_left(&self, seat: usize) -> bool {
        self.seats.get(seat).is_some_and(|seat| !seat.is_taken)
    }

    pub(super) fn seat(&mut self, catalog: &Catalog) -> Seating {
        let were_taken: Vec<_> =
            self.seats.iter_mut().map(|seat| core::mem::take(&mut seat.is_taken)).collect();
        // An id that comes twice has a seat only the first time.
        let mut claim = |actor: &Actor| {
            let seat = *self.by_id.get(&actor.id)?;
            (!core::mem::replace(&mut self.seats[seat].is_taken, true)).then_some(seat)
        };
        let kept: Vec<_> = catalog.actors.iter().map(&mut claim).collect();

        let (mut seating, mut free) = (Seating::default(), 0..MAX_ACTORS);
        self.seat_of.clear();
        for (actor, kept) in catalog.actors.iter().zip(kept) {
            let seat = kept.unwrap_or_else(|| {
                let namesake =
                    self.by_name.get(label(actor)).filter(|&&it| !self.seats[it].is_taken);
                let seat = match namesake {
                    Some(&seat) => {
                        seating.has_replaced |= were_taken[seat];
                        seat
                    }
                    None if self.seats.len() < MAX_ACTORS => self.seats.len(),
                    None => {
                        seating.has_renamed = true;
                        free.find(|&seat| !self.seats[seat].is_taken).unwrap_or(0)
                    }
                };
                self.give(seat, actor);
                seat
            });
            self.seat_of.push(seat as u16);
        }
        seating
    }

    fn give(&mut self, seat: usize, actor: &Actor) {
        if let Some(old) = self.seats.get(seat) {
            self.by_id.remove(&old.id);
            self.by_name.remove(&old.name);
        }
        let is_free = |name: &&str| name.len() <= MAX_NAME_LEN && !self.by_name.contains_key(*name);
        let names = [label(actor), actor.id.object_name(), actor.id.as_str()];
        let name = String::from(names.into_iter().find(is_free).unwrap_or_default());
        if !name.is_empty() {
            self.by_name.insert(name.clone(), seat);
        }
        self.by_id.entry(actor.id.clone()).or_insert(seat);
        let given = Seat { id: actor.id.clone(), name, is_taken: true };
        match self.seats.get_mut(seat) {
            Some(old) => *old = given,
            None => self.seats.push(given),
        }
    }
}

fn label(actor: &Actor) -> &str {
    if actor.display_name.is_empty() { actor.id.object_name() } else { &actor.display_name }
}
