//! What the probes of a `Receiver` and of a `Sender` share.

use core::hint::black_box;
use core::time::Duration;

use cortex_m_semihosting::hio;
use usot_codec::frame::Seal;
use usot_codec::io::Drain;
use usot_codec::pose::{
    Axes, Basis, FixedReceiver, FixedSender, Key, Reading, Receiver, ReceiverStats, SmoothReceiver,
    Smoothing, Target, Wire,
};
use usot_codec::storage::Fixed;
use usot_codec::stream::ActorIndex;
use usot_codec::time::Instant;

use crate::{exit, input, keep, measure, pieces};

/// Where it begins in the beacon's input.
pub const SECOND_SAMPLE: usize = 1024;
/// How many microseconds lie between two pieces of each input. A receiver gives no pose unless the
/// first samples come at about their own pace.
pub const USOT_PACE: u32 = 2_450;
pub const LINK_PACE: u32 = 30_000;
pub const BEACON_PACE: u32 = 4_000;
pub const KEY: Key = Key::new([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
const PATIENCE: Duration = Duration::from_millis(250);
const NAMES: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUV";

/// What the senders here call an actor.
pub fn name(actor: usize) -> &'static str {
    NAMES.get(actor..actor + 1).unwrap_or_default()
}

/// Metres within 16 of the origin and an orientation, at random, made with no floating point.
fn tracked(seed: &mut u32) -> ([f32; 3], [f32; 4]) {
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
    (pace, from, records): (u32, usize, u64),
    read: impl Fn(&Reading),
) -> ! {
    let receiver = black_box(receiver);
    keep(receiver.choose((0..N).map(target), PATIENCE));
    let (first, last) = input().split_at(from.min(input().len()));
    let micros = feed(receiver, first, black_box(0), pace);
    measure(|| {
        let now = at(feed(receiver, last, micros, pace));
        let ReceiverStats { strays, faults, .. } = *receiver.stats();
        let is_trusted = receiver.pose(N - 1, now).map(|reading| read(&reading)).is_ok();
        if is_trusted && strays | faults == 0 { records } else { 0 }
    })
}

fn at(micros: u32) -> Instant {
    Instant::from_micros(micros.into())
}

/// Gives the time of the last piece.
#[inline(never)]
fn feed<W: Wire, const N: usize, const POSES: usize>(
    receiver: &mut Receiver<W, Fixed<N>, POSES>,
    input: &[u8],
    mut micros: u32,
    pace: u32,
) -> u32 {
    for piece in pieces(input) {
        micros += pace;
        receiver.receive(piece, at(micros));
    }
    micros
}

/// Takes all the input, and measures answers for instants between the last samples.
#[inline(always)]
pub fn smooth<W: Wire, const N: usize>(
    receiver: &mut SmoothReceiver<W, N>,
    target: impl Fn(usize) -> Target<'static> + Clone,
    pace: u32,
) -> ! {
    let receiver = black_box(receiver);
    keep(receiver.choose((0..N).map(target), PATIENCE));
    receiver.set_smoothing(black_box(Smoothing::new().with_delay(Duration::from_millis(16))));
    let now = black_box(at(feed(receiver, input(), black_box(0), pace)));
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

/// Gives the transport all that is pending.
#[inline(always)]
pub fn drain(source: &mut impl Drain) {
    while let len @ 1.. = black_box(source.pending()).len() {
        source.drained(len);
    }
}

/// Sends four samples of `N` named trackers that all move, and measures four more. `poses` has room
/// for `N + 4`, and `listen` is called before each sample.
#[inline(always)]
pub fn send<const N: usize, K: Seal>(
    sender: &mut FixedSender<N, K>,
    poses: &mut [([f32; 3], [f32; 4])],
    listen: impl Fn(&mut FixedSender<N, K>, Instant),
) -> ! {
    let (sender, mut seed, mut micros) = (black_box(sender), 1, 0);
    sender.begin_run(black_box(1));
    (0..N).for_each(|actor| keep(sender.add(name(actor))));
    poses.fill_with(|| tracked(&mut seed));
    let mut send = || {
        let mut sent = 0;
        for tick in 0..4 {
            for (&(metres, turn), index) in poses.iter().skip(tick).zip(0..N as u16) {
                let axes = black_box(Axes::RightHandedZUp);
                sent +=
                    u64::from(sender.set_tracked(ActorIndex(index), axes, metres, turn).is_ok());
            }
            micros += 33_333;
            listen(sender, Instant::from_micros(micros));
            sender.sample(Instant::from_micros(micros));
            drain(sender);
        }
        sent
    };
    black_box(&mut send as &mut dyn FnMut() -> u64)();
    measure(black_box(&mut send as &mut dyn FnMut() -> u64))
}

/// Writes nine samples of 32 named actors to standard output. Zeros, which mean nothing, fill the
/// first up to [`SECOND_SAMPLE`].
pub fn write_input<K: Seal>(sender: &mut FixedSender<32, K>) -> ! {
    let (Ok(mut out), mut seed, mut len) = (hio::hstdout(), 1, 0) else { exit() };
    (0..32).for_each(|actor| keep(sender.add(name(actor))));
    for tick in 0..9 {
        for index in (0..32).map(ActorIndex) {
            let (metres, turn) = tracked(&mut seed);
            keep(sender.set_tracked(index, Axes::Unreal, metres, turn));
        }
        sender.sample(Instant::from_micros(tick * 33_333));
        while let bytes @ [_, ..] = sender.pending() {
            keep(out.write_all(bytes));
            len += bytes.len();
            sender.drained(usize::MAX);
        }
        (len..SECOND_SAMPLE).for_each(|_| keep(out.write_all(&[0])));
        len = len.max(SECOND_SAMPLE);
    }
    exit()
}
