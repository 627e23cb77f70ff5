//! Requests for `POST /api/runtime_admin`, each one flat JSON object.

use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};

use super::{Placement, Quest};
use crate::json::Value;

/// Why an action was not turned into a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ActionError {
    /// This argument is needed.
    #[error("the action needs {0}")]
    Missing(&'static str),
    /// A number of the placement is not finite as an `f32`.
    #[error("a number of the placement is not finite, or too large")]
    NotFinite,
    /// The server would take this key of `state` as the whole placement, and erase the rest.
    #[error("the state has the key \"{0}\", which would replace the whole placement")]
    PlacementInState(&'static str),
}

impl From<ActionError> for crate::error::Error {
    fn from(_: ActionError) -> Self {
        Self::InvalidArgument("the action is incomplete, or its placement is not sound")
    }
}

/// What the player asks to do.
///
/// clawgo 0.0.4 refuses every one of these over HTTP, because of a fault of its own.
///
/// ```
/// use usot_alloc::world::PlayerAction;
///
/// assert_eq!(
///     PlayerAction::Move { location_id: "yard".into() }.to_json()?,
///     r#"{"action":"world_player_action","location_id":"yard","player_action":"move"}"#
/// );
/// # Ok::<(), usot_alloc::world::ActionError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlayerAction {
    /// Go to a neighbouring location.
    Move {
        /// Which.
        location_id: String,
    },
    /// Say something.
    Speak {
        /// What.
        prompt: String,
        /// To whom.
        npc_id: Option<String>,
    },
    /// Use an entity.
    Interact {
        /// Which.
        entity_id: String,
        /// How.
        prompt: Option<String>,
    },
    /// Take a quest on.
    QuestAccept {
        /// Which.
        quest_id: String,
    },
    /// Report on a quest.
    QuestProgress {
        /// Which.
        quest_id: String,
        /// What has been done.
        prompt: Option<String>,
    },
    /// Finish a quest.
    QuestComplete {
        /// Which.
        quest_id: String,
    },
}

impl PlayerAction {
    /// The request's body.
    pub fn to_json(&self) -> Result<String, ActionError> {
        let body = |verb| Body::new("world_player_action").text("player_action", verb);
        let or_empty = |text: &Option<String>| text.clone().unwrap_or_default();
        let body = match self {
            Self::Move { location_id } => body("move").needed("location_id", location_id)?,
            Self::Speak { prompt, npc_id } => {
                body("speak").needed("prompt", prompt)?.text("target_npc_id", &or_empty(npc_id))
            }
            Self::Interact { entity_id, prompt } => body("interact")
                .needed("target_entity_id", entity_id)?
                .text("prompt", &or_empty(prompt)),
            Self::QuestAccept { quest_id } => body("quest_accept").needed("quest_id", quest_id)?,
            Self::QuestProgress { quest_id, prompt } => body("quest_progress")
                .needed("quest_id", quest_id)?
                .text("prompt", &or_empty(prompt)),
            Self::QuestComplete { quest_id } => {
                body("quest_complete").needed("quest_id", quest_id)?
            }
        };
        Ok(body.finish())
    }
}

/// An edit of the world itself. The server normalises ids, and its
/// [`Receipt`](super::Receipt) has the one to use.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum AdminAction {
    /// Adds an entity, or overwrites the one with its id. It needs a location, and an id or a name.
    CreateEntity(EntityEdit),
    /// Changes an entity.
    UpdateEntity(EntityEdit),
    /// Adds an NPC.
    CreateNpc(NewNpc),
    /// Adds a quest, or changes the one with its id. It needs an id or a title, and always replaces
    /// the participants.
    CreateQuest(Quest),
}

/// The fields of an entity to set. What is empty is not sent.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct EntityEdit {
    /// Which entity.
    pub id: String,
    /// Its name.
    pub name: String,
    /// Its type.
    pub kind: String,
    /// Its location.
    pub location_id: String,
    /// Its whole placement, because the server erases any part that is left out. To change one
    /// part, start from the placement in the latest snapshot.
    pub placement: Option<Placement>,
    /// Keys to merge into its state.
    pub state: BTreeMap<String, Value>,
}

