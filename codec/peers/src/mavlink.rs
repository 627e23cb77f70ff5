//! MAVLink 2 on the host: the `mavlink` crate's `VISION_POSITION_ESTIMATE`, with a component for
//! each actor.

use std::collections::VecDeque;
use std::hint::black_box;

use mavlink::dialects::common::{MavMessage, VISION_POSITION_ESTIMATE_DATA as Estimate};
use mavlink::{
    MAVLinkV2MessageRaw, MavHeader, MavlinkReader, MavlinkVersion, SigningConfig, SigningData,
};

use crate::{Position, Receives, Sample, Sends};

/// The key is that of `mavlink.c`.
fn signing(is_signed: bool) -> Option<SigningData> {
    is_signed.then(|| SigningData::from_config(SigningConfig::new([0; 32], 0, true, false)))
}

pub struct Sender<const IS_SIGNED: bool> {
    signing: Option<SigningData>,
    sequence: u8,
}

impl<const N: usize, const IS_SIGNED: bool> Sends<N> for Sender<IS_SIGNED> {
    const NEW: Self = Self { signing: None, sequence: 0 };

    fn start(&mut self) {
        self.signing = signing(IS_SIGNED);
    }

    fn send(&mut self, tick: &[Sample; N], micros: u32, wire: &mut dyn FnMut(&[u8])) {
        let mut frame = MAVLinkV2MessageRaw::new();
        for (sample, component_id) in tick.iter().zip(0..=u8::MAX) {
            let ([x, y, z], [roll, pitch, yaw]) = (sample.metres, sample.degrees);
            self.sequence = self.sequence.wrapping_add(1);
            let header = MavHeader { component_id, sequence: self.sequence, ..Default::default() };
            let estimate = Estimate { usec: micros.into(), x, y, z, roll, pitch, yaw };
            if let Some(signing) = &self.signing {
                frame.serialize_message_for_signing(
                    header,
                    &MavMessage::VISION_POSITION_ESTIMATE(estimate),
                );
                signing.sign_message(&mut frame);
            } else {
                frame.serialize_message_data(header, &estimate);
            }
            wire(frame.raw_bytes());
        }
    }
}

pub struct Receiver<const N: usize, const IS_SIGNED: bool> {
    signing: Option<SigningData>,
    first: usize,
    reader: Option<MavlinkReader<VecDeque<u8>>>,
    latest: [Estimate; N],
}

impl<const N: usize, const IS_SIGNED: bool> Receives<N> for Receiver<N, IS_SIGNED> {
    const NEW: Self =
        Self { signing: None, first: 0, reader: None, latest: [Estimate::DEFAULT; N] };

    fn start(&mut self, first: usize) {
        self.first = first;
        self.signing = signing(IS_SIGNED);
    }

    fn receive(&mut self, bytes: &[u8], _: u32) {
        let reader = self.reader.get_or_insert_with(|| MavlinkReader::new(VecDeque::new()));
        reader.get_mut().extend(bytes);
        while let Ok((header, message)) =
            reader.read_message_signed(MavlinkVersion::V2, self.signing.as_ref())
        {
            if let MavMessage::VISION_POSITION_ESTIMATE(estimate) = message
                && let Some(latest) =
                    self.latest.get_mut(usize::from(header.component_id).wrapping_sub(self.first))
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
