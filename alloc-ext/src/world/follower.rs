use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};
use core::fmt;

use super::{Entity, Event, Key, Kind, Location, Npc, Player, Quest, Room, World};
use crate::seen::Seen;

/// How one thing differs from the snapshot before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change<'a> {
    /// It is new.
    Added(Key<'a>),
    /// It is gone.
    Removed(Key<'a>),
    /// It is in another location or room, and may differ in other ways too.
    Moved {
        /// What.
        key: Key<'a>,
        /// Where it was.
        from: Key<'a>,
        /// Where it is.
        to: Key<'a>,
    },
    /// It differs in some other field.
    Edited(Key<'a>),
}

impl fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Added(key) => write!(f, "{key} is new"),
            Self::Removed(key) => write!(f, "{key} is gone"),
            Self::Moved { key, from, to } => write!(f, "{key} moved from {from} to {to}"),
            Self::Edited(key) => write!(f, "{key} changed"),
        }
    }
}

/// What is new in a snapshot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Update<'a> {
    /// The snapshot.
    pub world: &'a World,
    /// The differences. In the first snapshot, everything is new.
    pub changes: Vec<Change<'a>>,
    /// The events that have not been given before, oldest first.
    pub events: Vec<&'a Event>,
}

/// Holds the latest world, and tells what each snapshot changes. It compares content, so an edit
/// within a tick is seen at once.
///
/// ```
/// use usot_alloc::world::{Follower, World};
///
/// let (mut follower, mut world) = (Follower::new(), World::default());
/// world.entities.insert("cart".into(), Default::default());
/// assert_eq!(follower.update(world.clone()).changes[0].to_string(), "entity:cart is new");
/// assert!(follower.update(world).changes.is_empty());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Follower {
    previous: Option<World>,
    latest: Option<World>,
    events: Seen<String>,
}

impl Follower {
    /// A follower that has seen nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The latest snapshot.
    pub const fn world(&self) -> Option<&World> {
        self.latest.as_ref()
    }

    /// Takes the next snapshot.
    pub fn update(&mut self, world: World) -> Update<'_> {
        self.previous = self.latest.take();
        let world = &*self.latest.insert(world);
        let mut before = self.previous.as_ref().map(things).unwrap_or_default();
        let mut changes: Vec<_> = things(world)
            .into_iter()
            .filter_map(|(key, new)| match before.remove(&key) {
                None => Some(Change::Added(key)),
                Some(old) => match old.place.zip(new.place) {
                    Some((from, to)) if from != to => Some(Change::Moved { key, from, to }),
                    _ => (old.fields != new.fields).then_some(Change::Edited(key)),
                },
            })
            .collect();
        changes.extend(before.into_keys().map(Change::Removed));
        let mut events = self.events.fresh(&world.recent_events, |event| event.id.clone());
        events.reverse();
        events.sort_by_key(|event| (event.tick, event.created_at));
        Update { world, changes, events }
    }
}

#[derive(Default)]
struct Thing<'a> {
    place: Option<Key<'a>>,
    fields: Option<Fields<'a>>,
}

#[derive(PartialEq)]
enum Fields<'a> {
    Location(&'a Location),
    Room(&'a Room),
    Player(&'a Player),
    Npc(&'a Npc),
    Entity(&'a Entity),
    Quest(&'a Quest),
}

fn things(world: &World) -> BTreeMap<Key<'_>, Thing<'_>> {
    let placed = |(key, place)| (key, Thing { place: Some(place), fields: None });
    let mut things: BTreeMap<_, _> = world.places().into_iter().map(placed).collect();
    if let Some(player) = things.get_mut(&Key::new(Kind::Player, &world.player.id)) {
        player.fields = Some(Fields::Player(&world.player));
    }
    let mut add =
        |kind, id, fields| things.entry(Key::new(kind, id)).or_default().fields = Some(fields);
    world.locations.iter().for_each(|(id, it)| add(Kind::Location, id, Fields::Location(it)));
    world.rooms.iter().for_each(|it| add(Kind::Room, &it.id, Fields::Room(it)));
    world.npcs.iter().for_each(|(id, it)| add(Kind::Npc, id, Fields::Npc(it)));
    world.entities.iter().for_each(|(id, it)| add(Kind::Entity, id, Fields::Entity(it)));
    world.quests.iter().for_each(|it| add(Kind::Quest, &it.id, Fields::Quest(it)));
    things
}
