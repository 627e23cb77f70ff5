//! Every public function of `pose` and `beacon`, with any arguments and state. It is linked and never run.

#![no_std]
#![no_main]

use usot_codec::beacon::{Names, Poses, run_of};
use usot_codec::frame::{End, Seal};
use usot_codec::io::Drain;
use usot_codec::pose::*;
use usot_codec::storage::{Borrowed, Fixed, Storage};
use usot_codec::time::Ticker;
use usot_probes::{AnyPort, any, exit, keep};

fn receiver<W: Wire, S: Storage, const POSES: usize>() {
    let receiver = any::<&mut Receiver<W, S, POSES>>;
    keep(receiver().choose(any::<&[Target<'_>]>().iter().copied(), any()));
    receiver().set_timing(any());
    receiver().set_seed(any());
    receiver().receive(any(), any());
    keep((receiver().pose(any(), any()), receiver().stats(), receiver().capacity()));
    keep(receiver().drain_to(&mut AnyPort));
}

fn wire<W: Wire>() {
    receiver::<W, Fixed<3>, 0>();
    receiver::<W, Borrowed<'_>, SMOOTH>();
    keep(Receiver::<W, _, SMOOTH>::new_in(any(), Borrowed::new(any()), any()));
    let smooth = any::<&mut Receiver<W, Borrowed<'_>, SMOOTH>>;
    smooth().set_smoothing(any());
    keep((smooth().smooth_pose(any(), any()), smooth().velocity(any(), any())));
}

fn sender<S: Storage, K: Seal>() {
    let sender = any::<&mut Sender<S, K>>;
    keep((sender().add(any()), sender().withdraw(any()), sender().set(any(), any())));
    keep(sender().set_tracked(any(), any(), any(), any()));
    sender().begin_run(any());
    sender().jump();
    keep(sender().keep(any()));
    sender().receive(any(), any());
    sender().sample(any());
    sender().sample_captured(any(), any());
    sender().sample_each(any(), |_| any());
    sender().refresh();
    keep(sender().wrong_keys());
    keep((sender().is_sending(), sender().capacity(), sender().drain_to(&mut AnyPort)));
}

fn keys() {
    wire::<Beacon<Keyed>>();
    wire::<Link<Borrowed<'_>, Keyed>>();
    keep((Key::new(any()).expose(), Keyed::new(any(), any::<End>())));
    keep((Beacon::keyed(), FixedLink::<3, _>::keyed()));
    keep(Link::keyed_in(Borrowed::new(any()), any()));
    any::<&mut FixedReceiver<Beacon<Keyed>, 3>>().set_key(any(), any());
    any::<&mut SmoothReceiver<FixedLink<3, Keyed>, 3>>().set_key(any(), any());

    sender::<Borrowed<'_>, Keyed>();
    keep(FixedSender::<3, _>::keyed(any()));
    keep(Sender::sealed_in(Borrowed::new(any()), any(), any(), any::<Keyed>()));
    any::<&mut FixedSender<3, Keyed>>().set_key(any());
}

#[cortex_m_rt::entry]
fn main() -> ! {
    keys();
    wire::<Usot>();
    wire::<Beacon>();
    wire::<Link<Borrowed<'_>>>();
    keep(Link::new_in(Borrowed::new(any()), any()));
    keep((receiver_bytes(any(), any()), link_bytes(any()), sender_bytes(any())));
    keep(Smoothing::new().with_delay(any()).with_prediction(any()).with_top_speed(any()));
    keep((any::<&mut Ticker>().micros(any()), any::<&mut Ticker>().millis(any())));

    let reading = any::<&Reading>();
    keep((reading.location(), reading.micrometres(), reading.quaternion(), reading.pose()));
    keep((reading.time(), reading.age(), reading.basis(), reading.jumps()));
    keep((reading.age_micros(), reading.is_proved()));
    keep((reading.metres(any()), reading.quaternion_in(any()), reading.rotator()));
    keep((reading.sender_micros(), reading.is_new_since(any())));
    keep((any::<Velocity>().metres_a_second(any()), any::<Velocity>().radians_a_second(any())));
    keep(any::<Timing>().one_way().with_drift_ppm(any()).with_latency(any()));
    keep(any::<Timing>().is_one_way());

    let ping = any::<&Ping>();
    keep((Ping::parse(any()), ping.as_payload(), ping.device(), ping.age()));
    keep((ping.round_trip(), ping.losses(), ping.doubt()));

    sender::<Fixed<3>, Unkeyed>();
    sender::<Borrowed<'_>, Unkeyed>();
    let options = SenderOptions::new().with_tolerance(any()).with_mtu(any());
    keep(Sender::new_in(
        Borrowed::new(any()),
        any(),
        options.with_refresh_samples(any()).with_run(any()),
    ));

    let (poses, names) = (any::<&Poses<'_>>(), any::<&Names<'_>>());
    keep((Poses::parse(any()), Names::parse(any()), run_of(any())));
    keep((poses.run(), poses.time(), poses.range(), poses.rest(), poses.is_last(), names.run()));
    keep(names.clock());
    poses.entries().for_each(keep);
    names.pieces().for_each(keep);
    exit()
}
