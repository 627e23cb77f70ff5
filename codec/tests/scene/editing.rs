use usot_codec::scene::*;
use usot_codec::space::{Color, Transform, Vec3};
use usot_codec::storage::{Borrowed, StorageError};
use usot_testing::scene::session::{SmallScene, prop};

#[test]
fn resource_names_follow_the_upstream_rules() {
    let longest = format!("{}:{}", "n".repeat(32), "v".repeat(160));
    for text in ["a:0", "my-game.v2:map/clear_haven", &longest] {
        assert_eq!(Resource::try_from(text).unwrap().to_string(), text);
    }
    let too_long = [format!("n{longest}"), format!("{longest}v")];
    let wrong = [
        "a",
        ":a",
        "a:",
        "a/b:c",
        "a:/map",
        "a:map/",
        "a:map//x",
        "a:map/../x",
        "a:.hidden",
        "a:World",
        "a:b-",
        "a:b:c",
    ];
    for text in wrong.into_iter().chain(too_long.iter().map(String::as_str)) {
        assert_eq!(Resource::try_from(text), Err(Cause::BadName), "{text}");
    }
}

#[test]
fn each_bad_value_is_refused_by_name() {
    let mut scene = SmallScene::new();
    let (good, origin) = (prop(&mut scene, 1), Tile::default());
    let far = Transform::from_translation(Vec3::UP * f32::MAX * 2.0);
    for (tile, record, cause) in [
        (Tile::new(1 << 20, 0, 0), good, Cause::BadTile),
        (Tile::new(0, -(1 << 20) - 1, 0), good, Cause::BadTile),
        (Tile::new(0, 0, 32), good, Cause::BadTile),
        (Tile::new(0, 0, -33), good, Cause::BadTile),
        (origin, Record::new(RecordId::new(0), Role::Prop, good.resource), Cause::BadId),
        (origin, Record::new(good.id, Role::Prop, ResourceIndex(1)), Cause::BadResource),
        (origin, good.with_transform(far), Cause::BadNumber),
        (origin, good.with_support(Support::Free(f32::NAN)), Cause::BadNumber),
        (origin, good.with_part(Part { object: 1, index: 2, count: 2 }), Cause::BadPart),
    ] {
        assert_eq!(scene.put(tile, record), Err(cause));
    }
    assert_eq!(
        scene.restart(Instance { tile_size: 0.0, ..Instance::FIRST }),
        Err(Cause::BadNumber)
    );
    assert_eq!(scene, SmallScene::new());
}

#[test]
fn a_tombstone_bars_its_generation_and_takes_no_room() {
    let mut scene = SmallScene::new();
    let mut record = prop(&mut scene, 1);
    scene.put(Tile::default(), record).unwrap();
    scene.remove(record.id).unwrap();
    scene.put(Tile::default(), record).unwrap();
    scene.tombstone(record.id).unwrap();
    assert_eq!(scene.put(Tile::default(), record), Err(Cause::StaleGeneration));
    record.id.generation = 2;
    scene.put(Tile::default(), record).unwrap();
    scene.tombstone(record.id).unwrap();
    for value in 2..=16 {
        let record = prop(&mut scene, value);
        assert_eq!(
            scene.put(Tile::default(), record).err(),
            (value == 16).then_some(Cause::TooManyRecords)
        );
    }
}

#[test]
fn a_position_finds_its_tile_and_comes_back() {
    let instance = Instance { tile_size: 4.0, ..Instance::FIRST };
    assert_eq!(
        instance.locate([-0.5, 2.0, 4e6]),
        Ok((Tile::new(-1, 1_000_000, 0), Vec3::new(3.5, 2.0, 0.0)))
    );
    assert_eq!(instance.locate([5e6, 0.0, 0.0]), Err(Cause::BadTile));
    assert_eq!(instance.locate([f64::NAN, 0.0, 0.0]), Err(Cause::BadNumber));
}

#[test]
fn no_scene_is_made_above_the_formats_limits() {
    let Limits { records, tiles, surfaces, resources, .. } = Limits::MAX;
    let mut memory = vec![0; scene_bytes(Limits::MAX)];
    assert!(Scene::new_in(Borrowed::new(&mut memory), Limits::MAX).is_ok());
    for (limits, limit) in [
        (Limits::new(records + 1, 1, 1, 1), 65_536),
        (Limits::new(1, tiles + 1, 1, 1), 262_144),
        (Limits::new(1, 1, surfaces + 1, 1), 262_144),
        (Limits::new(1, 1, 1, resources + 1), 16_384),
    ] {
        let error = Scene::new_in(Borrowed::new(&mut memory), limits).err();
        assert_eq!(error, Some(StorageError::AboveLimit { limit }));
    }
}

#[test]
fn a_frame_may_declare_1_mib() {
    let cause = |prefix: [u8; 3]| frame::parse(&prefix, frame::MAX_LEN).unwrap_err();
    assert_eq!(cause([0x80, 0x80, 0x40]), Cause::Truncated);
    assert_eq!(cause([0x81, 0x80, 0x40]), Cause::FrameTooLarge);
}

#[test]
fn the_largest_scene_fits_exactly_and_travels_with_no_allocation() {
    let limits = Limits::new(65_536, 257, 256, 1);
    let (mut memory, mut copy) =
        (vec![1; scene_bytes(limits)], vec![1; replica_bytes(limits, frame::MAX_LEN)]);
    let mut buffer = vec![0; transaction_bytes(limits)];
    let allocations = allocation_counter::measure(|| {
        let mut scene = Scene::new_in(Borrowed::new(&mut memory), limits).unwrap();
        let resource = scene.intern("a:b".try_into().unwrap()).unwrap();
        assert_eq!(scene.intern("a:c".try_into().unwrap()), Err(Cause::TooManyResources));
        let largest = Transform {
            rotation: [0.6, 0.8, 0.0, 0.0].try_into().unwrap(),
            scale: Vec3::UP,
            ..Transform::IDENTITY
        };
        let record = |value| {
            let record =
                Record::new(RecordId { value, generation: u32::MAX }, Role::Item, resource);
            record.with_transform(largest).with_part(Part { object: 1, index: 0, count: 1 })
        };
        let tile = |number: u64| Tile::new((1 << 20) - 1, number as i32 - (1 << 20), -32);
        for value in 0..65_536 {
            scene.put(tile(value / 256), record(value + 1)).unwrap();
        }
        let surface = |id| Surface::new(SurfaceId(id), 0.0, Color::WHITE);
        (0..=255).for_each(|id| scene.put_surface(tile(256), surface(id)).unwrap());
        assert_eq!(scene.put(tile(256), record(70_000)), Err(Cause::TooManyRecords));
        assert_eq!(scene.put(tile(1), record(1)), Err(Cause::TileFull));
        assert_eq!(scene.put(tile(257), record(1)), Err(Cause::TooManyTiles));
        assert_eq!(scene.put_surface(tile(1), surface(0)), Err(Cause::TooManySurfaces));

        let mut replica =
            Replica::new_in(Borrowed::new(&mut copy), limits, frame::MAX_LEN).unwrap();
        replica.decode(&mut scene.encode_bundle(&mut buffer).unwrap()).unwrap().unwrap();
        assert_eq!(replica.scene(), Some(&scene));
        assert_eq!(scene.encode_bundle(&mut buffer[..1000]), Err(Cause::BufferTooSmall));
    });
    assert_eq!(allocations.count_total, 0);
}
