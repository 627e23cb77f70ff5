//! Tests of what a viewer finds in an export.

use std::time::Duration;

use foxglove::messages::{FrameTransform, FrameTransforms, PointCloud, SceneUpdate};
use prost::Message;
use usot_alloc::pose::{FixedSender, SenderOptions, Step, Timed};
use usot_alloc::stream::{ActorIndex, Epoch, Header, PacketBuf, Pose, Record, Revision};
use usot_alloc::time::Instant;

use super::{Exporter, Kind};
use crate::editor::{Actor, Catalog, WorldKind};
use crate::io::Drain;
use crate::link::{self, Deframer};
use crate::pose::Level;

fn at(metres: f64, yaw: f32) -> Pose {
    Pose { location: [100.0 * metres, 0.0, 0.0], rotation: [0.0, 0.0, yaw] }
}

struct Shoot<'a> {
    level: Level,
    header: Header,
    exporter: Exporter<&'a mut Vec<u8>>,
}

impl Shoot<'_> {
    fn take(&mut self, step: Step, millis: u64) {
        self.level.take(&Timed::new(step, Instant::from_millis(millis))).unwrap();
        self.exporter.write(&self.level, Duration::from_millis(millis)).unwrap();
    }

    /// Of actors called by their indices, all at the origin.
    fn catalog(&mut self, millis: u64, actors: usize) {
        let actor = |n: usize| Actor::new(n.to_string(), n.to_string(), "A".into(), at(0.0, 0.0));
        let catalog = Catalog::new("/M".into(), WorldKind::Play, (0..actors).map(actor).collect());
        self.header.epoch = Epoch { revision: Revision(millis), ..Epoch::default() };
        self.take(Step::Catalog(self.header.epoch, catalog.into()), millis);
    }

    /// That moves the first actor, or nobody.
    fn packet(&mut self, millis: u64, pose: Option<Pose>) {
        let moved = Vec::from_iter(pose.map(|pose| Record::new(ActorIndex(0), pose)));
        self.header.sequence += 1;
        self.header.clocks.monotonic_ms = millis as f64;
        self.take(PacketBuf::new(&self.header, &moved).unwrap().into(), millis);
    }

    /// Four seconds of a head, and of a hand at rest, less the frames that `is_lost` picks by their
    /// kind and time.
    fn beacon(&mut self, is_lost: impl Fn(link::Kind, u64) -> bool) {
        let mut sender = FixedSender::<2>::new(SenderOptions::new().with_run(1));
        let [head, hand] = ["head", "hand"].map(|name| sender.add(name).unwrap());
        let mut frames = Deframer::new();
        sender.set(hand, &at(-1.0, 0.0)).unwrap();
        for millis in (0..4000).step_by(50) {
            let now = Instant::from_millis(millis);
            sender.keep(hand).unwrap();
            sender.set(head, &at(millis as f64, 0.0)).unwrap();
            if (3000..3500).contains(&millis) {
                sender.withdraw(head).unwrap();
            }
            sender.sample(now);
            while let mut bytes @ [_, ..] = sender.pending() {
                let (len, frame) = (bytes.len(), frames.decode(&mut bytes).unwrap().unwrap());
                let step = if frame.kind == link::Kind::POSES { Step::Poses } else { Step::Names };
                if !is_lost(frame.kind, millis) {
                    self.take(step(frame.payload.into()), millis);
                }
                sender.drained(len);
            }
        }
    }
}

struct Export(Vec<u8>);

impl Export {
    fn of(script: impl FnOnce(&mut Shoot<'_>)) -> Self {
        let mut file = Vec::new();
        let exporter = Exporter::new(&mut file, Kind::Mcap).unwrap();
        let mut shoot = Shoot { level: Level::new(), header: Header::default(), exporter };
        script(&mut shoot);
        { shoot }.exporter.finish().unwrap();
        Self(file)
    }

    /// Each with its time in milliseconds.
    fn messages<M: Message + Default>(&self, topic: &str) -> Vec<(u64, M)> {
        let all: Vec<_> = mcap::MessageStream::new(&self.0).unwrap().map(Result::unwrap).collect();
        assert!(all.is_sorted_by_key(|message| message.log_time));
        let decode =
            |it: &mcap::Message<'_>| (it.log_time / 1_000_000, M::decode(&*it.data).unwrap());
        all.iter().filter(|message| message.channel.topic == topic).map(decode).collect()
    }

    fn transforms(&self, frame: &str) -> Vec<(u64, FrameTransform)> {
        let timed = |(time, all): (u64, FrameTransforms)| {
            all.transforms.into_iter().map(move |it| (time, it))
        };
        let all = self.messages("/tf").into_iter().flat_map(timed);
        all.filter(|(_, transform)| transform.child_frame_id == frame).collect()
    }

    fn track(&self, frame: &str) -> Vec<(u64, f64)> {
        self.transforms(frame)
            .into_iter()
            .map(|(time, it)| (time, it.translation.unwrap().x))
            .collect()
    }

    fn latest<M: Message + Default>(&self, topic: &str, millis: u64) -> M {
        self.messages(topic).into_iter().rfind(|(time, _)| *time <= millis).unwrap().1
    }

    /// The boxes, the points, and whether the first actor has its outline, after a seek.
    fn seen_at(&self, millis: u64) -> (usize, usize, bool) {
        let scene: SceneUpdate = self.latest("/scene", millis);
        let [points, outline]: [PointCloud; 2] =
            ["/actors", "/outlines/0_0"].map(|topic| self.latest(topic, millis));
        let points = points.data.len() / points.point_stride as usize;
        (scene.entities.len(), points, !outline.data.is_empty())
    }
}

#[test]
fn after_any_seek_each_actor_has_its_transform_within_a_second() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut times = vec![0];
    (0..400)
        .for_each(|at| times.push(times[at] + [17, 33, 400, 999, 1001, 7000][random.usize(..6)]));
    let export = Export::of(|shoot| {
        shoot.catalog(0, 2);
        times
            .iter()
            .for_each(|&time| shoot.packet(time, random.bool().then(|| at(time as f64, 0.0))));
    });
    for frame in ["0", "1"] {
        let sent: Vec<_> =
            export.track(frame).iter().map(|(time, _)| *time).chain([times[400]]).collect();
        assert!(sent[0] == 0 && sent.windows(2).all(|pair| pair[1] - pair[0] <= 1000), "{sent:?}");
    }
    assert_eq!(export.seen_at(times[200]), (2, 2, true));
}

