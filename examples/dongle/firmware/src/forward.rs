//! From the parts of one stream to the packets of another, with only the poses that can be trusted.

use usot_codec::io::Drain;
#[cfg(feature = "packed-output")]
use usot_codec::link::{FixedPacker, PackerOptions};
use usot_codec::stream::{
    ActorIndex, Applied, ChooseError, Epoch, FixedChosen, FixedProducer, Header, Part,
    ProducerOptions, ProducerStats, Status, TrackerStats,
};
use usot_codec::time::Instant;

use crate::board::ACTORS;
use crate::choice::{PATIENCE, REFRESH_PACKETS};

pub struct Forwarder {
    table: FixedChosen<ACTORS>,
    producer: FixedProducer<ACTORS>,
    #[cfg(feature = "packed-output")]
    packer: FixedPacker<ACTORS>,
}

impl Forwarder {
    pub const fn new() -> Self {
        Self {
            table: FixedChosen::new(),
            producer: FixedProducer::new(ProducerOptions::new()),
            #[cfg(feature = "packed-output")]
            packer: FixedPacker::new(PackerOptions::new()),
        }
    }

    pub fn follow(&mut self, indices: &[ActorIndex]) -> Result<(), ChooseError> {
        #[cfg(feature = "packed-output")]
        self.packer.set_options(PackerOptions::new().with_refresh_packets(REFRESH_PACKETS));
        #[cfg(not(feature = "packed-output"))]
        self.producer.set_options(ProducerOptions::new().with_refresh_packets(REFRESH_PACKETS));
        self.table.follow();
        self.table.choose(indices, PATIENCE)
    }

    /// Takes a part of the packet that `header` began. Each packet that is applied makes one go out.
    pub fn apply(&mut self, part: &Part<'_>, header: &Header, now: Instant) {
        match self.table.apply(part, now) {
            Some(Ok(Applied::NewTable)) => {
                self.producer.invalidate();
                self.sample(header, now);
            }
            Some(Ok(Applied::Update { .. })) => self.sample(header, now),
            Some(_) => self.watch(now),
            None => {}
        }
    }

    /// Sends a reset once the whole table is in doubt.
    pub fn watch(&mut self, now: Instant) {
        if self.table.status() != Status::Live || now > self.table.deadline() {
            self.producer.invalidate();
        }
    }

    fn sample(&mut self, header: &Header, now: Instant) {
        if self.producer.epoch().is_none()
            && let Err(error) = self.producer.install(own_epoch(header), (0..ACTORS).map(|_| None))
        {
            return defmt::warn!("{}", error);
        }
        for place in 0..ACTORS {
            let index = ActorIndex(place as u16);
            let pose = self.table.pose(place, now);
            if !pose.is_ok_and(|pose| self.producer.set(index, pose).is_ok()) {
                let _ = self.producer.forget(index);
                #[cfg(feature = "packed-output")]
                self.packer.forget(index);
            }
        }
        if let Err(error) = self.producer.sample(header.clocks) {
            defmt::warn!("{}", error);
        }
    }

    #[cfg(feature = "packed-output")]
    pub fn output(&mut self) -> impl Drain {
        self.packer.carry(&mut self.producer)
    }

    #[cfg(not(feature = "packed-output"))]
    pub fn output(&mut self) -> impl Drain {
        &mut self.producer
    }

    pub fn stats(&self) -> (&TrackerStats, &ProducerStats) {
        (self.table.stats(), self.producer.stats())
    }
}

/// A new session for each start. It comes from the input, so that a reboot does not repeat it.
fn own_epoch(header: &Header) -> Epoch {
    let mut epoch = header.epoch;
    for (byte, salt) in epoch.session.0.iter_mut().zip(header.sequence.to_be_bytes()) {
        *byte ^= !salt;
    }
    epoch
}
