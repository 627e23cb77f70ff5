//! From a `Receiver` to packets that vouch for no more than it does.

use usot_codec::io::Drain;
#[cfg(feature = "packed-output")]
use usot_codec::link::{FixedPacker, PackerOptions};
use usot_codec::pose::{FixedReceiver, Reading};
use usot_codec::stream::{ActorIndex, Clocks, Epoch, FixedProducer, ProducerOptions, SessionId};
use usot_codec::time::Instant;

use crate::choice::ACTORS;
use crate::choice::{PATIENCE, REFRESH_PACKETS, Wire};

type Receiver = FixedReceiver<Wire, ACTORS>;

pub struct Forwarder {
    messages: u32,
    /// The last sample that went out, on this clock and on the sender's.
    sampled: Instant,
    sender_micros: i64,
    epoch: Option<Epoch>,
    /// As of each actor's last pose in this catalog.
    jumps: [Option<u16>; ACTORS],
    producer: FixedProducer<ACTORS>,
    #[cfg(feature = "packed-output")]
    packer: FixedPacker<ACTORS>,
}

impl Forwarder {
    pub const fn new() -> Self {
        Self {
            messages: 0,
            sampled: Instant::ZERO,
            sender_micros: 0,
            epoch: None,
            jumps: [None; ACTORS],
            producer: FixedProducer::new(ProducerOptions::new()),
            #[cfg(feature = "packed-output")]
            packer: FixedPacker::new(PackerOptions::new()),
        }
    }

    /// Apart from `new`, so that the `static` is all zeros and takes no flash.
    pub fn start(&mut self) {
        #[cfg(feature = "packed-output")]
        self.packer.set_options(PackerOptions::new().with_refresh_packets(REFRESH_PACKETS));
        #[cfg(not(feature = "packed-output"))]
        self.producer.set_options(ProducerOptions::new().with_refresh_packets(REFRESH_PACKETS));
    }

    /// Makes a packet due for a message that brought news, and a reset once there is no pose.
    pub fn update(&mut self, receiver: &Receiver, now: Instant) {
        if core::mem::replace(&mut self.messages, receiver.stats().messages) != self.messages {
            let readings = (0..ACTORS).filter_map(|place| receiver.pose(place, now).ok());
            match readings.max_by_key(Reading::time) {
                Some(it) if it.time() == now || self.is_later(&it) => {
                    self.sample(receiver, &it, now);
                }
                Some(_) => {}
                None => self.producer.invalidate(),
            }
        } else if now > self.sampled + PATIENCE {
            self.producer.invalidate();
        }
    }

    /// The time of one sample shifts as the receiver learns the sender's clock, so that alone cannot tell.
    fn is_later(&self, reading: &Reading) -> bool {
        reading.sender_micros() != self.sender_micros && reading.time() > self.sampled
    }

    /// A packet has one time, so it leaves out the actors that are older than the `latest`.
    fn sample(&mut self, receiver: &Receiver, latest: &Reading, now: Instant) {
        let current =
            |place| receiver.pose(place, now).ok().filter(|it| it.time() == latest.time());
        let has_jumped = |(place, jumps): (usize, &Option<u16>)| {
            current(place).zip(*jumps).is_some_and(|(it, jumps)| it.jumps() != jumps)
        };
        if self.producer.epoch().is_none() || self.jumps.iter().enumerate().any(has_jumped) {
            self.begin_catalog(latest);
        }
        for place in 0..ACTORS {
            let index = ActorIndex(place as u16);
            match current(place) {
                Some(it) if self.producer.set(index, it.pose()).is_ok() => {
                    self.jumps[place] = Some(it.jumps());
                }
                _ => self.withdraw(index),
            }
        }
        self.sampled = latest.time();
        self.sender_micros = latest.sender_micros();
        let monotonic_ms = self.sampled.as_micros() as f64 / 1000.0;
        defmt::unwrap!(self.producer.sample(Clocks { world_seconds: 0.0, monotonic_ms }));
    }

    /// The session comes from the first pose and its time, so that a reboot does not repeat it.
    fn begin_catalog(&mut self, first: &Reading) {
        let noise = u128::from(first.time().as_micros()) << 64;
        let session = SessionId((noise | u128::from(first.location()[0].to_bits())).to_le_bytes());
        let epoch = self.epoch.get_or_insert(Epoch { session, ..Epoch::default() });
        epoch.revision.0 += 1;
        self.jumps = [None; ACTORS];
        self.producer.invalidate();
        defmt::unwrap!(self.producer.install(*epoch, (0..ACTORS).map(|_| None)));
    }

    #[cfg(feature = "packed-output")]
    fn withdraw(&mut self, index: ActorIndex) {
        defmt::unwrap!(self.producer.forget(index));
        self.packer.forget(index);
    }

    #[cfg(not(feature = "packed-output"))]
    fn withdraw(&mut self, index: ActorIndex) {
        defmt::unwrap!(self.producer.withdraw(index));
    }

    #[cfg(feature = "packed-output")]
    pub fn output(&mut self) -> impl Drain {
        self.packer.carry(&mut self.producer)
    }

    #[cfg(not(feature = "packed-output"))]
    pub fn output(&mut self) -> impl Drain {
        &mut self.producer
    }
}
