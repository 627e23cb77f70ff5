//! What the probes of a `Receiver` share.

use core::hint::black_box;
use core::time::Duration;

use usot_codec::pose::{
    Basis, FixedReceiver, Reading, ReceiverStats, SmoothReceiver, Smoothing, Target, Wire,
};
use usot_codec::time::Instant;

use crate::{input, keep, measure, pieces};

/// Where it begins in the beacon's input.
pub const SECOND_SAMPLE: usize = 1024;
const PATIENCE: Duration = Duration::from_millis(250);
const NAMES: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUV";

/// What `examples/beacon_input.rs` calls an actor.
pub fn name(actor: usize) -> &'static str {
    NAMES.get(actor..actor + 1).unwrap_or_default()
}

/// Metres within 16 of the origin and an orientation, at random, made with no floating point.
pub fn tracked(seed: &mut u32) -> ([f32; 3], [f32; 4]) {
    let mut next = |least: f32| {
        *seed = seed.wrapping_mul(747_796_405).wrapping_add(1);
        f32::from_bits(*seed << 7 & 1 << 31 | (least.to_bits() + (*seed >> 8)))
    };
    ([next(4.0), next(4.0), next(0.5)], [next(0.125), next(0.125), next(0.25), next(0.25)])
}

/// Follows all `N` actors, and measures the input from byte `from` on, which has `records` records.
/// All must be believed, and `read` gets one pose at the end.
#[inline(always)]
pub fn follow<W: Wire, const N: usize>(
    receiver: &mut FixedReceiver<W, N>,
    target: impl Fn(usize) -> Target<'static> + Clone,
    (from, records): (usize, u64),
    read: impl Fn(&Reading),
) -> ! {
    let (receiver, now) = black_box((receiver, Instant::ZERO));
    keep(receiver.choose((0..N).map(target), PATIENCE));
    let (first, last) = input().split_at(from.min(input().len()));
    feed(receiver, first, now);
    measure(|| {
        feed(receiver, last, now);
        let ReceiverStats { strays, faults, .. } = *receiver.stats();
        let is_trusted = receiver.pose(N - 1, now).map(|reading| read(&reading)).is_ok();
        if is_trusted && strays | faults == 0 { records } else { 0 }
    })
}

#[inline(never)]
fn feed<W: Wire, const N: usize>(receiver: &mut FixedReceiver<W, N>, input: &[u8], now: Instant) {
    for piece in pieces(input) {
        receiver.receive(piece, now);
    }
}

/// Takes all the input, and measures answers for instants between the last samples.
#[inline(always)]
pub fn smooth<W: Wire, const N: usize>(
    receiver: &mut SmoothReceiver<W, N>,
    target: impl Fn(usize) -> Target<'static> + Clone,
) -> ! {
    let (receiver, mut now) = black_box((receiver, Instant::from_millis(1000)));
    keep(receiver.choose((0..N).map(target), PATIENCE));
    receiver.set_smoothing(black_box(Smoothing::new().with_delay(Duration::from_millis(8))));
    for piece in pieces(input()) {
        now = Instant::from_micros(now.as_micros() + 500);
        receiver.receive(piece, now);
    }
    measure(|| {
        let is_interpolated = |&place: &usize| {
            receiver.smooth_pose(place, now).is_ok_and(|reading| {
                keep((reading.location(), reading.quaternion()));
                reading.basis() == Basis::Interpolated
            })
        };
        (0..N).filter(is_interpolated).count() as u64
    })
}
