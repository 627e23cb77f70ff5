//! Someone without the key, who has heard all that a wire has ever carried.

use fastrand::Rng;
use usot_std::frame::{End, Framer, Key, Keyed, Kind};
use usot_std::io::Drain;

use super::mishap::SECOND;

/// After this, a sender's 24 bits of time are as they were.
pub(super) const LAP: u64 = 1 << 30;

#[derive(Default)]
pub(super) struct Stranger {
    /// Every frame of either direction, with its true time.
    tape: Vec<(u64, Vec<u8>)>,
    /// How far behind the present it plays the tape at its own pace, and up to where it has.
    lag: u64,
    played: usize,
    /// It cuts the wire while it plays.
    is_cutting: bool,
    rng: Rng,
}

impl Stranger {
    pub(super) fn new(rng: Rng) -> Self {
        Self { rng, ..Self::default() }
    }

    pub(super) fn hear(&mut self, frame: &[u8], now: u64) {
        self.tape.push((now, frame.into()));
    }

    /// Plays from exactly one lap of a clock with this pace ago.
    pub(super) fn await_lap(&mut self, pace: f64, now: u64) {
        self.play_from((LAP as f64 / pace) as u64, now);
        self.is_cutting = true;
    }

    fn play_from(&mut self, lag: u64, now: u64) {
        self.lag = lag;
        self.played = self.tape.partition_point(|(at, _)| at + lag < now);
    }

    /// What it sends in one step. Both directions get all of it, so half is reflected.
    pub(super) fn inventions(&mut self, now: u64) -> Vec<Vec<u8>> {
        if self.lag < LAP / 2 && self.rng.u16(..300) == 0 || self.lag == 0 {
            let lag =
                1 + self.rng.u64(..=now.min(15 * SECOND)) / self.rng.choice([1, 1, 20]).unwrap();
            self.play_from(lag, now);
            self.is_cutting = self.rng.bool();
        }
        let due = self.tape[self.played..].iter().take_while(|(at, _)| at + self.lag <= now);
        let mut frames: Vec<_> = due.map(|(_, frame)| frame.clone()).collect();
        self.played += frames.len();

        let rng = &mut self.rng;
        let recent = self.tape.len().saturating_sub(20);
        for tape in [&self.tape[..], &self.tape[recent..]] {
            frames.extend(rng.choice(tape).map(|(_, frame)| frame.clone()));
        }
        if let Some(mut altered) = frames.last().cloned() {
            let at = rng.usize(1..altered.len() - 1);
            altered[at] ^= 1 << rng.u8(..8);
            frames.push(altered);
        }
        let kinds =
            [Kind::POSES, Kind::NAMES, Kind::ANSWER, Kind::PING, Kind::REFRESH, Kind::MOTION];
        let end = rng.choice([End::Sender, End::Receiver]).unwrap();
        let mut forger = Framer::sealed(rng.bool().then(|| Keyed::new(&Key::new([9; 16]), end)));
        let payload: Vec<_> = std::iter::repeat_with(|| rng.u8(..)).take(15).collect();
        forger.push(*rng.choice(&kinds).unwrap(), &payload).unwrap();
        frames.push(forger.pending().into());
        frames
    }

    /// Whether a true frame is kept from its receiver, if the stranger is in the way.
    pub(super) fn withholds(&mut self, is_poses: bool) -> bool {
        // Pings and answers pass most often, since the proof of a live sender is what a capture lacks.
        self.is_cutting && (is_poses || self.rng.u8(..4) == 0)
    }
}
