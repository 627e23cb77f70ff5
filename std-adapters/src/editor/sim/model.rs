//! The simulated editor itself, with no I/O and no clock.

use std::collections::BTreeSet;
use std::time::Duration;

use super::frames::{self, Spawner};
pub use super::town::PAWN;
use super::town::{self, Body, World};
use super::{Quirk, SimulatorOptions};
use crate::editor::{
    Cadence, Catalog, CommandResponse, EditorStatus, Failure, Focus, Manifest, Outcome, Phase,
    PlayId, PlaySession, RejectionCode, Reply, Request, Started,
};
use crate::io::Drain;
use crate::storage::Heap;
use usot_alloc::stream::{
    ActorIndex, Clocks, Epoch, MAX_ACTORS, Packet, Pose, Producer, ProducerOptions, Revision,
    SessionId, Tolerance,
};
use usot_alloc::time::Instant;

/// How long play takes to start or to stop.
const TRANSITION: Duration = Duration::from_millis(200);
/// With [`Quirk::Damage`], one packet in this many is cut.
const DAMAGE_ODDS: u32 = 100;
/// With [`Quirk::Stall`], a little longer than an observer's patience.
const STALL: Duration = Duration::from_millis(3200);
/// A session's first sample is taken at the next frame.
const FRAME: Duration = Duration::from_millis(16);
const MOST_PROJECTILES: usize = 3;
/// With [`Quirk::NotANumber`], the actor that has no location.
const LOST: usize = 2;
/// With [`Quirk::LateActors`], how long after the first start they come.
const LATE: Duration = Duration::from_secs(1);

struct Observed {
    epoch: Epoch,
    producer: Producer<Heap>,
    /// An actor's pose in the catalog, for as long as it has not left it.
    resting: Vec<Option<Pose>>,
    /// An actor has another scale than when the catalog was built.
    is_rescaled: bool,
    due: Instant,
}

#[expect(missing_debug_implementations, reason = "only tests see it")]
pub struct Model {
    pub quirks: BTreeSet<Quirk>,
    pub manifest: Manifest,
    pub is_moving: bool,
    pub is_connected: bool,
    pub focused: Option<String>,
    /// How far the clock in its packets is ahead of the one that drives it.
    pub clock_lead: Duration,
    pipe_name: String,
    rng: fastrand::Rng,
    bodies: Vec<Body>,
    play: PlaySession,
    is_playing: bool,
    settles_at: Instant,
    now: Instant,
    seconds: f64,
    cadence: Cadence,
    snapshots: u64,
    observed: Option<Observed>,
    call_time: Duration,
    stalled_until: Instant,
    has_started: bool,
    spawner: Option<Spawner>,
    /// When the pawn of a play session that has just begun is spawned.
    pawn_due: Option<Instant>,
    late_due: Option<Instant>,
}

