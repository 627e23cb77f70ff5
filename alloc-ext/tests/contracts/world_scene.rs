use usot_alloc::io::Drain;
use usot_alloc::scene::*;
use usot_alloc::space::{Quat, Vec3};
use usot_alloc::storage::Heap;
use usot_alloc::time::Instant;
use usot_alloc::world::{Animation, Assets, Entity, Key, Kind, Layout, Stage, World};

use crate::world::{harbour, real};

const T0: Instant = Instant::ZERO;

fn id(kind: Kind, id: &str) -> RecordId {
    Key::new(kind, id).record_id()
}

/// A stage, with a replica that follows it.
struct Link {
    stage: Stage,
    publisher: Publisher<Heap>,
    replica: Replica<Heap>,
}

impl Link {
    fn new(layout: Layout) -> Self {
        let mut publisher =
            Publisher::new_in(Heap, Stage::LIMITS, PublisherOptions::new()).unwrap();
        publisher.connect(Session(1)).unwrap();
        let replica = Replica::new_in(Heap, Stage::LIMITS, frame::MAX_LEN).unwrap();
        Self { stage: Stage::new(layout).unwrap(), publisher, replica }
    }

    /// Gives the bytes that it took.
    fn show(&mut self, world: &World, now: Instant) -> usize {
        self.stage.update(world, now).unwrap();
        self.publisher.tick(self.stage.scene(), &SeesAll, now).unwrap();
        let mut bytes = self.publisher.pending();
        let len = bytes.len();
        while let Some(event) = self.replica.decode(&mut bytes) {
            event.unwrap();
        }
        self.publisher.drained(len);
        assert!(self.replica.scene().unwrap() == self.stage.scene());
        len
    }

    fn position(&self, id: RecordId) -> [f64; 3] {
        self.replica.scene().unwrap().position_of(id).unwrap()
    }
}

fn entity(model: &str, x: f64) -> Entity {
    let mut entity = Entity::default();
    let placement = entity.placement.get_or_insert_default();
    (placement.model, placement.offset) = (model.into(), [x, 0.0, 0.0]);
    entity
}

#[test]
fn things_stand_at_their_anchor_and_offset() {
    let anchors = r#"{"quay": [100, 2, -50], "room:room-tar": [0, 30, 0]}"#;
    let mut link = Link::new(Layout::from_json(anchors).unwrap());
    link.show(&harbour(), T0);
    let (crane, net) = (id(Kind::Entity, "crane"), id(Kind::Entity, "net"));
    assert_eq!(link.position(crane), [101.5, 2.0, -52.0]);
    assert_eq!(link.position(id(Kind::Entity, "oar")), [0.0; 3]);
    assert!((link.position(id(Kind::Location, "commons"))[2] + 16.32).abs() < 1e-5);
    let [x, y, z] = link.position(id(Kind::Npc, "wright"));
    assert!(y == 30.0 && x.hypot(z) < 2.0);

    let pose = link.stage.pose(crane, T0).unwrap();
    let xyz_order = Quat::normalize([0.064071, 0.091158, 0.153439, 0.981856]).unwrap();
    assert!(pose.rotation.angle_to(xyz_order) < 1e-5);
    assert_eq!(
        [pose.scale, link.stage.pose(net, T0).unwrap().scale],
        [Vec3::new(2.0, 3.0, 2.0), Vec3::ONE]
    );
    assert_eq!(
        id(Kind::Npc, "a").value,
        b"npc:a".iter().fold(0xCBF2_9CE4_8422_2325, |hash: u64, byte| {
            (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01B3)
        })
    );
}

