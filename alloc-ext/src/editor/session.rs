//! The life of a play session, for the editor that runs it and for a client that watches it.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;

use super::{Command, CommandResponse, Mode, Outcome, Phase, PlayId, PlayState, RejectionCode};
use crate::flow::{Pending, Promise, Resolver};

impl PlayState {
    /// What an editor in this state answers to `command`, unless it is unable.
    pub fn outcome_of(&self, command: Command) -> Outcome {
        use Phase::{Paused, Running, Stopping};
        let wanted = if command == Command::StartSimulate { Mode::Simulate } else { Mode::Play };
        let recovery = match (command, self) {
            (Command::StartPlay | Command::StartSimulate, Self::Stopped) => {
                return Outcome::Accepted;
            }
            (Command::StartPlay | Command::StartSimulate, Self::Active { phase, mode, .. }) => {
                match phase {
                    Stopping => "Wait until it has stopped.",
                    _ if *mode != wanted => "Stop it first.",
                    _ => return Outcome::AlreadySatisfied,
                }
            }
            (Command::Stop, Self::Stopped | Self::Active { phase: Stopping, .. })
            | (Command::Pause, Self::Active { phase: Paused, .. })
            | (Command::Resume, Self::Active { phase: Running, .. }) => {
                return Outcome::AlreadySatisfied;
            }
            (Command::Stop, _) | (_, Self::Active { phase: Running | Paused, .. }) => {
                return Outcome::Accepted;
            }
            (_, Self::Active { phase: Phase::Starting, .. }) => "Wait until it runs.",
            _ => "Start play first.",
        };
        let message = format!("The session is {self}, so {command} is not possible.");
        Outcome::Rejected { code: RejectionCode::InvalidState, message, recovery: recovery.into() }
    }

    /// Whether it is neither starting nor stopping.
    pub fn is_settled(&self) -> bool {
        !matches!(self.phase(), Some(Phase::Starting | Phase::Stopping))
    }
}

/// The authority over a play session, as the editor is.
///
/// ```
/// use usot_alloc::editor::*;
///
/// let mut session = PlaySession::default();
/// let id = || PlayId::new("first").unwrap();
/// assert_eq!(session.command(Command::StartPlay, id).state.phase(), Some(Phase::Starting));
/// assert!(matches!(session.command(Command::Pause, id).outcome, Outcome::Rejected { .. }));
/// session.settle();
/// assert_eq!(session.command(Command::Pause, id).outcome, Outcome::Accepted);
/// ```
#[derive(Clone, Debug, Default)]
pub struct PlaySession {
    state: PlayState,
}

impl PlaySession {
    /// The state now.
    pub fn state(&self) -> &PlayState {
        &self.state
    }

    /// Carries out a command. `new_id` is called only if a session starts.
    pub fn command(
        &mut self,
        command: Command,
        new_id: impl FnOnce() -> PlayId,
    ) -> CommandResponse {
        let outcome = self.state.outcome_of(command);
        match (&mut self.state, command) {
            _ if outcome != Outcome::Accepted => {}
            (PlayState::Active { phase, .. }, Command::Pause) => *phase = Phase::Paused,
            (PlayState::Active { phase, .. }, Command::Resume) => *phase = Phase::Running,
            (PlayState::Active { phase, .. }, _) => *phase = Phase::Stopping,
            (PlayState::Stopped, _) => {
                let mode =
                    if command == Command::StartSimulate { Mode::Simulate } else { Mode::Play };
                self.state = PlayState::Active { phase: Phase::Starting, mode, id: new_id() };
            }
        }
        CommandResponse::new(command, outcome, self.state.clone())
    }

    /// Finishes starting or stopping, and says whether there was anything to finish.
    pub fn settle(&mut self) -> bool {
        match &mut self.state {
            PlayState::Active { phase: phase @ Phase::Starting, .. } => *phase = Phase::Running,
            PlayState::Active { phase: Phase::Stopping, .. } => self.state = PlayState::Stopped,
            _ => return false,
        }
        true
    }
}

/// The state in which a session will come to rest.
pub type Settling = Pending<PlayState, Rc<Promise<PlayState>>>;

/// A client's view of a play session. Show it every state that the editor reports.
///
/// ```
/// use usot_alloc::editor::*;
///
/// let mut view = PlayView::default();
/// view.update(PlayState::Active { phase: Phase::Stopping, mode: Mode::Play, id: PlayId::new("a").unwrap() });
/// let settling = view.settled();
/// assert_eq!(settling.poll(), None);
/// view.update(PlayState::Stopped);
/// assert_eq!(settling.poll(), Some(Ok(&PlayState::Stopped)));
/// ```
#[derive(Debug, Default)]
pub struct PlayView {
    state: Option<PlayState>,
    waiting: Vec<Resolver<PlayState, Rc<Promise<PlayState>>>>,
}

impl PlayView {
    /// The state last reported. [`PlayState::outcome_of`] tells what a command would do in it.
    pub fn state(&self) -> Option<&PlayState> {
        self.state.as_ref()
    }

    /// Takes the state from a state response or a command response. The editor is the authority and
    /// a user may press its buttons too, so any state may follow any other.
    pub fn update(&mut self, state: PlayState) {
        self.state = Some(state);
        self.resolve();
    }

    /// Resolves once the session is known to be neither starting nor stopping.
    pub fn settled(&mut self) -> Settling {
        let (pending, resolver) = Promise::split(Rc::new(Promise::new()));
        self.waiting.push(resolver);
        self.resolve();
        pending
    }

    fn resolve(&mut self) {
        self.waiting.retain(|resolver| !resolver.is_cancelled());
        if let Some(state) = self.state.as_ref().filter(|state| state.is_settled()) {
            self.waiting.drain(..).for_each(|resolver| resolver.resolve(Ok(state.clone())));
        }
    }
}
