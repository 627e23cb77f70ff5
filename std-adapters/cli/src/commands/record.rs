use std::time::Duration;

use usot_std::pose::{FollowOptions, Hub};
use usot_std::transport::Endpoint;

use crate::input::of_the_bytes;
use crate::interrupt::{Stop, parse_seconds};
use crate::live::LiveArgs;
use crate::report::{Report, note};
use crate::serving::{HubOutputArgs, attach, serve};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    live: LiveArgs,
    #[command(flatten)]
    output: HubOutputArgs,
    /// Stop after this long
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let (source, mut options) = (args.live.source.as_ref(), FollowOptions::default());
    options.is_live = !matches!(source, Some(Endpoint::File(path)) if path.is_file());
    // With no time limit, a listener records one client, as `dump` does.
    options.takes_next_client = args.seconds.is_some();
    let (mut hub, stop) = (Hub::new(args.live.open(options)?), Stop::after(args.seconds));
    attach(&args.output.output, args.output.force, source, true, |file| hub.record(file))?;
    let summary = serve(hub.start(), source, Some(stop), report, of_the_bytes)?;
    summary
        .outputs
        .iter()
        .for_each(|it| note(format_args!("recorded {} packets", it.stats.packets)));
    Ok(())
}
