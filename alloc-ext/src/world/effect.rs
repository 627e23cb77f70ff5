//! Finding an edit in a snapshot.

use super::{AdminAction, Entity, EntityEdit, Placement, World};
use crate::json::Value;

impl AdminAction {
    /// Whether `world` has this edit, under the id that its [`Receipt`](super::Receipt) gave.
    pub fn shows_in(&self, world: &World, id: &str) -> bool {
        match self {
            Self::CreateEntity(edit) | Self::UpdateEntity(edit) => {
                world.entities.get(id).is_some_and(|entity| has_edit(entity, edit))
            }
            Self::CreateNpc(_) => world.npcs.contains_key(id),
            Self::CreateQuest(sent) => world.quests.iter().any(|quest| {
                quest.id == id
                    && has_text(&quest.title, &sent.title)
                    && has_text(&quest.status, &sent.status)
                    && has_text(&quest.summary, &sent.summary)
                    && has_id(&quest.owner_npc_id, &sent.owner_npc_id)
                    && sent
                        .participants
                        .iter()
                        .all(|npc| quest.participants.iter().any(|it| has_id(it, npc)))
            }),
        }
    }
}

fn has_edit(entity: &Entity, edit: &EntityEdit) -> bool {
    let has_placement = |sent: &Placement| {
        let shown = entity.placement.clone().unwrap_or_default();
        let numbers = |it: &Placement| (it.effective_scale(), it.rotation, it.offset);
        has_text(&shown.model, &sent.model) && numbers(&shown) == numbers(sent)
    };
    has_text(&entity.name, &edit.name)
        && has_text(&entity.kind, &edit.kind)
        && has_id(&entity.location_id, &edit.location_id)
        && edit.placement.iter().all(has_placement)
        && edit
            .state
            .iter()
            .all(|(key, sent)| is_same(&entity.state.get(key).unwrap_or(Value::Null), sent))
}

/// What is empty was not sent.
fn has_text(shown: &str, sent: &str) -> bool {
    sent.trim().is_empty() || shown.trim().eq_ignore_ascii_case(sent.trim())
}

/// The server keeps an id's letters and digits, in lower case.
fn has_id(shown: &str, sent: &str) -> bool {
    let [shown, sent] =
        [shown, sent].map(|id| id.replace(|c: char| !c.is_ascii_alphanumeric(), ""));
    has_text(&shown, &sent)
}

/// The server holds every number as a float.
fn is_same(shown: &Value, sent: &Value) -> bool {
    let number = |value: &Value| match *value {
        Value::Integer(whole) => Some(whole as f64),
        Value::Float(number) => Some(number),
        _ => None,
    };
    match (shown, sent) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| is_same(a, b))
        }
        _ => shown == sent || number(shown).is_some_and(|shown| Some(shown) == number(sent)),
    }
}
