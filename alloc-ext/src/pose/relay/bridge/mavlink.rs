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
}

impl Vehicle {
    pub(super) const fn new(system: u8) -> Self {
        Self { system, sequence: 0, next_heartbeat: Instant::ZERO }
    }

    fn frame(&mut self, (id, digest): Kind, payload: &[u8]) -> Vec<u8> {
        // MAVLink 2 leaves out the zeros at the end of a payload, but never its first byte.
        let len = 1 + payload.iter().rposition(|&byte| byte != 0).unwrap_or(0);
        let sender = [self.sequence, self.system, COMPONENT_VISUAL_ODOMETRY];
        let body = [&[len as u8, 0, 0], &sender, &[id, 0, 0], &payload[..len]].concat();
        let checksum = CHECKSUM.checksum(&[&body[..], &[digest]].concat());
        self.sequence = self.sequence.wrapping_add(1);
        [&[START], &body[..], &checksum.to_le_bytes()].concat()
    }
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
