use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use usot_std::recording::Recorder;
use usot_std::trajectory::{
    AngleUnit, Axes, DecimalMark, ImportError, ImportOptions, Imported, Importer, LengthUnit,
    QuaternionOrder, Setting, TimeUnit, Trajectory,
};
use usot_std::transport::{Endpoint, Source};

use crate::interrupt::parse_seconds;
use crate::output::OutputArgs;
use crate::progress::Shown;
use crate::report::{Report, note};

/// How many bad rows of a file are named.
const NAMED: u64 = 100;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// TUM, EuRoC or KITTI, or CSV with a header that names a time and a position; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<Endpoint>,
    #[command(flatten)]
    output: OutputArgs,
    /// The actor of each file that names none, in order [default: the file's name]
    #[arg(long)]
    name: Vec<String>,
    /// The unit of positions [default: the header's, or m]
    #[arg(long, value_name = "UNIT", value_parser = one_of(["mm", "cm", "m", "km", "in", "ft"], LengthUnit::from_word))]
    units: Option<LengthUnit>,
    /// The unit of roll, pitch and yaw [default: the header's]
    #[arg(long, value_name = "UNIT", value_parser = one_of(["deg", "rad"], AngleUnit::from_word))]
    angles: Option<AngleUnit>,
    /// The unit of times [default: the header's, or s]
    #[arg(long, value_name = "UNIT", value_parser = one_of(["s", "ms", "us", "ns"], TimeUnit::from_word))]
    time_unit: Option<TimeUnit>,
    /// ros, unreal, neutral or kitti; or where X, Y and Z point, such as frd for forward, right and
    /// down [default: the format's, or ros]
    #[arg(long)]
    axes: Option<Axes>,
    /// The order of the quaternion's columns [default: the header's or the format's]
    #[arg(long, value_name = "ORDER", value_parser = one_of(["xyzw", "wxyz"], quaternion_order))]
    quaternion: Option<QuaternionOrder>,
    /// The decimal mark [default: that of the first rows]
    #[arg(long, value_name = "MARK", value_parser = one_of(["point", "comma"], decimal_mark))]
    decimal: Option<DecimalMark>,
    /// For files with no times, the rows of each actor in a second
    #[arg(long, value_name = "HZ", value_parser = parse_rate, conflicts_with = "times")]
    rate: Option<f64>,
    /// For files with no times, a file with one on each line; give one for all, or one for each
    #[arg(long, value_name = "FILE")]
    times: Vec<Endpoint>,
    /// A longer step between an actor's rows is a gap [default: five usual steps, and at least 1]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    gap: Option<Duration>,
}

fn one_of<const N: usize, T: Clone + Send + Sync + 'static>(
    words: [&'static str; N],
    meaning: fn(&str) -> Option<T>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words).try_map(move |word| meaning(&word).ok_or("it has no meaning"))
}

fn quaternion_order(word: &str) -> Option<QuaternionOrder> {
    Some(if word == "xyzw" { QuaternionOrder::Xyzw } else { QuaternionOrder::Wxyz })
}

fn decimal_mark(word: &str) -> Option<DecimalMark> {
    Some(if word == "point" { DecimalMark::Point } else { DecimalMark::Comma })
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|rate| (1e-6..=1e9).contains(rate));
    rate.ok_or("expected the rows in a second, such as 10 or 29.97")
}

impl Args {
    fn options(&self) -> ImportOptions {
        let mut options = ImportOptions::default();
        (options.length_unit, options.angle_unit) = (self.units, self.angles);
        (options.time_unit, options.rate, options.longest_step) =
            (self.time_unit, self.rate, self.gap);
        (options.axes, options.quaternion_order) = (self.axes, self.quaternion);
        options.decimal_mark = self.decimal;
        options
    }
}

fn refusal(file: &Endpoint, error: ImportError) -> anyhow::Error {
    let advice = match &error {
        ImportError::Ambiguous(setting, _) => match setting {
            Setting::LengthUnit => "; give --units",
            Setting::AngleUnit => "; give --angles deg or --angles rad",
            Setting::TimeUnit => "; give --time-unit s, ms, us or ns",
            Setting::QuaternionOrder => "; give --quaternion xyzw or --quaternion wxyz",
            Setting::DecimalMark => "; give --decimal comma, or save it without the grouping",
            Setting::Times => "; give --rate HZ or --times FILE",
            Setting::Name => "; give a --name for each file",
            _ => "",
        },
        _ => "",
    };
    anyhow!("cannot import {file}: {error}{advice}")
}

fn called_after(file: &Endpoint) -> String {
    let stem = if let Endpoint::File(path) = file { path.file_stem() } else { None };
    stem.map_or("stdin".into(), |stem| stem.to_string_lossy().into())
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn tell(file: &Endpoint, imported: &Imported) {
    let (rows, actors) = (counted(imported.rows, "row"), counted(imported.actors as u64, "actor"));
    let mut line =
        format!("{file}: {rows} of {actors} over {:.3} s", imported.length.as_secs_f64());
    if let Some(step) = imported.longest_step {
        line += &format!("; a step of more than {} s is a gap", step.as_secs_f32());
    }
    if imported.repeated_rows > 0 {
        line += &format!(
            "; {} gave way to the next, of the same time",
            counted(imported.repeated_rows, "row")
        );
    }
    if imported.bad_rows > 0 {
        line += &format!("; {} skipped", counted(imported.bad_rows, "bad row"));
    }
    note(line);
    if imported.lookalikes > 0 {
        note(format_args!(
            "warning: {file} has names that differ only in case or punctuation, and they are \
             separate actors; `usot info` lists them"
        ));
    }
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let output = args.output.open(args.files.iter().chain(&args.times))?;
    let (mut importer, mut names, mut untimed) = (Importer::new(), args.name.iter(), 0);
    for file in &args.files {
        let input = Shown::from(Source::open(file)?);
        let mut trajectory =
            Trajectory::open(input, &args.options()).map_err(|error| refusal(file, error))?;
        if !trajectory.has_times() {
            if !args.times.is_empty() {
                let times = args.times.get(if args.times.len() == 1 { 0 } else { untimed });
                let times = Source::open(
                    times.context("give --times once, or for each file that has none")?,
                )?;
                trajectory.set_times(times).map_err(|error| refusal(file, error))?;
            }
            untimed += 1;
        }
        let name = match trajectory.has_names() {
            true if args.name.len() < args.files.len() => None,
            _ => Some(names.next().cloned().unwrap_or_else(|| called_after(file))),
        };
        note(format_args!("{file} is read as {trajectory}"));
        let mut bad_rows = 0..NAMED;
        let imported = importer.add(trajectory, name.as_deref(), |bad_row| {
            if bad_rows.next().is_some() {
                report.fault(format_args!("{file}, {bad_row}"));
            }
        });
        tell(file, &imported.map_err(|error| refusal(file, error))?);
    }
    ensure!(
        names.next().is_none(),
        "--name is given more often than there are files without names"
    );
    ensure!(
        untimed >= args.times.len().max(args.rate.iter().len()),
        "--rate and --times are for files with no times of their own"
    );
    let written = Recorder::new(output).and_then(|mut recorder| {
        importer.write_to(&mut recorder)?;
        recorder.finish().map(drop)
    });
    written.map_err(|error| args.output.failure(error))
}
