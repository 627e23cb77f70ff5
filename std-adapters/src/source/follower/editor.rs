//! The steps of an editor.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

use usot_alloc::pose::{Doubt, Step, Timed};
use usot_alloc::time::Instant;

use super::steps::Steps;
use crate::editor::{Editor, ObservationOptions, Observer, State};
use crate::source::notice::Notice;
use crate::transport::connection::TICK;

/// Four seconds at 60 Hz. The editor is never kept waiting: beyond this, steps are left out
/// until a new catalog.
const BACKLOG: usize = 256;
const LONG_LATE: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(super) struct EditorFeed {
    pub(super) observer: Observer,
    steps: Receiver<Timed>,
    needs_catalog: Arc<AtomicBool>,
    late_since: Option<Instant>,
    /// What the observer was last told to look for.
    wanted: Option<Vec<String>>,
}

impl EditorFeed {
    pub(super) fn new(editor: Editor, options: ObservationOptions) -> Self {
        let (sender, steps) = sync_channel(BACKLOG);
        let needs_catalog = Arc::<AtomicBool>::default();
        let has_overflowed = Arc::clone(&needs_catalog);
        let mut is_skipping = false;
        let write = move |timed: Timed| {
            if !is_skipping || matches!(timed.step, Step::Catalog(..)) {
                is_skipping = sender.try_send(timed).is_err();
                has_overflowed.store(is_skipping, Relaxed);
            }
        };
        Self {
            observer: Observer::start(editor, options, write),
            steps,
            needs_catalog,
            late_since: None,
            wanted: None,
        }
    }

    /// An editor's clock stops while its machine sleeps, and all its packets are late from then on. A
    /// new catalog is a reply, and so shows afresh what time it is there.
    pub(super) fn mind_lateness(&mut self, doubt: Option<Doubt>, now: Instant) {
        self.late_since = (doubt == Some(Doubt::Late)).then(|| self.late_since.unwrap_or(now));
        if self.late_since.take_if(|since| now > *since + LONG_LATE).is_some() {
            self.observer.renew_catalog();
        }
    }

    pub(super) fn look_for(&mut self, names: &[String]) {
        if self.wanted.as_deref() != Some(names) {
            self.observer.look_for(self.wanted.insert(names.into()));
        }
    }

    /// Waits at most 10 ms. Says whether more can come.
    pub(super) fn read(&mut self, steps: &mut Steps, notices: &mut VecDeque<Notice>) -> bool {
        let has_failed = matches!(self.observer.state(), State::Failed(_));
        steps.live.extend(self.steps.recv_timeout(TICK).into_iter().chain(self.steps.try_iter()));
        if self.needs_catalog.swap(false, Relaxed) {
            self.observer.renew_catalog();
        }
        notices.extend(self.observer.drain_events().into_iter().map(Notice::Editor));
        !has_failed
    }
}
