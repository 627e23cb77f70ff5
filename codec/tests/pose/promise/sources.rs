//! The library's senders, as a user would drive them.

use usot_codec::io::Drain;
use usot_codec::link::{FixedPacker, PackerOptions};
use usot_codec::pose::{FixedSender, SenderOptions};
use usot_codec::stream::*;
use usot_codec::time::Instant;

use super::world::World;

pub(crate) const MOST_ACTORS: usize = 200;
const REFRESH: u16 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Upset {
    /// The sender starts again, as much like the last time as it can.
    Reboot,
    /// It starts again with another session, or with its names in another order.
    Replace,
    NewCatalog,
}

pub(crate) trait Source {
    fn upset(&mut self, upset: Upset);

    /// The messages for these poses. `clock` is the sender's own, and `now` the true time.
    fn tick(&mut self, poses: &[Option<Pose>], clock: Instant, now: u64) -> Vec<Vec<u8>>;

    fn has_checksum(&self) -> bool {
        true
    }

    /// The true time of the sample behind the last tick's `message`-th message.
    fn sampled(&self, _message: usize, now: u64) -> u64 {
        now
    }

    /// How much delay on the way to the sender its messages cannot show.
    fn hidden_micros(&self) -> u64 {
        0
    }
}

pub(crate) fn messages(mut drain: impl Drain) -> Vec<Vec<u8>> {
    let next = || {
        let message = drain.pending().to_vec();
        drain.drained(message.len());
        (!message.is_empty()).then_some(message)
    };
    std::iter::from_fn(next).collect()
}

/// A `Producer`, with or without a `Packer`.
pub(crate) struct Produced {
    epoch: Epoch,
    is_installed: bool,
    producer: Box<FixedProducer<MOST_ACTORS>>,
    packer: Option<Box<FixedPacker<MOST_ACTORS>>>,
}

impl Produced {
    pub(crate) fn new(is_packed: bool) -> Self {
        let raw = ProducerOptions::new().with_refresh_packets(if is_packed { 0 } else { REFRESH });
        let packer =
            || Box::new(FixedPacker::new(PackerOptions::new().with_refresh_packets(REFRESH)));
        let producer = Box::new(FixedProducer::new(raw));
        Self {
            epoch: Epoch::default(),
            is_installed: false,
            producer,
            packer: is_packed.then(packer),
        }
    }
}

impl Source for Produced {
    fn upset(&mut self, upset: Upset) {
        let mut epoch = self.epoch;
        match upset {
            Upset::Reboot => {}
            Upset::Replace => epoch.session.0[0] += 1,
            Upset::NewCatalog => epoch.revision.0 += 1,
        }
        if upset != Upset::NewCatalog {
            *self = Self::new(self.packer.is_some());
        }
        (self.epoch, self.is_installed) = (epoch, false);
    }

    fn tick(&mut self, poses: &[Option<Pose>], clock: Instant, _: u64) -> Vec<Vec<u8>> {
        if !std::mem::replace(&mut self.is_installed, true) {
            self.producer.install(self.epoch, poses.iter().copied()).unwrap();
        }
        for (index, pose) in (0..).map(ActorIndex).zip(poses) {
            if let Some(pose) = pose {
                self.producer.set(index, *pose).unwrap();
            } else {
                match &mut self.packer {
                    Some(packer) => self.producer.forget(index).map(|()| packer.forget(index)),
                    None => self.producer.withdraw(index),
                }
                .unwrap();
            }
        }
        let monotonic_ms = clock.as_micros() as f64 / 1000.0;
        self.producer.sample(Clocks { world_seconds: 0.0, monotonic_ms }).unwrap();
        match &mut self.packer {
            Some(packer) => messages(packer.carry(&mut self.producer)),
            None => messages(&mut *self.producer),
        }
    }

    fn has_checksum(&self) -> bool {
        self.packer.is_some()
    }
}

/// A `Sender`.
pub(crate) struct Sent {
    options: SenderOptions,
    /// How far the names are rotated against the indices.
    turned: usize,
    sender: Option<Box<FixedSender<MOST_ACTORS>>>,
}

impl Sent {
    pub(crate) fn new(options: SenderOptions) -> Self {
        Self { options, turned: 0, sender: None }
    }
}

impl Source for Sent {
    fn upset(&mut self, upset: Upset) {
        self.turned += usize::from(upset == Upset::Replace);
        match upset {
            Upset::NewCatalog => self.sender.iter_mut().for_each(|sender| sender.jump()),
            _ => self.sender = None,
        }
    }

    fn tick(&mut self, poses: &[Option<Pose>], clock: Instant, _: u64) -> Vec<Vec<u8>> {
        let actors = (0..poses.len()).map(|index| (index + self.turned) % poses.len());
        let sender = self.sender.get_or_insert_with(|| {
            let mut sender = Box::new(FixedSender::new(self.options));
            actors.clone().for_each(|actor| _ = sender.add(&World::name(actor)).unwrap());
            sender
        });
        for (index, actor) in (0..).map(ActorIndex).zip(actors) {
            match &poses[actor] {
                Some(pose) => sender.set(index, pose).unwrap(),
                None => sender.withdraw(index).unwrap(),
            }
        }
        sender.sample(clock);
        messages(&mut **sender)
    }
}