/// An NPC to add. Only the name and the role may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewNpc {
    /// Its id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// Its role.
    pub role: String,
    /// Its character, in words.
    pub persona: String,
    /// Where it starts. The server does not check that this exists.
    pub home_location: String,
    /// What it wants.
    pub goals: Vec<String>,
}

impl AdminAction {
    /// The request's body.
    pub fn to_json(&self) -> Result<String, ActionError> {
        let either = |a: &str, b: &str, what| match a.trim().is_empty() && b.trim().is_empty() {
            true => Err(ActionError::Missing(what)),
            false => Ok(()),
        };
        let body = match self {
            Self::CreateEntity(edit) => {
                either(&edit.id, &edit.name, "entity_id or name")?;
                let body = Body::new("world_entity_create").text("entity_id", &edit.id);
                body.needed("location_id", &edit.location_id)?.entity(edit)?
            }
            Self::UpdateEntity(edit) => Body::new("world_entity_update")
                .needed("entity_id", &edit.id)?
                .text("location_id", &edit.location_id)
                .entity(edit)?,
            Self::CreateNpc(npc) => {
                either(&npc.goals.concat(), "", "default_goals")?;
                Body::new("world_npc_create")
                    .needed("npc_id", &npc.id)?
                    .needed("persona", &npc.persona)?
                    .needed("home_location", &npc.home_location)?
                    .list("default_goals", &npc.goals)
                    .text("name", &npc.name)
                    .text("role", &npc.role)
            }
            Self::CreateQuest(quest) => {
                either(&quest.id, &quest.title, "id or title")?;
                Body::new("world_quest_create")
                    .text("id", &quest.id)
                    .text("title", &quest.title)
                    .text("status", &quest.status)
                    .text("owner_npc_id", &quest.owner_npc_id)
                    .text("summary", &quest.summary)
                    .list("participants", &quest.participants)
            }
        };
        Ok(body.finish())
    }
}

const PLACEMENT_KEYS: [&str; 8] =
    ["model", "scale", "rotation", "rotation_y", "offset", "offset_x", "offset_y", "offset_z"];

struct Body(BTreeMap<String, Value>);

impl Body {
    fn new(action: &str) -> Self {
        Self(BTreeMap::new()).text("action", action)
    }

    fn with(mut self, key: &str, value: Option<Value>) -> Self {
        self.0.extend(value.map(|value| (key.into(), value)));
        self
    }

    fn text(self, key: &str, text: &str) -> Self {
        self.with(key, (!text.is_empty()).then(|| Value::String(text.into())))
    }

    fn needed(self, key: &'static str, text: &str) -> Result<Self, ActionError> {
        if text.trim().is_empty() {
            Err(ActionError::Missing(key))
        } else {
            Ok(self.text(key, text))
        }
    }

    fn list(self, key: &str, texts: &[String]) -> Self {
        let items = texts.iter().cloned().map(Value::String).collect();
        self.with(key, (!texts.is_empty()).then_some(Value::Array(items)))
    }

    fn entity(self, edit: &EntityEdit) -> Result<Self, ActionError> {
        if let Some(key) = PLACEMENT_KEYS.into_iter().find(|&key| edit.state.contains_key(key)) {
            return Err(ActionError::PlacementInState(key));
        }
        let state = (!edit.state.is_empty()).then(|| Value::Object(edit.state.clone()));
        let body =
            self.text("name", &edit.name).text("entity_type", &edit.kind).with("state", state);
        let Some(placement) = &edit.placement else { return Ok(body) };
        placement.transform().map_err(|_| ActionError::NotFinite)?;
        let triple = |parts: [f64; 3]| Some(Value::Array(parts.map(Value::Float).into()));
        // With a scale of zeros, the server would ignore a placement that only returns to the anchor.
        Ok(body
            .with("model", Some(Value::String(placement.model.clone())))
            .with("scale", triple(placement.effective_scale()))
            .with("rotation", triple(placement.rotation))
            .with("offset", triple(placement.offset)))
    }

    fn finish(self) -> String {
        Value::Object(self.0).to_json()
    }
}