#[test]
fn of_two_equal_keys_the_last_anchor_counts_and_two_spellings_are_refused() {
    let last = Layout::from_json(r#"{"quay": [1, 2, 3]}"#).unwrap();
    assert_eq!(Layout::from_json(r#"{"quay": "unread", "quay": [1, 2, 3]}"#), Ok(last));
    let both = Layout::from_json(r#"{"quay": [1, 2, 3], "location:quay": [0, 0, 0]}"#);
    assert!(both.unwrap_err().to_string().contains("other spelling"));
}

#[test]
fn any_model_key_finds_its_asset_on_the_far_side() {
    let (mut link, mut world, mut assets) = (Link::new(Layout::new()), harbour(), Assets::new());
    world.entities.insert("odd".into(), entity("../Big Boat", 0.0));
    link.show(&world, T0);
    for (entity, model) in
        [("odd", "../Big Boat"), ("crane", "entity.crane"), ("net", "entity.landmark")]
    {
        assets.insert(model, "web", entity);
        let scene = link.replica.scene().unwrap();
        let resource =
            scene.resource(scene.record(id(Kind::Entity, entity)).unwrap().resource).unwrap();
        assert_eq!(
            [assets.path_of(resource, "web"), assets.path_of(resource, "unreal")],
            [Some(entity), None]
        );
    }
}

#[test]
fn characters_glide_and_get_their_animation() {
    let (mut link, mut world, ms) = (Link::new(Layout::new()), harbour(), Instant::from_millis);
    let (pilot, wright) = (id(Kind::Npc, "pilot"), id(Kind::Npc, "wright"));
    link.show(&world, T0);
    let animations =
        [pilot, wright, id(Kind::Entity, "net")].map(|id| link.stage.animation(id, T0));
    assert_eq!(animations, [Some(Animation::Idle), Some(Animation::Interact), None]);

    let start = link.stage.pose(pilot, T0).unwrap().translation;
    world.npcs.get_mut("pilot").unwrap().location_id = "quay".into();
    link.show(&world, ms(1000));
    assert_eq!(link.show(&world, ms(1500)), 0);
    let z = |stage: &Stage, at| stage.pose(pilot, ms(at)).unwrap().translation.z - start.z;
    for (at, way) in [(1000, 0.0), (2000, 16.32), (3000, 32.64), (9000, 32.64)] {
        assert!((z(&link.stage, at) - way).abs() < 1e-3, "{at}");
    }
    assert_eq!(
        [2999, 3000].map(|at| link.stage.animation(pilot, ms(at)).unwrap()),
        [Animation::Walk, Animation::Idle]
    );

    world.npcs.get_mut("pilot").unwrap().location_id = "commons".into();
    world.recent_events[0].id = "c".into();
    link.show(&world, ms(2000));
    assert!((z(&link.stage, 2000) - 16.32).abs() < 1e-3, "it turns back from where it is");
    link.show(&world, ms(4000));
    assert_eq!(
        [4999, 5000].map(|at| link.stage.animation(pilot, ms(at)).unwrap()),
        [Animation::Talk, Animation::Idle]
    );
}

#[test]
fn a_world_that_does_not_fit_changes_nothing() {
    let (mut link, mut world) = (Link::new(Layout::new()), harbour());
    link.show(&world, T0);
    world.entities.remove("crane");
    for (x, cause) in [(1e9, Cause::BadTile), (1e300, Cause::BadNumber)] {
        world.entities.insert("star".into(), entity("", x));
        let error = link.stage.update(&world, T0).unwrap_err();
        assert_eq!((&*error.key, error.cause), ("entity:star", cause));
        assert!(link.replica.scene().unwrap() == link.stage.scene());
    }
    world.entities =
        (0..=Stage::LIMITS.records).map(|n| (n.to_string(), Entity::default())).collect();
    assert_eq!(link.stage.update(&world, T0).unwrap_err().cause, Cause::TooManyRecords);
}

#[test]
fn crowds_and_new_worlds_arrive_as_deltas() {
    let (mut link, mut world, mut rng) =
        (Link::new(Layout::new()), World::default(), fastrand::Rng::with_seed(1));
    for round in 0..8 {
        world.id = (round / 5).to_string();
        for _ in 0..500 {
            world.entities.insert(
                rng.u16(..1200).to_string(),
                entity("crate", [0.5, 4.5, -3.0][rng.usize(..3)]),
            );
        }
        world.entities.retain(|_, _| rng.u8(..10) > 0);
        link.show(&world, T0);
        for (name, entity) in &world.entities {
            assert_eq!(
                link.position(id(Kind::Entity, name)),
                entity.placement.as_ref().unwrap().offset
            );
        }
        assert_eq!(link.stage.scene().usage().records, world.entities.len());
    }
    assert!(world.entities.len() > 3 * MAX_IN_TILE);
    assert_eq!((link.publisher.stats().snapshots, link.publisher.stats().deltas), (1, 7));
}

#[test]
fn a_world_may_have_16384_models() {
    let (mut stage, mut world) = (Stage::new(Layout::new()).unwrap(), World::default());
    let unique = |n: u16| (n.to_string(), entity(&n.to_string(), n.into()));
    world.entities = (0..16_384).map(unique).collect();
    stage.update(&world, T0).unwrap();
    world.entities.extend([unique(16_384)]);
    assert_eq!(stage.update(&world, T0).unwrap_err().cause, Cause::TooManyResources);
    assert_eq!(stage.scene().usage().resources, 16_384);
}

#[test]
fn models_that_are_out_of_use_make_room() {
    let (mut link, mut world) = (Link::new(Layout::new()), World::default());
    for round in 0..3 {
        let unique = |n: u16| (n.to_string(), entity(&format!("{round}-{n}"), n.into()));
        world.entities = (0..6000).map(unique).collect();
        link.show(&world, T0);
    }
    assert_eq!(link.stage.scene().usage().resources, 6000);
}

#[test]
#[ignore = "needs upstream data"]
fn conformance_real_snapshots_become_deltas() {
    let mut link =
        Link::new(Layout::new().with_anchor(Key::new(Kind::Location, "commons"), [0.0; 3]));
    let (bench, room) = (id(Kind::Entity, "bench"), id(Kind::Room, "room-fix-well"));
    let [guard, keeper] = ["guard", "keeper"].map(|name| id(Kind::Npc, name));
    link.show(&real("world-0-fresh"), T0);
    link.show(&real("world-1-populated"), T0);
    assert_eq!(link.stage.animation(keeper, T0), Some(Animation::Interact));
    assert!(link.stage.scene().record(room).is_some());
    println!("the edit takes {} bytes", link.show(&real("world-2-same-tick-edit"), T0));
    assert_eq!(link.position(bench), [2.0, 0.0, 1.0]);
    assert_eq!(link.stage.scene().record(bench).unwrap().transform.scale, Vec3::ONE);
    link.show(&real("world-3-room-closed"), T0);
    assert_eq!(link.stage.scene().record(room), None);
    assert_eq!([guard, keeper].map(|id| link.stage.animation(id, T0)), [Some(Animation::Walk); 2]);
    assert_eq!((link.publisher.stats().snapshots, link.publisher.stats().deltas), (1, 3));
}
