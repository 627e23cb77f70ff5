//! The play-session contract, version 1.0. A document that the schemas refuse cannot be built.

use alloc::string::String;
use core::fmt;

use serde::Serialize;
use serde_json::json;

use crate::json::{self, FromJson, Node, names};

names! {
    /// How the level is being played.
    Mode {
        /// With a player.
        Play = "play",
        /// Without one.
        Simulate = "simulate",
    }
}

names! {
    /// How far an active play session has come.
    Phase {
        /// It has been asked for.
        Starting = "starting",
        /// It runs.
        Running = "running",
        /// Its world stands still.
        Paused = "paused",
        /// It is ending.
        Stopping = "stopping",
    }
}

names! {
    /// What can be asked of the editor.
    Command {
        /// Start in [`Mode::Play`].
        StartPlay = "start_play",
        /// Start in [`Mode::Simulate`].
        StartSimulate = "start_simulate",
        /// End the session.
        Stop = "stop",
        /// Pause it.
        Pause = "pause",
        /// Let it run again.
        Resume = "resume",
    }
}

names! {
    /// Why a command was rejected.
    RejectionCode {
        /// The session's state does not allow it.
        InvalidState = "invalid_state",
        /// The editor could not do it, for want of a viewport, say.
        Unavailable = "unavailable",
        /// This editor never can.
        Unsupported = "unsupported",
    }
}

/// Names a play session. It is any text but the empty one, and has nothing to do with the id of an
/// observation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PlayId(String);

impl PlayId {
    /// `None` if `text` is empty.
    pub fn new(text: impl Into<String>) -> Option<Self> {
        Some(Self(text.into())).filter(|id| !id.0.is_empty())
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Whether the editor is playing. As JSON, this is the state response.
///
/// ```
/// use usot_alloc::editor::PlayState;
///
/// let json = PlayState::Stopped.to_json();
/// assert_eq!(PlayState::from_json(&json), Ok(PlayState::Stopped));
///
/// let error = PlayState::from_json(json.replace("stopped", "running")).unwrap_err();
/// assert_eq!(error.to_string(), r#"$.state: the key "mode" is missing"#);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum PlayState {
    /// There is no session.
    #[default]
    Stopped,
    /// There is one.
    Active {
        /// How far it has come.
        phase: Phase,
        /// How it is played.
        mode: Mode,
        /// Which it is.
        id: PlayId,
    },
}

/// What became of a command.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It is being carried out.
    Accepted,
    /// There was nothing to do.
    AlreadySatisfied,
    /// It was refused.
    Rejected {
        /// Why, for a program.
        code: RejectionCode,
        /// Why, for a person.
        message: String,
        /// What that person can do about it.
        recovery: String,
    },
}

/// The answer to a command.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CommandResponse {
    /// What was asked.
    pub command: Command,
    /// What became of it.
    pub outcome: Outcome,
    /// The state right afterwards. Starting and stopping finish later.
    pub state: PlayState,
}

const CONTRACT: &str = "unreal-editor-play-session";

fn contract() -> impl Serialize {
    json!({ "name": CONTRACT, "version": { "major": 1, "minor": 0 } })
}

fn check_contract(node: Node<'_>) -> Result<(), json::Error> {
    node.only(&["name", "version"])?;
    node.field("name")?.one_of(&[(CONTRACT, ())])?;
    let version = node.field("version")?;
    version.only(&["major", "minor"])?;
    version.field("major")?.integer(1..=1)?;
    version.field("minor")?.integer(0..=0).map(drop)
}

impl PlayState {
    /// Reads a state response.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Self, json::Error> {
        let document = json::Document::parse(text.as_ref())?;
        let response = document.root();
        check_contract(response.field("contract")?)?;
        response.only(&["contract", "state"])?;
        response.required("state")
    }

    /// Writes a state response.
    pub fn to_json(&self) -> String {
        json::write(&json!({ "contract": contract(), "state": self.value() }))
    }

    /// The phase, if there is a session.
    pub fn phase(&self) -> Option<Phase> {
        match self {
            Self::Stopped => None,
            Self::Active { phase, .. } => Some(*phase),
        }
    }

    fn value(&self) -> impl Serialize {
        match self {
            Self::Stopped => json!({ "status": "stopped" }),
            Self::Active { phase, mode, id } => {
                json!({ "status": phase, "mode": mode, "sessionId": id.0 })
            }
        }
    }
}

impl FromJson for PlayState {
    fn from_node(node: Node<'_>) -> Result<Self, json::Error> {
        let status = node.field("status")?;
        if status.as_str() == Some("stopped") {
            return node.only(&["status"]).map(|()| Self::Stopped);
        }
        // The schema lets an active state have any other keys: its `additionalProperties: true`
        // leaves none for `unevaluatedProperties: false` to refuse.
        Ok(Self::Active {
            phase: status.read().map_err(|_| {
                status.expected(r#""stopped", "starting", "running", "paused" or "stopping""#)
            })?,
            mode: node.required("mode")?,
            id: node.field("sessionId")?.parse("a string that is not empty", PlayId::new)?,
        })
    }
}

impl fmt::Display for PlayState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stopped => f.write_str("stopped"),
            Self::Active { phase, mode, id } => write!(f, "{phase} ({mode}, session {})", id.0),
        }
    }
}

impl CommandResponse {
    /// A response with these fields.
    pub fn new(command: Command, outcome: Outcome, state: PlayState) -> Self {
        Self { command, outcome, state }
    }

    /// Reads a command response.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Self, json::Error> {
        json::read(text.as_ref())
    }

    /// Writes a command response.
    pub fn to_json(&self) -> String {
        let mut response =
            json!({ "contract": contract(), "command": self.command, "state": self.state.value() });
        response["outcome"] = match &self.outcome {
            Outcome::Accepted => json!("accepted"),
            Outcome::AlreadySatisfied => json!("already_satisfied"),
            Outcome::Rejected { code, message, recovery } => {
                (response["code"], response["message"], response["recovery"]) =
                    (json!(code), json!(message), json!(recovery));
                json!("rejected")
            }
        };
        json::write(&response)
    }
}

impl FromJson for CommandResponse {
    fn from_node(node: Node<'_>) -> Result<Self, json::Error> {
        const KEYS: [&str; 7] =
            ["contract", "command", "outcome", "state", "code", "message", "recovery"];
        check_contract(node.field("contract")?)?;
        let outcomes = [
            ("accepted", Some(Outcome::Accepted)),
            ("already_satisfied", Some(Outcome::AlreadySatisfied)),
            ("rejected", None),
        ];
        let outcome = match node.field("outcome")?.one_of(&outcomes)? {
            Some(outcome) => node.only(&KEYS[..4]).map(|()| outcome)?,
            None => {
                node.only(&KEYS)?;
                Outcome::Rejected {
                    code: node.required("code")?,
                    message: node.required("message")?,
                    recovery: node.required("recovery")?,
                }
            }
        };
        Ok(Self { command: node.required("command")?, outcome, state: node.required("state")? })
    }
}
