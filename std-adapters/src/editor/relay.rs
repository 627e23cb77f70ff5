//! A fresh stream for a device, from a level that changes under it.

use std::collections::VecDeque;

use super::{Level, LookupError, fresh_number};
use crate::io::Drain;
use crate::link::{Packer, PackerOptions};
use crate::storage::Heap;
use crate::stream::{
    ActorIndex, Epoch, MAX_ACTORS, Producer, ProducerOptions, ProducerStats, Revision, SessionId,
    Status,
};

/// Turns a [`Level`] into a USOT stream whose indices hold still.
///
/// Show it the level whenever that may have changed, and give the transport what it takes through
/// [`Drain`]. While the transport is behind, the latest poses win.
///
/// The n-th name is index n through every catalog. Each catalog begins with every pose, since the
/// editor never sends an actor that stands still. While the level is stale, the device has had a
/// reset and gets nothing; while it is silent, so is the relay.
///
/// ```
/// use usot_std::editor::*;
/// use usot_std::io::Drain;
/// use usot_std::stream::{ActorIndex, Epoch, Packet, Pose, ProducerOptions};
///
/// let actor = |name: &str| Actor::new(format!("/Town.{name}"), name.into(), "Pawn".into(), Pose::default());
/// let mut level = Level::new();
/// level.install(Epoch::default(), Catalog::new("/Town".into(), WorldKind::Editor, vec![actor("Cart"), actor("Horse")]))?;
///
/// let mut relay = Relay::new(vec!["Dog".into(), "Cart".into()], ProducerOptions::new());
/// assert_eq!(relay.update(&level), [LookupError::NotFound("Dog".into())]);
/// assert_eq!(Packet::parse(relay.pending())?.records()[0].index(), ActorIndex(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Relay {
    names: Vec<String>,
    /// The level's index for each of ours.
    sources: Vec<Option<ActorIndex>>,
    /// The level's epoch, and whether it had names, while it is live.
    upstream: Option<(Epoch, bool)>,
    /// The level's count of packets when it was last sampled.
    sampled: Option<u64>,
    epoch: Epoch,
    producer: Producer<Heap>,
    /// With the part of a frame that the transport has yet to take.
    packer: Option<(Packer<Heap>, VecDeque<u8>)>,
}

impl Relay {
    /// Relays the actors with these names, as [`Level::index_of`] finds them. With no names it
    /// relays all, under the level's own indices. Names beyond [`MAX_ACTORS`] are never found.
    pub fn new(names: Vec<String>, options: ProducerOptions) -> Self {
        let capacity = if names.is_empty() { MAX_ACTORS } else { names.len().min(MAX_ACTORS) };
        let session = SessionId(
            (u128::from(fresh_number()) << 64 | u128::from(fresh_number())).to_le_bytes(),
        );
        Self {
            names,
            sources: Vec::new(),
            upstream: None,
            sampled: None,
            packer: None,
            epoch: Epoch { session, revision: Revision(0) },
            producer: Producer::new_in(Heap, capacity, options)
                .expect("the capacity is within the limit"),
        }
    }

    /// Like [`new`](Self::new), but what it gives is the [`link`](crate::link).
    pub fn packed(names: Vec<String>, options: PackerOptions) -> Self {
        let relay = Self::new(names, ProducerOptions::new());
        let packer = Packer::new_in(Heap, relay.producer.capacity(), options)
            .expect("the capacity is within the limit");
        Self { packer: Some((packer, VecDeque::new())), ..relay }
    }

    /// Takes what is new in `level`. At each new catalog, it says which names give no actor there.
    /// Their indices stay empty until a later one.
    pub fn update(&mut self, level: &Level) -> Vec<LookupError> {
        let tracker = level.tracker();
        let live = tracker.epoch().filter(|_| tracker.status() == Status::Live);
        let upstream = live.map(|epoch| (epoch, level.catalog().is_some()));
        let (mut missing, packets) = (Vec::new(), Some(tracker.stats().packets));
        if upstream.is_none() {
            self.producer.invalidate();
        } else if upstream != self.upstream || packets != self.sampled {
            let end = || tracker.actors().last().map_or(0, |last| usize::from(last.index()) + 1);
            if upstream != self.upstream || (self.names.is_empty() && end() > self.sources.len()) {
                self.choose(level, end(), &mut missing);
            }
            for (ours, source) in (0..=u16::MAX).map(ActorIndex).zip(&self.sources) {
                // A pose that no packet may carry is withheld, so that the old one is not refreshed.
                if let Some(pose) = source.and_then(|source| tracker.pose(source))
                    && self.producer.set(ours, pose).is_err()
                {
                    let _ = self.producer.forget(ours);
                    self.packer.iter_mut().for_each(|(packer, _)| packer.forget(ours));
                }
            }
            let _ = self.producer.sample(level.clocks());
        }
        (self.upstream, self.sampled) = (upstream, packets);
        missing
    }

    fn choose(&mut self, level: &Level, end: usize, missing: &mut Vec<LookupError>) {
        self.sources = if self.names.is_empty() {
            // With no catalog, a producer that does not say its size is found out by doubling.
            let len = if end > level.actors_sampled() {
                end.next_power_of_two()
            } else {
                level.actors_sampled()
            };
            (0..=u16::MAX).take(len.min(MAX_ACTORS)).map(|index| Some(ActorIndex(index))).collect()
        } else {
            let find =
                |name: &String| level.index_of(name).map_err(|error| missing.push(error)).ok();
            self.names.iter().take(MAX_ACTORS).map(find).collect()
        };
        missing.extend(self.names.iter().skip(MAX_ACTORS).cloned().map(LookupError::NotFound));
        self.epoch.revision.0 += 1;
        let installed = self.producer.install(self.epoch, self.sources.iter().map(|_| None));
        installed.expect("the revision is new, and the catalog fits");
    }

    /// Starts again on a new connection. The next update sends every pose.
    pub fn reconnect(&mut self) {
        self.producer.reconnect();
        self.sampled = None;
        if let Some((packer, unsent)) = &mut self.packer {
            packer.reconnect();
            unsent.clear();
        }
    }

    /// What has been sent.
    pub fn stats(&self) -> &ProducerStats {
        self.producer.stats()
    }
}

impl Drain for Relay {
    fn pending(&mut self) -> &[u8] {
        let Some((packer, unsent)) = &mut self.packer else { return self.producer.pending() };
        if unsent.is_empty() {
            let mut frames = packer.carry(&mut self.producer);
            unsent.extend(frames.pending());
            frames.drained(unsent.len());
        }
        unsent.make_contiguous()
    }

    fn drained(&mut self, len: usize) {
        match &mut self.packer {
            Some((_, unsent)) => drop(unsent.drain(..len.min(unsent.len()))),
            None => self.producer.drained(len),
        }
    }
}
