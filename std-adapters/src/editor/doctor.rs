//! Trying each step of the set-up, in order.

use std::fmt;
use std::time::{Duration, Instant};

use usot_alloc::pose::{Step, Timed};

use super::client::advise;
use super::{
    CallError, Editor, EditorError, Event, Failure, LookupError, ObservationOptions, Observer,
    Reply, Request, State,
};

/// How long the editor may take to notice that its last observer has died: a sample at the slowest
/// cadence, and a throttled frame.
const NOTICE: Duration = Duration::from_millis(1500);
/// A second of a stream, or three of polling.
const ENOUGH_SAMPLES: u64 = 30;
/// Time to give up on the pipe, and then to find polling slow.
const LONGEST_TRIAL: Duration = Duration::from_secs(20);
const GLANCE: Duration = Duration::from_millis(100);

/// A step of the set-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SetupStep {
    /// Remote Control answers.
    Server,
    /// It allows the calls.
    Calls,
    /// The plugins are enabled.
    Plugins,
    /// A map with actors is open.
    World,
    /// No other program is observing.
    Observer,
    /// Samples come, through the pipe or else by polling.
    Pipe,
    /// They come at about the rate asked for.
    Rate,
}

impl fmt::Display for SetupStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// How far an editor is set up for observing.
///
/// ```
/// # #[cfg(feature = "sim")] {
/// use usot_std::editor::*;
///
/// let simulator = Simulator::start(SimulatorOptions::default().with_quirks(&[Quirk::RefusedCalls]))?;
/// let (step, failure) = Checkup::run(&[simulator.url()])?.failed.unwrap();
/// assert_eq!(step, SetupStep::Calls);
/// assert!(failure.recovery.contains("DefaultRemoteControl.ini"));
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkup {
    /// The steps that passed, in order, each with what was found.
    pub passed: Vec<(SetupStep, String)>,
    /// The first that did not, and how to mend it. `None` means that poses can be had.
    pub failed: Option<(SetupStep, Failure)>,
}

type Verdict = Result<(), (SetupStep, Failure)>;

impl Checkup {
    /// Examines the editor at the first of `urls` that answers. It changes nothing in the project,
    /// and observes for some seconds only if nobody else does. The one error is a text that is no URL.
    pub fn run(urls: &[&str]) -> Result<Self, EditorError> {
        Self::run_with(urls, |_| {})
    }

    /// The same, and shows `prepare` the observer as it starts, as for
    /// [`stop_on_ctrl_c`](Observer::stop_on_ctrl_c).
    pub fn run_with(urls: &[&str], prepare: impl FnOnce(&Observer)) -> Result<Self, EditorError> {
        let mut checkup = Self { passed: Vec::new(), failed: None };
        let verdict = match Editor::connect_to_any(urls) {
            Ok(editor) => checkup.examine(editor, prepare),
            Err(EditorError::Call { url, error }) => {
                let step = blamed(&error, SetupStep::Plugins);
                checkup.pass_calls(&url);
                Err((step, advise(&url, &error)))
            }
            Err(error) => return Err(error),
        };
        checkup.failed = verdict.err();
        if let Some((failed, _)) = checkup.failed {
            checkup.passed.retain(|(step, _)| *step < failed);
        }
        Ok(checkup)
    }

    fn pass(&mut self, step: SetupStep, finding: impl Into<String>) {
        self.passed.push((step, finding.into()));
    }

    fn pass_calls(&mut self, url: &str) {
        self.pass(SetupStep::Server, format!("Remote Control answers at {url}"));
        self.pass(SetupStep::Calls, "none was forbidden");
    }

    fn examine(&mut self, editor: Editor, prepare: impl FnOnce(&Observer)) -> Verdict {
        self.pass_calls(editor.url());
        self.check_plugins(&editor)?;
        self.check_world(&editor)?;
        check_free(&editor)?;
        self.pass(SetupStep::Observer, "no other program is observing");
        self.observe(editor, prepare)
    }

