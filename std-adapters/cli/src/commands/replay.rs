use std::io::{ErrorKind, Write};
use std::time::{Duration, Instant};

use anyhow::ensure;
use usot_std::stream::{Header, Packet, PacketBuf};
use usot_std::transport::{Endpoint, Sink};

use crate::input::SourceArgs;
use crate::interrupt::{PATIENCE, Stop, parse_seconds};
use crate::output::OutputArgs;
use crate::player::{Audience, Player, reset_after};
use crate::report::{Report, note};
use crate::timeline::TimeRange;

/// Between two laps, so that a recording of one packet is no flood.
const LAP_PAUSE: Duration = Duration::from_millis(17);

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// How many times faster than it was; 0 is as fast as the output takes it
    #[arg(long, default_value_t = 1.0, value_parser = parse_speed)]
    speed: f64,
    /// Start again at the end, after a reset and as a new session
    #[arg(long = "loop")]
    is_looping: bool,
    /// Stop after this long
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
    #[command(flatten)]
    range: TimeRange,
    /// The chance, from 0 to 1, that a packet is left out
    #[arg(long, value_name = "CHANCE", default_value_t = 0.0, value_parser = parse_chance)]
    drop: f64,
    /// The chance that one bit of a packet is flipped
    #[arg(long, value_name = "CHANCE", default_value_t = 0.0, value_parser = parse_chance)]
    flip: f64,
    /// The chance that a packet is cut short
    #[arg(long, value_name = "CHANCE", default_value_t = 0.0, value_parser = parse_chance)]
    cut: f64,
    /// The same seed gives the same faults
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

fn parse_speed(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|speed| *speed >= 0.0)
        .ok_or("expected a factor such as 0.5 or 10, or 0 for no waiting")
}

fn parse_chance(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|chance| (0.0..=1.0).contains(chance))
        .ok_or("expected a chance from 0 to 1, such as 0.01")
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let range = args.range.check()?;
    ensure!(
        !args.is_looping || matches!(args.source.source, Endpoint::File(_)),
        "--loop needs a file to read again"
    );
    let mut stream = args.source.open()?;
    let mut sink = args.output.open(Some(&args.source.source))?;
    sink.set_timeout(Some(PATIENCE));
    let (stop, rng) = (Stop::after(args.seconds), fastrand::Rng::with_seed(args.seed));
    let mut wire = Wire { args, sink, stop, rng, lap: 0, start: None, last: None, faults: [0; 3] };
    loop {
        wire = Player::new(wire, range).play(stream, report)?;
        let Some(last) = wire.last.take().filter(|_| args.is_looping && !stop.is_due()) else {
            break;
        };
        wire.write(reset_after(&last)?.as_bytes())?;
        std::thread::sleep(LAP_PAUSE);
        (wire.lap, wire.start, stream) = (wire.lap + 1, None, args.source.open()?);
    }
    if args.drop + args.flip + args.cut > 0.0 {
        let [dropped, flipped, cut] = wire.faults;
        note(format_args!("dropped {dropped} packets, flipped a bit in {flipped}, and cut {cut}"));
    }
    Ok(())
}

struct Wire<'a> {
    args: &'a Args,
    sink: Sink,
    stop: Stop,
    rng: fastrand::Rng,
    lap: u64,
    /// When this lap's first packet went, which may have had to wait for a client, and its time.
    start: Option<(Instant, Duration)>,
    last: Option<Header>,
    faults: [u64; 3],
}

impl Wire<'_> {
    fn wait_for(&self, time: Duration) {
        let Some((start, first)) = self.start.filter(|_| self.args.speed > 0.0) else { return };
        let due = Duration::try_from_secs_f64((time - first).as_secs_f64() / self.args.speed)
            .unwrap_or(Duration::MAX);
        while let Some(wait) = due.checked_sub(start.elapsed()).filter(|_| !self.stop.is_due()) {
            std::thread::sleep(wait.min(PATIENCE));
        }
    }

    fn damage(&mut self, bytes: &mut Vec<u8>) {
        let strikes =
            [self.args.drop, self.args.flip, self.args.cut].map(|chance| self.rng.f64() < chance);
        let [drops, flips, cuts] =
            [strikes[0], strikes[1] && !strikes[0], strikes[2] && !strikes[0]];
        if cuts {
            bytes.truncate(self.rng.u32(1..bytes.len() as u32) as usize);
        }
        if flips {
            let bit = self.rng.u32(..8 * bytes.len() as u32);
            bytes[bit as usize / 8] ^= 1 << (bit % 8);
        }
        if drops {
            bytes.clear();
        }
        self.faults
            .iter_mut()
            .zip([drops, flips, cuts])
            .for_each(|(count, struck)| *count += u64::from(struck));
    }

    fn write(&mut self, mut bytes: &[u8]) -> anyhow::Result<()> {
        while !bytes.is_empty() {
            match self.sink.write(bytes) {
                Ok(len) => bytes = &bytes[len..],
                Err(error) if error.kind() != ErrorKind::TimedOut => {
                    return Err(self.args.output.failure(error));
                }
                Err(_) if self.stop.is_due() => break,
                Err(_) => {}
            }
        }
        if self.args.output.output == Endpoint::Standard {
            self.sink.flush().map_err(|error| self.args.output.failure(error))?;
        }
        Ok(())
    }
}

impl Audience for Wire<'_> {
    fn packet(&mut self, packet: &Packet<'_>, time: Duration) -> anyhow::Result<()> {
        let mut header = packet.header();
        let mut bytes = packet.as_bytes().to_vec();
        if self.lap > 0 {
            header.epoch.session.0 =
                (u128::from_be_bytes(header.epoch.session.0) ^ u128::from(self.lap)).to_be_bytes();
            PacketBuf::new(&header, packet.records())?.as_bytes().clone_into(&mut bytes);
        }
        self.damage(&mut bytes);
        self.wait_for(time);
        if !self.stop.is_due() {
            self.write(&bytes)?;
        }
        self.start.get_or_insert((Instant::now(), time));
        self.last = Some(header);
        Ok(())
    }

    fn caught_up(&mut self) -> anyhow::Result<()> {
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.stop.is_due()
    }
}
