use std::io::{self, Write};
use std::ops::Range;
use std::time::Duration;

use serde::Serialize;
use usot_std::info::{ActorSummary, Periods, Summary};
use usot_std::pose::{Event, FollowOptions, Follower, PeerSummary};
use usot_std::stream::{Format, Status};
use usot_std::time::Instant;
use usot_std::transport::Endpoint;

use crate::input::{SourceArgs, everything, follow};
use crate::interrupt::{Stop, parse_seconds};
use crate::output::{print_json, stdout};
use crate::peers::summed_up;
use crate::report::{Report, note};
use crate::text::escaped;

/// How many periods of one kind are printed for a person.
const SHOWN: usize = 5;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Stop after this long, as for a live source
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Info {
    format: &'static str,
    seconds: f64,
    packets: u64,
    packets_per_second: Option<f64>,
    bytes: u64,
    catalogs: u64,
    stale_periods: Vec<Period>,
    stale_seconds: f64,
    gaps: Vec<Period>,
    gap_seconds: f64,
    sequence_gaps: u64,
    missed_packets: u64,
    faults: u64,
    rejected: u64,
    discarded_bytes: u64,
    actors: Vec<ActorInfo>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    peers: Vec<PeerSummary>,
}

#[derive(Serialize)]
struct Period {
    from: f64,
    to: f64,
}

impl From<&Range<Duration>> for Period {
    fn from(range: &Range<Duration>) -> Self {
        Self { from: range.start.as_secs_f64(), to: range.end.as_secs_f64() }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ActorInfo {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    display_name: Option<String>,
    index: u16,
    samples: u64,
    #[serde(flatten)]
    sampled: Period,
    absences: u64,
    min_cm: [f64; 3],
    max_cm: [f64; 3],
    top_speed_cm_per_second: f64,
}

impl From<ActorSummary<'_>> for ActorInfo {
    fn from(summary: ActorSummary<'_>) -> Self {
        let display_name = summary.names.map(|(_, name)| String::from(name));
        Self {
            name: display_name.clone().unwrap_or_else(|| summary.index.to_string()),
            id: summary.names.map(|(id, _)| id.into()),
            display_name,
            index: summary.index.0,
            samples: summary.samples,
            sampled: Period::from(&summary.sampled),
            absences: summary.absences,
            min_cm: summary.least,
            max_cm: summary.most,
            top_speed_cm_per_second: summary.top_speed,
        }
    }
}

impl Info {
    fn new(summary: &Summary, follower: &Follower, faults: u64) -> Self {
        let (stats, stale) = (follower.level().stats(), summary.stale_periods());
        let file = match follower.endpoint() {
            Some(Endpoint::File(path)) => path.metadata().ok().filter(|file| file.is_file()),
            _ => None,
        };
        Self {
            format: match follower.format() {
                Some(Format::Usot) => "usot",
                Some(Format::Link) => "link",
                Some(Format::Beacon) => "beacon",
                Some(Format::Scene) => "scene",
                Some(Format::Recording) => "mcap",
                _ => "unknown",
            },
            seconds: summary.length().as_secs_f64(),
            packets: stats.packets,
            packets_per_second: summary.rate(),
            bytes: file.map_or(follower.position(), |file| file.len()),
            catalogs: stats.catalogs,
            stale_periods: stale.first.iter().map(Period::from).collect(),
            stale_seconds: stale.total.as_secs_f64(),
            gaps: summary.gaps().first.iter().map(Period::from).collect(),
            gap_seconds: summary.gaps().total.as_secs_f64(),
            sequence_gaps: stats.sequence_gaps,
            missed_packets: stats.missed_packets,
            faults,
            rejected: stats.rejected,
            discarded_bytes: follower.discarded_bytes(),
            actors: summary.actors().map(ActorInfo::from).collect(),
            peers: follower.recorded_peers().cloned().collect(),
        }
    }

    fn print(&self, summary: &Summary) -> io::Result<()> {
        let Self { format, seconds, packets, bytes, catalogs, faults, rejected, .. } = self;
        let mut out = stdout();
        let rate = self.packets_per_second.map(|rate| format!(", {rate:.1} a second"));
        writeln!(out, "format    {format}\nlength    {seconds:.3} s")?;
        writeln!(out, "packets   {packets}{}", rate.unwrap_or_default())?;
        writeln!(out, "size      {bytes} bytes\ncatalogs  {catalogs}")?;
        writeln!(out, "stale     {}", listed(&summary.stale_periods()))?;
        writeln!(out, "gaps      {}", listed(summary.gaps()))?;
        writeln!(
            out,
            "missed    {} packets, in {} places",
            self.missed_packets, self.sequence_gaps
        )?;
        writeln!(
            out,
            "faults    {faults}; {rejected} packets rejected, {} bytes discarded",
            self.discarded_bytes
        )?;
        self.peers.iter().try_for_each(|peer| writeln!(out, "peer      {}", summed_up(peer)))?;
        writeln!(out, "actors    {}", self.actors.len())?;
        if !self.actors.is_empty() {
            let [x, y, z] = ["x m, forward", "y m, right", "z m, up"];
            writeln!(
                out,
                "\n samples   from s     to s absences {x:>18} {y:>18} {z:>18}  top m/s  name"
            )?;
        }
        for actor in &self.actors {
            let (samples, Period { from, to }) = (actor.samples, &actor.sampled);
            write!(out, "{samples:>8} {from:>8.2} {to:>8.2} {:>8}", actor.absences)?;
            for (least, most) in actor.min_cm.into_iter().zip(actor.max_cm) {
                write!(out, " {:>18}", format!("{} to {}", metres(least), metres(most)))?;
            }
            writeln!(
                out,
                " {:>8}  {}",
                metres(actor.top_speed_cm_per_second),
                escaped(&actor.name)
            )?;
        }
        out.flush()
    }
}

fn metres(cm: f64) -> String {
    if cm.abs() < 1e12 { format!("{:.2}", cm / 100.0) } else { format!("{:.1e}", cm / 100.0) }
}

fn listed(periods: &Periods) -> String {
    let shown = periods.first.iter().take(SHOWN).map(Period::from);
    let shown: Vec<_> =
        shown.map(|Period { from, to }| format!("{from:.2} to {to:.2} s")).collect();
    let more = if periods.count > SHOWN as u64 { ", ..." } else { "" };
    match periods.count {
        0 => "none".into(),
        count => {
            format!("{count}, for {:.3} s: {}{more}", periods.total.as_secs_f64(), shown.join(", "))
        }
    }
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let (mut follower, mut summary) = (args.source.open(FollowOptions::default())?, Summary::new());
    let has_end = args.source.endpoint().is_live() || args.seconds.is_some();
    let stop = has_end.then(|| Stop::of_job(Some(args.source.endpoint()), args.seconds));
    let followed = follow(&mut follower, stop, report, everything, |event, follower| {
        if let Event::Step(timed) = event {
            summary.add(follower.level(), timed.time.duration_since(Instant::ZERO));
        }
        Ok(())
    });
    match followed {
        Err(advice) if follower.format() == Some(Format::Scene) => note(advice),
        other => other?,
    }
    if follower.discarded_bytes() > 0 && follower.level().status() == Status::Waiting {
        note("if this is a trajectory or a CSV file, `usot import` makes a recording of it");
    }
    let info = Info::new(&summary, &follower, report.faults());
    Ok(if args.json { print_json(&info) } else { info.print(&summary) }?)
}
