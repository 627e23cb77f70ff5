use anyhow::{Context, ensure};
use clap::ValueEnum;
use usot_std::export::{self, Exporter};
use usot_std::transport::Endpoint;

use crate::deferred::defer;
use crate::input::SourceArgs;
use crate::output::OutputArgs;
use crate::packets::consume;
use crate::report::Report;
use crate::sampler::Sampler;
use crate::timeline::TimeRange;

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
    let (range, stream, input) =
        (args.range.check()?, args.source.open()?, Some(&args.source.source));
    let mut sink = defer(&args.output, input, || match kind {
        Kind::Mcap => args.output.open(input),
        Kind::Csv | Kind::Svg => args.output.open_for_text(input),
    })?;
    let hold = sink.hold();
    let kind = match (kind, args.frame) {
        (Kind::Mcap, _) => export::Kind::Mcap,
        (Kind::Svg, _) => export::Kind::Svg,
        (Kind::Csv, None | Some(Frame::Unreal)) => export::Kind::Csv(export::Frame::Unreal),
        (Kind::Csv, Some(Frame::Neutral)) => export::Kind::Csv(export::Frame::Neutral),
    };
    let exporter = Exporter::new(sink, kind).map_err(|error| args.output.failure(error))?;
    let mut sampler = Sampler::new(exporter, hold, &args.actor, range, &args.output);
    consume(stream, &mut sampler, report)?;
    sampler.finish(report)
}
