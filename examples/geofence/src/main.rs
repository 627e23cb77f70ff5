//! A geofence on a micro:bit. It keeps a scene of up to 64 actors that comes in checked frames over
//! the UART, and sends back each new verdict as a line of text.

#![no_std]
#![no_main]

mod fence;

use core::fmt::{self, Write};
use core::time::Duration;

use usot_board::{self as board, clock, uart};
use usot_codec::link::{Deframer, Framer, Kind};
use usot_codec::scene::{CompactReplica, Event};

use fence::Verdict;

/// The relay's default. Give it any other numbers with `--limits`.
type Replica = CompactReplica<64, 8, 8, 2, 512>;

/// A scene has no age, so a verdict lapses unless commits keep coming.
const PATIENCE: Duration = Duration::from_secs(3);

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut REPLICA: Replica = Replica::new();

    board::start(cortex_m::Peripherals::take().unwrap().SYST);
    let (mut uart, mut deframer, mut framer) = (uart::Uart::open(), Deframer::new(), Framer::new());
    let (mut verdict, mut said, mut judged) = (Verdict::Unknown, None, clock::now());
    loop {
        let byte = uart.receive();
        let mut input = byte.as_slice();
        while let Some(frame) = deframer.decode(&mut input) {
            let mut bytes = match frame {
                Ok(frame) if frame.kind != Kind::SCENE => continue,
                Ok(frame) if frame.missed == 0 => frame.payload,
                lost => {
                    REPLICA.invalidate();
                    verdict = Verdict::Unknown;
                    lost.map_or(&[][..], |frame| frame.payload)
                }
            };
            while let Some(event) = REPLICA.decode(&mut bytes) {
                match event {
                    Ok(Event::Commit(changes)) => {
                        (verdict, judged) = (fence::judge(changes.scene()), clock::now());
                    }
                    Ok(_) => {}
                    Err(_) => verdict = Verdict::Unknown,
                }
            }
        }
        if clock::now() > judged + PATIENCE {
            verdict = Verdict::Unknown;
        }

        // Requests for a snapshot.
        while uart.send(framer.carry(Kind::SCENE, REPLICA)) {}
        if said.replace(verdict) != Some(verdict) {
            let _ = match verdict {
                Verdict::Unknown => writeln!(Console, "stop: no scene"),
                Verdict::Clear => writeln!(Console, "clear"),
                Verdict::TooNear(id) => writeln!(Console, "stop: too near actor {}", id.value - 1),
            };
        }
        uart.wait();
    }
}

struct Console;

impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            while !board::can_send() {}
            board::send(byte);
        }
        Ok(())
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    cortex_m::asm::udf()
}
