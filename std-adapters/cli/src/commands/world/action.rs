//! Actions as subcommands.

use std::io::Write;
use std::time::Duration;

use usot_std::json::Value;
use usot_std::world::{
    AdminAction, Client, ClientError, EntityEdit, NewNpc, Placement, PlayerAction, Quest, Receipt,
};

use super::blame;
use crate::output::print_json;
use crate::report::{Report, note};
use crate::text::escaped;

#[derive(Clone, clap::Subcommand)]
pub(super) enum Action {
    /// Move the player to a neighbouring location
    Move { location: String },
    /// Say something as the player
    Speak {
        text: String,
        /// The NPC to address
        #[arg(long, value_name = "NPC")]
        to: Option<String>,
    },
    /// Use an entity as the player
    Interact { entity: String, text: Option<String> },
    /// Take a quest on
    QuestAccept { quest: String },
    /// Report on a quest
    QuestProgress { quest: String, text: Option<String> },
    /// Finish a quest
    QuestComplete { quest: String },
    /// Add an entity (needs --admin)
    EntityCreate(EntityArgs),
    /// Change an entity, and keep the parts of its placement that are not given (needs --admin)
    EntityUpdate(EntityArgs),
    /// Add an NPC (needs --admin)
    NpcCreate(NpcArgs),
    /// Add or change a quest (needs --admin)
    QuestCreate(QuestArgs),
}

#[derive(Clone, clap::Args)]
pub(super) struct EntityArgs {
    id: String,
    /// Where it is
    #[arg(long)]
    location: Option<String>,
    /// Its name
    #[arg(long)]
    name: Option<String>,
    /// Its type, such as landmark
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// Its logical model key
    #[arg(long)]
    model: Option<String>,
    /// Along each axis
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_triple, allow_hyphen_values = true)]
    scale: Option<[f64; 3]>,
    /// In radians
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_triple, allow_hyphen_values = true)]
    rotation: Option<[f64; 3]>,
    /// From the location's anchor
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_triple, allow_hyphen_values = true)]
    offset: Option<[f64; 3]>,
    /// A key of its state, with JSON or plain text (repeatable)
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_state)]
    state: Vec<(String, Value)>,
}

#[derive(Clone, clap::Args)]
pub(super) struct NpcArgs {
    id: String,
    /// Its character, in words
    #[arg(long)]
    persona: String,
    /// The location where it starts
    #[arg(long)]
    home: String,
    /// What it wants (repeatable)
    #[arg(long, required = true)]
    goal: Vec<String>,
    /// Its name
    #[arg(long)]
    name: Option<String>,
    /// Its role
    #[arg(long)]
    role: Option<String>,
}

#[derive(Clone, clap::Args)]
pub(super) struct QuestArgs {
    id: String,
    /// Its title
    #[arg(long)]
    title: Option<String>,
    /// Such as open or completed
    #[arg(long)]
    status: Option<String>,
    /// The NPC whose quest it is
    #[arg(long)]
    owner: Option<String>,
    /// What it is about
    #[arg(long)]
    summary: Option<String>,
    /// An NPC who takes part (repeatable). The server drops those that are not named
    #[arg(long)]
    participant: Vec<String>,
}

fn parse_triple(text: &str) -> Result<[f64; 3], &'static str> {
    let numbers: Option<Vec<_>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    numbers.and_then(|all| all.try_into().ok()).ok_or("expected three numbers, such as 1.5,0,-2")
}

fn parse_state(text: &str) -> Result<(String, Value), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.into(), Value::from_json(value).unwrap_or_else(|_| Value::String(value.into()))))
}

impl Action {
    pub(super) fn send(
        &self,
        client: &Client,
        patience: Duration,
        as_json: bool,
        report: &mut Report,
    ) -> anyhow::Result<()> {
        let Receipt { id, message, .. } = match self.clone().request(client, patience) {
            Ok(receipt) => receipt,
            Err(error) => return blame(error, report),
        };
        if as_json {
            return Ok(print_json(
                &serde_json::json!({ "ok": true, "id": id, "message": message }),
            )?);
        }
        let said = id.or(message).map(|text| format!(": {}", escaped(text)));
        Ok(writeln!(std::io::stdout(), "accepted{}", said.unwrap_or_default())?)
    }

