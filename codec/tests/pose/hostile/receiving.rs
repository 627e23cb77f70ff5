//! Any input into a receiver on each wire: nothing overflows, and no answer is too old.

use std::time::Duration;

use arbitrary::{Result, Unstructured};
use usot_codec::beacon::Poses;
use usot_codec::link::{FixedPacker, Framer, Kind, MAX_PAYLOAD_LEN, PackerOptions};
use usot_codec::pose::{
    Beacon, ChooseError, FixedLink, SmoothReceiver, Smoothing, Target, Usot, Wire,
};
use usot_codec::stream::*;
use usot_codec::time::Instant;

use crate::promise::sources::messages;

const TARGETS: [Target<'_>; 4] =
    [Target::Index(0), Target::StableIndex(1), Target::StableIndex(3), Target::Name("b")];

trait Listener {
    fn choose(&mut self, patience: Duration, smoothing: Smoothing);

    fn hear(&mut self, bytes: &[u8], now: Instant, patience: Duration);
}

impl<W: Wire> Listener for SmoothReceiver<W, 4> {
    fn choose(&mut self, patience: Duration, smoothing: Smoothing) {
        if self.choose(TARGETS, patience) == Err(ChooseError::NoNames) {
            self.choose(TARGETS.into_iter().take(3), patience).unwrap();
        }
        self.set_smoothing(smoothing);
    }

    fn hear(&mut self, bytes: &[u8], now: Instant, patience: Duration) {
        self.receive(bytes, now);
        assert!(messages(&mut *self).len() <= 1);
        for place in 0..TARGETS.len() {
            let (latest, smooth) = (self.pose(place, now), self.smooth_pose(place, now));
            assert!(latest.is_ok() || smooth.is_err());
            for seen in latest.iter().chain(&smooth) {
                assert!(seen.age() <= patience && seen.time() <= now, "{seen:?} at {now:?}");
                let length: f32 = seen.quaternion().iter().map(|part| part * part).sum();
                assert!((length - 1.0).abs() < 1e-5, "{seen:?}");
                assert!(
                    seen.location().iter().all(|it| it.is_finite())
                        && seen.rotator().iter().all(|it| it.is_finite()),
                    "{seen:?}"
                );
                std::hint::black_box(seen.micrometres());
            }
            let velocity = self.velocity(place, now);
            assert_eq!(velocity.err(), smooth.err());
            assert!(
                velocity
                    .iter()
                    .flat_map(|it| [it.linear, it.angular])
                    .flatten()
                    .all(f32::is_finite)
            );
        }
    }
}

struct Audience {
    listeners: [Box<dyn Listener>; 3],
    patience: Duration,
    now: Instant,
}

impl Audience {
    fn new() -> Self {
        let listeners: [Box<dyn Listener>; 3] = [
            Box::new(SmoothReceiver::<_, 4>::new(Usot::new())),
            Box::new(SmoothReceiver::<_, 4>::new(FixedLink::<8>::new())),
            Box::new(SmoothReceiver::<_, 4>::new(Beacon::new())),
        ];
        let mut audience = Self { listeners, patience: Duration::ZERO, now: Instant::ZERO };
        let smoothing = Smoothing::new().with_delay(Duration::from_millis(20));
        audience.choose(Duration::from_millis(200), smoothing.with_prediction(Duration::MAX));
        audience
    }

    fn choose(&mut self, patience: Duration, smoothing: Smoothing) {
        self.patience = patience;
        self.listeners.iter_mut().for_each(|listener| listener.choose(patience, smoothing));
    }

    fn hear(&mut self, bytes: &[u8], after: Duration) {
        self.now = self.now + after;
        self.listeners.iter_mut().for_each(|it| it.hear(bytes, self.now, self.patience));
    }
}

/// Takes the input as what a wire brings.
pub(crate) fn any_bytes(input: &[u8]) {
    let mut audience = Audience::new();
    input.chunks(97).for_each(|piece| audience.hear(piece, Duration::from_millis(7)));
}

/// Most are small, and any can come.
fn sized(u: &mut Unstructured<'_>) -> Result<u64> {
    let len = match u.arbitrary::<u8>()? {
        n @ 0..224 => n % 20,
        n => (n - 223) * 2,
    };
    u.int_in_range(0..=u64::MAX.unbounded_shr((64 - len).into()))
}

fn duration(u: &mut Unstructured<'_>) -> Result<Duration> {
    sized(u).map(Duration::from_micros)
}

/// Any bits, helped towards a run that is followed, actors that are chosen and a length that is right.
fn poses_payload(u: &mut Unstructured<'_>, ticks: u32) -> Result<Vec<u8>> {
    let mut payload = vec![u.int_in_range(0..=9u8)? / 8, 0, 0, 0];
    payload.extend(&ticks.to_le_bytes()[..3]);
    payload.extend([u.arbitrary()?, u.int_in_range(0..=15)?, 0]);
    let (len, filling) = (u.int_in_range(1..=48)?, u.arbitrary()?);
    payload.extend(u.bytes(u.len().min(len))?);
    payload.resize(100, filling);
    let len = (0..payload.len()).find(|&len| Poses::parse(&payload[..len]).is_ok());
    payload.truncate(len.unwrap_or(20));
    Ok(payload)
}

fn next_packet(u: &mut Unstructured<'_>, header: &mut Header) -> Result<Vec<u8>> {
    header.flags = Flags::default();
    header.sequence = header.sequence.wrapping_add(1);
    header.clocks.monotonic_ms += sized(u)? as f64 / 1000.0;
    match u.int_in_range(0..=19)? {
        1 => header.flags = Flags::RESET,
        2 => header.epoch.session.0[0] = u.int_in_range(0..=2)?,
        3 => header.epoch.revision.0 = sized(u)?,
        4 => header.sequence = sized(u)?,
        5 => header.replacements = sized(u)? as u32,
        6 => header.clocks.monotonic_ms = sized(u)? as f64,
        7 => header.clocks.monotonic_ms = u.arbitrary()?,
        _ => {}
    }
    let (mut records, listed) = (Vec::new(), u.arbitrary::<u8>()?);
    for index in (0..4).filter(|index| listed >> index & 1 != 0) {
        records.push(Record::new(ActorIndex(index), super::sending::pose(u)?));
    }
    let mut bytes = vec![0; packet_len(records.len())];
    Ok(encode(header, &records, &mut bytes).map_or(Vec::new(), |_| bytes))
}

/// Takes the input as a recipe for messages whose checksums hold.
pub(crate) fn any_messages(mut u: Unstructured<'_>) -> Result<()> {
    let (mut audience, mut framer, u) = (Audience::new(), Framer::new(), &mut u);
    let mut packer = FixedPacker::<4>::new(PackerOptions::new().with_refresh_packets(2));
    let (mut header, mut ticks, mut sent) = (Header::default(), 0u32, vec![Vec::new()]);
    while !u.is_empty() {
        let mut frame = |kind, payload: &[u8]| {
            framer.push(kind, payload).unwrap();
            messages(&mut framer).concat()
        };
        let bytes = match u.int_in_range(0..=15)? {
            0..=4 => {
                ticks = ticks.wrapping_add((sized(u)? >> 6) as u32);
                frame(Kind::POSES, &poses_payload(u, ticks)?)
            }
            5..=9 => {
                let raw = next_packet(u, &mut header)?;
                let packed = Packet::parse(&raw).map(|it| messages(packer.pack(&it)).concat());
                sent.push(packed.unwrap_or_default());
                audience.hear(&sent[sent.len() - 1], Duration::ZERO);
                raw
            }
            10 => {
                let [run, index, marks]: [u8; 3] = u.arbitrary()?;
                frame(Kind::NAMES, &[run % 3, 0, 0, 0, index % 4, !marks & 0xC0, 1, b'b'])
            }
            11 => {
                let len = u.int_in_range(0..=MAX_PAYLOAD_LEN)?.min(u.len().saturating_sub(1));
                frame(*u.choose(&[Kind::MOTION, Kind::POSES, Kind::NAMES])?, u.bytes(len)?)
            }
            12 => u.choose(&sent)?.clone(),
            13 => {
                let smoothing = Smoothing::new().with_top_speed(sized(u)? as u32);
                let smoothing = smoothing.with_delay(duration(u)?).with_prediction(duration(u)?);
                audience.choose(duration(u)?.saturating_mul(16), smoothing);
                continue;
            }
            _ => Vec::new(),
        };
        audience.hear(&bytes, duration(u)?);
        sent.push(bytes);
    }
    Ok(())
}
