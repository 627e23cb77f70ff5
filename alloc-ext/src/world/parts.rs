//! What a world is made of. The server leaves out whatever is zero or empty, so an empty string
//! means that a field is not set. Statuses and kinds are open strings.

use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};

use crate::json::FreeForm;
use crate::json::object::object;
use crate::space::{Quat, SpaceError, Transform, Vec3};

object! {
    /// The one player.
    Player {
        /// Its id.
        pub id: String = defaulted("player_id"),
        /// Its name.
        pub name: String = unless_empty("display_name"),
        /// Where it is.
        pub location_id: String = unless_empty("current_location"),
        /// Such as `active`.
        pub status: String = unless_empty("status"),
        /// When it last acted.
        pub last_action_tick: i64 = unless_empty("last_action_tick"),
    }
}

object! {
    /// A place. It has no coordinates; see [`Layout`](super::Layout).
    Location {
        /// Its id.
        pub id: String = defaulted("id"),
        /// Its name.
        pub name: String = unless_empty("name"),
        /// For a person.
        pub description: String = unless_empty("description"),
        /// The locations that can be reached from it.
        pub neighbors: Vec<String> = unless_empty("neighbors"),
        /// Its logical model key.
        pub model: String = unless_empty("model"),
    }
}

object! {
    /// An object in a location.
    Entity {
        /// Its id.
        pub id: String = defaulted("id"),
        /// Its name.
        pub name: String = unless_empty("name"),
        /// Such as `landmark`.
        pub kind: String = unless_empty("type"),
        /// Where it is.
        pub location_id: String = unless_empty("location_id"),
        /// How it stands there.
        pub placement: Option<Placement> = optional("placement"),
        /// Anything else. Its copies of the placement go stale, and are never used here.
        pub state: FreeForm = unless_empty("state"),
    }
}

object! {
    /// How an entity stands in its location. The default is that of an entity that has none.
    Placement {
        /// Its logical model key.
        pub model: String = unless_empty("model"),
        /// As sent. Draw with [`effective_scale`](Self::effective_scale).
        pub scale: [f64; 3] = defaulted("scale"),
        /// Radians about X, Y and Z.
        pub rotation: [f64; 3] = defaulted("rotation"),
        /// From the location's anchor.
        pub offset: [f64; 3] = defaulted("offset"),
    }
}

impl Placement {
    /// The scale, which is 1 if it is not set: the server sends that as three zeros.
    pub fn effective_scale(&self) -> [f64; 3] {
        if self.scale == [0.0; 3] { [1.0; 3] } else { self.scale }
    }

    /// The transform relative to the anchor. The angles combine as q = qx · qy · qz.
    pub fn transform(&self) -> Result<Transform, SpaceError> {
        let narrow = |wide: [f64; 3]| Vec3::from(wide.map(|part| part as f32));
        let (translation, scale) = (narrow(self.offset), narrow(self.effective_scale()));
        let mut rotation = Quat::IDENTITY;
        for (axis, angle) in [Vec3::RIGHT, Vec3::UP, -Vec3::FORWARD].into_iter().zip(self.rotation)
        {
            if angle != 0.0 {
                let turn = Quat::from_axis_angle(axis, angle as f32)?;
                rotation = if rotation == Quat::IDENTITY { turn } else { rotation * turn };
            }
        }
        let is_finite = translation.is_finite() && scale.is_finite();
        is_finite.then_some(Transform { translation, rotation, scale }).ok_or(SpaceError::NotFinite)
    }
}

object! {
    /// A space in which a task is carried out. It stays listed once it has closed.
    Room {
        /// Its id.
        pub id: String = required("id"),
        /// Its name.
        pub name: String = unless_empty("name"),
        /// Such as `task_room`.
        pub kind: String = unless_empty("kind"),
        /// Such as `running` or `closed`.
        pub status: String = unless_empty("status"),
        /// Where it is.
        pub location_id: String = unless_empty("location_id"),
        /// Its logical model key.
        pub model: String = unless_empty("model"),
        /// The task, for a person.
        pub task_summary: String = unless_empty("task_summary"),
        /// The quest that it is for.
        pub linked_quest_id: String = unless_empty("linked_quest_id"),
        /// Who has the task, in the room or not.
        pub assigned_npc_ids: Vec<String> = unless_empty("assigned_npc_ids"),
        /// When it was made.
        pub created_tick: i64 = unless_empty("created_tick"),
        /// When it last changed.
        pub updated_tick: i64 = unless_empty("updated_tick"),
        /// Whether its NPCs leave when it closes.
        pub release_on_finish: bool = unless_empty("release_on_finish"),
    }
}

object! {
    /// A task.
    Quest {
        /// Its id.
        pub id: String = required("id"),
        /// Its title.
        pub title: String = unless_empty("title"),
        /// Such as `open`, `accepted`, `in_progress` or `completed`.
        pub status: String = unless_empty("status"),
        /// Whose it is.
        pub owner_npc_id: String = unless_empty("owner_npc_id"),
        /// Who else takes part.
        pub participants: Vec<String> = unless_empty("participants"),
        /// For a person.
        pub summary: String = unless_empty("summary"),
    }
}

object! {
    /// A character that the server plays.
    Npc {
        /// It can be empty. The key in [`World::npcs`](super::World::npcs) is the identity.
        pub id: String = defaulted("npc_id"),
        /// Its profile.
        pub profile_ref: String = unless_empty("profile_ref"),
        /// Where it is.
        pub location_id: String = unless_empty("current_location"),
        /// The room that it is in.
        pub room_id: String = unless_empty("current_room_id"),
        /// Such as `active` or `working`.
        pub status: String = unless_empty("status"),
        /// How it feels.
        pub mood: String = unless_empty("mood"),
        /// What it wants.
        pub goals: Goals = defaulted("goals"),
        /// What it holds true.
        pub beliefs: BTreeMap<String, String> = unless_empty("beliefs"),
        /// How it stands with others.
        pub relationships: BTreeMap<String, String> = unless_empty("relationships"),
        /// How many it has of each item.
        pub inventory: BTreeMap<String, i64> = unless_empty("inventory"),
        /// What else it owns.
        pub assets: FreeForm = unless_empty("assets"),
        /// What it remembers.
        pub private_memory_summary: String = unless_empty("private_memory_summary"),
        /// When it last acted.
        pub last_active_tick: i64 = unless_empty("last_active_tick"),
    }
}

object! {
    /// What an [`Npc`] wants.
    Goals {
        /// For now.
        pub short_term: Vec<String> = unless_empty("short_term"),
        /// For good.
        pub long_term: Vec<String> = unless_empty("long_term"),
    }
}

object! {
    /// Something that happened. Snapshots repeat it for as long as it is recent.
    Event {
        /// Opaque, and unique.
        pub id: String = required("id"),
        /// Such as `npc_move` or `entity_updated`.
        pub kind: String = required("type"),
        /// What raised it.
        pub source: String = unless_empty("source"),
        /// Who acted.
        pub actor_id: String = unless_empty("actor_id"),
        /// Where.
        pub location_id: String = unless_empty("location_id"),
        /// What was said or done.
        pub content: String = unless_empty("content"),
        /// Who may know.
        pub visible_to: Vec<String> = unless_empty("visible_to"),
        /// Anything else.
        pub payload: FreeForm = unless_empty("payload"),
        /// In which tick.
        pub tick: i64 = defaulted("tick"),
        /// When, in Unix milliseconds.
        pub created_at: i64 = defaulted("created_at"),
    }
}
