use usot_std::pose::FollowOptions;

use crate::input::{SourceArgs, everything, follow, stop_of};
use crate::report::{Report, note};
use crate::table::Table;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let mut follower = args.source.open(FollowOptions::default())?;
    let stop = stop_of(&follower);
    follow(&mut follower, stop, report, everything, |_, _| Ok(()))?;
    let rejected = follower.level().stats().rejected;
    if rejected > 0 {
        note(format_args!("{rejected} packets were rejected"));
    }
    Ok(Table::of_level(follower.level(), follower.discarded_bytes()).print(args.json)?)
}
