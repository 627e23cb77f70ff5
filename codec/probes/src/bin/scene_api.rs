//! Every public function of `scene` that writes no transaction, with any arguments. It is linked and never run.

#![no_std]
#![no_main]

use usot_codec::error::Error;
use usot_codec::io::{Drain, Fill};
use usot_codec::scene::*;
use usot_codec::storage::{Borrowed, Storage};
use usot_probes::{AnyPort, any, exit, keep};

fn scene<S: SceneStorage>(scene: &mut Scene<S>) {
    keep((
        scene.restart(any()),
        scene.intern(any()),
        scene.put(any(), any()),
        scene.reorder(any(), any()),
    ));
    keep((scene.remove(any()), scene.tombstone(any())));
    keep((scene.put_surface(any(), any()), scene.remove_surface(any(), any())));
    keep((scene.instance(), scene.limits(), scene.usage(), scene.surface(any(), any())));
    keep((
        scene.record(any()),
        scene.tile_of(any()),
        scene.position_of(any()),
        scene.resource(any()),
    ));
    keep(scene.put_at(any(), any()));
    scene.iter().for_each(keep);
    scene.tiles().for_each(keep);
    scene.surfaces(any()).for_each(keep);
    scene.records(any()).for_each(keep);
    keep(*scene == *any::<&Scene<S>>());
    scene.clear();
}

fn replica<S: SceneStorage, B: Storage>(replica: &mut Replica<S, B>) {
    if let Some(Ok(Event::Commit(changes))) = replica.decode(any()) {
        changes.iter().for_each(keep);
    }
    keep(replica.poll());
    keep((replica.scene(), replica.last_committed(), replica.revision(), replica.held()));
    replica.invalidate();
    replica.request_snapshot();
    keep((replica.fill_from(&mut AnyPort), replica.drain_to(&mut AnyPort)));
    replica.finish();
}

#[cortex_m_rt::entry]
fn main() -> ! {
    scene(any::<&mut FixedScene<5, 3, 3, 2>>());
    scene(any::<&mut Scene<Borrowed<'_>>>());
    replica(any::<&mut FixedReplica<5, 3, 3, 2, 200>>());
    replica(any::<&mut Replica<Borrowed<'_>>>());
    let compact = any::<&mut CompactReplica<5, 3, 3, 2, 200>>();
    if let Some(Ok(Event::Commit(changes))) = compact.decode(any()) {
        changes.iter().for_each(keep);
    }
    compact.invalidate();
    keep((compact.scene(), compact.revision(), compact.held()));
    keep((compact.fill_from(&mut AnyPort), compact.drain_to(&mut AnyPort)));
    keep(Scene::new_in(any::<Borrowed<'_>>(), any()));
    keep(Replica::new_in(any::<Borrowed<'_>>(), any(), any()));

    keep((frame::parse(any(), any()), frame::encode(any(), any()), is_scene(any())));
    keep((Resource::new(any(), any()), Resource::try_from(any::<&str>()), any::<Role>().name()));
    keep((any::<&Instance>().origin(any()), any::<&Instance>().locate(any())));
    keep(Error::from(any::<Fault>()).retry());
    exit()
}
