use std::time::Duration;

use anyhow::ensure;
use usot_std::pose::{CopyOptions, Damage, Hub};
use usot_std::transport::Endpoint;

use crate::input::{SourceArgs, of_the_bytes};
use crate::interrupt::{Stop, parse_seconds};
use crate::keying::Keying;
use crate::range::TimeRange;
use crate::report::{Report, note};
use crate::serving::{HubOutputArgs, WireArgs, attach, serve};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    output: HubOutputArgs,
    /// Send only this actor, as a relay would. The n-th becomes index n [default: all]
    #[arg(long, value_name = "NAME")]
    actor: Vec<String>,
    /// The source has no names, and keeps each actor at its index through every catalog
    #[arg(long, requires = "actor")]
    stable_indices: bool,
    #[command(flatten)]
    wire: WireArgs,
    /// Print the lines of text that devices send back
    #[arg(long)]
    device_log: bool,
    /// How many times faster than it was; 0 is as fast as the output takes it
    #[arg(long, default_value_t = 1.0, value_parser = parse_speed)]
    speed: f64,
    /// Start again at the end. A receiver takes that for a jump
    #[arg(long = "loop")]
    is_looping: bool,
    /// Stop after this long
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
    #[command(flatten)]
    range: TimeRange,
    /// The chance, from 0 to 1, that a packet or frame is left out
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
    let (source, output, wire) = (args.source.endpoint(), &args.output.output, &args.wire);
    ensure!(
        !args.is_looping || matches!(source, Endpoint::File(_)),
        "--loop needs a file to read again"
    );
    let encoding = output.encoding_or(wire.encoding);
    wire.check(std::slice::from_ref(output), wire.encoding)?;
    let mut options = args.range.options()?;
    options.speed = Some(args.speed).filter(|speed| *speed > 0.0 && speed.is_finite());
    options.is_looping = args.is_looping;
    let keying = Keying::LiveWires { has_live_output: output.endpoint.is_live() };
    let mut relaying = wire.options(encoding, &args.actor);
    relaying.key = args.source.keys.of_output(&output.endpoint)?;

    let mut follower = args.source.open_with(options, keying)?;
    follower.level_mut().set_stable_indices(args.stable_indices);
    let mut hub = Hub::new(follower);
    let stop = Stop::of_job(Some(source).filter(|_| !args.is_looping), args.seconds);
    let has_faults = args.drop + args.flip + args.cut > 0.0;
    let damage = has_faults.then(|| Damage::new(args.drop, args.flip, args.cut, args.seed));
    hub.set_damage(damage.clone());
    hub.set_device_log(args.device_log);
    let is_as_it_was = args.actor.is_empty()
        && wire.refresh.is_none()
        && wire.encoding.or(output.encoding).is_none()
        && !output.endpoint.is_live();
    attach(output, args.output.force, Some(source), false, |output| {
        if is_as_it_was {
            let mut options = CopyOptions::default();
            options.keeps_beacon = true;
            hub.copy(output, options)
        } else {
            hub.relay(output, relaying)
        }
    })?;
    serve(hub.start(), Some(source), Some(stop), report, of_the_bytes)?;
    if let Some([dropped, flipped, cut]) = damage.map(|damage| damage.counts()) {
        note(format_args!("dropped {dropped} packets, flipped a bit in {flipped}, and cut {cut}"));
    }
    Ok(())
}