    fn request(self, client: &Client, patience: Duration) -> Result<Receipt, ClientError> {
        let play = |action| client.act(&action);
        let edit = |action| {
            let receipt = client.administer(&action)?;
            if !client.confirm(&action, &receipt, patience)? && !patience.is_zero() {
                note(format_args!(
                    "no tick has ended in {patience:?}, so a slow one may yet undo the edit"
                ));
            }
            Ok(receipt)
        };
        match self {
            Self::Move { location } => play(PlayerAction::Move { location_id: location }),
            Self::Speak { text, to } => play(PlayerAction::Speak { prompt: text, npc_id: to }),
            Self::Interact { entity, text } => {
                play(PlayerAction::Interact { entity_id: entity, prompt: text })
            }
            Self::QuestAccept { quest } => play(PlayerAction::QuestAccept { quest_id: quest }),
            Self::QuestProgress { quest, text } => {
                play(PlayerAction::QuestProgress { quest_id: quest, prompt: text })
            }
            Self::QuestComplete { quest } => play(PlayerAction::QuestComplete { quest_id: quest }),
            Self::EntityCreate(args) => edit(AdminAction::CreateEntity(args.edit(|_| Ok(None))?)),
            Self::EntityUpdate(args) => {
                edit(AdminAction::UpdateEntity(args.edit(|id| current_placement(client, id))?))
            }
            Self::NpcCreate(args) => edit(AdminAction::CreateNpc(args.into())),
            Self::QuestCreate(args) => edit(AdminAction::CreateQuest(args.into())),
        }
    }
}

/// The server would find `Hay Cart` under `hay-cart`, and erase what we could not look up.
fn current_placement(client: &Client, id: &str) -> Result<Option<Placement>, ClientError> {
    let entity = client.fetch()?.entities.remove(id);
    let missing = || ClientError::Declined(format!("it has no entity with the exact id {id:?}"));
    Ok(entity.ok_or_else(missing)?.placement)
}

impl EntityArgs {
    fn edit(
        self,
        current: impl FnOnce(&str) -> Result<Option<Placement>, ClientError>,
    ) -> Result<EntityEdit, ClientError> {
        let [scale, rotation, offset] = [self.scale, self.rotation, self.offset];
        let given = [self.model.is_some(), scale.is_some(), rotation.is_some(), offset.is_some()];
        let mut edit = EntityEdit::default();
        if given.contains(&true) {
            let old = if given.contains(&false) { current(&self.id)? } else { None };
            let placement = edit.placement.insert(old.unwrap_or_default());
            placement.model = self.model.unwrap_or(placement.model.clone());
            placement.scale = scale.unwrap_or(placement.scale);
            placement.rotation = rotation.unwrap_or(placement.rotation);
            placement.offset = offset.unwrap_or(placement.offset);
        }
        (edit.id, edit.state) = (self.id, self.state.into_iter().collect());
        [edit.name, edit.kind, edit.location_id] =
            [self.name, self.kind, self.location].map(Option::unwrap_or_default);
        Ok(edit)
    }
}

impl From<NpcArgs> for NewNpc {
    fn from(args: NpcArgs) -> Self {
        let mut npc = Self::default();
        (npc.id, npc.persona, npc.home_location, npc.goals) =
            (args.id, args.persona, args.home, args.goal);
        [npc.name, npc.role] = [args.name, args.role].map(Option::unwrap_or_default);
        npc
    }
}

impl From<QuestArgs> for Quest {
    fn from(args: QuestArgs) -> Self {
        let mut quest = Self::default();
        (quest.id, quest.participants) = (args.id, args.participant);
        [quest.title, quest.status, quest.owner_npc_id, quest.summary] =
            [args.title, args.status, args.owner, args.summary].map(Option::unwrap_or_default);
        quest
    }
}
