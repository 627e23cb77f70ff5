//! An observation against the packets and replies of UE Shed's own producer.

use serde_json::Value;
use usot_alloc::editor::*;
use usot_alloc::stream::{FixedDecoder, PacketBuf, SessionId, Status};
use usot_alloc::time::Instant;

use crate::mutate::{upstream, upstream_bytes};

/// The producer's own threshold of motion, and a little for rounding.
const TOLERANCE: f64 = 0.0101;
use usot_testing::journal::Journalled;

struct Replay {
    observation: Observation,
    level: Journalled,
    calls: Vec<Value>,
    truth: Vec<Value>,
    /// The reply to a start, and how much of the stream had been written when it was sent.
    pending: Option<(usize, Value)>,
    session: Option<SessionId>,
    now: Instant,
    checked: usize,
}

fn function(call: &Value) -> &str {
    call["request"]["functionName"].as_str().unwrap()
}

impl Replay {
    fn answer(&mut self, request: &Request, call: &Value) {
        let body = call["body"].as_str().unwrap().as_bytes();
        self.observation.handle_reply(Reply::from_http(request, 200, body), self.now);
    }

    /// Each start gets the next one's reply, when the stream has come that far.
    fn control(&mut self, offset: usize) {
        loop {
            if let Some((_, call)) = self.pending.take_if(|(due, _)| *due <= offset) {
                self.answer(&Request::Start(Cadence::default()), &call);
            }
            match self.observation.poll_action(self.now) {
                Some(Action::Call(request)) => {
                    let next = self.calls.iter().position(|it| function(it) == request.function());
                    let Some(call) = next.map(|at| self.calls.remove(at)) else { return };
                    match request {
                        Request::Start(_) => {
                            self.pending =
                                Some((call["tapOffset"].as_u64().unwrap() as usize, call))
                        }
                        _ => self.answer(&request, &call),
                    }
                }
                Some(Action::Bind(_)) => self.observation.handle_bound(Ok(()), self.now),
                Some(Action::Unbind) | None => return,
            }
        }
    }

    fn deliver(&mut self, packet: &PacketBuf) {
        let header = packet.as_packet().header();
        if self.session.replace(header.epoch.session).is_some_and(|it| it != header.epoch.session) {
            self.observation.handle_closed(self.now);
        }
        self.observation.handle_bytes(packet.as_bytes(), self.now);
        if self.level.get().status() == Status::Live {
            self.check();
        }
    }

    fn check(&mut self) {
        let level = self.level.get();
        let (world, seconds) =
            (level.catalog().unwrap().world_kind, level.world_seconds().unwrap());
        let mut moments = self.truth.iter().filter(|moment| {
            moment["world"] == world.name()
                && (moment["worldSeconds"].as_f64().unwrap() - seconds).abs() < 1e-6
        });
        let truth = &moments.next().expect("a moment that was sampled")["actors"];
        for (_, pose, row) in level.rows() {
            let name = row.actor().unwrap().id.object_name();
            let ours = pose.location.into_iter().chain(pose.rotation.map(f64::from));
            for (axis, ours) in ours.enumerate() {
                let error = (ours - truth[name][axis].as_f64().unwrap()).abs();
                let error = if axis < 3 { error } else { error.min((360.0 - error).abs()) };
                assert!(error <= TOLERANCE, "{name} at {seconds} s is {error} off on axis {axis}");
            }
        }
        self.checked += 1;
    }
}

#[test]
#[ignore = "needs USOT_UPSTREAM_DATA"]
fn conformance_the_producers_captures_give_the_true_poses() {
    for (folder, catalogs, least_checked) in
        [("quiet", 1, 74), ("spawning", 6, 100), ("play-pause-stop", 3, 120)]
    {
        let list = |name| {
            serde_json::from_value(upstream(&format!("producer/{folder}/{name}.json"))).unwrap()
        };
        let mut observation = Observation::new(ObservationOptions::default());
        let mut replay = Replay {
            level: Journalled::of(&mut observation),
            observation,
            calls: list("calls"),
            truth: list("truth"),
            pending: None,
            session: None,
            now: Instant::ZERO,
            checked: 0,
        };
        let stream = upstream_bytes(&format!("producer/{folder}/stream.usot"));
        let (mut decoder, mut rest, mut offset) = (FixedDecoder::<64>::new(), &stream[..], 0);
        while let Some(packet) = decoder.decode(&mut rest) {
            let packet = PacketBuf::from(packet.unwrap());
            replay.now = replay.now + Cadence::default().period();
            replay.control(offset);
            replay.deliver(&packet);
            offset += packet.as_bytes().len();
        }
        assert_eq!((offset, replay.observation.stats().catalogs), (stream.len(), catalogs));
        assert!(replay.checked >= least_checked, "{folder}: {}", replay.checked);
    }
}
