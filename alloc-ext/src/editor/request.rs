//! The calls that the plugin takes, as Remote Control requests.

use alloc::string::{String, ToString};

use serde_json::json;

use super::{Command, Manifest};
use crate::json::{self, Document, FromJson, Node};

pub(super) const CORE: &str = "/Script/UEShedCore.Default__UEShedCoreLibrary";
pub(super) const PLAY: &str = "/Script/UEShedCoreEditor.Default__UEShedEditorPlaySessionLibrary";
pub(super) const OBSERVATORY: &str =
    "/Script/UEShedObservatoryEditor.Default__UEShedObservatoryLibrary";

/// How often the editor samples its actors: 1 to 60 times a second. The default is 30.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cadence(u8);

impl Cadence {
    /// The editor's fastest.
    pub const MAX: Self = Self(60);

    /// `None` unless `hz` is from 1 to 60.
    pub const fn new(hz: u8) -> Option<Self> {
        if hz >= 1 && hz <= Self::MAX.0 { Some(Self(hz)) } else { None }
    }

    /// Samples in a second.
    pub const fn hz(self) -> u8 {
        self.0
    }

    /// The time between two samples.
    pub const fn period(self) -> core::time::Duration {
        core::time::Duration::from_micros(1_000_000u64.div_ceil(self.0 as u64))
    }
}

impl Default for Cadence {
    fn default() -> Self {
        Self(30)
    }
}

impl FromJson for Cadence {
    fn from_node(node: Node<'_>) -> Result<Self, json::Error> {
        node.integer(1..=Self::MAX.0).map(Self)
    }
}

/// A call to the plugin. It is sent as `PUT` to [`Request::ROUTE`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request {
    /// What the plugin can do.
    Manifest,
    /// Whether the editor is playing.
    PlayState,
    /// Start, stop, pause or resume play.
    Command(Command),
    /// Start an observation, which ends any other.
    Start(Cadence),
    /// End the observation, whoever started it.
    Stop,
    /// Change its cadence.
    SetCadence(Cadence),
    /// What it is doing, and which pipe it uses.
    Status,
    /// Every actor, once.
    Snapshot,
    /// Point the viewport at an actor.
    Focus {
        /// The actor's exact [path](super::Actor::path).
        path: String,
        /// Whether to raise the editor's window too.
        bring_to_front: bool,
    },
}

impl Request {
    /// The path of every request.
    pub const ROUTE: &'static str = "/remote/object/call";

    /// The name of the plugin's function.
    pub fn function(&self) -> &'static str {
        match self {
            Self::Manifest => "GetCapabilityManifest",
            Self::PlayState => "GetPlaySessionState",
            Self::Command(Command::StartPlay) => "StartPlaySession",
            Self::Command(Command::StartSimulate) => "StartSimulateSession",
            Self::Command(Command::Stop) => "StopPlaySession",
            Self::Command(Command::Pause) => "PausePlaySession",
            Self::Command(Command::Resume) => "ResumePlaySession",
            Self::Start(_) => "StartActorObservation",
            Self::Stop => "StopActorObservation",
            Self::SetCadence(_) => "SetActorObservationCadence",
            Self::Status => "GetActorObservationStatus",
            Self::Snapshot => "GetActorSnapshot",
            Self::Focus { .. } => "FocusActor",
        }
    }

    fn object<'a>(&self, manifest: &'a Manifest) -> &'a str {
        match self {
            Self::Manifest => CORE,
            Self::PlayState | Self::Command(_) => {
                manifest.play_session_path.as_deref().unwrap_or(PLAY)
            }
            _ => manifest.observatory_path.as_deref().unwrap_or(OBSERVATORY),
        }
    }

    /// The request's body, for the editor that has this manifest. Until that is known, give the
    /// default one.
    pub fn to_json(&self, manifest: &Manifest) -> String {
        let parameters = match self {
            Self::Start(cadence) | Self::SetCadence(cadence) => {
                json!({ "RequestJson": json!({ "cadenceHz": cadence.0 }).to_string() })
            }
            Self::Focus { path, bring_to_front } => {
                json!({ "ActorId": path, "BringToFront": bring_to_front })
            }
            _ => json!({}),
        };
        let (object, function) = (self.object(manifest), self.function());
        json::write(
            &json!({ "objectPath": object, "functionName": function, "parameters": parameters, "generateTransaction": false }),
        )
    }

    /// Reads a body as the editor that has this manifest does.
    pub fn from_json(text: impl AsRef<[u8]>, manifest: &Manifest) -> Result<Self, json::Error> {
        use Command::{Pause, Resume, StartPlay, StartSimulate, Stop};
        let document = Document::parse(text.as_ref())?;
        let (body, cadence) = (document.root(), Cadence::default());
        let commands = [StartPlay, StartSimulate, Stop, Pause, Resume].map(Self::Command);
        let others = [
            Self::Manifest,
            Self::PlayState,
            Self::Start(cadence),
            Self::Stop,
            Self::SetCadence(cadence),
            Self::Status,
            Self::Snapshot,
        ];
        let mut all = others
            .into_iter()
            .chain(commands)
            .chain([Self::Focus { path: String::new(), bring_to_front: false }]);
        let mut request =
            body.field("functionName")?.parse("a function of the plugin", |name| {
                all.find(|request| request.function() == name)
            })?;
        body.field("objectPath")?.one_of(&[(request.object(manifest), ())])?;
        match &mut request {
            Self::Start(cadence) | Self::SetCadence(cadence) => {
                let inner: String = body.field("parameters")?.required("RequestJson")?;
                *cadence = Document::parse(inner.as_bytes())?.root().required("cadenceHz")?;
            }
            Self::Focus { path, bring_to_front } => {
                let parameters = body.field("parameters")?;
                (*path, *bring_to_front) =
                    (parameters.required("ActorId")?, parameters.required("BringToFront")?);
            }
            _ => {}
        }
        Ok(request)
    }
}
