//! One direction of a wire. All times are in true microseconds.

use fastrand::Rng;
use usot_std::pose::Encoding;

use super::mishap::{Mishap, SECOND, Spell};

#[derive(Clone, Debug)]
pub(super) struct Message {
    pub(super) bytes: Vec<u8>,
    /// Which boot of which tracker it is from, as the actors' z says. A relay's have none.
    pub(super) origin: Option<u32>,
    /// The time from which its receiver could count its age.
    pub(super) sent: u64,
}

pub(super) struct Wire {
    encoding: Encoding,
    is_way_back: bool,
    delay: u64,
    last_due: u64,
    was_cut: bool,
    flying: Vec<(u64, Message)>,
    rng: Rng,
}

impl Wire {
    pub(super) fn new(encoding: Encoding, is_way_back: bool, mut rng: Rng) -> Self {
        let delay = rng.u64(..10_000);
        Self { encoding, is_way_back, delay, last_due: 0, was_cut: false, flying: Vec::new(), rng }
    }

    /// `now` is the time that has been lived through, which a sleep does not add to.
    pub(super) fn send(&mut self, mut message: Message, spells: &[Spell], now: u64) {
        let rng = &mut self.rng;
        let (mut delay, mut lag, mut again) = (self.delay + rng.u64(..3000), 0, Vec::new());
        let is_beacon = self.encoding == Encoding::Beacon;
        let (mut is_lost, mut is_damaged) = (false, false);
        for spell in spells.iter().filter(|spell| spell.during.contains(&now)) {
            let strikes = rng.f64() < spell.strength / 4.0;
            let straggle = rng.u64(..if is_beacon { spell.lag() } else { 100_000 });
            match (spell.mishap, self.is_way_back) {
                (Mishap::Corruption, _) => is_damaged |= strikes,
                (Mishap::Repetition, _) => again.extend(strikes.then_some(straggle)),
                (Mishap::WrongOrder, _) if strikes => lag = straggle,
                (Mishap::Loss, _) => is_lost |= strikes || spell.is_fading(now),
                (Mishap::Delay | Mishap::Backlog, false) | (Mishap::DelayBack, true) => {
                    delay = delay.max(spell.delay(now, rng));
                }
                (Mishap::SecondPath, _) => {
                    again.push(SECOND / 2 + spell.lag().min(3 * SECOND));
                    is_lost |= spell.is_fading(now);
                }
                (Mishap::Loop, false) => is_lost |= spell.is_fading(now),
                _ => {}
            }
        }
        // Raw USOT has no checksum. It can only detect one packet that is cut short between whole ones.
        let at = rng.usize(..message.bytes.len());
        if self.encoding != Encoding::Usot || self.is_way_back {
            message.bytes[at] ^= u8::from(is_damaged) << rng.u8(..8);
        } else {
            self.was_cut = is_damaged && !self.was_cut && !is_lost;
            if self.was_cut {
                message.bytes.truncate(at);
                (lag, again) = (0, Vec::new());
            }
        }
        self.last_due = self.last_due.max(now + delay);
        for lag in again.into_iter().chain((!is_lost).then_some(lag)) {
            self.insert(message.clone(), self.last_due + lag);
        }
    }

    pub(super) fn insert(&mut self, message: Message, due: u64) {
        self.flying.insert(self.flying.partition_point(|(other, _)| *other <= due), (due, message));
    }

    pub(super) fn arrivals(&mut self, now: u64) -> Vec<Message> {
        let arrived = self.flying.partition_point(|(due, _)| *due <= now);
        self.flying.drain(..arrived).map(|(_, message)| message).collect()
    }
}
