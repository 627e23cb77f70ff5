//! From a snapshot's JSON to the bytes of a scene delta, as the world grows.

use std::hint::black_box;

use usot_alloc::io::Drain;
use usot_alloc::scene::{Publisher, PublisherOptions, SeesAll, Session};
use usot_alloc::storage::Heap;
use usot_alloc::time::Instant;
use usot_alloc::world::{Layout, Stage, World};
use usot_testing::bench::Bench;

/// An HTTP body in the server's style, which repeats each placement in the entity's state. The
/// first `moved` entities are shifted.
fn body(entities: usize, locations: usize, moved: usize) -> String {
    let join =
        |count, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<Vec<_>>().join(",");
    let places = join(locations, &|n| format!(r#""place-{n}":{{"id":"place-{n}"}}"#));
    let occupancy = join(locations, &|place| {
        let ids =
            join(entities / locations, &|n| format!(r#""thing-{:05}""#, n * locations + place));
        format!(r#""place-{place}":[{ids}]"#)
    });
    let things = join(entities, &|n| {
        let x = ((n * 37 % 80) as f64 + if n < moved { 2.0 } else { 0.0 }) / 10.0;
        let (z, yaw, place) =
            ((n * 11 % 70) as f64 / 10.0, (n % 300) as f64 / 100.0, n % locations);
        let placement = format!(
            r#""model":"entity.kind{}","scale":[1.2,1.2,1.2],"rotation":[0,{yaw},0],"offset":[{x},0,{z}]"#,
            n % 40
        );
        let state =
            format!(r#"{placement},"offset_x":{x},"offset_y":0,"offset_z":{z},"rotation_y":{yaw}"#);
        format!(
            r#""thing-{n:05}":{{"id":"thing-{n:05}","name":"Thing {n}","type":"landmark","location_id":"place-{place}","placement":{{{placement}}},"state":{{{state}}}}}"#
        )
    });
    format!(
        r#"{{"found":true,"world":{{"locations":{{{places}}},"entities":{{{things}}},"entity_occupancy":{{{occupancy}}}}}}}"#
    )
}

/// Milliseconds from the text and from the parsed world, as two snapshots take turns.
fn measure(bench: &mut Bench, entities: usize, locations: usize, moved: usize) -> [f64; 2] {
    let bodies = [0, moved].map(|moved| body(entities, locations, moved));
    let read = |turn: usize| World::from_json(black_box(&bodies[turn % 2])).unwrap().unwrap();
    let mut stage = Stage::new(Layout::new()).unwrap();
    let mut publisher = Publisher::new_in(Heap, Stage::LIMITS, PublisherOptions::new()).unwrap();
    publisher.connect(Session(1)).unwrap();
    let mut publish = |world: &World| {
        stage.update(world, Instant::ZERO).unwrap();
        publisher.tick(stage.scene(), &SeesAll, Instant::ZERO).unwrap();
        assert!(!publisher.pending().is_empty());
        publisher.drained(usize::MAX);
    };
    let (name, worlds) = (format!("{moved} of {entities} in {locations}"), [0, 1].map(read));
    let mut turns = 0..;
    let whole = bench.time(&format!("json/{name}"), || publish(&read(turns.next().unwrap())));
    let staged =
        bench.time(&format!("world/{name}"), || publish(&worlds[turns.next().unwrap() % 2]));
    let size = bodies[0].len() as f64 / 1e6;
    bench.report(&format!("{name} ({size:.1} MB): from JSON"), whole / 1e6, "ms");
    bench.report("  from a World", staged / 1e6, "ms");
    [whole, staged]
}

fn main() {
    let mut bench = Bench::new();
    let [small, _, large] =
        [2_500, 10_000, 40_000].map(|all| measure(&mut bench, all, all / 100, all));
    bench.report("cost of an entity, in 40000 against 2500", large[0] / small[0] / 16.0, "×");
    measure(&mut bench, 10_000, 100, 1);
    measure(&mut bench, 10_000, 1, 10_000);
}
