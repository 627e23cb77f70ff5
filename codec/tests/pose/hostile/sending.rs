//! Any calls on a sender, against a plain record of what it was told.

use arbitrary::{Result, Unstructured};
use usot_codec::beacon::{Entry, Names, Poses};
use usot_codec::io::Drain;
use usot_codec::link::{Deframer, Kind};
use usot_codec::pose::*;
use usot_codec::space::{Quat, UnrealFrame};
use usot_codec::stream::{ActorIndex, Pose, Tolerance};
use usot_codec::time::Instant;

const CAPACITY: usize = 12;

#[derive(Clone, Copy, Debug)]
enum Told {
    Pose([f64; 3], Quat),
    Withdrawn,
    Refused,
}

struct Actor {
    name: String,
    set: Told,
    /// At each tick that it was sampled.
    samples: Vec<(u64, Told)>,
    listed: Entry,
    is_due: bool,
}

struct Model {
    tolerance: Tolerance,
    mtu: usize,
    actors: Vec<Actor>,
    ticks: u64,
    shift: u64,
}

impl Model {
    fn refusal_of(&self, name: &str) -> Option<SenderError> {
        let names = || self.actors.iter().map(|actor| &*actor.name);
        let bytes = names().map(str::len).sum::<usize>() + name.len();
        if !name.is_empty() && names().any(|other| other == name) {
            Some(SenderError::NameTwice)
        } else if name.len() > 255 {
            Some(SenderError::NameLength)
        } else {
            (names().count() == CAPACITY || bytes > 32 * CAPACITY).then_some(SenderError::Full)
        }
    }

    fn note(&mut self, index: ActorIndex, told: Option<Told>, refusal: Option<SenderError>) {
        let Some(actor) = self.actors.get_mut(usize::from(index)) else {
            return assert_eq!(refusal, Some(SenderError::NoSuchActor(index)));
        };
        let is_near = |at: [f64; 3]| at.iter().all(|length| length.abs() < 8e11);
        match (refusal, told) {
            (None, told) => return actor.set = told.unwrap(),
            (Some(SenderError::DoesNotFit { needs }), _) => assert!(needs > self.mtu),
            (Some(SenderError::Location), Some(Told::Pose(at, _))) => assert!(!is_near(at)),
            (_, told) => assert!(told.is_none(), "{refusal:?} for {told:?}"),
        }
        actor.set = Told::Refused;
    }

    fn sample(&mut self, micros: u64) {
        self.ticks = (micros / 64 + self.shift).max(self.ticks + 1);
        self.shift = self.ticks - micros / 64;
        for actor in &mut self.actors {
            actor.samples.push((self.ticks, actor.set));
            actor.is_due = true;
        }
    }

    fn check_poses(&mut self, poses: &Poses<'_>) {
        assert_eq!(poses.time().as_micros() as u64, self.ticks % (1 << 24) * 64);
        assert!(!poses.range().is_empty());
        let entries: Vec<_> = poses.entries().collect();
        for index in poses.range() {
            let actor = &mut self.actors[usize::from(index)];
            assert!(std::mem::take(&mut actor.is_due));
            let mut since = self.ticks;
            match entries.iter().find(|entry| entry.0.0 == index) {
                Some(&(_, entry)) => actor.listed = entry,
                None => since -= poses.rest().as_micros() as u64 / 64,
            }
            assert!(actor.samples[0].0 <= since);
            for (_, told) in actor.samples.iter().filter(|sample| sample.0 >= since) {
                assert!(says(&actor.listed, told, self.tolerance), "{:?}: {told:?}", actor.listed);
            }
        }
        assert_eq!(poses.is_last(), self.actors.iter().all(|actor| !actor.is_due));
    }

    /// Says whether there was a frame.
    fn take_frame(&mut self, sender: &mut impl Drain) -> bool {
        let wire = sender.pending().to_vec();
        sender.drained(wire.len());
        assert!(wire.len() <= self.mtu);
        let mut deframer = Deframer::new();
        match deframer.decode(&mut &wire[..]).map(|frame| frame.unwrap()) {
            Some(frame) if frame.kind == Kind::POSES => {
                self.check_poses(&Poses::parse(frame.payload).unwrap());
            }
            Some(frame) => {
                let names = Names::parse(frame.payload).unwrap();
                assert!(names.pieces().count() > 0);
                for piece in names.pieces() {
                    let name = self.actors[usize::from(piece.index)].name.as_bytes();
                    let rest = name[piece.offset.into()..].strip_prefix(piece.bytes).unwrap();
                    assert_eq!(piece.is_last, rest.is_empty());
                }
            }
            None => assert!(self.actors.iter().all(|actor| !actor.is_due)),
        }
        !wire.is_empty()
    }
}

