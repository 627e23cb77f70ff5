use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use usot_std::recording::Recorder;
use usot_std::trajectory::{
    AngleUnit, Axes, Column, DecimalMark, ImportError, ImportOptions, Imported, Importer,
    LengthUnit, QuaternionOrder, Question, TimeUnit, Trajectory,
};
use usot_std::transport::{Endpoint, Source};

use crate::interrupt::{abort_on_signal, parse_seconds};
use crate::output::{Growth, OutputArgs};
use crate::progress::Shown;
use crate::report::{Report, note};

/// How many bad rows of a file are named.
const NAMED: u64 = 100;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A table of poses, such as TUM, EuRoC, KITTI, or the CSV of Motive, AirSim, PX4 or ROS; - is
    /// standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<Endpoint>,
    #[command(flatten)]
    output: OutputArgs,
    /// The actor of each file that names none, in order [default: the file's name]
    #[arg(long)]
    name: Vec<String>,
    /// The unit of positions [default: the header's, or that of a known layout]
    #[arg(long, value_name = "UNIT", value_parser = one_of(["mm", "cm", "m", "km", "in", "ft"], LengthUnit::from_word))]
    units: Option<LengthUnit>,
    /// The unit of roll, pitch and yaw [default: the header's]
    #[arg(long, value_name = "UNIT", value_parser = one_of(["deg", "rad"], AngleUnit::from_word))]
    angles: Option<AngleUnit>,
    /// The unit of times [default: the header's, or s]
    #[arg(long, value_name = "UNIT", value_parser = one_of(["s", "ms", "us", "ns"], TimeUnit::from_word))]
    time_unit: Option<TimeUnit>,
    /// ros, unreal, unity, neutral, ned, camera or kitti; or where X, Y and Z point, such as flu for
    /// forward, left and up [default: those of a known layout]
    #[arg(long)]
    axes: Option<Axes>,
    /// The same for each actor's own body, such as camera [default: as the world's]
    #[arg(long, value_name = "AXES")]
    body_axes: Option<Axes>,
    /// Which column holds what, by its heading, its number from 1, or none. A ROLE is time,
    /// nanoseconds, frame, name, id, x, y, z, qx, qy, qz, qw, roll, pitch, yaw, valid or lost; or
    /// quaternion or matrix, for the first of 4 or 12 columns
    #[arg(long, value_name = "ROLE=COLUMN")]
    column: Vec<Column>,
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
    /// The options for one file. A flag that another file needs does not overrule what this one
    /// says of itself. `asked` has what each file leaves open.
    fn options(&self, asked: &[Vec<&str>], file: usize) -> ImportOptions {
        let holds = |setting| asked[file].contains(&setting) || !asked.concat().contains(&setting);
        let mut options = ImportOptions::default();
        options.length_unit = self.units.filter(|_| holds("units"));
        options.angle_unit = self.angles.filter(|_| holds("angles"));
        options.time_unit = self.time_unit.filter(|_| holds("time-unit"));
        options.axes = self.axes.filter(|_| holds("axes"));
        options.quaternion_order = self.quaternion.filter(|_| holds("quaternion"));
        options.decimal_mark = self.decimal.filter(|_| holds("decimal"));
        if holds("column") {
            options.columns.clone_from(&self.column);
        }
        options.body_axes = self.body_axes;
        options.rate = self.rate;
        options.longest_step = self.gap;
        options
    }
}

/// What a file leaves open when no flag is given. Only a regular file can be read twice.
fn open_settings(file: &Endpoint, files: usize) -> Vec<&'static str> {
    let input = match file {
        Endpoint::File(path) if files > 1 && path.is_file() => Source::open(file).ok(),
        _ => None,
    };
    match input.map(|input| Trajectory::open(input, &ImportOptions::default())) {
        Some(Err(ImportError::Ambiguous(questions))) => {
            questions.iter().map(|question| question.setting).collect()
        }
        Some(Err(_)) => vec!["column", "axes", "units"],
        _ => Vec::new(),
    }
}

/// For a file that leaves something open, this ends with the whole command to run.
fn refusal(args: &Args, file: &Endpoint, mut error: ImportError) -> anyhow::Error {
    let ImportError::Ambiguous(questions) = &mut error else {
        return anyhow!("cannot import {file}: {error}");
    };
    questions.retain(|question| question.setting != "rate" || args.times.is_empty());
    let mut command = String::from("usot");
    for given in std::env::args_os().skip(1) {
        let given = given.to_string_lossy();
        command += &format!(" {}", shlex::try_quote(&given).unwrap_or_default());
    }
    let mut advice = "";
    for Question { setting, guess, .. } in questions {
        command += &format!(" --{setting} {guess}");
        advice = match *setting {
            "name" => return anyhow!("cannot import {file}: {error}; give a --name for each file"),
            "rate" => "; give --rate HZ or --times FILE",
            _ => advice,
        };
    }
    note(format_args!("cannot import {file}: {error}{advice}"));
    anyhow!("check the guesses at the end, replace any word in capitals, and run: {command}")
}

fn called_after(file: &Endpoint) -> String {
    let stem = if let Endpoint::File(path) = file { path.file_stem() } else { None };
    stem.map_or("stdin".into(), |stem| stem.to_string_lossy().into())
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn tell(args: &Args, file: &Endpoint, imported: &Imported) {
    let (rows, actors) = (counted(imported.rows, "row"), counted(imported.actors as u64, "actor"));
    let mut line =
        format!("{file}: {rows} of {actors} over {:.3} s", imported.length.as_secs_f64());
    if let Some(step) = imported.longest_step {
        line += &format!("; a step of more than {} s is a gap", step.as_secs_f32());
    }
    let counts = [
        (imported.repeated_rows, "row", "gave way to the next, of the same time"),
        (imported.absent_rows, "row", "with no pose"),
        (imported.bad_rows, "bad row", "skipped"),
    ];
    for (count, noun, fate) in counts.into_iter().filter(|it| it.0 > 0) {
        line += &format!("; {} {fate}", counted(count, noun));
    }
    note(line);
    if 2 * imported.rolled_rows > imported.rows && args.body_axes.is_none() {
        note(format_args!(
            "warning: in {file} an actor mostly lies on its side or its back. If it is a camera, \
             with Z forward and Y down, give --body-axes camera"
        ));
    }
    if imported.lookalikes > 0 {
        note(format_args!(
            "warning: {file} has names that differ only in case, spaces or punctuation, and they \
             are separate actors; `usot info` lists them"
        ));
    }
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    abort_on_signal();
    let output = args.output.open(args.files.iter().chain(&args.times), Growth::Staged)?;
    let (mut importer, mut names, mut untimed) = (Importer::new(), args.name.iter(), 0);
    let asked: Vec<_> =
        args.files.iter().map(|file| open_settings(file, args.files.len())).collect();
    for (number, file) in args.files.iter().enumerate() {
        let input = Shown::from(Source::open(file)?);
        let mut trajectory = Trajectory::open(input, &args.options(&asked, number))
            .map_err(|error| refusal(args, file, error))?;
        if !trajectory.has_times() {
            if !args.times.is_empty() {
                let times = args.times.get(if args.times.len() == 1 { 0 } else { untimed });
                let times = Source::open(
                    times.context("give --times once, or for each file that has none")?,
                )?;
                trajectory.set_times(times).map_err(|error| refusal(args, file, error))?;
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
        tell(args, file, &imported.map_err(|error| refusal(args, file, error))?);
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
        recorder.finish()?.commit()
    });
    written.map_err(|error| args.output.failure(error))
}
