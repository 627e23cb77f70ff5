//! One actor as an autopilot's external pose, in MAVLink 2. The numbers are those of its `common.xml`.

use alloc::vec::Vec;
use core::time::Duration;

use crc::{CRC_16_MCRF4XX, Crc};

use super::dialect::Dialect;
use crate::stream::Pose;
use crate::time::Instant;

/// A message's id, and the digest of its definition, which the checksum covers too.
type Kind = (u8, u8);
const HEARTBEAT: Kind = (0, 50);
const VISION_POSITION_ESTIMATE: Kind = (102, 158);
const TIMESYNC: Kind = (111, 34);
/// Its two times, and the system and component that it is for.
const TIMESYNC_LEN: usize = 18;
/// A frame's header and checksum.
const OVERHEAD: usize = 12;

const START: u8 = 0xFD;
const CHECKSUM: Crc<u16> = Crc::<u16>::new(&CRC_16_MCRF4XX);
const COMPONENT_VISUAL_ODOMETRY: u8 = 197;
const TYPE_ONBOARD_CONTROLLER: u8 = 18;
const AUTOPILOT_NONE: u8 = 8;
const STATE_ACTIVE: u8 = 4;
const HEARTBEAT_VERSION: u8 = 3;
const HEARTBEAT_PERIOD: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(super) struct Vehicle {
    system: u8,
    sequence: u8,
    next_heartbeat: Instant,
    /// What has come back and may be the beginning of a request.
    heard: Vec<u8>,
}

impl Vehicle {
    pub(super) const fn new(system: u8) -> Self {
        Self { system, sequence: 0, next_heartbeat: Instant::ZERO, heard: Vec::new() }
    }

    fn frame(&mut self, (id, digest): Kind, payload: &[u8]) -> Vec<u8> {
        // MAVLink 2 leaves out the zeros at the end of a payload, but never its first byte.
        let len = 1 + payload.iter().rposition(|&byte| byte != 0).unwrap_or(0);
        let sender = [self.sequence, self.system, COMPONENT_VISUAL_ODOMETRY];
        let body = [&[len as u8, 0, 0], &sender, &[id, 0, 0], &payload[..len]].concat();
        self.sequence = self.sequence.wrapping_add(1);
        [&[START], &body[..], &checksum(&body, digest)].concat()
    }

    /// If `bytes` begin with a request for our time: the asker's own time, its system and its component.
    fn request_in(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let (id, digest) = TIMESYNC;
        let &[START, len, _, _, _, system, component, low_id, 0, 0, ref rest @ ..] = bytes else {
            return None;
        };
        let (sent, rest) = rest.split_at_checked(len.into()).filter(|_| low_id == id)?;
        let mut payload = [0; TIMESYNC_LEN];
        payload.get_mut(..sent.len())?.copy_from_slice(sent);
        let is_sound = rest.starts_with(&checksum(&bytes[1..bytes.len() - rest.len()], digest));
        let is_for_us = [0, self.system].contains(&payload[16])
            && [0, COMPONENT_VISUAL_ODOMETRY].contains(&payload[17]);
        let is_request = payload[..8] == [0; 8];
        (is_sound && is_for_us && is_request)
            .then(|| [&payload[8..16], &[system, component]].concat())
    }
}

fn checksum(body: &[u8], digest: u8) -> [u8; 2] {
    CHECKSUM.checksum(&[body, &[digest]].concat()).to_le_bytes()
}

fn metres_forward_right_down(pose: &Pose) -> [f32; 3] {
    let [x, y, z] = pose.location;
    [x, y, -z].map(|centimetres| (centimetres / 100.0) as f32)
}

impl Dialect for Vehicle {
    fn most_actors(&self) -> usize {
        1
    }

    fn reaches(&self, pose: &Pose) -> bool {
        metres_forward_right_down(pose).iter().all(|metres| metres.is_finite())
    }

    /// A component at fault must send no heartbeat, so one goes only with a pose.
    fn preface(&mut self, sampled: Instant) -> Option<Vec<u8>> {
        if sampled < self.next_heartbeat {
            return None;
        }
        self.next_heartbeat = sampled + HEARTBEAT_PERIOD;
        let state = [TYPE_ONBOARD_CONTROLLER, AUTOPILOT_NONE, 0, STATE_ACTIVE, HEARTBEAT_VERSION];
        let custom_mode = [0; 4];
        Some(self.frame(HEARTBEAT, &[&custom_mode[..], &state].concat()))
    }

    /// With these answers an autopilot turns the time of sampling into its own.
    fn answer(&mut self, bytes: &[u8], now: Instant) -> Option<Vec<u8>> {
        self.heard.extend(bytes);
        let mut starts = (0..self.heard.len()).rev();
        let latest = starts.find_map(|at| Some((at, self.request_in(&self.heard[at..])?)));
        let unfinished = self.heard.len().saturating_sub(OVERHEAD + TIMESYNC_LEN);
        self.heard.drain(..latest.as_ref().map_or(0, |(at, _)| at + 1).max(unfinished));
        let nanos = now.as_micros().saturating_mul(1000).to_le_bytes();
        Some(self.frame(TIMESYNC, &[&nanos[..], &latest?.1].concat()))
    }

    fn message(&mut self, _: usize, pose: &Pose, sampled: Instant, jumps: u8) -> Vec<u8> {
        let radians = pose.rotation.map(|degrees| libm::remainderf(degrees, 360.0).to_radians());
        let mut unknown_covariance = [0.0; 21];
        unknown_covariance[0] = f32::NAN;
        let numbers =
            [&metres_forward_right_down(pose)[..], &radians, &unknown_covariance].concat();

        let mut payload = Vec::from(sampled.as_micros().to_le_bytes());
        payload.extend(numbers.into_iter().flat_map(f32::to_le_bytes));
        payload.push(jumps);
        self.frame(VISION_POSITION_ESTIMATE, &payload)
    }
}