    fn check_plugins(&mut self, editor: &Editor) -> Verdict {
        let manifest = editor.manifest();
        manifest.check(&Request::Snapshot).map_err(|failure| (SetupStep::Plugins, failure))?;
        // Poses can be had without play control, so its absence is only told.
        let finding = match editor.play_state().map_err(at(SetupStep::Plugins)) {
            Ok(_) => "UEShedObservatory and UEShedCore are enabled".into(),
            Err((_, why)) => {
                format!("actors can be observed, but play cannot be controlled. {why}")
            }
        };
        self.pass(SetupStep::Plugins, finding);
        Ok(())
    }

    fn check_world(&mut self, editor: &Editor) -> Verdict {
        let catalog = editor.catalog().map_err(at(SetupStep::World))?;
        if catalog.actors.is_empty() {
            let message = format!("{} has no actor that can be followed.", catalog.map_path);
            let recovery = format!("Open a map, and place one. {}.", LookupError::WHY_LEFT_OUT);
            return Err((SetupStep::World, Failure::new(message, recovery)));
        }
        let finding = format!("{} has {} actors", catalog.map_path, catalog.actors.len());
        self.pass(SetupStep::World, finding);
        Ok(())
    }

    fn observe(&mut self, editor: Editor, prepare: impl FnOnce(&Observer)) -> Verdict {
        let options = ObservationOptions::default();
        let (sender, packets) = std::sync::mpsc::channel();
        let count = move |timed: Timed| {
            if matches!(timed.step, Step::Packet(..)) {
                let _ = sender.send(());
            }
        };
        let (observer, start) = (Observer::start(editor, options, count), Instant::now());
        prepare(&observer);
        let (mut first, mut samples, mut slow) = (None, 0, None);
        while samples < ENOUGH_SAMPLES && slow.is_none() && start.elapsed() < LONGEST_TRIAL {
            if packets.recv_timeout(GLANCE).is_ok() {
                samples += u64::from(first.is_some());
                first.get_or_insert_with(Instant::now);
            }
            if let State::Failed(failure) = observer.state() {
                return Err((SetupStep::Pipe, failure));
            }
            slow = observer.drain_events().into_iter().find_map(|event| match event {
                Event::Slow(failure) => Some(failure),
                _ => None,
            });
        }
        self.pass(
            SetupStep::Pipe,
            match observer.state() {
                State::Polling(fallback) => format!("polling, at up to 10 Hz, because {fallback}"),
                _ => "the editor streams".into(),
            },
        );
        match (slow, first) {
            (Some(failure), _) => Err((SetupStep::Rate, failure)),
            (None, Some(since)) if samples >= ENOUGH_SAMPLES => {
                let (hz, asked) =
                    (samples as f64 / since.elapsed().as_secs_f64(), options.cadence.hz());
                self.pass(
                    SetupStep::Rate,
                    format!("{hz:.0} samples a second, of {asked} asked for"),
                );
                Ok(())
            }
            (None, _) => {
                let message = format!("Only {samples} samples came in {LONGEST_TRIAL:?}.");
                let step = if first.is_some() { SetupStep::Rate } else { SetupStep::Pipe };
                Err((
                    step,
                    Failure::new(message, "Look for a dialog or a long task in the editor."),
                ))
            }
        }
    }
}

/// Only asks, since even a failed try at the pipe shows at its server.
fn check_free(editor: &Editor) -> Verdict {
    let start = Instant::now();
    // A plugin that has no status has no observation. Any other trouble shows in the next step.
    while let Ok(Reply::Status(status)) = editor.call(&Request::Status)
        && let Err(failure) = status.check_free()
    {
        if start.elapsed() >= NOTICE {
            return Err((SetupStep::Observer, failure));
        }
        std::thread::sleep(GLANCE);
    }
    Ok(())
}

/// The step that a failed call points to, which may be before the one that made it.
fn blamed(error: &CallError, step: SetupStep) -> SetupStep {
    match error {
        CallError::Unreachable(_) => SetupStep::Server,
        _ if error.is_forbidden() => SetupStep::Calls,
        _ if error.is_absent() => SetupStep::Plugins,
        _ => step,
    }
}

fn at(step: SetupStep) -> impl Fn(EditorError) -> (SetupStep, Failure) {
    move |error| match error {
        EditorError::Call { url, error } => (blamed(&error, step), advise(&url, &error)),
        EditorError::Failed(failure) => (step, failure),
        error => (step, Failure::new(error.to_string(), "")),
    }
}
