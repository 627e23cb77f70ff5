//! The thread of a hub, and the handle to it.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use usot_alloc::pose::{RelayNote, Step};

use super::copier::Turn;
use super::outlet::Outlet;
use super::view::{HubSummary, Outcome, View};
use crate::peers::Glance;
use crate::source::{Event, Follower, Notice};
use crate::transport::Endpoint;
use crate::transport::connection::TICK;

/// How long the last bytes may take once it is time to stop.
const GRACE: Duration = Duration::from_secs(1);
const GLANCE: Duration = Duration::from_secs(1);
const VIEW_WAIT: Duration = Duration::from_millis(100);
/// A paced source that has waited this long for an output does not hurry to make it up.
const LONG_WAIT: Duration = Duration::from_millis(250);

#[derive(Debug, Default)]
struct Shared {
    is_stopping: AtomicBool,
    is_view_wanted: AtomicBool,
    position: AtomicU64,
    view: Mutex<Arc<View>>,
    has_viewed: Condvar,
}

/// A [`Hub`](super::Hub) at work on threads of its own. Dropping it stops it.
#[derive(Debug)]
pub struct Running {
    shared: Arc<Shared>,
    notices: Receiver<Notice>,
    thread: Option<JoinHandle<HubSummary>>,
}

impl Running {
    pub(super) fn start(
        follower: Follower,
        outlets: Vec<Outlet>,
        channel: (SyncSender<Notice>, Receiver<Notice>),
    ) -> Self {
        let shared = Arc::<Shared>::default();
        let (notices, receiver) = channel;
        let thread = HubThread {
            follower,
            outlets,
            shared: Arc::clone(&shared),
            notices,
            told: HashSet::new(),
            withheld: HashSet::new(),
            glanced: Instant::now(),
            has_begun: false,
            has_failed: false,
        };
        Self { shared, notices: receiver, thread: Some(std::thread::spawn(move || thread.run())) }
    }

    /// The next notice, as soon as there is one or `timeout` has passed. A live source never waits
    /// for these to be read, and beyond 1,024 they are lost.
    pub fn notice(&self, timeout: Duration) -> Option<Notice> {
        match self.notices.recv_timeout(timeout) {
            Err(RecvTimeoutError::Disconnected) => None,
            notice => notice.ok(),
        }
    }

    /// Whether the source has ended, or the hub was stopped, and the outputs are closed.
    pub fn has_ended(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// The level and the peers as they are now, or as they last were if the hub is busy or has ended.
    pub fn view(&self) -> Arc<View> {
        let mut view = self.shared.view.lock();
        if !self.has_ended() {
            self.shared.is_view_wanted.store(true, Relaxed);
            self.shared.has_viewed.wait_for(&mut view, VIEW_WAIT);
        }
        Arc::clone(&view)
    }

    /// How many bytes of a stream have been read.
    pub fn position(&self) -> u64 {
        self.shared.position.load(Relaxed)
    }

    /// Stops reading. The outputs get a second to take what they have been given.
    pub fn stop(&self) {
        self.shared.is_stopping.store(true, Relaxed);
    }

    /// Waits for the end, and gives `report` every notice that is left.
    pub fn finish(mut self, mut report: impl FnMut(Notice)) -> HubSummary {
        while !self.has_ended() {
            self.notice(TICK).into_iter().for_each(&mut report);
        }
        self.notices.try_iter().for_each(report);
        let joined = self.thread.take().expect("only this takes the thread").join();
        joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop();
        while !self.has_ended() {
            self.notice(TICK);
        }
    }
}

struct HubThread {
    follower: Follower,
    outlets: Vec<Outlet>,
    shared: Arc<Shared>,
    notices: SyncSender<Notice>,
    /// Each peer's relay has the same to say.
    told: HashSet<String>,
    /// The actors that were last said not to be sent.
    withheld: HashSet<String>,
    /// When the peers were last recorded.
    glanced: Instant,
    has_begun: bool,
    has_failed: bool,
}

impl HubThread {
    fn run(mut self) -> HubSummary {
        let error = self.follow().err();
        if error.is_none() && (self.has_begun || !self.has_failed) {
            self.outlets.iter_mut().for_each(|outlet| outlet.take(Turn::End, &self.follower));
            self.tell_notes();
            self.drain();
        }
        self.show();
        let outcome = |outlet: Outlet| Outcome {
            stats: outlet.stats(),
            is_empty: outlet.is_empty(),
            endpoint: outlet.output.endpoint,
            error: outlet.error,
        };
        HubSummary {
            follower: self.follower,
            error,
            outputs: self.outlets.into_iter().map(outcome).collect(),
        }
    }

    fn is_stopping(&self) -> bool {
        self.shared.is_stopping.load(Relaxed)
    }

    fn follow(&mut self) -> io::Result<()> {
        let mut has_stopped = false;
        loop {
            let has_no_use =
                !self.outlets.is_empty() && self.outlets.iter().all(|it| it.error.is_some());
            if has_no_use {
                return Ok(());
            }
            if self.is_stopping() && !std::mem::replace(&mut has_stopped, true) {
                self.follower.stop()?;
            }
            self.wait_for_outputs();
            match self.follower.advance()? {
                Some(Event::Step(timed)) => self.give(Turn::Step(&timed)),
                Some(Event::Notice(notice)) => {
                    self.has_failed |= notice.is_fault();
                    self.tell(notice);
                }
                Some(Event::Idle) => {
                    self.tend();
                    self.give(Turn::Pause);
                }
                None => break,
            }
        }
        let is_relaying = self.outlets.iter().any(|outlet| outlet.is_relay);
        if let Some(source @ Endpoint::Tcp(_)) =
            self.follower.endpoint().filter(|_| is_relaying && !has_stopped)
        {
            self.tell(Notice::Lost(source.clone(), "it has closed the connection".into()));
        }
        Ok(())
    }

