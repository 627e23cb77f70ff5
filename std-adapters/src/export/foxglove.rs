//! The messages for viewers, and when each is due.
//!
//! After a seek a viewer has only the latest message of each topic, and between two transforms it
//! interpolates. So transforms are repeated, and the other topics say all that is known each time.

use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use foxglove::Encode;
use foxglove::convert::SaturatingFrom;
use foxglove::messages::scene_entity_deletion::Type as Deletion;
use foxglove::messages::{
    FrameTransforms, PointCloud, SceneEntityDeletion, SceneUpdate, Timestamp,
};

use super::frame::Turning;
use super::moment::{Moment, PERIOD};
use super::shapes::{Placement, entity, no_outline, outline, positions, transform};
use super::topics::Topics;
use crate::info::members::{Identity, entry};
use crate::recording::container::{Container, TRANSFORMS};
use crate::space::UnrealFrame;

const CHUNK_LEN: u64 = 4 << 20;
/// An actor that has had no sample for longer was at rest, and must not slide to its next.
const REST: Duration = Duration::from_millis(150);
/// How long a move after a silence takes.
const JUMP: Duration = Duration::from_millis(10);
/// With more actors than this, what lists them all is sent less often.
const CROWD: usize = 256;
const CROWD_POINTS_PERIOD: Duration = Duration::from_millis(100);
/// So many actors have an outline, each on a topic of its own.
const OUTLINED: usize = 64;

#[derive(Default)]
struct Body {
    /// `None` while it is not known.
    placement: Option<Placement>,
    turning: Turning,
    sampled: Duration,
    sent: Duration,
}

/// A topic whose every message lists all the actors.
#[derive(Default)]
struct Listing {
    channel: u16,
    sent: Option<Duration>,
    is_outdated: bool,
}

impl Listing {
    fn take_if_due(&mut self, time: Duration, period: Duration) -> bool {
        let is_due = self.is_outdated && self.sent.is_none_or(|sent| time - sent >= period);
        if is_due {
            (self.sent, self.is_outdated) = (Some(time), false);
        }
        is_due
    }
}

pub(super) struct Foxglove<T> {
    topics: T,
    transforms: u16,
    scene: Listing,
    points: Listing,
    /// By member: its channel, and whether it is shown.
    outlines: Vec<(u16, bool)>,
    start: SystemTime,
    /// By member.
    bodies: Vec<Body>,
    known: usize,
    /// The time of the latest step or message.
    now: Duration,
    /// No known actor's latest transform is older than this.
    oldest: Duration,
}

impl<W: Write> Foxglove<Container<W>> {
    pub(super) fn in_file(out: W) -> io::Result<Self> {
        Self::new(Container::new(out, Some(CHUNK_LEN))?)
    }

    pub(super) fn finish(mut self, identities: &[Identity]) -> io::Result<()> {
        self.send_scene(identities, Duration::ZERO)?;
        self.send_points(Duration::ZERO)?;
        self.topics.finish().map(drop)
    }
}

impl<T: Topics> Foxglove<T> {
    pub(super) fn new(mut topics: T) -> io::Result<Self> {
        let listing = |channel| Listing { channel, ..Listing::default() };
        Ok(Self {
            transforms: topics.add::<FrameTransforms>(TRANSFORMS)?,
            scene: listing(topics.add::<SceneUpdate>("/scene")?),
            points: listing(topics.add::<PointCloud>("/actors")?),
            outlines: Vec::new(),
            topics,
            start: SystemTime::UNIX_EPOCH,
            bodies: Vec::new(),
            known: 0,
            now: Duration::ZERO,
            oldest: Duration::ZERO,
        })
    }

    pub(super) fn write(&mut self, moment: &Moment, identities: &[Identity]) -> io::Result<()> {
        self.start = moment.start;
        if moment.follows_blackout {
            self.black_out(identities)?;
        } else {
            let is_silence = moment.time - self.now > PERIOD;
            self.repeat_until(moment.time, identities)?;
            self.end_rests(moment, identities, is_silence)?;
        }
        self.now = moment.time;
        let mut due = self.apply(moment);
        if moment.follows_blackout {
            due = self.known().map(|(member, _)| member).collect();
        }
        self.send_transforms(&due, identities)?;
        self.send_listings(moment, identities)
    }

