//! Advice for a live source on which nothing sound arrives.

use std::time::{Duration, Instant};

use super::endpoint::{Endpoint, group, split_interface};

/// An editor sends at least once a second.
const GRACE: Duration = Duration::from_secs(2);

/// Notices when a live source has given nothing sound for two seconds, and says what to check.
#[derive(Debug)]
pub struct Silence {
    /// Since when, unless the advice has been given.
    since: Option<Instant>,
    has_noise: bool,
    was_sound: bool,
}

impl Silence {
    /// For a source that has just been opened.
    pub fn new() -> Self {
        Self { since: Some(Instant::now()), has_noise: false, was_sound: false }
    }

    /// Notes an event of the input. A sound one shows that the settings are right.
    pub fn heard(&mut self, is_sound: bool) {
        if is_sound {
            (self.since, self.was_sound) = (Some(Instant::now()), true);
        }
        self.has_noise = !is_sound;
    }

    /// The advice, once for each silence. A source that has never spoken gets it only if it is a
    /// serial port or a multicast group, whose settings may be to blame.
    pub fn advice(&mut self, endpoint: &Endpoint) -> Option<String> {
        self.since.take_if(|since| endpoint.is_live() && since.elapsed() >= GRACE)?;
        let (symptom, advice) = if self.has_noise {
            ("gives only noise", "if the device has another speed, add ?baud=N")
        } else {
            ("is silent", "check that the device is sending, and that its TX goes to this RX")
        };
        match endpoint {
            _ if self.was_sound => {
                Some(format!("{endpoint} {symptom} now, so its poses are stale"))
            }
            Endpoint::Serial { port, baud } => {
                Some(format!("{port} {symptom} at {baud} baud, 8N1, with DTR raised; {advice}"))
            }
            Endpoint::UdpListen(address) if !self.has_noise && is_group(address) => Some(format!(
                "{endpoint} is silent; on a machine with several network adapters, as with a VPN \
                 or WSL, give ?interface=ADDRESS here and at the sender"
            )),
            _ => None,
        }
    }
}

fn is_group(address: &str) -> bool {
    split_interface(address).is_ok_and(|(address, _)| group(address).is_some())
}

impl Default for Silence {
    fn default() -> Self {
        Self::new()
    }
}
