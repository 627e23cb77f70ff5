use alloc::string::String;
use alloc::vec::Vec;

use serde_json::json;

use super::request::{OBSERVATORY, PLAY};
use super::{Failure, Request, advice};
use crate::json::{self, FromJson, Node};

/// What an editor's plugin can do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Manifest {
    /// The Unreal project.
    pub project_name: String,
    /// Names such as `editor.play-session.v1`. None says whether actors can be streamed.
    pub capabilities: Vec<String>,
    /// The object that controls play, if the manifest names one.
    pub play_session_path: Option<String>,
    /// The object that observes actors, likewise.
    pub observatory_path: Option<String>,
}

const CAN_PLAY: &str = "editor.play-session.v1";
const CAN_OBSERVE: &str = "observatory.actors.snapshot.v1";
const CAN_FOCUS: &str = "observatory.actors.focus.v1";

impl Manifest {
    /// The manifest of an editor that takes every [`Request`].
    pub fn complete(project_name: String) -> Self {
        Self {
            project_name,
            capabilities: [CAN_PLAY, CAN_OBSERVE, CAN_FOCUS].map(String::from).into(),
            play_session_path: Some(PLAY.into()),
            observatory_path: Some(OBSERVATORY.into()),
        }
    }

    /// What stands in for the manifest of an editor that has `UEShedObservatory` and no `UEShedCore`.
    pub fn without_core() -> Self {
        Self { capabilities: [CAN_OBSERVE, CAN_FOCUS].map(String::from).into(), ..Self::default() }
    }

    pub(super) fn value(&self) -> serde_json::Value {
        let mut json = json!({
            "schemaVersion": 1,
            "producerKind": "unreal_editor",
            "projectName": self.project_name,
            "capabilities": self.capabilities,
        });
        for (key, path) in [
            ("playSessionObjectPath", &self.play_session_path),
            ("observatoryObjectPath", &self.observatory_path),
        ] {
            path.iter().for_each(|path| json[key] = json!(path));
        }
        json
    }

    /// Says which plugin is missing, if this editor cannot take `request`.
    pub fn check(&self, request: &Request) -> Result<(), Failure> {
        let (capability, plugin) = match request {
            Request::Manifest => return Ok(()),
            Request::PlayState | Request::Command(_) => (CAN_PLAY, "UEShedCore"),
            Request::Focus { .. } => (CAN_FOCUS, "UEShedObservatory"),
            _ => (CAN_OBSERVE, "UEShedObservatory"),
        };
        if self.capabilities.iter().any(|offered| offered == capability) {
            return Ok(());
        }
        Err(advice::lacks(capability, plugin))
    }
}

impl FromJson for Manifest {
    fn from_node(node: Node<'_>) -> Result<Self, json::Error> {
        node.field("schemaVersion")?.integer(1..=1)?;
        node.field("producerKind")?.one_of(&[("unreal_editor", ())])?;
        let [project, play, observatory] =
            node.fields(["projectName", "playSessionObjectPath", "observatoryObjectPath"])?;
        Ok(Self {
            project_name: project.unless_null()?.unwrap_or_default(),
            capabilities: node.required("capabilities")?,
            play_session_path: play.unless_null()?,
            observatory_path: observatory.unless_null()?,
        })
    }
}
