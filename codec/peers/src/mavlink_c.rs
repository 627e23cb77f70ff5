//! MAVLink 2 on a device: its C library, through `mavlink.c`.

use core::hint::black_box;

use crate::{Position, Receives, Sample, Sends};

const MAX_PACKET_LEN: usize = 300;

#[derive(Clone, Copy)]
#[repr(C)]
struct Estimate {
    usec: u64,
    metres: [f32; 3],
    angles: [f32; 3],
}

unsafe extern "C" {
    safe fn estimate_send(actor: u8, it: &Estimate, frame: &mut [u8; MAX_PACKET_LEN]) -> usize;
    fn estimate_receive(
        bytes: *const u8,
        len: usize,
        latest: *mut Estimate,
        first: usize,
        actors: usize,
    );
    safe fn estimate_sign();
}

/// Whether it signs is settled when the C is compiled.
pub struct Sender<const IS_SIGNED: bool>;

impl<const N: usize, const IS_SIGNED: bool> Sends<N> for Sender<IS_SIGNED> {
    const NEW: Self = Self;

    fn start(&mut self) {
        if IS_SIGNED {
            estimate_sign();
        }
    }

    fn send(&mut self, tick: &[Sample; N], micros: u32, wire: &mut dyn FnMut(&[u8])) {
        let mut frame = [0; MAX_PACKET_LEN];
        for (sample, actor) in tick.iter().zip(0..) {
            let it =
                Estimate { usec: micros.into(), metres: sample.metres, angles: sample.degrees };
            let len = estimate_send(actor, &it, &mut frame);
            wire(frame.get(..len).unwrap_or_default());
        }
    }
}

pub struct Receiver<const N: usize, const IS_SIGNED: bool>([Estimate; N], usize);

impl<const N: usize, const IS_SIGNED: bool> Receives<N> for Receiver<N, IS_SIGNED> {
    const NEW: Self = Self([Estimate { usec: 0, metres: [0.0; 3], angles: [0.0; 3] }; N], 0);

    fn start(&mut self, first: usize) {
        self.1 = first;
        if IS_SIGNED {
            estimate_sign();
        }
    }

    fn receive(&mut self, bytes: &[u8], _: u32) {
        // SAFETY: each pointer comes with its length.
        unsafe { estimate_receive(bytes.as_ptr(), bytes.len(), self.0.as_mut_ptr(), self.1, N) }
    }

    fn read(&self, actor: usize, _: u32) -> Option<Position> {
        let estimate = self.0.get(actor)?;
        black_box(estimate.angles);
        Some(Position::Metres(estimate.metres))
    }
}