impl Model {
    /// `entropy` makes the ids of sessions differ between two runs of the same level.
    pub fn new(options: &SimulatorOptions, pipe_name: String, entropy: u64) -> Self {
        Self {
            quirks: options.quirks.iter().copied().collect(),
            manifest: Manifest::complete("Town".into()),
            is_moving: true,
            is_connected: false,
            focused: None,
            clock_lead: Duration::ZERO,
            pipe_name,
            rng: fastrand::Rng::with_seed(entropy),
            bodies: (0..options.actors)
                .map(|number| Body::new(number, options.seed, options.has_statues))
                .collect(),
            play: PlaySession::default(),
            is_playing: false,
            settles_at: Instant::ZERO,
            now: Instant::ZERO,
            seconds: 0.0,
            cadence: Cadence::default(),
            snapshots: 0,
            observed: None,
            call_time: options.call_time,
            stalled_until: Instant::ZERO,
            has_started: false,
            spawner: options.spawn_period.map(|mean| Spawner::new(mean, options.seed)),
            pawn_due: None,
            late_due: None,
        }
    }

    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }

    pub fn catalog(&self) -> Catalog {
        let world = match (self.is_playing, self.has(Quirk::WorldPartition)) {
            (false, _) => World::Edited,
            (true, false) => World::Played,
            (true, true) => World::PlayedInCells,
        };
        let mut catalog = town::catalog(&self.bodies, world, self.seconds);
        if let Some(lost) = self.lost() {
            catalog.actors[lost].pose.location[0] = f64::NAN;
        }
        catalog
    }

    fn lost(&self) -> Option<usize> {
        let bodies = if self.has(Quirk::NotANumber) { &self.bodies[..] } else { &[] };
        bodies.iter().position(|body| body.number == LOST)
    }

    pub fn stall(&mut self, duration: Duration) {
        self.stalled_until = self.now + duration;
    }

    /// The first moment from `time` on at which the game thread runs.
    fn runs_at(&self, time: Instant) -> Instant {
        let time = time.max(self.stalled_until);
        if self.has(Quirk::Throttled) { frames::next_throttled(time) } else { time }
    }

    /// When a call that comes now is carried out, and how long its reply then takes.
    pub fn schedule_call(&self) -> (Instant, Duration) {
        (self.runs_at(self.now + self.call_time / 2), self.call_time / 2)
    }

    pub fn pipe_name(&self) -> String {
        let is_foreign = self.has(Quirk::ForeignPipe);
        let foreign = if cfg!(windows) {
            "/tmp/ue-shed-observatory-v1-1"
        } else {
            r"\\.\pipe\ue-shed-observatory-v1-1"
        };
        if is_foreign { foreign.into() } else { self.pipe_name.clone() }
    }

    /// The session that wants a connection to the pipe.
    pub fn session(&self) -> Option<SessionId> {
        self.observed.as_ref().map(|observed| observed.epoch.session)
    }

    pub fn can_connect(&self) -> bool {
        !self.has(Quirk::NeverConnects) && !self.has(Quirk::ForeignPipe)
    }

    pub fn status(&self) -> EditorStatus {
        let mut status = EditorStatus::default();
        status.epoch = self.observed.as_ref().map(|observed| observed.epoch);
        (status.pipe_name, status.is_connected) =
            (self.pipe_name(), self.is_connected && self.observed.is_some());
        (status.cadence_hz, status.effective_cadence_hz) =
            (self.cadence.hz().into(), self.cadence.hz().into());
        if let Some(stats) = self.observed.as_ref().map(|observed| observed.producer.stats()) {
            status.counters = [
                ("packets".into(), stats.packets as f64),
                ("replacements".into(), stats.replacements as f64),
            ]
            .into();
        }
        status
    }

    pub fn answer(&mut self, request: &Request) -> Reply {
        match request {
            Request::Manifest => {
                let (mut manifest, observatory) = (self.manifest.clone(), Manifest::without_core());
                if self.has(Quirk::NoObservatory) {
                    manifest.capabilities.retain(|it| !observatory.capabilities.contains(it));
                }
                Reply::Manifest(manifest)
            }
            Request::Command(command) if self.has(Quirk::NoMap) => {
                let (message, recovery) = ("No viewport is open.".into(), "Open one.".into());
                let outcome =
                    Outcome::Rejected { code: RejectionCode::Unavailable, message, recovery };
                Reply::Command(CommandResponse::new(*command, outcome, self.play.state().clone()))
            }
            Request::Start(_) | Request::Snapshot if self.has(Quirk::NoMap) => {
                Reply::Failed(Failure::new("There is no world.", "Open a map."))
            }
            Request::PlayState => Reply::PlayState(self.play.state().clone()),
            Request::Command(command) => {
                let was_settled = self.play.state().is_settled();
                let id =
                    format!("{:08x}-0000-4000-8000-{:012x}", self.rng.u32(..), self.rng.u32(..));
                let response =
                    self.play.command(*command, || PlayId::new(id).expect("it has digits"));
                if was_settled {
                    self.settles_at = self.now + TRANSITION;
                }
                Reply::Command(response)
            }
            Request::Start(_) if self.has(Quirk::NotSupported) => Reply::NotSupported(
                Failure::new("Streaming needs Windows.", "Take snapshots instead."),
            ),
            Request::Start(cadence) => self.start(*cadence),
            Request::Stop => {
                self.observed = None;
                Reply::Stopped
            }
            Request::SetCadence(cadence) if self.observed.is_some() => {
                self.cadence = *cadence;
                Reply::Cadence(*cadence)
            }
            Request::Status => Reply::Status(self.status()),
            Request::Snapshot => {
                self.snapshots += 1;
                Reply::Snapshot(self.snapshots, self.catalog())
            }
            Request::Focus { path, .. }
                if self.catalog().actors.iter().any(|actor| actor.path == *path) =>
            {
                self.focused = Some(path.clone());
                Reply::Focus(path.clone(), Focus::Selected)
            }
            Request::Focus { path, .. }
                if path == town::PAWN && self.is_playing && self.has(Quirk::TransientPawn) =>
            {
                Reply::Focus(path.clone(), Focus::RuntimeOnly)
            }
            Request::Focus { path, .. } => Reply::Focus(path.clone(), Focus::NotFound),
            _ => Reply::Failed(Failure::new(
                "Nothing is being observed.",
                "Start an observation first.",
            )),
        }
    }

    fn start(&mut self, cadence: Cadence) -> Reply {
        let epoch =
            Epoch { session: SessionId(self.rng.u128(..).to_le_bytes()), revision: Revision(1) };
        let options = ProducerOptions::new().with_tolerance(Tolerance::EDITOR);
        let capacity = MAX_ACTORS.min(self.bodies.len() + MOST_PROJECTILES + 1);
        let producer = Producer::new_in(Heap, capacity, options).expect("the size was checked");
        self.observed = Some(Observed {
            epoch,
            producer,
            resting: Vec::new(),
            is_rescaled: false,
            due: self.now + FRAME,
        });
        if !std::mem::replace(&mut self.has_started, true) {
            self.late_due = Some(self.now + LATE);
            if self.has(Quirk::Stall) {
                self.stall(STALL);
            }
        }
        self.cadence = cadence;
        self.install();
        Reply::Started(Started::new(epoch, cadence, self.pipe_name(), self.catalog()))
    }

    /// As in the editor, a new catalog counts every pose as sent.
    fn install(&mut self) {
        if let Some(observed) = &mut self.observed {
            observed.resting =
                self.bodies.iter().map(|body| Some(body.pose(self.seconds))).collect();
            observed.is_rescaled = false;
            let unsent = self.bodies.iter().map(|_| None);
            observed.producer.install(observed.epoch, unsent).expect("the revision is new");
        }
    }

    /// Gives every actor another index, as when one is added or deleted.
    pub fn rebuild(&mut self) {
        if !self.bodies.is_empty() {
            self.bodies.rotate_left(1);
        }
        if let Some(observed) = &mut self.observed {
            observed.epoch.revision.0 += 1;
        }
        self.install();
    }

    /// Lets time pass, and gives when to do so again at the latest.
    pub fn advance(&mut self, now: Instant) -> Option<Instant> {
        if self.is_moving && self.play.state().phase() != Some(Phase::Paused) {
            self.seconds += now.duration_since(self.now).as_secs_f64();
        }
        self.now = now;
        if now >= self.settles_at && self.play.settle() {
            (self.is_playing, self.seconds) = (self.play.state().phase().is_some(), 0.0);
            self.pawn_due =
                (self.is_playing && self.has(Quirk::TransientPawn)).then(|| now + FRAME);
            self.rebuild();
        }
        if self.pawn_due.take_if(|due| now >= *due).is_some() {
            self.rebuild();
        }
        if now >= self.stalled_until && self.spawner.as_mut().is_some_and(|it| it.spawns(now)) {
            self.spawn();
        }
        if self.has(Quirk::LateActors) && self.late_due.take_if(|due| now >= *due).is_some() {
            self.add_late_actors();
        }
        if self.has(Quirk::Rescaling) {
            self.rescale();
        }
        if now >= self.runs_at(self.observed.as_ref()?.due) {
            if self.has(Quirk::ResetStorm) || self.observed.as_ref()?.is_rescaled {
                self.rebuild();
            }
            self.sample();
        }
        self.observed.as_ref().map(|observed| self.runs_at(observed.due))
    }

    /// The catalog that is being streamed ends before the new actor, so no sample has it.
    fn add_late_actors(&mut self) {
        if let Some(walker) = self.bodies.iter_mut().find(|body| body.number == 1) {
            walker.label = Some("Relabelled");
        }
        if self.bodies.len() < MAX_ACTORS {
            let mut latecomer = Body::new(MAX_ACTORS, 0, false);
            latecomer.label = Some("Latecomer");
            self.bodies.push(latecomer);
        }
    }

    fn rescale(&mut self) {
        let Some(body) = self.bodies.iter_mut().find(|body| body.number == 0) else { return };
        let scale = 1.0 + 0.5 * self.seconds.sin();
        let has_changed = std::mem::replace(&mut body.scale, scale) != scale;
        self.observed.iter_mut().for_each(|observed| observed.is_rescaled |= has_changed);
    }

    fn spawn(&mut self) {
        let projectiles = || self.bodies.iter().enumerate().filter(|(_, it)| it.is_projectile());
        let oldest = projectiles().min_by_key(|(_, body)| body.number).map(|(at, _)| at);
        if let Some(oldest) = oldest.filter(|_| projectiles().count() == MOST_PROJECTILES) {
            self.bodies.remove(oldest);
        }
        if let Some(spawner) = self.spawner.as_ref().filter(|_| self.bodies.len() < MAX_ACTORS) {
            self.bodies.push(Body::projectile(MAX_ACTORS + spawner.count, 0));
        }
        self.rebuild();
    }

    fn sample(&mut self) {
        let lost = self.lost();
        let Some(Observed { producer, resting, due, .. }) = &mut self.observed else { return };
        for ((body, resting), index) in self.bodies.iter().zip(resting).zip(0..=u16::MAX) {
            let pose = body.pose(self.seconds);
            resting.take_if(|resting| !Tolerance::EDITOR.covers(resting, &pose));
            if resting.is_none() && lost != Some(index.into()) {
                producer.set(ActorIndex(index), pose).expect("the pose is an ordinary one");
            }
        }
        let clocks = Clocks {
            world_seconds: self.seconds,
            monotonic_ms: (self.now + self.clock_lead).as_micros() as f64 / 1e3,
        };
        producer.sample(clocks).expect("there is a catalog");
        let next = *due + self.cadence.period();
        *due = if next > self.now { next } else { self.now + self.cadence.period() };
    }

    /// Moves the next packet into `bytes`, and says whether there was one.
    pub fn take_packet(&mut self, bytes: &mut Vec<u8>) -> bool {
        let (loses_resets, damages) = (self.has(Quirk::LostResets), self.has(Quirk::Damage));
        let Some(Observed { producer, .. }) = &mut self.observed else { return false };
        loop {
            producer.pending().clone_into(bytes);
            producer.drained(bytes.len());
            if !(loses_resets
                && Packet::parse(bytes).is_ok_and(|packet| packet.header().flags.is_reset()))
            {
                break;
            }
        }
        if damages && !bytes.is_empty() && self.rng.u32(..DAMAGE_ODDS) == 0 {
            bytes.truncate(self.rng.usize(1..bytes.len()));
        }
        !bytes.is_empty()
    }

    /// The packet that was being written is undelivered, so its actors are sent again.
    pub fn lose_connection(&mut self, session: SessionId) {
        if let Some(observed) =
            self.observed.as_mut().filter(|observed| observed.epoch.session == session)
        {
            observed.producer.reconnect();
        }
    }
}
