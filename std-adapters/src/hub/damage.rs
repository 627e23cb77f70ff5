//! Faults on purpose, for testing what receives them.

use std::sync::Arc;

use parking_lot::Mutex;

/// The chance, from 0 to 1, that each packet or frame is damaged in each way. Its clones share
/// their luck and their counts.
#[derive(Clone, Debug)]
pub struct Damage {
    chances: [f64; 3],
    state: Arc<Mutex<(fastrand::Rng, [u64; 3])>>,
}

impl Damage {
    /// Leaves a message out, flips one of its bits, or cuts it short. The same seed gives the same faults.
    pub fn new(drop: f64, flip: f64, cut: f64, seed: u64) -> Self {
        Self {
            chances: [drop, flip, cut],
            state: Arc::new(Mutex::new((fastrand::Rng::with_seed(seed), [0; 3]))),
        }
    }

    /// How many messages have been dropped, flipped and cut.
    pub fn counts(&self) -> [u64; 3] {
        self.state.lock().1
    }

    /// Appends what is left of `message` to `wire`.
    pub fn pass(&self, message: &[u8], wire: &mut Vec<u8>) {
        let (rng, counts) = &mut *self.state.lock();
        let [drops, flips, cuts] = self.chances.map(|chance| rng.f64() < chance);
        let [flips, cuts] = [flips && !drops, cuts && !drops && message.len() > 1];
        counts.iter_mut().zip([drops, flips, cuts]).for_each(|(count, it)| *count += u64::from(it));
        if drops {
            return;
        }
        let (start, len) = (wire.len(), message.len() as u32);
        let len = if cuts { rng.u32(1..len) } else { len };
        wire.extend(&message[..len as usize]);
        if flips && len > 0 {
            let bit = rng.u32(..8 * len);
            wire[start + bit as usize / 8] ^= 1 << (bit % 8);
        }
    }
}

pub(super) fn pass(damage: Option<&Damage>, message: &[u8], wire: &mut Vec<u8>) {
    match damage {
        Some(damage) => damage.pass(message, wire),
        None => wire.extend(message),
    }
}
