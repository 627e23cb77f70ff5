//! Every public function of `link`, with any arguments and state. It is linked and never run.

#![no_std]
#![no_main]

use usot_codec::error::Error;
use usot_codec::frame::{Frame, FrameError, Keyed, Seal, Unkeyed};
use usot_codec::io::{Drain, Fill};
use usot_codec::link::*;
use usot_codec::storage::{Borrowed, Fixed, Storage};
use usot_codec::stream::Producer;
use usot_probes::{AnyPort, any, exit, keep};

fn drain(mut source: impl Drain) {
    keep(source.pending());
    source.drained(any());
    keep(source.drain_to(&mut AnyPort));
}

fn fill(sink: &mut impl Fill) {
    keep(sink.space());
    sink.filled(any());
    keep(sink.fill_from(&mut AnyPort));
    sink.finish();
}

fn frames<K: Seal>() {
    keep((Framer::sealed(any::<K>()), Deframer::sealed(any::<K>())));
    keep((Frame::open(any(), any::<&K>()), Frame::looks_keyed(any(), any())));
    keep(any::<&mut Framer<K>>().push(any(), any()));
    drain(any::<&mut Framer<K>>());
    drain(any::<&mut Framer<K>>().carry(any(), any::<&mut Framer<K>>()));

    keep(any::<&mut Deframer<K>>().decode(any()));
    keep(any::<&mut Deframer<K>>().poll());
    keep((any::<&Deframer<K>>().stats(), any::<&Deframer<K>>().held()));
    fill(any::<&mut Deframer<K>>());
}

fn motion<S: Storage>() {
    let packer = any::<&mut Packer<S>>;
    packer().set_options(any());
    drain(packer().pack(any()));
    drain(packer().carry(any::<&mut Producer<S>>()));
    packer().refresh();
    packer().reconnect();
    packer().forget(any());
    keep((packer().poll(), packer().stats(), packer().capacity()));

    let unpacker = any::<&mut Unpacker<S>>;
    keep((unpacker().decode(any()), unpacker().poll()));
    keep((unpacker().is_whole(), unpacker().vouches_for(any())));
    unpacker().doubted().for_each(keep);
    unpacker().request_refresh();
    keep((unpacker().stats(), unpacker().frame_stats(), unpacker().held(), unpacker().capacity()));
    fill(unpacker());
    drain(unpacker());
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let options = PackerOptions::new().with_tolerance(any()).with_refresh_packets(any());
    keep((options.tolerance(), options.refresh_packets()));
    keep((packer_bytes(any()), unpacker_bytes(any())));
    keep((FixedPacker::<3>::new(options), FixedUnpacker::<3>::new()));
    keep(Packer::new_in(Borrowed::new(any()), any(), any()));
    keep(Unpacker::new_in(Borrowed::new(any()), any()));
    keep((Error::from(any::<Fault>()), Error::from(any::<FrameError>())));
    keep((Framer::new(), Deframer::new()));
    frames::<Unkeyed>();
    frames::<Keyed>();
    frames::<Option<Keyed>>();
    motion::<Fixed<3>>();
    motion::<Borrowed<'_>>();
    exit()
}
