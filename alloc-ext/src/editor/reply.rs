//! What the plugin answers. Outside the play-session contract, unknown keys pass.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};

use serde::Serialize;
use serde_json::json;

use super::{
    Cadence, CallError, Catalog, CommandResponse, Failure, Manifest, PlayState, Request, advice,
};
use crate::json::{self, Document, FromJson, Node, Reading};
use crate::stream::{Epoch, MAX_ACTORS, Revision};

/// An observation that has just begun.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Started {
    /// What its packets will carry.
    pub epoch: Epoch,
    /// The cadence granted.
    pub cadence: Cadence,
    /// The pipe that the editor connects to.
    pub pipe_name: String,
    /// The actors, by index.
    pub catalog: Catalog,
}

impl Started {
    /// An observation with these fields.
    pub fn new(epoch: Epoch, cadence: Cadence, pipe_name: String, catalog: Catalog) -> Self {
        Self { epoch, cadence, pipe_name, catalog }
    }
}

/// What the editor's one observation is doing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct EditorStatus {
    /// Its session and revision, or `None` while it is stopped.
    pub epoch: Option<Epoch>,
    /// The pipe that the editor connects to, or would.
    pub pipe_name: String,
    /// Whether it is connected to a host.
    pub is_connected: bool,
    /// The cadence asked for.
    pub cadence_hz: f64,
    /// The cadence reached.
    pub effective_cadence_hz: f64,
    /// The editor's own counters.
    pub counters: BTreeMap<String, f64>,
}

impl EditorStatus {
    /// Says so if some program is connected to the editor's one observation.
    pub fn check_free(&self) -> Result<(), Failure> {
        if self.epoch.is_some() && self.is_connected {
            Err(advice::busy(&self.pipe_name))
        } else {
            Ok(())
        }
    }
}

/// What became of a request to focus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Focus {
    /// The viewport shows the actor, and it is selected.
    Selected,
    /// The viewport shows it, but it exists only in play and cannot be selected.
    RuntimeOnly,
    /// No actor has that path.
    NotFound,
    /// This editor cannot.
    NotSupported,
}

/// The answer to a [`Request`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reply {
    /// To [`Request::Manifest`].
    Manifest(Manifest),
    /// To [`Request::PlayState`].
    PlayState(PlayState),
    /// To [`Request::Command`].
    Command(CommandResponse),
    /// To [`Request::Start`].
    Started(Started),
    /// To [`Request::Start`], from an editor that cannot stream: any that is not on Windows.
    NotSupported(Failure),
    /// To [`Request::Stop`].
    Stopped,
    /// To [`Request::SetCadence`].
    Cadence(Cadence),
    /// To [`Request::Status`].
    Status(EditorStatus),
    /// To [`Request::Snapshot`], with its sequence number.
    Snapshot(u64, Catalog),
    /// To [`Request::Focus`], with the actor's path.
    Focus(String, Focus),
    /// To any request about observation.
    Failed(Failure),
}

impl Reply {
    /// Reads Remote Control's answer to `request`, from its HTTP status and body.
    ///
    /// An actor with a number such as `nan` keeps its index, and is not [finite](super::Actor::is_finite).
    pub fn from_http(request: &Request, status: u16, body: &[u8]) -> Result<Self, CallError> {
        let text_of = |key| Document::parse(body)?.root().required::<String>(key);
        if !(200..300).contains(&status) {
            let message = text_of("errorMessage").unwrap_or_else(|_| {
                String::from_utf8_lossy(&body[..body.len().min(200)]).trim().into()
            });
            return Err(CallError::Refused { status, message });
        }
        let read = |result: String| match Self::read(request, result.as_bytes(), Reading::Gapped) {
            Err(error) if error.kind() == json::ErrorKind::Syntax => {
                let mended = json::with_null_for_non_finite(&result);
                Self::read(request, mended.as_bytes(), Reading::Gapped).or(Err(error))
            }
            reply => reply,
        };
        text_of("ResultJson").and_then(read).map_err(CallError::Contract)
    }

    /// The body of the answer that Remote Control sends with status 200.
    pub fn to_http(&self) -> String {
        json::write(&json!({ "ResultJson": self.to_json() }))
    }

    /// Reads the plugin's own answer to `request`.
    pub fn from_json(request: &Request, text: impl AsRef<[u8]>) -> Result<Self, json::Error> {
        Self::read(request, text.as_ref(), Reading::Exact)
    }

    fn read(request: &Request, text: &[u8], reading: Reading) -> Result<Self, json::Error> {
        match request {
            Request::PlayState => return PlayState::from_json(text).map(Self::PlayState),
            Request::Command(_) => return CommandResponse::from_json(text).map(Self::Command),
            Request::Manifest => return json::read(text).map(Self::Manifest),
            _ => {}
        }
        let document = Document::parse(text)?.read_as(reading);
        let (node, status) = (document.root(), document.root().field("status")?);
        let failure = || {
            Ok(Failure::new(
                node.required::<String>("message")?,
                node.required::<String>("recovery")?,
            ))
        };
        let focus = |focus| Ok(Self::Focus(node.required("actorId")?, focus));
        match (request, status.as_str().unwrap_or_default()) {
            (_, "failed") => failure().map(Self::Failed),
            (Request::Start(_), "ready") => node.read().map(Self::Started),
            (Request::Start(_), "not_supported") => failure().map(Self::NotSupported),
            (Request::Stop, "stopped") => Ok(Self::Stopped),
            (Request::SetCadence(_), "ready") => node.required("cadenceHz").map(Self::Cadence),
            (Request::Status, "live" | "stopped") => node.read().map(Self::Status),
            (Request::Snapshot, "ready") => {
                let snapshot = node.field("snapshot")?;
                Ok(Self::Snapshot(
                    snapshot.required("sequence")?,
                    Catalog::from_snapshot(snapshot)?,
                ))
            }
            (Request::Focus { .. }, "focused") => {
                focus(node.field("authoringSubject")?.one_of(&[
                    ("selected", Focus::Selected),
                    ("runtime_only", Focus::RuntimeOnly),
                ])?)
            }
            (Request::Focus { .. }, "not_found") => focus(Focus::NotFound),
            (Request::Focus { .. }, "not_supported") => focus(Focus::NotSupported),
            _ => {
                Err(status.expected(format_args!("a status that {} can give", request.function())))
            }
        }
    }

