//! Every public function of `id`, with any arguments. It is linked and never run.

#![no_std]
#![no_main]

use usot_codec::id::*;
use usot_probes::{any, exit, keep};

#[cortex_m_rt::entry]
fn main() -> ! {
    keep((any::<&str>().parse::<DocumentId>(), any::<&str>().parse::<PrimId>()));
    keep((DocumentId::from_words(any()), any::<DocumentId>().to_words()));
    keep((PrimId::from_words(any()), any::<PrimId>().to_words()));
    keep(any::<&str>().parse::<PrimRef>());
    keep(Did::new(any()));
    keep((any::<Did<'_>>().method(), any::<Did<'_>>().id(), any::<Did<'_>>().as_str()));
    exit()
}
