use crate::follower::Follower;
use crate::input::SourceArgs;
use crate::packets::consume;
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
    let mut follower = Follower::default();
    let discarded = consume(args.source.open()?, &mut follower, report)?;
    let rejected = follower.level.tracker().stats().rejected();
    if rejected > 0 {
        note(format_args!("{rejected} packets were rejected"));
    }
    Ok(Table::of_level(&follower.level, discarded).print(args.json)?)
}
