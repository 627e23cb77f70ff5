mod actors;

use std::time::Duration;

use usot_std::pose::{FollowOptions, Hub};

use self::actors::ActorArgs;
use crate::input::everything;
use crate::interrupt::{Stop, parse_seconds};
use crate::live::LiveArgs;
use crate::report::Report;
use crate::screen;
use crate::serving::finish;
use crate::showing::show;
use crate::table::Table;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    live: LiveArgs,
    #[command(flatten)]
    actors: ActorArgs,
    /// Stop after this long
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
    /// Print JSON lines. Without --actor, the last is what `state --json` prints
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let mut options =
        args.live.source().map_or_else(FollowOptions::default, FollowOptions::in_real_time);
    if args.actors.is_any() {
        let follower = args.live.open(options)?;
        return actors::watch(follower, &args.actors, Stop::after(args.seconds), args.json, report);
    }
    options.speed = options.speed.filter(|_| !args.json && screen::is_possible());
    let (follower, stop) = (args.live.open(options)?, Stop::after(args.seconds));
    let hub = Hub::new(follower).start();
    show(&hub, stop, args.json, report)?;
    let has_ended = hub.has_ended();
    let follower = finish(hub, report, everything)?.follower;
    let age = if has_ended { Duration::ZERO } else { follower.level().age(follower.now()) };
    Ok(Table::of_level(follower.level(), follower.discarded_bytes()).aged(age).print(args.json)?)
}
