//! A relay's beacon.

use alloc::vec::Vec;

use usot_codec::internal::{Announcer, Update, names_of};
use usot_codec::pose::{Sender, SenderError, SenderOptions};

use super::options::{RelayOptions, RelayStats};
use crate::io::Drain;
use crate::storage::Heap;
use crate::stream::{ActorIndex, MAX_ACTORS, Pose, Tolerance};
use crate::time::Instant;

/// A pose, and when it was sampled. A relay never says [`Update::Still`]: its sender finds that out.
pub(super) type TimedUpdate = Update<(Pose, Instant)>;

#[derive(Debug)]
pub(super) struct Frames {
    options: SenderOptions,
    pub(super) sender: Sender<Heap>,
    /// By index, what the sender was last given, so that a pose at rest costs no trigonometry.
    given: Vec<Option<(Pose, bool)>>,
    pub(super) stats: RelayStats,
}

impl Frames {
    pub(super) fn new(relay: &RelayOptions) -> Result<Self, SenderError> {
        let options = SenderOptions::new()
            .with_tolerance(relay.tolerance.unwrap_or(Tolerance::EDITOR))
            .with_refresh_samples(relay.refresh_samples());
        let options = relay.mtu.map_or(options, |mtu| options.with_mtu(mtu));
        let mut sender = sender(options);
        sender.add("")?;
        Ok(Self { options, sender, given: Vec::new(), stats: RelayStats::default() })
    }

    /// A frame that the transport has begun on is cut short, and is lost like any other.
    pub(super) fn begin_run(&mut self, run: u32) {
        self.sender = sender(self.options.with_run(run));
        self.given.clear();
    }

    /// For `len` actors.
    pub(super) fn names(&mut self, len: usize) -> &mut Announcer<Heap> {
        while self.given.len() < len && self.sender.add("").is_ok() {
            self.given.push(None);
        }
        names_of(&mut self.sender)
    }

    /// Tells `refused` of each actor whose poses have just begun not to fit.
    pub(super) fn sample(
        &mut self,
        updates: &[TimedUpdate],
        time: Instant,
        mut refused: impl FnMut(usize, SenderError),
    ) {
        self.names(updates.len());
        for ((index, update), given) in (0..).map(ActorIndex).zip(updates).zip(&mut self.given) {
            match *update {
                Update::Given((pose, _)) if given.is_none_or(|(last, _)| last != pose) => {
                    let result = self.sender.set(index, &pose);
                    let did_fit = given.replace((pose, result.is_ok())).is_none_or(|(_, did)| did);
                    if let (Err(error), true) = (result, did_fit) {
                        refused(index.into(), error);
                    }
                    self.stats.records += 1;
                }
                Update::Withdrawn => _ = given.take().map(|_| self.sender.withdraw(index)),
                _ => {}
            }
        }
        let counter =
            if self.sender.is_sending() { &mut self.stats.folded } else { &mut self.stats.packets };
        *counter += 1;
        self.sender.sample_each(time, |index| match updates.get(index)? {
            Update::Given((_, time)) => Some(*time),
            Update::Withdrawn => Some(time),
            Update::Still | Update::Unknown => None,
        });
    }

    pub(super) fn reconnect(&mut self) {
        self.sender.drained(usize::MAX);
        self.sender.refresh();
    }
}

fn sender(options: SenderOptions) -> Sender<Heap> {
    Sender::new_in(Heap, MAX_ACTORS, options)
        .expect("MAX_ACTORS is the limit, and the heap has no other")
}
