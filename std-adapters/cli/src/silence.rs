//! Advice for a serial port on which nothing sound arrives.

use std::time::{Duration, Instant};

use usot_std::transport::Endpoint;

use crate::report::note;

const GRACE: Duration = Duration::from_secs(2);

pub(crate) struct Silence {
    since: Option<Instant>,
    has_noise: bool,
}

impl Silence {
    pub(crate) fn new() -> Self {
        Self { since: Some(Instant::now()), has_noise: false }
    }

    /// Notes an event of the input. A sound one shows that the settings are right.
    pub(crate) fn heard(&mut self, is_sound: bool) {
        if is_sound {
            self.since = None;
        } else {
            self.has_noise = true;
        }
    }

    /// Gives the advice once, when it is due.
    pub(crate) fn advise(&mut self, endpoint: &Endpoint) {
        let Endpoint::Serial { port, baud } = endpoint else { return };
        if self.since.take_if(|since| since.elapsed() >= GRACE).is_none() {
            return;
        }
        let (symptom, advice) = if self.has_noise {
            ("gives only noise", "if the device has another speed, add ?baud=N")
        } else {
            ("is silent", "check that the device is sending, and that its TX goes to this RX")
        };
        note(format_args!("{port} {symptom} at {baud} baud, 8N1, with DTR raised; {advice}"));
    }
}
