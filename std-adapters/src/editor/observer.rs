//! An [`Observation`], driven by threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use usot_alloc::time::Instant;

use super::pipe::Served;
use super::{
    Action, Cadence, Editor, EditorError, Event, Failure, Focus, Level, Observation,
    ObservationOptions, ObservationStats, State,
};
use crate::system::Clock;

#[derive(Debug)]
struct Shared {
    /// It is held only for library code that does not wait, so the pipe is never stalled.
    observation: Mutex<Observation>,
    changed: Condvar,
    clock: Clock,
}

impl Shared {
    fn update(&self, change: impl FnOnce(&mut Observation, Instant)) {
        change(&mut self.observation.lock(), self.clock.now());
        self.changed.notify_all();
    }

    fn take(&self, bytes: Option<&[u8]>) {
        self.update(|observation, now| match bytes {
            Some(bytes) => observation.handle_bytes(bytes, now),
            None => observation.handle_closed(now),
        });
    }

    /// `None` once the observation has ended.
    fn next_action(&self) -> Option<Action> {
        let mut observation = self.observation.lock();
        loop {
            let (now, before) = (self.clock.now(), progress(&observation));
            let action = observation.poll_action(now);
            if progress(&observation) != before || observation.has_ended() {
                self.changed.notify_all();
            }
            if action.is_some() || observation.has_ended() {
                return action;
            }
            let wait = observation.deadline().map_or(Duration::MAX, |due| due.duration_since(now));
            self.changed.wait_for(&mut observation, wait);
        }
    }

    fn control(self: Arc<Self>, editor: &Editor) {
        let mut pipe = None;
        while let Some(action) = self.next_action() {
            match action {
                // This thread stays free to age the table while the editor hangs.
                Action::Call(request) => {
                    let (shared, editor) = (Arc::clone(&self), editor.clone());
                    std::thread::spawn(move || {
                        let result = editor.call(&request);
                        shared.update(|observation, now| observation.handle_reply(result, now));
                    });
                }
                Action::Bind(name) => {
                    drop(pipe.take());
                    let shared = Arc::clone(&self);
                    let take = move |bytes: Option<&[u8]>| shared.take(bytes);
                    let result = Served::bind(&name, editor.is_on_this_machine(), take);
                    let result = result.map(|served| pipe = Some(served));
                    self.update(|observation, now| observation.handle_bound(result, now));
                }
                Action::Unbind => pipe = None,
            }
        }
    }
}

/// A number that rises whenever the table or its status changes.
fn progress(observation: &Observation) -> u64 {
    let stats = observation.stats();
    observation.level().tracker().stats().packets + stats.catalogs + stats.stale
}

/// Keeps a [`Level`] current in the background, by streaming if it can and by polling if not.
///
/// Read the table whenever you like: a slow reader misses tables and old events, and never stalls
/// the editor. Dropping the observer stops the observation.
///
/// ```
/// # #[cfg(feature = "sim")] {
/// use std::time::Duration;
/// use usot_std::editor::*;
///
/// # let simulator = Simulator::start(SimulatorOptions::default())?;
/// # let editor = Editor::connect(simulator.url())?;
/// let observer = Observer::start(editor, ObservationOptions::default());
/// for _ in 0..3 {
///     match observer.wait(Duration::from_secs(10))?.pose_of("Drone3") {
///         Ok(pose) => println!("{pose}"),
///         Err(why) => println!("{why}"),
///     }
/// }
/// assert!(observer.stats().catalogs > 0);
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Observer {
    editor: Editor,
    shared: Arc<Shared>,
    seen: AtomicU64,
    control: Option<JoinHandle<()>>,
}

impl Observer {
    /// Begins to negotiate, and returns at once.
    pub fn start(editor: Editor, options: ObservationOptions) -> Self {
        Self::drive(editor, Observation::new(options))
    }

    pub(crate) fn drive(editor: Editor, observation: Observation) -> Self {
        let shared = Arc::new(Shared {
            observation: Mutex::new(observation),
            changed: Condvar::new(),
            clock: Clock::start(),
        });
        let (theirs, caller) = (Arc::clone(&shared), editor.clone());
        let control = std::thread::spawn(move || theirs.control(&caller));
        Self { editor, shared, seen: AtomicU64::new(0), control: Some(control) }
    }

    /// A copy of the latest table.
    pub fn level(&self) -> Level {
        self.shared.observation.lock().level().clone()
    }

    /// The latest table, as soon as it is newer than the one that this gave last, or the time is
    /// up. It fails once the observation has given up.
    pub fn wait(&self, timeout: Duration) -> Result<Level, Failure> {
        let is_old = |observation: &mut Observation| {
            progress(observation) == self.seen.load(Ordering::Relaxed) && !observation.has_ended()
        };
        let mut observation = self.shared.observation.lock();
        self.shared.changed.wait_while_for(&mut observation, is_old, timeout);
        self.seen.store(progress(&observation), Ordering::Relaxed);
        match observation.state() {
            State::Failed(failure) => Err(failure.clone()),
            _ => Ok(observation.level().clone()),
        }
    }

    /// What the observation is doing, or why it has given up.
    pub fn state(&self) -> State {
        self.shared.observation.lock().state().clone()
    }

    /// Its counters.
    pub fn stats(&self) -> ObservationStats {
        self.shared.observation.lock().stats()
    }

    /// Takes up to `max` events, oldest first. The latest 64 are kept.
    pub fn drain_events(&self, max: usize) -> Vec<Event> {
        self.shared.observation.lock().drain_events(max).collect()
    }

    /// Changes the cadence, in the background.
    pub fn set_cadence(&self, cadence: Cadence) {
        self.shared.update(|observation, _| observation.set_cadence(cadence));
    }

    /// Points the viewport at an actor, as [`Editor::focus`] does, but with no snapshot if the
    /// catalog is current.
    pub fn focus(&self, name: &str, bring_to_front: bool) -> Result<Focus, EditorError> {
        let level = self.level();
        let current =
            level.catalog().filter(|_| level.status() == usot_alloc::stream::Status::Live);
        match current.and_then(|catalog| catalog.find(name).ok()) {
            Some((_, actor)) => self.editor.focus_path(actor.path.clone(), bring_to_front),
            None => self.editor.focus(name, bring_to_front),
        }
    }

    /// The editor, for commands.
    pub fn editor(&self) -> &Editor {
        &self.editor
    }

    /// Makes Ctrl-C stop the observation, and then end the process with status 130.
    ///
    /// A process has one such handler. This fails if the `ctrlc` crate has set it, and replaces any
    /// other. So if yours has its own, drop the observer there instead.
    pub fn stop_on_ctrl_c(&self) -> std::io::Result<()> {
        let shared = Arc::downgrade(&self.shared);
        let stop = move || {
            if let Some(shared) = shared.upgrade() {
                shared.update(|observation, _| observation.stop());
                shared.changed.wait_while(&mut shared.observation.lock(), |it| !it.has_ended());
            }
            std::process::exit(130);
        };
        // `try_set_handler` would fail under `nohup` or `&`, which leave a signal ignored.
        ctrlc::set_handler(stop).map_err(std::io::Error::other)
    }
}

impl Drop for Observer {
    fn drop(&mut self) {
        self.shared.update(|observation, _| observation.stop());
        self.control.take().map(JoinHandle::join);
    }
}
