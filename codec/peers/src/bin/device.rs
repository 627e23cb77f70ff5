//! One end of one way, which `ENTRANT` names at build time. An item is a pose.

#![no_std]
#![no_main]

use core::hint::black_box;
use core::ops::Range;

use usot_peers::*;
use usot_probes::{exit, input, keep, measure, pieces};
use zerocopy::FromBytes;

const FIRST_MEASURED: usize = DEVICE_TICKS - MEASURED_TICKS;

/// `step` says whether a tick went well.
fn run(mut step: impl FnMut(usize, u32) -> bool) -> ! {
    let mut ticks = |ticks: Range<usize>| {
        (ticks.filter(|&n| step(n, (n as u32 + 1) * MICROS)).count() * ACTORS) as u64
    };
    ticks(0..FIRST_MEASURED);
    measure(|| ticks(FIRST_MEASURED..DEVICE_TICKS))
}

fn send(sender: &mut impl Sends) -> ! {
    let Ok(motion) = <[Tick; DEVICE_TICKS]>::ref_from_bytes(input()) else { exit() };
    sender.start();
    run(|n, micros| {
        let mut has_sent = false;
        if let Some(tick) = motion.get(n) {
            sender.send(tick, micros, &mut |bytes| has_sent = !black_box(bytes).is_empty());
        }
        has_sent
    })
}

/// The input says how many times to read each pose, and then has each tick's length and bytes.
fn receive(receiver: &mut impl Receives) -> ! {
    let Ok((reads, mut rest)) = u32::read_from_prefix(input()) else { exit() };
    receiver.start();
    run(|_, micros| {
        let Ok((len, bytes)) = usize::read_from_prefix(rest) else { return false };
        for piece in pieces(bytes.get(..len).unwrap_or_default()) {
            receiver.receive(piece, micros);
        }
        rest = bytes.get(len.next_multiple_of(4)..).unwrap_or_default();
        let actors = if reads == 0 { 1 } else { ACTORS };
        (0..actors).all(|actor| receiver.read(actor, micros).map(keep).is_some())
    })
}

macro_rules! enter {
    ($work:ident, $trait:ident, $end:ty) => {{
        static mut END: $end = <$end as $trait>::NEW;
        let end = &raw mut END;
        // SAFETY: this runs once, and there are no interrupts.
        $work(black_box(unsafe { &mut *end }))
    }};
}

#[cortex_m_rt::entry]
fn main() -> ! {
    match env!("ENTRANT") {
        "mavlink send" => enter!(send, Sends, mavlink::Sender),
        "postcard send" => enter!(send, Sends, postcard::Sender),
        "usot send" => enter!(send, Sends, usot::UsotSender),
        "link send" => enter!(send, Sends, usot::LinkSender),
        "beacon send" => enter!(send, Sends, usot::BeaconSender),
        "mavlink receive" => enter!(receive, Receives, mavlink::Receiver),
        "postcard receive" => enter!(receive, Receives, postcard::Receiver),
        "usot receive" => enter!(receive, Receives, usot::UsotReceiver),
        "link receive" => enter!(receive, Receives, usot::LinkReceiver),
        "beacon receive" => enter!(receive, Receives, usot::BeaconReceiver),
        _ => measure(|| 1),
    }
}
