//! Writes the input of the beacon's probes to standard output: nine samples of 32 named actors.
//! Zeros, which mean nothing, fill the first up to [`SECOND_SAMPLE`].

#![no_std]
#![no_main]

use cortex_m_semihosting::hio;
use usot_codec::io::Drain;
use usot_codec::pose::{Axes, FixedSender, SenderOptions};
use usot_codec::stream::ActorIndex;
use usot_codec::time::Instant;
use usot_probes::{SECOND_SAMPLE, exit, keep, name, tracked};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SENDER: FixedSender<32> = FixedSender::new(SenderOptions::new().with_run(1));

    let (Ok(mut out), mut seed, mut len) = (hio::hstdout(), 1, 0) else { exit() };
    (0..32).for_each(|actor| keep(SENDER.add(name(actor))));
    for tick in 0..9 {
        for index in (0..32).map(ActorIndex) {
            let (metres, turn) = tracked(&mut seed);
            keep(SENDER.set_tracked(index, Axes::Unreal, metres, turn));
        }
        SENDER.sample(Instant::from_micros(tick * 33_333));
        while let bytes @ [_, ..] = SENDER.pending() {
            keep(out.write_all(bytes));
            len += bytes.len();
            SENDER.drained(usize::MAX);
        }
        (len..SECOND_SAMPLE).for_each(|_| keep(out.write_all(&[0])));
        len = len.max(SECOND_SAMPLE);
    }
    exit()
}
