//! What a Rust firmware engineer would write: a struct in postcard, a CRC-32C, and COBS around both.

use core::hint::black_box;

use crc::{CRC_32_ISCSI, Crc, Table};
use postcard::ser_flavors::{Cobs, Slice, crc::CrcModifier};
use serde::{Deserialize, Serialize};

use crate::{Position, Receives, Sample, Sends};

static CRC: Crc<u32, Table<1>> = Crc::<u32, Table<1>>::new(&CRC_32_ISCSI);
const FRAME_LEN: usize = 48;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Message {
    actor: u16,
    micros: u32,
    metres: [f32; 3],
    quaternion: [f32; 4],
}

pub struct Sender;

impl<const N: usize> Sends<N> for Sender {
    const NEW: Self = Self;

    fn send(&mut self, tick: &[Sample; N], micros: u32, wire: &mut dyn FnMut(&[u8])) {
        let mut frame = [0; FRAME_LEN];
        for (&Sample { metres, quaternion, .. }, actor) in tick.iter().zip(0..) {
            let Ok(cobs) = Cobs::try_new(Slice::new(&mut frame)) else { continue };
            let message = Message { actor, micros, metres, quaternion };
            let checked = CrcModifier::new(cobs, CRC.digest());
            if let Ok(bytes) = postcard::serialize_with_flavor(&message, checked) {
                wire(bytes);
            }
        }
    }
}

pub struct Receiver<const N: usize> {
    first: usize,
    len: usize,
    frame: [u8; FRAME_LEN],
    latest: [Message; N],
}

impl<const N: usize> Receiver<N> {
    fn take_frame(&mut self, len: usize) -> Option<()> {
        let len = cobs::decode_in_place(self.frame.get_mut(..len)?).ok()?;
        let (body, checksum) = self.frame.get(..len)?.split_last_chunk()?;
        (CRC.checksum(body) == u32::from_le_bytes(*checksum)).then_some(())?;
        let message: Message = postcard::from_bytes(body).ok()?;
        *self.latest.get_mut(usize::from(message.actor).wrapping_sub(self.first))? = message;
        Some(())
    }
}

impl<const N: usize> Receives<N> for Receiver<N> {
    const NEW: Self = {
        let none = Message { actor: 0, micros: 0, metres: [0.0; 3], quaternion: [0.0; 4] };
        Self { first: 0, len: 0, frame: [0; FRAME_LEN], latest: [none; N] }
    };

    fn start(&mut self, first: usize) {
        self.first = first;
    }

    fn receive(&mut self, bytes: &[u8], _: u32) {
        let mut len = self.len;
        for &byte in bytes {
            if byte == 0 {
                self.take_frame(core::mem::take(&mut len));
            } else if let Some(place) = self.frame.get_mut(len) {
                (*place, len) = (byte, len + 1);
            }
        }
        self.len = len;
    }

    fn read(&self, actor: usize, _: u32) -> Option<Position> {
        let message = self.latest.get(actor)?;
        black_box(message.quaternion);
        Some(Position::Metres(message.metres))
    }
}