    fn give(&mut self, turn: Turn<'_>) {
        self.has_begun |= matches!(turn, Turn::Step(timed) if !matches!(timed.step, Step::Damage));
        self.outlets.iter_mut().for_each(|outlet| outlet.take(turn, &self.follower));
        self.tell_notes();
    }

    fn tend(&mut self) {
        let has_others = self.outlets.len() > 1;
        for outlet in
            self.outlets.iter_mut().filter(|outlet| outlet.error.is_none() || !outlet.is_reported)
        {
            outlet.tend();
            if let Some(error) = outlet.error.as_ref().filter(|_| has_others) {
                outlet.is_reported = true;
                let _ = self
                    .notices
                    .try_send(Notice::Failed(outlet.output.endpoint.clone(), error.to_string()));
            }
        }
        if self.glanced.elapsed() >= GLANCE && self.outlets.iter().any(|it| !it.is_latest()) {
            self.record_peers();
        }
        self.shared.position.store(self.follower.position(), Relaxed);
        if self.shared.is_view_wanted.swap(false, Relaxed) {
            self.show();
        }
    }

    fn record_peers(&mut self) {
        self.glanced = Instant::now();
        let relays =
            self.outlets.iter().filter(|it| it.is_latest() && it.output.endpoint.is_live());
        let glance = Glance { peers: relays.flat_map(Outlet::peers).map(|it| it.health).collect() };
        if !glance.peers.is_empty() {
            self.outlets.iter_mut().for_each(|outlet| outlet.record(&glance, &self.follower));
        }
    }

    /// A source that can wait does so for an output that leaves nothing out. A file that is not
    /// paced waits for any, and one that is for each to have a peer.
    fn wait_for_outputs(&mut self) {
        let Some(source) = self.follower.endpoint() else { return };
        let can_wait = !source.is_live() || self.outlets.len() == 1;
        let (is_paced, began) = (self.follower.options().speed.is_some(), Instant::now());
        let is_hurried = !is_paced && !self.follower.options().is_live;
        let is_ready = |outlet: &Outlet, has_begun: bool| match outlet.is_latest() {
            false => !can_wait || outlet.has_caught_up(),
            true if is_hurried => outlet.has_caught_up(),
            true => has_begun || !is_paced || outlet.has_peer(),
        };
        while !self.is_stopping() && !self.outlets.iter().all(|it| is_ready(it, self.has_begun)) {
            if !self.outlets.iter().all(Outlet::has_peer) {
                std::thread::sleep(TICK / 5);
            }
            self.tend();
            self.give(Turn::Pause);
        }
        if began.elapsed() > LONG_WAIT {
            self.follower.resume();
        }
    }

    /// Only an output that leaves nothing out may take as long as it likes.
    fn drain(&mut self) {
        let options = self.follower.options();
        let is_hurried = options.speed.is_none() && !options.is_live;
        let mut deadline = None;
        for at in 0..self.outlets.len() {
            loop {
                let is_stopping = self.is_stopping();
                let outlet = &mut self.outlets[at];
                if !outlet.has_peer() {
                    outlet.tend();
                }
                outlet.close();
                let has_ended = outlet.has_ended();
                if has_ended && (outlet.has_peer() || outlet.is_latest() || is_stopping) {
                    break;
                } else if has_ended {
                    std::thread::sleep(TICK);
                }
                let is_disk = outlet.output.endpoint.destination().is_some();
                let is_limited = is_stopping && !is_disk || outlet.is_latest() && !is_hurried;
                if is_limited && Instant::now() > *deadline.get_or_insert(Instant::now() + GRACE) {
                    break;
                }
            }
        }
    }

    fn tell(&self, notice: Notice) {
        if self.follower.options().is_live {
            let _ = self.notices.try_send(notice);
        } else {
            let _ = self.notices.send(notice);
        }
    }

    fn tell_notes(&mut self) {
        let mut notes = Vec::new();
        for outlet in &mut self.outlets {
            notes.extend(outlet.notes.drain(..).map(|note| match note {
                RelayNote::WrongKey => Notice::WrongKey(outlet.output.endpoint.clone()),
                note => Notice::Relay(note),
            }));
        }
        for note in notes {
            let is_news = match &note {
                Notice::Relay(RelayNote::Doubted(name, _) | RelayNote::OutOfReach(name)) => {
                    self.withheld.insert(name.clone())
                }
                Notice::Relay(RelayNote::Resumed(name)) => self.withheld.remove(name),
                _ => self.told.len() < 1000 && self.told.insert(note.to_string()),
            };
            if is_news {
                self.tell(note);
            }
        }
    }

    fn show(&mut self) {
        let follower = &self.follower;
        #[cfg(feature = "editor")]
        let is_polling = follower
            .observer()
            .is_some_and(|it| matches!(it.state(), crate::editor::State::Polling(_)));
        #[cfg(not(feature = "editor"))]
        let is_polling = false;
        let view = View {
            level: follower.level().clone(),
            now: follower.now(),
            discarded_bytes: follower.discarded_bytes(),
            is_polling,
            peers: self.outlets.iter().flat_map(Outlet::peers).collect(),
        };
        *self.shared.view.lock() = Arc::new(view);
        self.shared.has_viewed.notify_all();
    }
}