#[test]
fn a_resting_actor_does_not_slide() {
    for (heartbeats, last_at_rest) in [(99, 9900), (0, 9990)] {
        let export = Export::of(|shoot| {
            shoot.catalog(0, 1);
            (1..=heartbeats).for_each(|beat| shoot.packet(100 * beat, None));
            shoot.packet(10_000, Some(at(5.0, 0.0)));
            shoot.packet(10_100, Some(at(6.0, 0.0)));
        });
        assert!(export.track("0").ends_with(&[(last_at_rest, 0.0), (10_000, 5.0), (10_100, 6.0)]));
    }
}

#[test]
fn an_actor_that_is_not_known_is_not_drawn() {
    let export = Export::of(|shoot| {
        shoot.catalog(0, 2);
        shoot.packet(100, None);
        shoot.take(Step::Stale, 200);
        shoot.catalog(5000, 3);
        shoot.catalog(5100, 1);
        shoot.packet(5200, None);
        shoot.packet(70_000, None);
    });
    let seen = [199, 200, 4999, 5000, 5100, 6200, 70_000].map(|time| export.seen_at(time));
    let (nobody, one) = ((0, 0, false), (1, 1, true));
    assert_eq!(seen, [(2, 2, true), nobody, nobody, (3, 3, true), one, nobody, one]);
    assert_eq!(export.track("0"), [(0, 0.0), (5000, 0.0), (70_000, 0.0)]);
    assert_eq!(export.track("1"), [(0, 0.0), (5000, 0.0)]);
}

#[test]
fn a_crowd_loses_an_actor_at_once_and_is_listed_whole_within_a_second() {
    let export = Export::of(|shoot| {
        shoot.catalog(0, 300);
        shoot.catalog(10, 299);
        (1..=10).for_each(|beat| shoot.packet(100 * beat, None));
    });
    let scenes: Vec<(_, SceneUpdate)> = export.messages("/scene");
    let brief =
        scenes.iter().map(|(time, it)| (*time, it.deletions[0].id.as_str(), it.entities.len()));
    assert_eq!(Vec::from_iter(brief), [(0, "", 300), (10, "299", 0), (1000, "", 299)]);
    assert_eq!(export.seen_at(10).1, 299);
}

#[test]
fn an_actor_called_world_is_not_its_own_parent() {
    let actor = |name: &str| Actor::new(name.into(), name.into(), "A".into(), at(1.0, 0.0));
    let actors = ["world", "world_", "/world"].map(actor).into();
    let catalog = Catalog::new("/M".into(), WorldKind::Play, actors);
    let export = Export::of(|shoot| shoot.take(Step::Catalog(Epoch::default(), catalog.into()), 0));
    let scene: SceneUpdate = export.latest("/scene", 0);
    let frames = Vec::from_iter(scene.entities.iter().map(|it| it.frame_id.as_str()));
    assert_eq!(frames, ["world_", "world__", "/world_"]);
    assert!(frames.iter().all(|frame| export.track(frame) == [(0, 1.0)]));
}

#[test]
fn quaternions_keep_their_sign_through_whole_turns() {
    let export = Export::of(|shoot| {
        shoot.catalog(0, 1);
        let yaw = |step: u64| ((step * 20 + 180) % 360) as f32 - 180.0;
        (1..100).for_each(|step| shoot.packet(10 * step, Some(at(0.0, yaw(step)))));
    });
    let rotations: Vec<_> =
        export.transforms("0").into_iter().flat_map(|(_, it)| it.rotation).collect();
    assert_eq!(rotations.len(), 100);
    assert!(rotations.windows(2).all(|pair| pair[0].z * pair[1].z + pair[0].w * pair[1].w > 0.98));
}

#[test]
fn what_is_drawn_follows_an_actor_that_is_named_late() {
    let export =
        Export::of(|shoot| shoot.beacon(|kind, millis| kind == link::Kind::NAMES && millis < 2000));
    let outline = |millis| export.latest::<PointCloud>("/outlines/1_actor_1", millis).frame_id;
    assert_eq!([outline(1900), outline(2900)], ["actor 1", "hand"]);
    let scene: SceneUpdate = export.latest("/scene", 2900);
    assert_eq!(Vec::from_iter(scene.entities.iter().map(|it| &it.frame_id)), ["head", "hand"]);
    assert!(matches!(export.track("hand")[0], (2000..2900, -1.0)));
}

#[test]
fn an_actor_that_a_beacon_withdraws_is_not_drawn() {
    let export = Export::of(|shoot| shoot.beacon(|_, _| false));
    let boxes = |millis| export.latest::<SceneUpdate>("/scene", millis).entities.len();
    assert_eq!([2950, 3050, 3450, 3500].map(boxes), [2, 1, 1, 2]);
    assert!(export.track("head").iter().all(|(time, _)| !(3050..3500).contains(time)));
}