    /// The plugin's own answer.
    pub fn to_json(&self) -> String {
        let failure = |status, failure: &Failure| json!({ "status": status, "message": failure.message, "recovery": failure.recovery });
        json::write(&match self {
            Self::PlayState(state) => return state.to_json(),
            Self::Command(response) => return response.to_json(),
            Self::Started(Started { epoch, cadence, pipe_name, catalog }) => {
                let head = json!({
                    "capability": "stream",
                    "sessionId": epoch.session.to_string(),
                    "catalogRevision": epoch.revision.to_string(),
                    "cadenceHz": cadence.hz(),
                    "limits": { "maxActors": MAX_ACTORS, "maxCadenceHz": Cadence::MAX.hz() },
                    "pipeName": pipe_name,
                });
                return ready(head, "catalog", catalog.as_json(None));
            }
            Self::Snapshot(sequence, catalog) => {
                return ready(json!({}), "snapshot", catalog.as_json(Some(*sequence)));
            }
            Self::Manifest(manifest) => manifest.value(),
            Self::Status(status) => {
                let (epoch, mut counters) =
                    (status.epoch.unwrap_or_default(), json!(status.counters));
                counters["pipeConnected"] = json!(status.is_connected);
                json!({
                    "status": if status.epoch.is_some() { "live" } else { "stopped" },
                    "capability": "stream",
                    "cadenceHz": status.cadence_hz,
                    "effectiveCadenceHz": status.effective_cadence_hz,
                    "sessionId": epoch.session.to_string(),
                    "catalogRevision": epoch.revision.to_string(),
                    "pipeName": status.pipe_name,
                    "counters": counters,
                })
            }
            Self::Focus(path, Focus::Selected) => {
                json!({ "status": "focused", "actorId": path, "authoringSubject": "selected" })
            }
            Self::Focus(path, Focus::RuntimeOnly) => {
                json!({ "status": "focused", "actorId": path, "authoringSubject": "runtime_only" })
            }
            Self::Focus(path, Focus::NotFound) => json!({ "status": "not_found", "actorId": path }),
            Self::Focus(path, Focus::NotSupported) => {
                json!({ "status": "not_supported", "actorId": path })
            }
            Self::Stopped => json!({ "status": "stopped" }),
            Self::Cadence(cadence) => json!({ "status": "ready", "cadenceHz": cadence.hz() }),
            Self::NotSupported(reason) => failure("not_supported", reason),
            Self::Failed(reason) => failure("failed", reason),
        })
    }
}

/// A reply that holds a catalog, which is too large to go through a `Value`.
fn ready(head: serde_json::Value, key: &str, catalog: impl Serialize) -> String {
    #[derive(Serialize)]
    struct Ready<'a, T> {
        status: &'a str,
        #[serde(flatten)]
        head: serde_json::Value,
        #[serde(flatten)]
        catalog: BTreeMap<&'a str, T>,
    }
    json::write(&Ready { status: "ready", head, catalog: [(key, catalog)].into() })
}

impl FromJson for Epoch {
    fn from_node(node: Node<'_>) -> Result<Self, json::Error> {
        let decimal = |text: &str| text.parse().ok().filter(|_| !text.starts_with('+'));
        let revision =
            node.field("catalogRevision")?.parse("a 64-bit number as a decimal string", decimal)?;
        Ok(Self { session: node.required("sessionId")?, revision: Revision(revision) })
    }
}

impl FromJson for Started {
    fn from_node(node: Node<'_>) -> Result<Self, json::Error> {
        Ok(Self::new(
            node.read()?,
            node.required("cadenceHz")?,
            node.required("pipeName")?,
            node.required("catalog")?,
        ))
    }
}

impl FromJson for EditorStatus {
    fn from_node(node: Node<'_>) -> Result<Self, json::Error> {
        let [status, pipe_name, cadence, effective] =
            node.fields(["status", "pipeName", "cadenceHz", "effectiveCadenceHz"])?;
        let mut status = Self {
            epoch: (status.node()?.as_str() == Some("live")).then(|| node.read()).transpose()?,
            pipe_name: pipe_name.unless_null()?.unwrap_or_default(),
            cadence_hz: cadence.unless_null()?.unwrap_or_default(),
            effective_cadence_hz: effective.unless_null()?.unwrap_or_default(),
            ..Self::default()
        };
        if let Some(counters) = node.find("counters")? {
            status.is_connected = counters.optional("pipeConnected")?.unwrap_or_default();
            status.counters = counters
                .distinct_entries()?
                .filter_map(|(key, value)| Some((key.into(), value.as_f64()?)))
                .collect();
        }
        Ok(status)
    }
}
