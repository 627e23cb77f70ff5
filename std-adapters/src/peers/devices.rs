//! The devices behind one peer.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use usot_alloc::pose::{Doubt, Ping};

use super::{DeviceHealth, PeerState};

/// A device pings about twice a second.
const SILENCE: Duration = Duration::from_secs(3);
/// A doubt is news only after so long without one, or so long after the first ping.
const CALM: Duration = Duration::from_secs(2);
/// With no key anyone can ping. Beyond this many, a new device takes the place of a silent one or has none.
const MOST_DEVICES: usize = 512;

/// What has just begun for a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum News {
    Doubts(u32, Doubt),
    Silent(u32),
}

#[derive(Debug)]
struct Device {
    ping: Ping,
    losses: u64,
    first_heard: Instant,
    last_heard: Instant,
    has_had_poses: bool,
    /// The latest ping of the doubt that was last told of.
    doubted: Option<Instant>,
    is_silent: bool,
    /// It is taken for the next boot of one that fell silent.
    has_succeeded: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Devices(BTreeMap<u32, Device>);

impl Devices {
    pub(crate) fn hear(&mut self, ping: Ping, now: Instant) -> Option<News> {
        if self.0.len() == MOST_DEVICES && !self.0.contains_key(&ping.device()) {
            let silent = self.0.iter().find(|(_, device)| device.is_silent).map(|(id, _)| *id)?;
            self.0.remove(&silent);
        }
        let device = self.0.entry(ping.device()).or_insert(Device {
            ping,
            losses: ping.losses().into(),
            first_heard: now,
            last_heard: now,
            has_had_poses: false,
            doubted: None,
            is_silent: false,
            has_succeeded: false,
        });
        // The count wraps, and goes back in a ping that was overtaken.
        let lost = ping.losses().wrapping_sub(device.losses as u16).cast_signed();
        device.losses += u64::try_from(lost).unwrap_or(0);
        (device.ping, device.last_heard, device.is_silent) = (ping, now, false);
        let Some(doubt) = ping.doubt() else {
            device.has_had_poses = true;
            device.doubted.take_if(|doubted| now - *doubted > CALM);
            return None;
        };
        let is_starting = !device.has_had_poses && now - device.first_heard < CALM;
        (!is_starting && device.doubted.replace(now).is_none())
            .then_some(News::Doubts(ping.device(), doubt))
    }

    /// Notices silences. A device has a new number at each boot, so one that falls silent as another
    /// begins has restarted, and its row goes.
    pub(crate) fn tend(&mut self, now: Instant) -> Vec<News> {
        let has_just_stopped = |it: &Device| !it.is_silent && now - it.last_heard > SILENCE;
        let stopped = self.0.values_mut().filter(|it| has_just_stopped(it)).map(|device| {
            device.is_silent = true;
            device.ping.device()
        });
        let stopped: Vec<_> = stopped.collect();
        let silent = self.0.iter().filter(|(_, it)| it.is_silent);
        for (id, last_heard) in Vec::from_iter(silent.map(|(id, it)| (*id, it.last_heard))) {
            let is_next = |it: &&mut Device| !it.has_succeeded && it.first_heard > last_heard;
            if let Some(next) = self.0.values_mut().filter(is_next).min_by_key(|it| it.first_heard)
            {
                next.has_succeeded = true;
                self.0.remove(&id);
            }
        }
        stopped.into_iter().filter(|id| self.0.contains_key(id)).map(News::Silent).collect()
    }

    /// Each with the state that its pings show.
    pub(crate) fn health(&self, now: Instant) -> impl Iterator<Item = (PeerState, DeviceHealth)> {
        self.0.values().map(move |Device { ping, losses, last_heard, .. }| {
            let (silence, millis) = (now - *last_heard, |time: Duration| time.as_millis() as u64);
            let state = match ping.doubt() {
                _ if silence > SILENCE => PeerState::Silent,
                Some(_) => PeerState::InDoubt,
                None => PeerState::InStep,
            };
            let health = DeviceHealth {
                device: ping.device(),
                round_trip_ms: ping.round_trip().map(millis),
                age_ms: ping.age().filter(|_| state != PeerState::Silent).map(millis),
                doubt: ping.doubt(),
                losses: *losses,
                last_heard_ms: millis(silence),
            };
            (state, health)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LATE: u8 = 2;

    fn ping(device: u32, losses: u16, doubt: u8) -> Ping {
        let [age, round_trip] = [20u16, 3].map(u16::to_le_bytes);
        let fields = [
            &device.to_le_bytes()[..],
            &[0; 4],
            &age,
            &round_trip,
            &losses.to_le_bytes(),
            &[doubt],
        ];
        Ping::parse(&fields.concat()).unwrap()
    }

    fn states(devices: &Devices, now: Instant) -> Vec<(u32, PeerState)> {
        devices.health(now).map(|(state, it)| (it.device, state)).collect()
    }

    #[test]
    fn a_doubt_is_told_once_and_that_of_a_start_only_if_it_lasts() {
        let (start, mut devices) = (Instant::now(), Devices::default());
        let mut told = |device, doubts: &[u8]| {
            let pings = doubts.iter().zip(0..).filter_map(|(&doubt, n)| {
                devices
                    .hear(ping(device, 0, doubt), start + n * Duration::from_millis(500))
                    .map(|_| n)
            });
            Vec::from_iter(pings)
        };
        assert_eq!(told(1, &[LATE, 0, LATE, 0, LATE, 0, 0, 0, 0, 0, LATE, LATE]), [2, 10]);
        assert_eq!(told(2, &[LATE; 12]), [4]);
    }

    #[test]
    fn a_silent_device_keeps_its_row_until_another_boots() {
        let (start, mut devices) = (Instant::now(), Devices::default());
        let at = |seconds| start + Duration::from_secs(seconds);
        for (device, second) in [(1, 0), (2, 0), (2, 3)] {
            devices.hear(ping(device, 0, 0), at(second));
        }
        assert_eq!([4, 5].map(|second| devices.tend(at(second))), [vec![News::Silent(1)], vec![]]);
        assert_eq!(states(&devices, at(5)), [(1, PeerState::Silent), (2, PeerState::InStep)]);
        devices.hear(ping(3, 0, LATE), at(5));
        assert_eq!(devices.tend(at(5)), []);
        assert_eq!(states(&devices, at(5)), [(2, PeerState::InStep), (3, PeerState::InDoubt)]);
    }

    #[test]
    fn losses_count_on_through_their_wrapping_and_strangers_are_bounded() {
        let (now, mut devices) = (Instant::now(), Devices::default());
        for losses in [65_530, 4, 2, 5] {
            devices.hear(ping(0, losses, 0), now);
        }
        (1..5000).for_each(|stranger| _ = devices.hear(ping(stranger, 0, 0), now));
        assert_eq!(devices.health(now).next().unwrap().1.losses, 65_541);
        assert_eq!(devices.health(now).count(), MOST_DEVICES);
    }
}
