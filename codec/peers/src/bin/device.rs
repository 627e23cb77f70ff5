//! One end of one way, which `ENTRANT` names at build time. An item is a pose.

#![no_std]
#![no_main]

use core::hint::black_box;
use core::ops::Range;

use usot_codec::pose::{Beacon, FixedLink, Keyed, Usot};
use usot_peers::usot::{BeaconSender, LinkSender, Receiver, UsotSender};
use usot_peers::*;
use usot_probes::{exit, input, keep, measure, pieces};
use zerocopy::FromBytes;

const FIRST_MEASURED: usize = DEVICE_TICKS - MEASURED_TICKS;

/// `step` says whether a tick went well. Each has `N` items.
fn run<const N: usize>(mut step: impl FnMut(usize, u32) -> bool) -> ! {
    let mut ticks = |ticks: Range<usize>| {
        (ticks.filter(|&n| step(n, (n as u32 + 1) * MICROS)).count() * N) as u64
    };
    ticks(0..FIRST_MEASURED);
    measure(|| ticks(FIRST_MEASURED..DEVICE_TICKS))
}

fn send<const N: usize>(sender: &mut impl Sends<N>) -> ! {
    let Ok(motion) = <[[Sample; N]; DEVICE_TICKS]>::ref_from_bytes(input()) else { exit() };
    sender.start();
    run::<N>(|n, micros| {
        let mut has_sent = false;
        if let Some(tick) = motion.get(n) {
            sender.hear(black_box(&[]), micros);
            sender.send(tick, micros, &mut |bytes| has_sent = !black_box(bytes).is_empty());
        }
        has_sent
    })
}

/// The input says whether to read every pose and which is the first, and then has each tick's length
/// and bytes.
fn receive<const N: usize>(receiver: &mut impl Receives<N>) -> ! {
    let Ok(([reads, first], mut rest)) = <[usize; 2]>::read_from_prefix(input()) else { exit() };
    receiver.start(first);
    run::<N>(|_, micros| {
        let Ok((len, bytes)) = usize::read_from_prefix(rest) else { return false };
        for piece in pieces(bytes.get(..len).unwrap_or_default()) {
            receiver.receive(piece, micros);
        }
        receiver.reply(&mut |bytes| keep(bytes));
        rest = bytes.get(len.next_multiple_of(4)..).unwrap_or_default();
        let actors = if reads == 0 { 1 } else { N };
        (0..actors).all(|actor| receiver.read(actor, micros).map(keep).is_some())
    })
}

macro_rules! enter {
    ($work:ident, $trait:ident<$actors:tt>, $end:ty) => {{
        static mut END: $end = <$end as $trait<$actors>>::NEW;
        let end = &raw mut END;
        // SAFETY: this runs once, and there are no interrupts.
        $work::<$actors>(black_box(unsafe { &mut *end }))
    }};
}

#[cortex_m_rt::entry]
fn main() -> ! {
    match env!("ENTRANT") {
        "mavlink send" => enter!(send, Sends<ACTORS>, mavlink::Sender<false>),
        "signed send" => enter!(send, Sends<ACTORS>, mavlink::Sender<true>),
        "postcard send" => enter!(send, Sends<ACTORS>, postcard::Sender),
        "usot send" => enter!(send, Sends<ACTORS>, UsotSender),
        "link send" => enter!(send, Sends<ACTORS>, LinkSender),
        "beacon send" => enter!(send, Sends<ACTORS>, BeaconSender<ACTORS, false>),
        "two-way send" => enter!(send, Sends<ACTORS>, BeaconSender<ACTORS, true>),
        "keyed send" => enter!(send, Sends<ACTORS>, BeaconSender<ACTORS, true, Keyed>),
        "mavlink send 1" => enter!(send, Sends<1>, mavlink::Sender<false>),
        "postcard send 1" => enter!(send, Sends<1>, postcard::Sender),
        "beacon send 1" => enter!(send, Sends<1>, BeaconSender<1, false>),
        "mavlink receive" => enter!(receive, Receives<ACTORS>, mavlink::Receiver<ACTORS, false>),
        "signed receive" => enter!(receive, Receives<ACTORS>, mavlink::Receiver<ACTORS, true>),
        "postcard receive" => enter!(receive, Receives<ACTORS>, postcard::Receiver<ACTORS>),
        "usot receive" => enter!(receive, Receives<ACTORS>, Receiver<Usot, ACTORS>),
        "link receive" => enter!(receive, Receives<ACTORS>, Receiver<FixedLink<ACTORS>, ACTORS>),
        "beacon receive" => enter!(receive, Receives<ACTORS>, Receiver<Beacon, ACTORS>),
        "two-way receive" => enter!(receive, Receives<ACTORS>, Receiver<Beacon, ACTORS, true>),
        "keyed receive" => enter!(receive, Receives<ACTORS>, Receiver<Beacon<Keyed>, ACTORS, true>),
        "mavlink receive 1" => enter!(receive, Receives<1>, mavlink::Receiver<1, false>),
        "postcard receive 1" => enter!(receive, Receives<1>, postcard::Receiver<1>),
        "beacon receive 1" => enter!(receive, Receives<1>, Receiver<Beacon, 1>),
        _ => measure(|| 1),
    }
}
