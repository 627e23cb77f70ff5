use std::time::{Duration, Instant};

use usot_std::editor::{Level, Relay};
use usot_std::link::PackerOptions;
use usot_std::stream::{Epoch, ProducerOptions, Status, Tolerance};
use usot_std::transport::Endpoint;

use super::pack::{LIVE_REFRESH, parse_tolerance};
use crate::interrupt::{Stop, parse_seconds};
use crate::live::LiveArgs;
use crate::outlet::Outlet;
use crate::output::OutputArgs;
use crate::report::{Report, note};

/// How many reads may catch up with the input while the output is behind.
const CATCH_UP: usize = 16;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    live: LiveArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// An actor's label or id, or its index if the source has no names. The n-th becomes index n
    /// [default: all]
    #[arg(long, value_name = "NAME")]
    actor: Vec<String>,
    /// Resend every pose within this many packets, or never if 0 [default: 60 on a serial line, and
    /// for a packed stream to any peer; otherwise 0]
    #[arg(long, value_name = "PACKETS")]
    refresh: Option<u16>,
    /// Send the link format, about a tenth of the size
    #[arg(long)]
    packed: bool,
    /// With --packed, how far a coordinate and an angle may be off [default: 0.01,0.01]
    #[arg(long, value_name = "CM,DEG", requires = "packed", value_parser = parse_tolerance)]
    tolerance: Option<Tolerance>,
    /// Stop after this long
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
}

/// Thins a stream to `--hz`, by the producer's own clock.
struct Thinning {
    period_ms: f64,
    next_ms: f64,
    epoch: Option<Epoch>,
}

impl Thinning {
    fn admits(&mut self, level: &Level) -> bool {
        let epoch = level.tracker().epoch().filter(|_| level.status() == Status::Live);
        let wait = self.next_ms - level.clocks().monotonic_ms;
        if std::mem::replace(&mut self.epoch, epoch) == epoch
            && 0.0 < wait
            && wait <= self.period_ms
        {
            return false;
        }
        self.next_ms += self.period_ms - if wait.abs() < self.period_ms { 0.0 } else { wait };
        true
    }
}

/// A file can wait for any output, and keep up with any input. A shell pipeline waits too.
fn needs_no_folding(source: Option<&Endpoint>, output: &Endpoint) -> bool {
    use Endpoint::{File, Standard};
    matches!((source, output), (Some(File(_)), _) | (_, File(_)) | (Some(Standard), Standard))
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let mut live = args.live.open()?;
    let stop = Stop::after(args.seconds);
    let mut outlet = Outlet::new(&args.output, args.live.source.as_ref(), stop)?;
    let may_lose_bytes = outlet.is_serial() || (args.packed && args.output.output.is_live());
    let refresh = args.refresh.unwrap_or(if may_lose_bytes { LIVE_REFRESH } else { 0 });
    let mut relay = if args.packed {
        let options =
            PackerOptions::new().with_tolerance(args.tolerance.unwrap_or(Tolerance::EDITOR));
        Relay::packed(args.actor.clone(), options.with_refresh_packets(refresh))
    } else {
        Relay::new(args.actor.clone(), ProducerOptions::new().with_refresh_packets(refresh))
    };
    let period_ms = args.live.hz.map_or(0.0, |hz| hz.period().as_secs_f64() * 1e3);
    let mut thinning = Thinning { period_ms, next_ms: 0.0, epoch: None };
    let can_wait = needs_no_folding(args.live.source.as_ref(), &args.output.output);

    let (mut missing, mut is_open, mut heard) = (Vec::new(), true, Instant::now());
    while is_open && !stop.is_due() {
        for _ in 0..if outlet.is_behind() { CATCH_UP } else { 1 } {
            let before = live.level().tracker().stats().packets;
            is_open = live.advance(report, &mut |level| {
                heard = Instant::now();
                if can_wait && thinning.admits(level) {
                    missing.extend(relay.update(level));
                    outlet.send_all(&mut relay)?;
                }
                Ok(())
            })?;
            if !is_open
                || args.live.source.is_none()
                || live.level().tracker().stats().packets == before
            {
                break;
            }
        }
        let is_quiet =
            args.live.source.is_none() || heard.elapsed().as_secs_f64() * 1e3 >= period_ms;
        if !is_open || is_quiet || (!can_wait && thinning.admits(live.level())) {
            missing.extend(relay.update(live.level()));
        }
        missing
            .drain(..)
            .for_each(|error| report.fault(format_args!("{error}, so its index stays empty")));
        outlet.send_some(&mut relay)?;
    }
    outlet.finish(&mut relay)?;
    live.finish()?;
    let stats = relay.stats();
    note(format_args!(
        "sent {} packets with {} records, and folded {}",
        stats.packets, stats.records, stats.replacements
    ));
    Ok(())
}
