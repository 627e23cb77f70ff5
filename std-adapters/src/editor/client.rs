//! The Remote Control client.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{
    CallError, Catalog, Command, CommandResponse, Failure, Focus, LookupError, Manifest, Outcome,
    PlayState, PlayView, RejectionCode, Reply, Request,
};
use crate::json;
use crate::net::http;

/// Why something asked of an [`Editor`] was not done. Each says what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditorError {
    /// The text is no URL of an editor.
    #[error("{url:?} is not the URL of an editor: {reason}.")]
    Url {
        /// The text.
        url: String,
        /// What was expected.
        reason: &'static str,
    },
    /// A call brought no reply. [`CallError::is_retryable`] says whether to make it again.
    #[error("{}", advise(url, error))]
    Call {
        /// Where it went.
        url: String,
        /// What happened.
        error: CallError,
    },
    /// A plugin is missing, or could not do it.
    #[error(transparent)]
    Failed(#[from] Failure),
    /// The name is not that of one actor.
    #[error(transparent)]
    Lookup(#[from] LookupError),
    /// The editor rejected a command, or play ended before it ran. This is its last word.
    #[error("{}", explain(.0))]
    NotDone(Box<CommandResponse>),
    /// The session is still starting or stopping.
    #[error("The play session is still {0}. Look for a dialog in the editor.")]
    Unsettled(PlayState),
}

pub(super) fn advise(url: &str, error: &CallError) -> Failure {
    let mut advice = error.advice();
    advice.message = match error {
        CallError::Unreachable(why) => format!("No editor answers at {url} ({why})."),
        _ => format!("The call to {url} failed: {}.", error.to_string().trim_end_matches('.')),
    };
    advice
}

fn explain(response: &CommandResponse) -> String {
    match &response.outcome {
        Outcome::Rejected { code, message, recovery } => {
            let advice = match code {
                RejectionCode::Unavailable => " Play needs an open map and a level viewport.",
                _ => "",
            };
            format!("{} was rejected ({code}): {message} {recovery}{advice}", response.command)
        }
        _ => "Play ended before it ran. Look in the editor's log.".into(),
    }
}

/// One Unreal Editor, reached through Remote Control. Clones share what they know of it.
///
/// ```
/// # #[cfg(feature = "sim")] {
/// use std::time::Duration;
/// use usot_std::editor::*;
///
/// # let simulator = Simulator::start(SimulatorOptions::default())?;
/// # let url = simulator.url();
/// let editor = Editor::connect(url)?;
/// assert!(matches!(editor.command(Command::Pause), Err(EditorError::NotDone(_))));
///
/// let response = editor.perform(Command::StartPlay, Duration::from_secs(30))?;
/// assert_eq!(response.state.phase(), Some(Phase::Running));
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Editor {
    client: http::Client,
    manifest: Arc<Mutex<Manifest>>,
}

impl Editor {
    /// Where a UE Shed project listens unless it is told otherwise.
    pub const DEFAULT_URL: &'static str = "http://127.0.0.1:30001";
    /// Where an editor is looked for: there, and then at Unreal's own port.
    pub const USUAL_URLS: [&'static str; 2] = [Self::DEFAULT_URL, "http://127.0.0.1:30010"];
    /// The environment variable that names another place.
    pub const URL_VARIABLE: &'static str = "UE_SHED_REMOTE_CONTROL_ENDPOINT";

    /// Reads the manifest of the editor at `url`. Each call may take 10 seconds. A proxy from the
    /// environment is used, but never for loopback. An editor without `UEShedCore` can be observed,
    /// but not told to play.
    pub fn connect(url: &str) -> Result<Self, EditorError> {
        Self::connect_with_timeout(url, Duration::from_secs(10))
    }

    /// Like [`connect`](Self::connect), with another time for each call.
    pub fn connect_with_timeout(url: &str, timeout: Duration) -> Result<Self, EditorError> {
        let client = http::Client::new(url, timeout)
            .map_err(|reason| EditorError::Url { url: url.into(), reason })?;
        let editor = Self { client, manifest: Arc::default() };
        match editor
            .call(&Request::Manifest)
            .map(drop)
            .or_else(|error| editor.do_without_core(error))
        {
            Ok(()) => Ok(editor),
            Err(error) => Err(EditorError::Call { url: editor.url().into(), error }),
        }
    }

    /// Connects to the first of `urls` at which anything answers, such as [`USUAL_URLS`](Self::USUAL_URLS).
    pub fn connect_to_any(urls: &[&str]) -> Result<Self, EditorError> {
        let mut last = CallError::Unreachable("no URL was given".into());
        for url in urls {
            match Self::connect(url) {
                Err(EditorError::Call { error: error @ CallError::Unreachable(_), .. }) => {
                    last = error
                }
                answered => return answered,
            }
        }
        Err(EditorError::Call { url: urls.join(" or "), error: last })
    }

    /// `error` is what came in place of a manifest.
    fn do_without_core(&self, error: CallError) -> Result<(), CallError> {
        match error.is_absent().then(|| self.call(&Request::Status)) {
            Some(Ok(_)) => {
                *self.manifest.lock() = Manifest::without_core();
                Ok(())
            }
            Some(Err(second)) if second.is_forbidden() => Err(second),
            _ => Err(error),
        }
    }

    /// The URL, without a trailing slash.
    pub fn url(&self) -> &str {
        self.client.base()
    }

    /// The manifest, as it was last read.
    pub fn manifest(&self) -> Manifest {
        self.manifest.lock().clone()
    }

    pub(super) fn is_on_this_machine(&self) -> bool {
        self.client.is_loopback()
    }

    /// Makes any call, once. A reply may be up to [`json::MAX_LEN`] long.
    pub fn call(&self, request: &Request) -> Result<Reply, CallError> {
        let body = request.to_json(&self.manifest.lock());
        let reply = self
            .client
            .send("PUT", Request::ROUTE, &[], Some(&body), json::MAX_LEN)
            .map_err(|failure| match failure {
                http::Failure::NotSent(why) | http::Failure::Unreachable(why) => {
                    CallError::Unreachable(why)
                }
                http::Failure::TooLarge(_) => CallError::TooLarge,
            })?;
        let reply = Reply::from_http(request, reply.status, &reply.body)?;
        if let Reply::Manifest(manifest) = &reply {
            self.manifest.lock().clone_from(manifest);
        }
        Ok(reply)
    }

    fn ask(&self, request: &Request) -> Result<Reply, EditorError> {
        self.manifest.lock().check(request)?;
        match self.call(request) {
            Ok(Reply::Failed(failure)) => Err(failure.into()),
            result => result.map_err(|error| EditorError::Call { url: self.url().into(), error }),
        }
    }

    /// Whether the editor is playing.
    pub fn play_state(&self) -> Result<PlayState, EditorError> {
        let Reply::PlayState(state) = self.ask(&Request::PlayState)? else {
            unreachable!("{FITS}")
        };
        Ok(state)
    }

    /// Starts, stops, pauses or resumes play. Starting and stopping finish later.
    pub fn command(&self, command: Command) -> Result<CommandResponse, EditorError> {
        let Reply::Command(response) = self.ask(&Request::Command(command))? else {
            unreachable!("{FITS}")
        };
        match response.outcome {
            Outcome::Rejected { .. } => Err(EditorError::NotDone(response.into())),
            _ => Ok(response),
        }
    }

    /// Sends a [`command`](Self::command), and waits for it to [`settle`](Self::settle). The response
    /// has the state by then.
    pub fn perform(
        &self,
        command: Command,
        timeout: Duration,
    ) -> Result<CommandResponse, EditorError> {
        let mut response = self.command(command)?;
        if !response.state.is_settled() {
            response.state = self.settle(timeout)?;
            if response.state == PlayState::Stopped && command != Command::Stop {
                return Err(EditorError::NotDone(response.into()));
            }
        }
        Ok(response)
    }

    /// Waits until play is neither starting nor stopping. The editor may be too busy to answer
    /// meanwhile, so calls that are safe to retry are retried.
    pub fn settle(&self, timeout: Duration) -> Result<PlayState, EditorError> {
        let (start, mut view) = (Instant::now(), PlayView::default());
        let settling = view.settled();
        loop {
            let setback = match self.play_state() {
                Ok(state) => {
                    view.update(state.clone());
                    EditorError::Unsettled(state)
                }
                Err(error) if matches!(&error, EditorError::Call { error, .. } if error.is_retryable()) => {
                    error
                }
                Err(error) => return Err(error),
            };
            match settling.poll() {
                Some(Ok(state)) => return Ok(state.clone()),
                _ if start.elapsed() >= timeout => return Err(setback),
                _ => std::thread::sleep(Duration::from_millis(50)),
            }
        }
    }

    /// The actors that can be followed. It takes a snapshot, and leaves any observation be.
    pub fn catalog(&self) -> Result<Catalog, EditorError> {
        let mut catalog = self.snapshot()?;
        catalog.actors.retain(|actor| actor.is_finite());
        Ok(catalog)
    }

    fn snapshot(&self) -> Result<Catalog, EditorError> {
        let Reply::Snapshot(_, catalog) = self.ask(&Request::Snapshot)? else {
            unreachable!("{FITS}")
        };
        Ok(catalog)
    }

    /// Points the viewport at an actor, by any name that [`Catalog::find`](super::Catalog::find)
    /// takes. It takes a snapshot to learn the actor's current path, and leaves any observation be.
    pub fn focus(&self, name: &str, bring_to_front: bool) -> Result<Focus, EditorError> {
        match self.snapshot()?.find(name) {
            Ok((_, actor)) => self.focus_path(actor.path.clone(), bring_to_front),
            // A snapshot leaves out some actors, such as hidden ones, which a path still names.
            Err(LookupError::NotFound(_)) if name.starts_with('/') => {
                self.focus_path(name.into(), bring_to_front)
            }
            Err(error) => Err(error.into()),
        }
    }

    pub(super) fn focus_path(
        &self,
        path: String,
        bring_to_front: bool,
    ) -> Result<Focus, EditorError> {
        let Reply::Focus(_, focus) = self.ask(&Request::Focus { path, bring_to_front })? else {
            unreachable!("{FITS}")
        };
        Ok(focus)
    }
}

const FITS: &str = "a reply is read as that of its request, or is an error";

impl From<EditorError> for crate::error::Error {
    fn from(error: EditorError) -> Self {
        match error {
            EditorError::Url { reason, .. } => Self::InvalidArgument(reason),
            EditorError::Call { error, .. } => error.into(),
            EditorError::Failed(failure) => failure.into(),
            EditorError::Lookup(error) => error.into(),
            EditorError::NotDone(_) => Self::Forbidden,
            EditorError::Unsettled(_) => Self::NotReady,
        }
    }
}
