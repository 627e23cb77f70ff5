//! An [`Observation`], driven by threads.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use usot_alloc::pose::Timed;
use usot_alloc::time::Instant;

use super::pipe::Served;
use super::{
    Action, Cadence, Editor, Event, Observation, ObservationOptions, ObservationStats, State,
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
            let now = self.clock.now();
            let action = observation.poll_action(now);
            if observation.has_ended() {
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

/// An observation at work in the background, by streaming if it can and by polling if not.
///
/// A `pose::Follower` of an editor has one, and gives its poses. Dropping that stops the observation.
#[derive(Debug)]
pub struct Observer {
    editor: Editor,
    shared: Arc<Shared>,
    control: Option<JoinHandle<()>>,
}

impl Observer {
    /// Begins to negotiate, and returns at once. `write` gets each step, and must not wait.
    pub(crate) fn start(
        editor: Editor,
        options: ObservationOptions,
        write: impl FnMut(Timed) + Send + 'static,
    ) -> Self {
        let mut observation = Observation::new(options);
        observation.set_journal(write);
        let shared = Arc::new(Shared {
            observation: Mutex::new(observation),
            changed: Condvar::new(),
            clock: Clock::start(),
        });
        let (theirs, caller) = (Arc::clone(&shared), editor.clone());
        let control = std::thread::spawn(move || theirs.control(&caller));
        Self { editor, shared, control: Some(control) }
    }

    /// What the observation is doing, or why it has given up.
    pub fn state(&self) -> State {
        self.shared.observation.lock().state().clone()
    }

    /// Its counters.
    pub fn stats(&self) -> ObservationStats {
        self.shared.observation.lock().stats()
    }

    /// Oldest first. The latest 64 are kept.
    pub(crate) fn drain_events(&self) -> Vec<Event> {
        self.shared.observation.lock().drain_events(usize::MAX).collect()
    }

    #[cfg(feature = "hub")]
    pub(crate) fn renew_catalog(&self) {
        self.shared.update(Observation::renew_catalog);
    }

    #[cfg(feature = "hub")]
    pub(crate) fn look_for(&self, names: &[String]) {
        self.shared.update(|observation, now| observation.look_for(names, now));
    }

    /// Begins to give the editor's observation back. Dropping this waits for that.
    pub(crate) fn stop(&self) {
        self.shared.update(|observation, _| observation.stop());
    }

    /// Changes the cadence, in the background.
    pub fn set_cadence(&self, cadence: Cadence) {
        self.shared.update(|observation, _| observation.set_cadence(cadence));
    }

    /// The editor, for commands.
    pub fn editor(&self) -> &Editor {
        &self.editor
    }

    /// Makes Ctrl-C stop the observation, and then end the process with status 130.
    ///
    /// A process has one such handler. This fails if the `ctrlc` crate has set it, and replaces any
    /// other. So if yours has its own, drop the follower there instead.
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
        self.stop();
        self.control.take().map(JoinHandle::join);
    }
}
