use std::time::Duration;

use usot_std::pose::{Event, FollowOptions, Follower, Hub, Player, Step, fresh_seed};
use usot_std::recording::Recorder;
use usot_std::transport::{Endpoint, Held};

use crate::input::{everything, follow, of_the_bytes};
use crate::interrupt::{Stop, parse_seconds};
use crate::live::LiveArgs;
use crate::output::{Growth, OutputArgs};
use crate::range::TimeRange;
use crate::report::{Report, note};
use crate::serving::{HubOutputArgs, attach, serve};

#[derive(clap::Args)]
#[command(mut_arg("output", |arg| arg.help("A file, -, tcp://HOST:PORT, tcp-listen://[HOST]:PORT or pipe:NAME")))]
pub(crate) struct Args {
    #[command(flatten)]
    live: LiveArgs,
    #[command(flatten)]
    output: HubOutputArgs,
    /// An actor's label or id, or its index if the source has no names [default: all]
    #[arg(long, value_name = "NAME")]
    actor: Vec<String>,
    #[command(flatten)]
    range: TimeRange,
    /// Stop after this long
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let (source, mut options) = (args.live.source(), args.range.options()?);
    let is_whole = options == FollowOptions::default() && args.actor.is_empty();
    anyhow::ensure!(
        source.is_some() || options == FollowOptions::default(),
        "--from and --to cut a SOURCE; for an editor, use --seconds"
    );
    // A part of standard input goes by its own clock, as that of a file does.
    options.is_live = match source {
        Some(Endpoint::File(path)) => !path.is_file(),
        Some(Endpoint::Standard) => options == FollowOptions::default(),
        _ => true,
    };
    // With no time limit, a listener records one client, as `dump` does.
    options.takes_next_client = args.seconds.is_some();
    let (follower, stop) = (args.live.open(options)?, Stop::of_job(source, args.seconds));
    if !is_whole {
        return cut(args, follower, stop, report);
    }
    let mut hub = Hub::new(follower);
    attach(&args.output.output, args.output.force, source, true, |file| hub.record(file))?;
    let summary = serve(hub.start(), source, Some(stop), report, of_the_bytes)?;
    summary
        .outputs
        .iter()
        .for_each(|it| note(format_args!("recorded {} packets", it.stats.packets)));
    Ok(())
}

fn cut(args: &Args, mut follower: Follower, stop: Stop, report: &mut Report) -> anyhow::Result<()> {
    let source = args.live.source();
    let output =
        OutputArgs { output: args.output.output.endpoint.clone(), force: args.output.force };
    let is_on_disk = source.is_some_and(Endpoint::is_on_disk);
    let mut sink =
        output.open(source, if is_on_disk { Growth::Staged } else { Growth::InPlace })?;
    let (held, hold) = Held::new(&mut sink);
    let failure = |error| output.failure(error);
    let mut recorder = Recorder::new(held).map_err(failure)?;
    let mut player = Player::cutting(&args.actor, fresh_seed());
    // What is live cannot be had again, so it is kept even if a name never turns up.
    let can_retry =
        source.is_some_and(|it| !it.is_live()) && matches!(output.output, Endpoint::File(_));
    let is_wanted = |player: &Player| {
        player.stats().records > 0 && (!can_retry || player.missing_actors().next().is_none())
    };
    follow(&mut follower, Some(stop), report, everything, |event, follower| {
        let written = match event {
            Event::Step(timed) if matches!(timed.step, Step::Opening) => Ok(()),
            Event::Step(timed) => recorder
                .write_all(follower.wall_time(timed.time), |out| {
                    player.play(timed, follower.level(), out)
                })
                .map(drop),
            _ => recorder.flush(),
        };
        if is_wanted(&player) {
            hold.release();
        }
        written.map_err(failure)
    })?;

    player.missing_actors().for_each(|missing| report.fault(missing));
    if !is_wanted(&player) {
        report.fault(format_args!("nothing was written to {}", output.output));
        return Ok(());
    }
    let (level, now) = (follower.level(), follower.now());
    recorder
        .write_all(follower.wall_time(now), |out| player.finish(level, now, out))
        .map_err(failure)?;
    recorder.finish().map(drop).map_err(failure)?;
    sink.commit().map_err(failure)?;
    note(format_args!("recorded {} packets", player.stats().packets));
    Ok(())
}
