//! A bad wire on a virtual clock.

use fastrand::Rng;

/// What happens to messages. The first four are shares of them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Weather {
    pub(crate) lost: f64,
    pub(crate) damaged: f64,
    pub(crate) doubled: f64,
    pub(crate) late: f64,
    /// How many messages one loss takes with it, at most.
    pub(crate) burst: u32,
    pub(crate) jitter_micros: u64,
}

pub(crate) struct Message {
    /// When what it says was so.
    pub(crate) sent: u64,
    pub(crate) due: u64,
    pub(crate) bytes: Vec<u8>,
}

pub(crate) struct Channel {
    weather: Weather,
    /// Raw USOT has no checksum, so it is only ever cut short, which it can detect.
    has_checksum: bool,
    was_cut: bool,
    losing: u32,
    /// Until then, messages queue. After it, the queue empties at four times their rate.
    stalled_until: u64,
    stalled_since: u64,
    last_due: u64,
    flying: Vec<Message>,
    rng: Rng,
}

impl Channel {
    pub(crate) fn new(weather: Weather, has_checksum: bool, rng: Rng) -> Self {
        Self {
            weather,
            has_checksum,
            was_cut: false,
            losing: 0,
            stalled_until: 0,
            stalled_since: 0,
            last_due: 0,
            flying: Vec::new(),
            rng,
        }
    }

    pub(crate) fn stall(&mut self, now: u64, micros: u64) {
        (self.stalled_since, self.stalled_until) = (now, now + micros);
    }

    pub(crate) fn send(&mut self, mut bytes: Vec<u8>, sent: u64, now: u64) {
        let (weather, rng) = (self.weather, &mut self.rng);
        if rng.f64() < weather.lost {
            self.losing = rng.u32(1..=weather.burst.max(1));
        }
        if self.losing > 0 {
            self.losing -= 1;
            return;
        }
        let is_damaged = rng.f64() < weather.damaged && !self.was_cut;
        let (at, bit) = (rng.usize(..bytes.len()), 1 << rng.u8(..8));
        self.was_cut = is_damaged && !self.has_checksum;
        match (is_damaged, self.has_checksum) {
            (true, true) => bytes[at] ^= bit,
            (true, false) => bytes.truncate(at),
            (false, _) => {}
        }

        let queued = self.stalled_until + now.saturating_sub(self.stalled_since) / 4;
        self.last_due =
            (now + 1000 + rng.u64(..=weather.jitter_micros)).max(self.last_due).max(queued);
        if !self.was_cut && rng.f64() < weather.doubled {
            let due = self.last_due + if rng.bool() { 0 } else { rng.u64(..100_000) };
            self.flying.push(Message { sent, due, bytes: bytes.clone() });
        }
        let lag = if !self.was_cut && rng.f64() < weather.late { rng.u64(..100_000) } else { 0 };
        self.flying.push(Message { sent, due: self.last_due + lag, bytes });
    }

    /// Those that have come by `now`, in order.
    pub(crate) fn arrivals(&mut self, now: u64) -> Vec<Message> {
        self.flying.sort_by_key(|message| message.due);
        let arrived = self.flying.partition_point(|message| message.due <= now);
        self.flying.drain(..arrived).collect()
    }
}
