//! The public functions of `scene` that write transactions. It is linked and never run.
//!
//! postcard's varint encoder keeps a bounds check that cannot fail, until opt-level 3 unrolls it. So
//! this is proved in the profile `firmware-fast`.

#![no_std]
#![no_main]

use usot_codec::io::{Drain, Fill};
use usot_codec::scene::*;
use usot_codec::storage::{Borrowed, Storage};
use usot_probes::{AnyPort, any, exit, keep};

fn publisher<S: SceneStorage, B: Storage>(publisher: &mut Publisher<S, B>) {
    publisher.set_options(any());
    keep((publisher.connect(any()), publisher.sent_revision(), publisher.is_idle()));
    keep(publisher.tick(any::<&Scene<S>>(), &|_: Tile, _: &Record| any(), any()));
    publisher.refilter();
    publisher.reset_visibility();
    keep((publisher.fill_from(&mut AnyPort), publisher.drain_to(&mut AnyPort)));
    keep(any::<&Scene<S>>().encode_bundle(any()));
}

#[cortex_m_rt::entry]
fn main() -> ! {
    publisher(any::<&mut FixedPublisher<5, 3, 3, 2, 900>>());
    publisher(any::<&mut Publisher<Borrowed<'_>>>());
    keep(Publisher::new_in(any::<Borrowed<'_>>(), any(), any()));
    exit()
}
