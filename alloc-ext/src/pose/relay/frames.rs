//! A relay's beacon.

use alloc::vec::Vec;

use usot_codec::pose::{Sender, SenderError, SenderOptions};

use super::options::{RelayOptions, RelayStats};
use crate::beacon::Announcer;
use crate::io::Drain;
use crate::storage::Heap;
use crate::stream::{ActorIndex, MAX_ACTORS, Pose, Tolerance};
use crate::time::Instant;

/// What a relay says of one actor in a sample.
#[derive(Clone, Copy)]
pub(super) enum Word {
    Pose(Pose, Instant),
    Withdrawn,
    Nothing,
}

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
        (self.sender, self.given) = (sender(self.options.with_run(run)), Vec::new());
    }

    /// For `len` actors.
    pub(super) fn names(&mut self, len: usize) -> &mut Announcer<Heap> {
        while self.given.len() < len && self.sender.add_distinct("").is_ok() {
            self.given.push(None);
        }
        self.sender.names_mut()
    }

    /// Tells `refused` of each actor whose poses have just begun not to fit.
    pub(super) fn sample(
        &mut self,
        words: &[Word],
        time: Instant,
        mut refused: impl FnMut(usize, SenderError),
    ) {
        self.names(words.len());
        for ((index, word), given) in (0..).map(ActorIndex).zip(words).zip(&mut self.given) {
            match *word {
                Word::Pose(pose, _) if given.is_none_or(|(last, _)| last != pose) => {
                    let result = self.sender.set(index, &pose);
                    let did_fit = given.replace((pose, result.is_ok())).is_none_or(|(_, did)| did);
                    result
                        .err()
                        .filter(|_| did_fit)
                        .into_iter()
                        .for_each(|it| refused(index.into(), it));
                    self.stats.records += 1;
                }
                Word::Withdrawn => _ = given.take().map(|_| self.sender.withdraw(index)),
                _ => {}
            }
        }
        let counter =
            if self.sender.is_sending() { &mut self.stats.folded } else { &mut self.stats.packets };
        *counter += 1;
        self.sender.sample_each(time, |index| match words.get(index)? {
            Word::Pose(_, time) => Some(*time),
            Word::Withdrawn => Some(time),
            Word::Nothing => None,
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
