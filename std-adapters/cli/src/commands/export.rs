use anyhow::{Context, ensure};
use clap::ValueEnum;
use usot_std::export::{self, Exporter};
use usot_std::pose::{Event, Step};
use usot_std::time::Instant;
use usot_std::transport::{Endpoint, Held};

use crate::input::{SourceArgs, everything, follow};
use crate::interrupt::Stop;
use crate::output::{Growth, OutputArgs};
use crate::range::TimeRange;
use crate::report::{Report, note};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Kind {
    /// For Foxglove and Rerun
    Mcap,
    /// One row for each actor and sample
    Csv,
    /// A top-down plot of the trails
    Svg,
}

#[derive(Clone, Copy, ValueEnum)]
enum Frame {
    /// Centimetres and degrees, with X forward, Y right and Z up
    Unreal,
    /// Metres and quaternions, with X right, Y up and Z backward
    Neutral,
    /// Metres and quaternions, with X forward, Y left and Z up, as in the MCAP export
    Ros,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// What to write [default: by the ending of OUT]
    #[arg(long = "as", value_name = "KIND")]
    kind: Option<Kind>,
    /// An actor's label or id, or its index if the source has no names [default: all]
    #[arg(long, value_name = "NAME")]
    actor: Vec<String>,
    #[command(flatten)]
    range: TimeRange,
    /// The frame of a CSV file [default: unreal]
    #[arg(long)]
    frame: Option<Frame>,
}

fn kind_of(output: &Endpoint) -> Option<Kind> {
    let Endpoint::File(path) = output else { return None };
    Kind::from_str(path.extension()?.to_str()?, true).ok()
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let kind = args
        .kind
        .or(kind_of(&args.output.output))
        .context("OUT must end in .mcap, .csv or .svg, or --as must say which")?;
    ensure!(kind == Kind::Csv || args.frame.is_none(), "--frame is for CSV only");
    let (mut follower, source) = (args.source.open(args.range.options()?)?, args.source.endpoint());
    let (stop, growth) = (Stop::of_conversion(source), Growth::of_conversion(source));
    let mut sink = match kind {
        Kind::Mcap => args.output.open([source], growth),
        Kind::Csv | Kind::Svg => args.output.open_for_text([source], growth),
    }?;
    let (held, hold) = Held::new(&mut sink);
    let kind = match (kind, args.frame) {
        (Kind::Mcap, _) => export::Kind::Mcap,
        (Kind::Svg, _) => export::Kind::Svg,
        (Kind::Csv, None | Some(Frame::Unreal)) => export::Kind::Csv(export::Frame::Unreal),
        (Kind::Csv, Some(Frame::Neutral)) => export::Kind::Csv(export::Frame::Neutral),
        (Kind::Csv, Some(Frame::Ros)) => export::Kind::Csv(export::Frame::Ros),
    };
    let failure = |error| args.output.failure(error);
    let mut exporter = Exporter::new(held, kind).map_err(failure)?.with_actors(&args.actor);
    let is_file = matches!(args.output.output, Endpoint::File(_));
    let is_complete =
        |exporter: &Exporter<_>| !exporter.is_empty() && exporter.missing_actors().next().is_none();
    if !is_file {
        hold.release();
    }
    follow(&mut follower, stop, report, everything, |event, follower| {
        let Event::Step(timed) = event else { return Ok(()) };
        if matches!(timed.step, Step::Opening) {
            return Ok(());
        }
        let time = follower.wall_time(timed.time).duration_since(follower.wall_time(Instant::ZERO));
        follower.recorded_start().into_iter().for_each(|start| exporter.set_start(start));
        exporter.write(follower.level(), time.unwrap_or_default()).map_err(failure)?;
        if is_complete(&exporter) {
            hold.release();
        }
        Ok(())
    })?;
    exporter.missing_actors().for_each(|missing| report.fault(missing));
    if exporter.is_empty() {
        report.fault("there was nothing to export in that time");
    }
    if is_file && !is_complete(&exporter) {
        note(format_args!("{} was not written", args.output.output));
        return Ok(());
    }
    exporter.finish().and_then(|()| sink.commit()).map_err(failure)
}
