//! The whole world, and the wrappings in which it arrives.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{string::String, vec::Vec};

use super::{Entity, Event, Location, Npc, Player, Quest, Room};
use crate::json::object::object;
use crate::json::{self, Document, Node, Reading};

object! {
    /// One snapshot. In a map, the key is the identity. References can dangle.
    ///
    /// ```
    /// use usot_alloc::world::World;
    ///
    /// let world = World::from_json(r#"{"found": true, "world": {"tick": 7}}"#)?;
    /// assert_eq!(world.map(|world| world.tick), Some(7));
    /// assert_eq!(World::from_json(r#"{"found": false}"#)?, None);
    /// # Ok::<(), usot_alloc::json::Error>(())
    /// ```
    World {
        /// Which world.
        pub id: String = unless_empty("world_id"),
        /// An edit does not advance it, so two snapshots of one tick can differ.
        pub tick: i64 = unless_empty("tick"),
        /// The simulated time, in Unix seconds.
        pub sim_time_unix: i64 = unless_empty("sim_time_unix"),
        /// The player.
        pub player: Player = defaulted("player"),
        /// The locations, by id.
        pub locations: BTreeMap<String, Location> = unless_empty("locations"),
        /// The entities, by id.
        pub entities: BTreeMap<String, Entity> = unless_empty("entities"),
        /// The rooms.
        pub rooms: Vec<Room> = unless_empty("rooms"),
        /// The quests.
        pub quests: Vec<Quest> = unless_empty("quests"),
        /// The NPCs, by id.
        pub npcs: BTreeMap<String, Npc> = unless_empty("npc_states"),
        /// How many there are, with `main`, the world's own controller.
        pub npc_count: u64 = unless_empty("npc_count"),
        /// Their ids.
        pub active_npcs: Vec<String> = unless_empty("active_npcs"),
        /// For each location, the NPCs that are there and in no room.
        pub occupancy: BTreeMap<String, Vec<String>> = unless_empty("occupancy"),
        /// For each room, its NPCs.
        pub room_occupancy: BTreeMap<String, Vec<String>> = unless_empty("room_occupancy"),
        /// For each location, its entities.
        pub entity_occupancy: BTreeMap<String, Vec<String>> = unless_empty("entity_occupancy"),
        /// The latest events, newest first.
        pub recent_events: Vec<Event> = unless_empty("recent_events"),
        /// Intents that wait for a decision.
        pub pending_intent_count: u64 = unless_empty("pending_intent_count"),
    }
}

impl World {
    /// Reads the body of `GET /api/world`, a message of the socket, or a bare world. `None` means
    /// that the server has no world.
    ///
    /// Unknown keys are ignored. Nothing of a message but its world is kept, or quoted in an error.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Option<Self>, json::Error> {
        Self::parse(text.as_ref(), Reading::Lenient)
    }

    /// Like [`from_json`](Self::from_json), to check a server: it also refuses `null`, and the
    /// absence of a key that clawgo always writes.
    pub fn from_json_strict(text: impl AsRef<[u8]>) -> Result<Option<Self>, json::Error> {
        Self::parse(text.as_ref(), Reading::Open)
    }

    fn parse(text: &[u8], reading: Reading) -> Result<Option<Self>, json::Error> {
        let document = Document::parse_confidential(text)?.read_as(reading);
        let Some(node) = unwrap(document.root())? else { return Ok(None) };
        let world = node.read()?;
        distinct_ids(node, "rooms")?;
        distinct_ids(node, "quests")?;
        Ok(Some(world))
    }

    /// The bare world as one line, with the server's keys.
    pub fn to_json(&self) -> String {
        json::write(self)
    }
}

fn unwrap(root: Node<'_>) -> Result<Option<Node<'_>>, json::Error> {
    let has = |key| Ok::<_, json::Error>(root.find(key)?.is_some());
    if root.entries().is_err() {
        return Err(root.error("expected an object"));
    }
    let world = if has("found")? || has("world")? {
        if root.optional("found")? == Some(false) {
            return Ok(None);
        }
        root.field("world")?
    } else if has("snapshot")? || has("ok")? {
        if root.optional("ok")? == Some(false) {
            return Err(root.field("ok")?.error("the server reports a failure"));
        }
        root.find("type")?.map(|kind| kind.one_of(&[("runtime_snapshot", ())])).transpose()?;
        let snapshot = root.field("snapshot")?;
        if snapshot.entries().is_err() {
            return Err(snapshot.error("expected an object"));
        }
        snapshot.field("world")?
    } else if has("world_id")? || has("player")? || has("locations")? || has("entities")? {
        root
    } else {
        return Err(root.error(r#"not a world: it has no key "world", "snapshot" or "world_id""#));
    };
    Ok(world.entries()?.next().map(|_| world))
}

fn distinct_ids(world: Node<'_>, key: &str) -> Result<(), json::Error> {
    let Some(list) = world.find(key)?.filter(|list| !list.is_null()) else { return Ok(()) };
    let mut ids = BTreeSet::new();
    list.items()?.try_for_each(|item| match item.field("id")? {
        id if ids.insert(id.as_str()) => Ok(()),
        id => Err(id.expected("an id that no other has")),
    })
}