    /// Says on every topic all that it has to say.
    #[cfg(feature = "foxglove")]
    pub(super) fn repeat_all(&mut self, identities: &[Identity]) -> io::Result<()> {
        let known = self.known().map(|(member, _)| member);
        let unsent: Vec<_> = known.filter(|&member| self.bodies[member].sent < self.now).collect();
        self.send_transforms(&unsent, identities)?;
        for ((_, is_shown), body) in self.outlines.iter_mut().zip(&self.bodies) {
            *is_shown = body.placement.is_none();
        }
        (self.scene.is_outdated, self.points.is_outdated) = (true, true);
        self.send_scene(identities, Duration::ZERO)?;
        self.send_points(Duration::ZERO)
    }

    fn known(&self) -> impl Iterator<Item = (usize, &Placement)> {
        let all = self.bodies.iter().enumerate();
        all.filter_map(|(member, body)| Some((member, body.placement.as_ref()?)))
    }

    /// Gives the members that have a new pose.
    fn apply(&mut self, moment: &Moment) -> Vec<usize> {
        for &member in &moment.lost {
            self.known -= usize::from(self.bodies[member].placement.take().is_some());
            (self.scene.is_outdated, self.points.is_outdated) = (true, true);
        }
        for sample in &moment.samples {
            let body = entry(&mut self.bodies, sample.member);
            let position = UnrealFrame::default().position(sample.pose.location);
            let placement =
                Placement { position, rotation: body.turning.next(sample.pose.rotation) };
            let is_new = body.placement.replace(placement).is_none();
            body.sampled = moment.time;
            self.known += usize::from(is_new);
            self.scene.is_outdated |= is_new;
            self.points.is_outdated = true;
        }
        let mut due: Vec<_> = moment.samples.iter().map(|sample| sample.member).collect();
        // A name gives an actor another frame, to which all that is drawn for it must move.
        for &member in &moment.named {
            let Some(body) = self.bodies.get(member) else { continue };
            due.extend((body.sampled != moment.time).then_some(member));
            if let Some((_, is_shown)) = self.outlines.get_mut(member) {
                *is_shown &= body.placement.is_none();
            }
            self.scene.is_outdated = true;
        }
        due
    }

    /// Hides everyone, once the latest poses are too old.
    fn black_out(&mut self, identities: &[Identity]) -> io::Result<()> {
        if self.known > 0 {
            self.now += PERIOD;
            let bodies = std::mem::take(&mut self.bodies);
            (self.scene.is_outdated, self.points.is_outdated) = (true, true);
            self.send_scene(identities, Duration::ZERO)?;
            self.send_points(Duration::ZERO)?;
            self.bodies = bodies;
            (self.scene.is_outdated, self.points.is_outdated) = (true, true);
            (self.scene.sent, self.points.sent) = (None, None);
        }
        Ok(())
    }

    /// Repeats each transform that would be older than [`PERIOD`] at `time`.
    fn repeat_until(&mut self, time: Duration, identities: &[Identity]) -> io::Result<()> {
        while time - self.oldest > PERIOD {
            let sent = self.known().map(|(member, _)| self.bodies[member].sent);
            self.oldest = sent.min().unwrap_or(time);
            if time - self.oldest > PERIOD {
                if self.now - self.oldest < PERIOD / 2 {
                    self.now = self.oldest + PERIOD;
                }
                let is_old = |member: &usize| self.now - self.bodies[*member].sent >= PERIOD / 2;
                let old: Vec<_> = self.known().map(|(member, _)| member).filter(is_old).collect();
                self.send_transforms(&old, identities)?;
            }
        }
        Ok(())
    }

    /// Repeats the transform of each resting actor that now moves, at the last time that it held.
    fn end_rests(
        &mut self,
        moment: &Moment,
        identities: &[Identity],
        is_silence: bool,
    ) -> io::Result<()> {
        if is_silence {
            self.now = self.now.max(moment.time - JUMP);
        }
        let has_rested = |member: &usize| {
            self.bodies.get(*member).is_some_and(|body| {
                body.placement.is_some()
                    && body.sent < self.now
                    && moment.time - body.sampled > REST
            })
        };
        let moving = moment.samples.iter().map(|sample| sample.member);
        let rested: Vec<_> = moving.filter(has_rested).collect();
        self.send_transforms(&rested, identities)
    }

