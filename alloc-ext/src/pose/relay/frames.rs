//! A relay's beacon.

use alloc::borrow::ToOwned;
use alloc::vec::Vec;

use usot_codec::internal::{Announcer, Update, look_among, names_of, sample_some};
use usot_codec::pose::{Keyed, Sender, SenderError, SenderOptions};

use super::options::{RelayOptions, RelayStats};
use super::room::{FIRST, WITHIN_LIMIT, make_room};
use crate::io::Drain;
use crate::storage::Heap;
use crate::stream::{ActorIndex, Pose, Tolerance};
use crate::time::Instant;

/// A pose, and when it was sampled. A relay never says [`Update::Still`]: its sender finds that out.
pub(super) type TimedUpdate = Update<(Pose, Instant)>;

#[derive(Debug)]
pub(super) struct Frames {
    options: SenderOptions,
    seal: Option<Keyed>,
    /// The tolerance that the `mtu` has forced, until that has been said.
    pub(super) coarser: Option<Tolerance>,
    pub(super) sender: Sender<Heap, Option<Keyed>>,
    /// By index, what the sender was last given, so that a pose at rest costs no trigonometry.
    given: Vec<Option<(Pose, bool)>>,
    /// Those of the last sample.
    indices: Vec<u16>,
    pub(super) stats: RelayStats,
}

impl Frames {
    pub(super) fn new(relay: &RelayOptions) -> Result<Self, SenderError> {
        let options =
            SenderOptions::new().with_run(0).with_refresh_samples(relay.refresh_samples());
        let options = relay.mtu.map_or(options, |mtu| options.with_mtu(mtu));
        let seal = relay.seal();
        let tolerance = relay.tolerance.unwrap_or_else(|| finest_that_fits(options, seal));
        let options = options.with_tolerance(tolerance);
        let mut sender = sender(options, seal, FIRST);
        sender.add("")?;
        let coarser =
            Some(tolerance).filter(|it| relay.tolerance.is_none() && *it != Tolerance::EDITOR);
        let (given, indices, stats) = Default::default();
        Ok(Self { options, seal, coarser, sender, given, indices, stats })
    }

    /// A frame that the transport has begun on is cut short, and is lost like any other.
    pub(super) fn begin_run(&mut self, run: u32) {
        self.sender = sender(self.options.with_run(run), self.seal, FIRST);
        self.given.clear();
    }

    pub(super) fn make_room(&mut self, len: usize) {
        let capacity = self.sender.capacity();
        make_room(&mut self.sender, capacity, len);
    }

    /// For `len` actors.
    pub(super) fn names(&mut self, len: usize) -> &mut Announcer<Heap> {
        self.make_room(len);
        while self.given.len() < len && self.sender.add("").is_ok() {
            self.given.push(None);
        }
        names_of(&mut self.sender)
    }

    /// A withdrawal is of `time`, and `now` is never earlier than at the last call. Tells `refused` of each actor whose poses have just begun not to fit.
    pub(super) fn sample(
        &mut self,
        indices: &[u16],
        updates: &[TimedUpdate],
        [time, now]: [Instant; 2],
        mut refused: impl FnMut(usize, SenderError),
    ) {
        self.names(indices.last().map_or(0, |&last| usize::from(last) + 1));
        indices.clone_into(&mut self.indices);
        let mut records = 0;
        for (index, update) in indices.iter().copied().map(ActorIndex).zip(updates) {
            let Some(given) = self.given.get_mut(usize::from(index)) else { break };
            match *update {
                Update::Given((pose, _)) if given.is_none_or(|(last, _)| last != pose) => {
                    let result = self.sender.set(index, &pose);
                    let did_fit = given.replace((pose, result.is_ok())).is_none_or(|(_, did)| did);
                    if let (Err(error), true) = (result, did_fit) {
                        refused(index.into(), error);
                    }
                    records += 1;
                }
                Update::Given(_) => _ = self.sender.keep(index),
                Update::Withdrawn => _ = given.take().map(|_| self.sender.withdraw(index)),
                _ => {}
            }
        }
        if self.sender.is_sending() {
            self.stats.folded += 1;
        } else {
            self.stats.packets += 1;
            self.stats.records += records;
        }
        let seen = indices.iter().zip(updates).filter_map(|(&index, update)| match update {
            Update::Given((_, time)) => Some((index, *time)),
            Update::Withdrawn => Some((index, time)),
            Update::Still | Update::Unknown => None,
        });
        sample_some(&mut self.sender, now, seen);
    }

    pub(super) fn pending(&mut self) -> &[u8] {
        look_among(&mut self.sender, &self.indices);
        self.sender.pending()
    }

    pub(super) fn reconnect(&mut self) {
        self.sender.drained(usize::MAX);
        self.sender.refresh();
    }
}

fn finest_that_fits(options: SenderOptions, seal: Option<Keyed>) -> Tolerance {
    let corner = Pose { location: [2000.0; 3], ..Pose::default() };
    let fits = |tolerance: &Tolerance| {
        let mut trial = sender(options.with_tolerance(*tolerance), seal, 1);
        trial.add("").and_then(|index| trial.set(index, &corner)).is_ok()
    };
    let steps = [
        (0.01, 0.01),
        (0.01, 0.05),
        (0.02, 0.05),
        (0.02, 0.1),
        (0.05, 0.1),
        (0.05, 0.25),
        (0.1, 0.5),
        (0.25, 1.0),
        (1.0, 2.0),
        (2.0, 2.0),
    ];
    let tolerances = steps.map(|(centimetres, degrees)| Tolerance { centimetres, degrees });
    tolerances.into_iter().find(fits).unwrap_or(Tolerance::EDITOR)
}

fn sender(
    options: SenderOptions,
    seal: Option<Keyed>,
    actors: usize,
) -> Sender<Heap, Option<Keyed>> {
    Sender::sealed_in(Heap, actors, options, seal).expect(WITHIN_LIMIT)
}
