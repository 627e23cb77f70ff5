//! MAVLink 2 on the host: the `mavlink` crate's `VISION_POSITION_ESTIMATE`, with a component for
//! each actor.

use std::collections::VecDeque;
use std::hint::black_box;

use mavlink::dialects::common::{MavMessage, VISION_POSITION_ESTIMATE_DATA as Estimate};
use mavlink::{MAVLinkV2MessageRaw, MavHeader, MavlinkReader, MavlinkVersion};

use crate::{ACTORS, Position, Receives, Sends, Tick};

pub struct Sender {
    sequence: u8,
}

impl Sends for Sender {
    const NEW: Self = Self { sequence: 0 };

    fn send(&mut self, tick: &Tick, micros: u32, wire: &mut dyn FnMut(&[u8])) {
        let mut frame = MAVLinkV2MessageRaw::new();
        for (sample, component_id) in tick.iter().zip(0..) {
            let ([x, y, z], [roll, pitch, yaw]) = (sample.metres, sample.degrees);
            self.sequence = self.sequence.wrapping_add(1);
            let header = MavHeader { component_id, sequence: self.sequence, ..Default::default() };
            let estimate = Estimate { usec: micros.into(), x, y, z, roll, pitch, yaw };
            frame.serialize_message_data(header, &estimate);
            wire(frame.raw_bytes());
        }
    }
}

pub struct Receiver {
    reader: Option<MavlinkReader<VecDeque<u8>>>,
    latest: [Estimate; ACTORS],
}

impl Receives for Receiver {
    const NEW: Self = Self { reader: None, latest: [Estimate::DEFAULT; ACTORS] };

    fn receive(&mut self, bytes: &[u8], _: u32) {
        let reader = self.reader.get_or_insert_with(|| MavlinkReader::new(VecDeque::new()));
        reader.get_mut().extend(bytes);
        while let Ok((header, message)) = reader.read_message(MavlinkVersion::V2) {
            if let MavMessage::VISION_POSITION_ESTIMATE(estimate) = message
                && let Some(latest) = self.latest.get_mut(usize::from(header.component_id))
            {
                *latest = estimate;
            }
        }
    }

    fn read(&self, actor: usize, _: u32) -> Option<Position> {
        let &Estimate { x, y, z, roll, pitch, yaw, .. } = self.latest.get(actor)?;
        black_box([roll, pitch, yaw]);
        Some(Position::Metres([x, y, z]))
    }
}
