//! What Remote Control makes of a call, before and after the plugin.

use std::collections::BTreeSet;

use super::Quirk;
use crate::editor::{Reply, Request};

/// The status and the message, if the call does not reach the plugin.
pub fn refusal(quirks: &BTreeSet<Quirk>, request: &Request) -> Option<(u16, String)> {
    let (library, absence) = match request {
        Request::Manifest => ("UEShedCoreLibrary", Quirk::NoCore),
        Request::PlayState | Request::Command(_) => {
            ("UEShedEditorPlaySessionLibrary", Quirk::NoCore)
        }
        _ => ("UEShedObservatoryLibrary", Quirk::NoObservatory),
    };
    if quirks.contains(&Quirk::NoPlugin) {
        Some((404, "The object does not exist.".into()))
    } else if quirks.contains(&absence) {
        Some((400, format!("Object: Default__{library} does not exist.")))
    } else if quirks.contains(&Quirk::RefusedCalls) {
        let function = request.function();
        let why = "is not allowed by remote control settings";
        Some((400, format!("Executing function '{library} {function}' {why}")))
    } else {
        None
    }
}

/// The body of a reply, with what no [`Reply`] can hold.
pub fn body(quirks: &BTreeSet<Quirk>, reply: &Reply) -> String {
    match reply {
        Reply::Manifest(_) if quirks.contains(&Quirk::Game) => {
            reply.to_http().replace("unreal_editor", "unreal_runtime")
        }
        _ if quirks.contains(&Quirk::NotANumber) => reply.to_http().replace(":null", ":nan"),
        _ => reply.to_http(),
    }
}
