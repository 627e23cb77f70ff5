//! What to do about each symptom of an editor that is not set up. Each text stands here once.

use alloc::format;
use core::time::Duration;

use super::{CallError, Failure};

const REMOTE_CONTROL: &str = "[/Script/RemoteControlCommon.RemoteControlSettings]";

const START_SERVER: &[&str] =
    &[REMOTE_CONTROL, "bAutoStartWebServer=True", "RemoteControlHttpServerPort=30001"];

const ALLOW_CALLS: &[&str] = &[
    REMOTE_CONTROL,
    r#"+CustomAllowedRemoteFunctionCalls=(ClassPath="/Script/UEShedCore.UEShedCoreLibrary",bAllowChildClasses=False)"#,
    r#"+CustomAllowedRemoteFunctionCalls=(ClassPath="/Script/UEShedCoreEditor.UEShedEditorPlaySessionLibrary",bAllowChildClasses=False)"#,
    r#"+CustomAllowedRemoteFunctionCalls=(ClassPath="/Script/UEShedObservatoryEditor.UEShedObservatoryLibrary",bAllowChildClasses=False)"#,
];

const NO_THROTTLE: &[&str] =
    &["[/Script/UnrealEd.EditorPerformanceSettings]", "bThrottleCPUWhenNotForeground=False"];

const ONLY_THE_EDITOR: &str = "Run the editor itself, and not -game or a packaged build.";

impl CallError {
    /// Whether Remote Control's settings forbid the call, as those of Unreal 5.8 do by default.
    pub fn is_forbidden(&self) -> bool {
        match self {
            Self::Refused { status: 401 | 403, .. } => true,
            _ => self.is_not_on_the_list(),
        }
    }

    fn is_not_on_the_list(&self) -> bool {
        matches!(self, Self::Refused { message, .. } if message.contains("not allowed by remote control"))
    }

    /// Whether the editor has no such object or function, as when a plugin is missing.
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Refused { status: 400..500, .. }) && !self.is_forbidden()
    }

    /// The error, with what to do about it.
    pub fn advice(&self) -> Failure {
        let (recovery, paste): (_, &[_]) = match self {
            Self::Unreachable(_) => (
                "Start Unreal with the UE Shed plugins and Epic's Remote Control API plugin, or see \
                 that it is still running. Check the port: Unreal's own is 30010. Start the server \
                 with WebControl.StartServer in the console, or for good with these lines in \
                 Config/DefaultRemoteControl.ini:",
                START_SERVER,
            ),
            _ if self.is_not_on_the_list() => (
                "Unreal 5.8 refuses every call that is not listed. Add these lines to \
                 Config/DefaultRemoteControl.ini, and restart the editor:",
                ALLOW_CALLS,
            ),
            _ if self.is_forbidden() => (
                "usot cannot send a passphrase. Run it on the editor's machine, or add this one to \
                 AllowlistedClients in Remote Control's settings.",
                &[],
            ),
            _ if self.is_absent() => (
                "Check that it is Unreal, with the UE Shed plugins enabled: UEShedObservatory, and \
                 UEShedCore to control play. They come as source for Unreal 5.7 or later, and need \
                 Visual Studio 2022 with its C++ workload.",
                &[],
            ),
            Self::Contract(error) if error.path() == "$.producerKind" => (ONLY_THE_EDITOR, &[]),
            _ => (
                "Check that it is Unreal, with the UE Shed plugins enabled, and that they and usot \
                 are up to date.",
                &[],
            ),
        };
        let message = match self {
            Self::Unreachable(why) => format!("The editor does not answer ({why})."),
            _ => format!("The call failed: {}.", format!("{self}").trim_end_matches('.')),
        };
        Failure { paste, ..Failure::new(message, recovery) }
    }
}

pub(super) fn lacks(capability: &str, plugin: &str) -> Failure {
    Failure::new(
        format!("The editor lacks the capability {capability}."),
        format!("Enable or update the {plugin} plugin, and restart the editor. {ONLY_THE_EDITOR}"),
    )
}

pub(super) fn incompatible(error: impl core::fmt::Display) -> Failure {
    let recovery =
        "Check that the UE Shed plugins are enabled, and that they and usot are up to date.";
    Failure::new(format!("The editor cannot be observed: {error}."), recovery)
}

pub(super) fn slow(reached: Duration, asked: Duration) -> Failure {
    let [reached, asked] = [reached, asked].map(|period| period.as_secs_f64().recip());
    let message = format!("Only {reached:.1} samples come in a second, of {asked:.0} asked for.");
    let recovery = "An editor in the background is throttled to 3 frames a second. Turn off \"Use \
        Less CPU when in Background\" in its preferences, or try these lines in \
        Config/DefaultEditorSettings.ini:";
    Failure { paste: NO_THROTTLE, ..Failure::new(message, recovery) }
}

pub(super) fn busy(pipe_name: &str) -> Failure {
    Failure::new(
        format!("Another program is observing this editor, so its pipe {pipe_name} is busy."),
        "An editor has only one observation: close that program, such as UE Shed's Workbench or \
         another usot, and try again.",
    )
}
