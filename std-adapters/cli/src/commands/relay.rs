use std::time::Duration;

use anyhow::ensure;
use usot_std::pose::{Encoding, FollowOptions, Hub, Output};
use usot_std::transport::Endpoint;

use crate::input::everything;
use crate::interrupt::{Stop, parse_seconds};
use crate::keying::Keying;
use crate::live::LiveArgs;
use crate::output::check_apart;
use crate::report::{Report, note};
use crate::serving::{OUTPUT_HELP, WireArgs, attach, finish, wait};
use crate::showing::show;

#[derive(clap::Args)]
#[command(override_usage = "usot relay [OPTIONS] --output <OUT> [SOURCE]")]
pub(crate) struct Args {
    #[command(flatten)]
    live: LiveArgs,
    #[arg(short, long, value_name = "OUT", help = OUTPUT_HELP, required_unless_present = "record")]
    output: Vec<Output>,
    /// Overwrite files that exist
    #[arg(long)]
    force: bool,
    /// An actor's label or id, or its index if the source has no names. The n-th becomes index n
    /// [default: all]
    #[arg(long, value_name = "NAME")]
    actor: Vec<String>,
    /// The source has no names, and keeps each actor at its index through every catalog
    #[arg(long, requires = "actor")]
    stable_indices: bool,
    #[command(flatten)]
    wire: WireArgs,
    /// The same as --as link
    #[arg(long, conflicts_with = "encoding")]
    packed: bool,
    /// Record every actor too
    #[arg(long, value_name = "FILE.mcap")]
    record: Option<Output>,
    /// Show the level and the peers too
    #[arg(long)]
    watch: bool,
    /// With --watch, print a line of JSON a second
    #[arg(long, requires = "watch")]
    json: bool,
    /// Print the lines of text that devices send back
    #[arg(long)]
    device_log: bool,
    /// Stop after this long
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let general = if args.packed { Some(Encoding::Link) } else { args.wire.encoding };
    args.wire.check(&args.output, general)?;
    let all: Vec<_> = args.output.iter().chain(&args.record).map(|it| &it.endpoint).collect();
    check_apart(&all)?;
    ensure!(
        !args.watch || !all.contains(&&Endpoint::Standard),
        "--watch needs standard output for itself"
    );

    let source = args.live.source();
    let is_file = matches!(source, Some(Endpoint::File(path)) if path.is_file());
    let has_peers = all.iter().any(|endpoint| endpoint.is_live());
    if is_file && has_peers {
        note(
            "warning: a file is relayed as fast as it is taken; for its real pace, use `usot replay`",
        );
    }
    let keying =
        Keying::LiveWires { has_live_output: args.output.iter().any(|it| it.endpoint.is_live()) };
    let mut options = FollowOptions::default();
    (options.is_live, options.takes_next_client) =
        (source.is_none_or(Endpoint::is_live) || !is_file && has_peers, true);

    let mut follower = args.live.open_with(options, keying)?;
    follower.level_mut().set_stable_indices(args.stable_indices);
    let (mut hub, stop) = (Hub::new(follower), Stop::of_job(source, args.seconds));
    hub.set_device_log(args.device_log);
    for output in &args.output {
        let mut options = args.wire.options(output.encoding_or(general), &args.actor);
        options.key = args.live.keys.of_output(&output.endpoint)?;
        options.period = args.live.thinning();
        attach(output, args.force, source, false, |output| hub.relay(output, options))?;
    }
    if let Some(file) = &args.record {
        attach(file, args.force, source, true, |file| hub.record(file))?;
    }
    let hub = hub.start();
    if args.watch {
        show(&hub, stop, args.json, report)?;
    } else {
        wait(&hub, source, Some(stop), report, everything);
    }
    let summary = finish(hub, report, everything)?;
    for outcome in &summary.outputs[..args.output.len()] {
        let to = if all.len() > 1 { format!("{}: ", outcome.endpoint) } else { String::new() };
        let stats = outcome.stats;
        note(format_args!(
            "{to}sent {} packets with {} records, and skipped {} samples for newer ones",
            stats.packets, stats.records, stats.folded
        ));
    }
    if let Some(recording) = summary.outputs.get(args.output.len()) {
        note(format_args!("recorded {} packets", recording.stats.packets));
    }
    Ok(())
}