    fn log_time(&self) -> SystemTime {
        self.start.checked_add(self.now).unwrap_or(self.start)
    }

    fn timestamp(&self) -> Timestamp {
        Timestamp::saturating_from(self.log_time())
    }

    fn send(&mut self, channel: u16, message: &impl Encode) -> io::Result<()> {
        let mut bytes = Vec::with_capacity(message.encoded_len().unwrap_or_default());
        message.encode(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        self.topics.publish(channel, &bytes, self.log_time())
    }

    fn send_transforms(&mut self, members: &[usize], identities: &[Identity]) -> io::Result<()> {
        let (timestamp, mut transforms) = (self.timestamp(), Vec::with_capacity(members.len()));
        for &member in members {
            let body = &mut self.bodies[member];
            body.sent = self.now;
            transforms
                .extend(body.placement.map(|at| transform(&identities[member], &at, timestamp)));
        }
        if transforms.is_empty() {
            return Ok(());
        }
        self.send(self.transforms, &FrameTransforms { transforms })
    }

    fn send_listings(&mut self, moment: &Moment, identities: &[Identity]) -> io::Result<()> {
        let period = |crowded| if self.known > CROWD { crowded } else { Duration::ZERO };
        let (scene_period, points_period) = (period(PERIOD), period(CROWD_POINTS_PERIOD));
        self.send_scene(identities, scene_period)?;
        let gone = moment.lost.iter().filter(|&&member| self.bodies[member].placement.is_none());
        let deletions: Vec<_> = gone
            .map(|&member| self.deletion(Deletion::MatchingId, &identities[member].key))
            .collect();
        let has_losses = !deletions.is_empty();
        if has_losses && self.scene.is_outdated {
            self.send_outlines(identities)?;
            self.send(self.scene.channel, &SceneUpdate { deletions, entities: Vec::new() })?;
        }
        self.send_points(if has_losses { Duration::ZERO } else { points_period })
    }

    fn deletion(&self, kind: Deletion, id: &str) -> SceneEntityDeletion {
        SceneEntityDeletion {
            timestamp: Some(self.timestamp()),
            r#type: kind as i32,
            id: id.into(),
        }
    }

    fn send_scene(&mut self, identities: &[Identity], period: Duration) -> io::Result<()> {
        if !self.scene.take_if_due(self.now, period) {
            return Ok(());
        }
        self.send_outlines(identities)?;
        let timestamp = self.timestamp();
        let boxes = self.known().map(|(member, _)| entity(&identities[member], member, timestamp));
        let (deletions, entities) = (vec![self.deletion(Deletion::All, "")], boxes.collect());
        self.send(self.scene.channel, &SceneUpdate { deletions, entities })
    }

    fn send_outlines(&mut self, identities: &[Identity]) -> io::Result<()> {
        for (member, who) in identities.iter().enumerate().take(OUTLINED) {
            let is_known = self.bodies.get(member).is_some_and(|body| body.placement.is_some());
            if member == self.outlines.len() {
                let plain = |c: char| if c.is_alphanumeric() { c } else { '_' };
                let label: String = who.label().chars().take(64).map(plain).collect();
                let topic = format!("/outlines/{member}_{label}");
                self.outlines.push((self.topics.add::<PointCloud>(&topic)?, false));
            }
            let (channel, is_shown) = &mut self.outlines[member];
            match (*channel, std::mem::replace(is_shown, is_known), is_known) {
                (channel, false, true) => {
                    self.send(channel, &outline(who, member, self.timestamp()))?
                }
                (channel, true, false) => self.send(channel, &no_outline(who, self.timestamp()))?,
                _ => {}
            }
        }
        Ok(())
    }

    fn send_points(&mut self, period: Duration) -> io::Result<()> {
        if !self.points.take_if_due(self.now, period) {
            return Ok(());
        }
        let points = self.known().map(|(member, at)| (member, at.position));
        self.send(self.points.channel, &positions(points, self.timestamp()))
    }
}
