//! An [`Observation`] against the simulated editor, on a virtual clock, with seeded faults.

mod blind_spots;
mod pace;
mod recovery;
mod setup;

use std::collections::VecDeque;
use std::time::Duration;

use usot_std::editor::simulated::model::{Model, PAWN};
use usot_std::editor::simulated::remote_control;
use usot_std::editor::*;
use usot_std::stream::{self, SessionId, Tolerance};
use usot_std::time::Instant;
use usot_testing::journal::Journalled;

struct Rig {
    now: Instant,
    step: Duration,
    editor: Option<Model>,
    host: Observation,
    level: Journalled,
    bound: Option<String>,
    bind_error: Option<BindError>,
    connection: Option<SessionId>,
    /// What the editor has written and the host has not read.
    wire: VecDeque<u8>,
    is_stalled: bool,
    /// The least time that a reply takes.
    latency: Duration,
    /// Whether replies go through their JSON, which is slow for a large level.
    uses_json: bool,
    /// A call that the editor has yet to carry out.
    call: Option<(Instant, Request)>,
    reply: Option<(Instant, Result<Reply, CallError>)>,
    log: Vec<&'static str>,
    events: Vec<Event>,
}

fn editor(pid: u64) -> Model {
    let mut options = SimulatorOptions::default();
    options.actors = 6;
    Model::new(&options, format!("pipe-{pid}"), pid)
}

impl Rig {
    fn new(quirks: &[Quirk]) -> Self {
        let mut editor = editor(1);
        editor.quirks.extend(quirks);
        let mut host = Observation::new(ObservationOptions::default());
        Self {
            level: Journalled::of(&mut host),
            now: Instant::ZERO,
            step: Duration::from_millis(10),
            editor: Some(editor),
            host,
            bound: None,
            bind_error: None,
            connection: None,
            wire: VecDeque::new(),
            is_stalled: false,
            latency: Duration::from_millis(10),
            uses_json: true,
            call: None,
            reply: None,
            log: Vec::new(),
            events: Vec::new(),
        }
    }

    fn streaming() -> Self {
        let mut rig = Self::new(&[]);
        rig.run(500);
        assert_eq!(
            rig.take_log(),
            ["GetCapabilityManifest", "GetActorObservationStatus", "bind", "StartActorObservation"]
        );
        rig.events.clear();
        rig
    }

    /// An editor that a host has yet to call.
    fn of(options: &SimulatorOptions) -> Self {
        Self { editor: Some(Model::new(options, "pipe".into(), 1)), ..Self::new(&[]) }
    }

    fn editor(&mut self) -> &mut Model {
        self.editor.as_mut().unwrap()
    }

    fn take_log(&mut self) -> Vec<&'static str> {
        std::mem::take(&mut self.log)
    }

    fn read(&mut self) {
        self.host.handle_bytes(self.wire.make_contiguous(), self.now);
        self.wire.clear();
    }

    fn close(&mut self) {
        if self.connection.take().is_some() {
            self.read();
            self.host.handle_closed(self.now);
        }
    }

    fn pipe(&mut self) {
        let reachable = self
            .editor
            .as_ref()
            .filter(|editor| editor.can_connect() && self.bound == Some(editor.pipe_name()));
        let wanted = reachable.and_then(Model::session);
        if wanted != self.connection {
            self.close();
            self.connection = wanted;
        }
        let mut packet = Vec::new();
        while self.connection.is_some() && self.editor().take_packet(&mut packet) {
            self.wire.extend(&packet);
        }
        if !self.is_stalled {
            self.read();
        }
    }

    fn carry_out(&mut self) {
        let Some((_, request)) = self.call.take_if(|(due, _)| *due <= self.now) else { return };
        let way_back = self.editor.as_ref().map_or(Duration::ZERO, |it| it.schedule_call().1);
        self.reply = Some((self.now + self.latency.max(way_back), self.answer(&request)));
    }

    fn answer(&mut self, request: &Request) -> Result<Reply, CallError> {
        let editor = self.editor.as_mut().ok_or(CallError::Unreachable("refused".into()))?;
        if let Some((status, message)) = remote_control::refusal(&editor.quirks, request) {
            return Err(CallError::Refused { status, message });
        }
        let reply = editor.answer(request);
        if !self.uses_json {
            return Ok(reply);
        }
        Reply::from_http(request, 200, remote_control::body(&editor.quirks, &reply).as_bytes())
    }

    fn control(&mut self) {
        self.carry_out();
        if let Some((_, result)) = self.reply.take_if(|(due, _)| *due <= self.now) {
            self.host.handle_reply(result, self.now);
        }
        while let Some(action) = self.host.poll_action(self.now) {
            match action {
                Action::Call(request) => {
                    self.log.push(request.function());
                    let due = self.editor.as_ref().map_or(self.now, |it| it.schedule_call().0);
                    self.call = Some((due, request));
                    self.carry_out();
                }
                Action::Bind(name) => {
                    self.log.push("bind");
                    self.bound = self.bind_error.is_none().then_some(name);
                    self.host.handle_bound(self.bind_error.clone().map_or(Ok(()), Err), self.now);
                }
                Action::Unbind => self.bound = None,
            }
        }
        assert!(self.host.deadline().is_none_or(|deadline| deadline > self.now));
        self.events.extend(self.host.drain_events(64));
    }

    fn run(&mut self, millis: u64) {
        for _ in 0..millis * 1000 / self.step.as_micros() as u64 {
            self.now = self.now + self.step;
            self.editor.as_mut().and_then(|editor| editor.advance(self.now));
            self.pipe();
            self.control();
        }
    }

    /// Stops all motion, and checks after `millis` that the host has every actor right.
    #[track_caller]
    fn assert_converges(&mut self, millis: u64) {
        self.editor().is_moving = false;
        self.run(millis);
        let (mut truth, level) = (self.editor().catalog(), self.level.get());
        truth.actors.retain(Actor::is_finite);
        assert_eq!(level.status(), stream::Status::Live, "{:?}", self.events);
        assert_eq!(level.rows().count(), truth.actors.len());
        for ((_, pose, row), truth) in level.rows().zip(&truth.actors) {
            assert_eq!(row.actor().unwrap().path, truth.path);
            assert!(
                Tolerance::EDITOR.covers(&pose, &truth.pose),
                "{}: {:?}",
                truth.path,
                self.events
            );
        }
    }

    fn count(&self, function: &str) -> usize {
        self.log.iter().filter(|&&called| called == function).count()
    }
}
