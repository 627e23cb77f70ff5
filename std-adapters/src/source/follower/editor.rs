//! The steps of an editor.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, sync_channel};

use usot_alloc::pose::Step;
use usot_alloc::time::Instant;

use crate::editor::{Editor, Entry, Observation, ObservationOptions, Observer, State};
use crate::source::notice::Notice;
use crate::source::steps::Steps;
use crate::transport::connection::TICK;

/// Four seconds at 60 Hz. The editor is never kept waiting: beyond this, steps are lost, and the
/// level doubts what they may have held.
const BACKLOG: usize = 256;

#[derive(Debug)]
pub(super) struct EditorFeed {
    pub(super) observer: Observer,
    steps: Receiver<(Step, Instant)>,
}

impl EditorFeed {
    pub(super) fn new(editor: Editor, options: ObservationOptions) -> Self {
        let ((sender, steps), mut observation) = (sync_channel(BACKLOG), Observation::new(options));
        observation.set_journal(move |entry, time| {
            let step = match entry {
                Entry::Packet(packet) => Step::Packet((*packet).into()),
                Entry::Catalog(level) => {
                    match level.tracker().epoch().zip(level.shared_catalog()) {
                        Some((epoch, catalog)) => Step::Catalog(epoch, catalog),
                        None => Step::Stale,
                    }
                }
                _ => Step::Stale,
            };
            let _ = sender.try_send((step, time));
        });
        Self { observer: Observer::drive(editor, observation), steps }
    }

    /// Waits at most 10 ms. Says whether more can come.
    pub(super) fn read(&mut self, steps: &mut Steps, notices: &mut VecDeque<Notice>) -> bool {
        let has_failed = matches!(self.observer.state(), State::Failed(_));
        let first = self.steps.recv_timeout(TICK).ok();
        for (step, time) in first.into_iter().chain(self.steps.try_iter()) {
            steps.push(step, 0, Some(time));
        }
        notices.extend(self.observer.drain_events(usize::MAX).into_iter().map(Notice::Editor));
        !has_failed
    }
}
