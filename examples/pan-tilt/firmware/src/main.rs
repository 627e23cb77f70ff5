//! A pan-tilt head on a Raspberry Pi Pico. The beacon comes in over USB serial, the pan servo is on
//! GP0 and the tilt servo on GP1, and the LED is lit while the head follows.

#![no_std]
#![no_main]

use core::cell::RefCell;

use embassy_executor::Spawner;
use embassy_futures::join::join4;
use embassy_rp::gpio::{Level, Output};
use embassy_rp::peripherals::USB;
use embassy_rp::pwm::{self, Pwm};
use embassy_rp::watchdog::Watchdog;
use embassy_rp::{bind_interrupts, clocks, usb};
use embassy_time::{Duration, Ticker, Timer};
use embassy_usb::class::cdc_acm::{self, CdcAcmClass};
use usot_codec::io::Drain;
use usot_codec::time::Instant;
use usot_head::Head;
use {defmt_rtt as _, panic_probe as _};

/// Whom to follow, and where the head stands in the level, in centimetres. From here, the
/// whole round of this walker of `usot sim` is within the servos' range.
const ACTOR: &str = "Walker1";
const MOUNT: [f64; 3] = [-1500.0, 1000.0, 400.0];

const PERIOD: Duration = Duration::from_micros(usot_head::PERIOD.as_micros() as u64);
/// If the servos' loop stalls for this long, the chip restarts.
const STALL: Duration = Duration::from_millis(200);
const PACKET_LEN: usize = 64;

bind_interrupts!(struct Irqs { USBCTRL_IRQ => usb::InterruptHandler<USB>; });

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let board = embassy_rp::init(Default::default());
    let seed = clocks::RoscRng.next_u32();
    let head = RefCell::new(defmt::unwrap!(Head::new(ACTOR, MOUNT, seed)));

    // The ID that pid.codes keeps for private tests. A product needs its own.
    let mut identity = embassy_usb::Config::new(0x1209, 0x0001);
    identity.product = Some("usot pan-tilt head");
    let (mut descriptors, mut bos, mut control) = ([0; 128], [0; 32], [0; PACKET_LEN]);
    let mut state = cdc_acm::State::new();
    let driver = usb::Driver::new(board.USB, Irqs);
    let mut builder = embassy_usb::Builder::new(
        driver,
        identity,
        &mut descriptors,
        &mut bos,
        &mut [],
        &mut control,
    );
    let (output, input) = CdcAcmClass::new(&mut builder, &mut state, PACKET_LEN as u16).split();
    let mut device = builder.build();

    let servos = Pwm::new_output_ab(board.PWM_SLICE0, board.PIN_0, board.PIN_1, pulses([0; 2]));
    let (led, watchdog) = (Output::new(board.PIN_25, Level::Low), Watchdog::new(board.WATCHDOG));
    let steering = steer(&head, servos, led, watchdog);
    join4(device.run(), listen(&head, input), ask(&head, output), steering).await;
}

fn now() -> Instant {
    Instant::from_micros(embassy_time::Instant::now().as_micros())
}

async fn listen<'d>(head: &RefCell<Head>, mut input: cdc_acm::Receiver<'d, usb::Driver<'d, USB>>) {
    let mut packet = [0; PACKET_LEN];
    loop {
        input.wait_connection().await;
        while let Ok(len) = input.read_packet(&mut packet).await {
            head.borrow_mut().receive(&packet[..len], now());
        }
    }
}

/// Apart from the rest, since it waits for ever on a host that does not read.
async fn ask<'d>(head: &RefCell<Head>, mut output: cdc_acm::Sender<'d, usb::Driver<'d, USB>>) {
    let mut packet = [0; PACKET_LEN];
    loop {
        let mut free = &mut packet[..];
        let _ = head.borrow_mut().requests().drain_to(&mut free);
        let len = PACKET_LEN - free.len();
        if len == 0 || output.write_packet(&packet[..len]).await.is_err() {
            Timer::after(PERIOD).await;
        }
    }
}

async fn steer(head: &RefCell<Head>, mut servos: Pwm<'_>, mut led: Output<'_>, mut dog: Watchdog) {
    let (mut ticker, mut last) = (Ticker::every(PERIOD), None);
    dog.start(STALL);
    loop {
        ticker.next().await;
        dog.feed(STALL);
        let step = head.borrow_mut().step(now());
        // On a doubt the last pulses go on, so the servos hold. Before any pose there are none.
        if step.is_ok() {
            servos.set_config(&pulses(head.borrow().pulse_micros()));
        }
        led.set_level(step.is_ok().into());
        match step {
            _ if last.replace(step) == Some(step) => {}
            Ok(()) => defmt::info!("following {=str}", ACTOR),
            Err(doubt) => defmt::warn!("stopped: {}", doubt),
        }
    }
}

/// The counter runs in microseconds.
fn pulses([pan, tilt]: [u16; 2]) -> pwm::Config {
    let mut config = pwm::Config::default();
    config.divider = ((clocks::clk_sys_freq() / 1_000_000) as u8).into();
    config.top = PERIOD.as_micros() as u16 - 1;
    (config.compare_a, config.compare_b) = (pan, tilt);
    config
}