fn says(entry: &Entry, told: &Told, tolerance: Tolerance) -> bool {
    match (entry, told) {
        (Entry::Pose(pose), Told::Pose(location, turn)) => {
            let angle = UnrealFrame::rotation(pose.rotation).unwrap().angle_to(*turn);
            let mut errors = pose.location.iter().zip(location).map(|(a, b)| (a - b).abs());
            errors.all(|error| error <= tolerance.centimetres)
                && f64::from(angle).to_degrees() <= tolerance.degrees
        }
        (entry, told) => matches!(
            (entry, told),
            (Entry::Withdrawn, Told::Withdrawn) | (Entry::Skipped, Told::Refused)
        ),
    }
}

pub(super) fn pose(u: &mut Unstructured<'_>) -> Result<Pose> {
    let (small, turns) = (u.arbitrary::<[i8; 3]>()?, u.arbitrary::<[i8; 3]>()?);
    Ok(match u.arbitrary::<u8>()? {
        240.. => Pose { location: u.arbitrary()?, rotation: u.arbitrary()? },
        scale => Pose {
            location: small.map(|n| f64::from(n) * 0.37 * 2f64.powi(i32::from(scale / 6) - 4)),
            rotation: turns.map(|n| f32::from(n) * 2.5),
        },
    })
}

fn told(location: [f64; 3], turn: Option<Quat>) -> Option<Told> {
    turn.map(|turn| Told::Pose(location, turn))
}

/// Takes the input as a recipe of calls.
pub(crate) fn any_calls(mut u: Unstructured<'_>) -> Result<()> {
    let [centimetres, degrees] = u.arbitrary::<[u8; 2]>()?.map(|n| 0.0002 * 1.05f64.powi(n.into()));
    let (tolerance, mtu) = (Tolerance { centimetres, degrees }, u.int_in_range(32..=256)?);
    let options = SenderOptions::new().with_tolerance(tolerance).with_mtu(mtu);
    let options = options.with_refresh_samples(u.int_in_range(0..=40)?);
    let mut sender = FixedSender::<CAPACITY>::new(options);
    let (mut model, mut micros) = (Model { tolerance, mtu, actors: vec![], ticks: 0, shift: 0 }, 0);
    while !u.is_empty() {
        let index = ActorIndex(u.int_in_range(0..=CAPACITY as u16)?);
        match u.int_in_range(0..=19)? {
            0 | 1 => {
                let len = u.int_in_range(0..=17usize)?.pow(2);
                let name = u.choose(&["a", "b", "é"])?.repeat(len);
                let refusal = model.refusal_of(&name);
                let next = ActorIndex(model.actors.len() as u16);
                assert_eq!(sender.add(&name), refusal.map_or(Ok(next), Err));
                let (set, listed) = (Told::Withdrawn, Entry::Withdrawn);
                let actor = Actor { name, set, samples: Vec::new(), listed, is_due: false };
                model.actors.extend(refusal.is_none().then_some(actor));
            }
            2..=4 => {
                let pose = pose(&mut u)?;
                let told = told(pose.location, UnrealFrame::rotation(pose.rotation).ok());
                model.note(index, told, sender.set(index, &pose).err());
            }
            5 | 6 => {
                let metres: [f32; 3] = u.arbitrary()?;
                let parts = u.arbitrary::<[i16; 4]>()?.map(|n| f32::from(n) / 15_000.0);
                let ([x, y, z, w], sizes) = (parts, parts.map(f32::abs));
                let has_length = (0.25..2.0).contains(&sizes.into_iter().fold(0.0, f32::max));
                let turn = Quat::normalize([-y, -z, x, w]).ok().filter(|_| has_length);
                let told = told(metres.map(|metres| f64::from(metres) * 100.0), turn);
                let refusal = sender.set_tracked(index, Axes::Unreal, metres, parts).err();
                model.note(index, told, refusal);
            }
            7 => model.note(index, Some(Told::Withdrawn), sender.withdraw(index).err()),
            8 => sender.jump(),
            9 => sender.refresh(),
            10 => micros = u.int_in_range(0..=1 << 50)?,
            11..=14 => {
                micros += u.int_in_range(0..=60_000)?;
                sender.sample(Instant::from_micros(micros));
                model.sample(micros);
            }
            15..=17 => _ = model.take_frame(&mut sender),
            _ => assert!((0..100).any(|_| !model.take_frame(&mut sender))),
        }
    }
    Ok(())
}
