mod recording;

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use anyhow::bail;
use recording::Recording;
use usot_std::feed::{
    Client, ClientEvent, ClientOptions, Follower, Header, Kind, Manifest, Reader, Snapshot, Step,
};
use usot_std::transport::Endpoint;

use crate::input;
use crate::interrupt::{PATIENCE, Stop, parse_seconds};
use crate::output::{OutputArgs, print_json_text, stdout};
use crate::report::{Report, note};
use crate::streams::Stdout;
use crate::text::escaped;

#[derive(clap::Args)]
#[command(mut_arg("output", |arg| arg.required(false).help("Record to this .flyfeed or .flyfeed.gz")))]
pub(crate) struct Args {
    /// A producer, as ws://HOST:PORT/feed, or a .flyfeed or .flyfeed.gz
    #[arg(value_name = "URL|FILE")]
    source: String,
    /// Print each snapshot's header as one line of JSON
    #[arg(long)]
    json: bool,
    /// The attachments to ask for and record: frame, audio, spikes or none [default: all if recording]
    #[arg(long, value_name = "KIND,...", value_parser = parse_wants)]
    wants: Option<Wants>,
    /// Stop after this long, or after this much of a recording
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
    /// Stop after this many snapshots
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    #[command(flatten)]
    output: Option<OutputArgs>,
}

#[derive(Clone)]
struct Wants(Vec<Kind>);

fn parse_wants(text: &str) -> Result<Wants, &'static str> {
    let names = text.split(',').map(str::trim).filter(|name| !matches!(*name, "" | "none"));
    let kinds: Option<_> = names.map(Kind::from_name).collect();
    kinds.map(Wants).ok_or("expected none, or a list of frame, audio and spikes")
}

impl Args {
    fn wants(&self) -> &[Kind] {
        match (&self.wants, &self.output) {
            (Some(Wants(kinds)), _) => kinds,
            (None, Some(_)) => Kind::ALL,
            (None, None) => &[],
        }
    }
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let is_piped = args.output.as_ref().is_some_and(|out| out.output == Endpoint::Standard);
    if is_piped && args.json {
        bail!("--json and -o - cannot share standard output");
    }
    let out = (!is_piped).then(stdout);
    let mut session = Session { args, out, follower: Follower::new(), last: None, recording: None };
    let followed = match args.source.parse::<Endpoint>() {
        Ok(endpoint) => session.replay(&endpoint, report),
        Err(_) => session.listen(report),
    };
    let recorded = session.recording.take().map_or(Ok(()), |recording| recording.finish(report));
    recorded.and(followed)?;
    Ok(session.summarize()?)
}

struct Session<'a> {
    args: &'a Args,
    out: Option<BufWriter<Stdout>>,
    follower: Follower,
    last: Option<Header>,
    recording: Option<Recording<'a>>,
}

impl Session<'_> {
    fn has_enough(&self) -> bool {
        self.args.count.is_some_and(|count| self.follower.stats().snapshots >= count)
    }

    fn replay(&mut self, endpoint: &Endpoint, report: &mut Report) -> anyhow::Result<()> {
        let mut reader = match Reader::new(input::open(endpoint)?) {
            Ok(reader) => reader,
            Err(error) => {
                report.fault(error);
                return Ok(());
            }
        };
        self.recording = Recording::begin(self.args, reader.manifest().clone(), Some(endpoint))?;
        let mut first_ms = None;
        while !self.has_enough() {
            match reader.next() {
                None => break,
                Some(Err(error)) => report.fault(error),
                Some(Ok(snapshot)) => {
                    let now_ms = snapshot.header().wall_ms;
                    let elapsed = now_ms.saturating_sub(*first_ms.get_or_insert(now_ms));
                    if self.args.seconds.is_some_and(|end| Duration::from_millis(elapsed) > end) {
                        break;
                    }
                    self.take(&snapshot, report)?;
                }
            }
        }
        Ok(())
    }

    fn listen(&mut self, report: &mut Report) -> anyhow::Result<()> {
        let options = ClientOptions::default().with_wants(self.args.wants());
        let mut client = Client::new(&self.args.source, options)?;
        let (stop, mut has_connected, mut failure) = (Stop::after(self.args.seconds), false, None);
        while !stop.is_due() && !self.has_enough() {
            match client.poll(PATIENCE) {
                Some(ClientEvent::Connected) if has_connected => note("connected again"),
                Some(ClientEvent::Connected) => {
                    has_connected = true;
                    let mut manifest = Manifest::default();
                    manifest.source = self.args.source.split('?').next().map(String::from);
                    self.recording = Recording::begin(self.args, manifest, None)?;
                }
                Some(ClientEvent::Snapshot(snapshot)) => {
                    failure = None;
                    self.take(&snapshot, report)?;
                }
                Some(ClientEvent::Fault(error)) => report.fault(error),
                Some(ClientEvent::Disconnected(error)) if !error.is_retryable() => {
                    report.fault(error);
                    return Ok(());
                }
                Some(ClientEvent::Disconnected(error)) if !has_connected => bail!(error),
                Some(ClientEvent::Disconnected(error)) if failure.as_ref() != Some(&error) => {
                    report.fault(format_args!("{error}; trying again"));
                    failure = Some(error);
                }
                _ => {}
            }
        }
        match (has_connected, &self.last) {
            (false, _) => bail!("cannot reach the server: it did not answer in time"),
            (true, None) => report.fault("no snapshot came"),
            _ => {}
        }
        Ok(())
    }

    fn take(&mut self, snapshot: &Snapshot, report: &mut Report) -> anyhow::Result<()> {
        if let Some(recording) = &mut self.recording {
            recording.write(snapshot)?;
        }
        let (header, attachments) = (snapshot.header(), snapshot.attachments());
        for error in attachments.picture().err().into_iter().chain(attachments.audio().err()) {
            report.fault(format_args!("seq {}: {error}", header.seq));
        }
        let update = self.follower.update(header);
        match update.step {
            Step::Gap(missed) => note(format_args!("seq {}: {missed} were skipped", header.seq)),
            Step::Restart => note(format_args!("seq {}: the producer restarted", header.seq)),
            _ => {}
        }
        let last = self.last.replace(header.clone());
        let Some(out) = &mut self.out else { return Ok(()) };
        if self.args.json {
            // In JSON that has been read, these can only be white space between tokens.
            let text = String::from_utf8_lossy(snapshot.message().header());
            let line = text.replace(['\n', '\r', '\t'], " ");
            return Ok(print_json_text(&line)?);
        }
        let state = |header: &Header| (header.status, header.game.mode, header.milestone.rank);
        if last.as_ref().map(state) != Some(state(header)) {
            writeln!(out, "{}", status(header))?;
        }
        for event in update.events {
            let value = event.value.map(|value| format!(" ({value})")).unwrap_or_default();
            writeln!(out, "  {} {}: {}{value}", event.kind, event.id, escaped(&event.label))?;
        }
        for line in update.chat {
            writeln!(out, "  chat {}: <{}> {}", line.id, escaped(&line.by), escaped(&line.text))?;
        }
        Ok(out.flush()?)
    }

    fn summarize(self) -> io::Result<()> {
        let (Some(mut out), Some(last), false) = (self.out, self.last, self.args.json) else {
            return Ok(());
        };
        let stats = self.follower.stats();
        writeln!(
            out,
            "{} snapshots, up to seq {}: {} gaps ({} missed), {} repeats, {} restarts",
            stats.snapshots, last.seq, stats.gaps, stats.missed, stats.repeats, stats.restarts
        )?;
        out.flush()
    }
}

fn status(header: &Header) -> String {
    let Header { seq, status, game, milestone, .. } = header;
    format!(
        "seq {seq}: {status} at {:.2} × real time, {}, milestone {} {}, {} badges, {:.1} Hz",
        header.realtime_factor,
        game.mode,
        milestone.rank,
        escaped(&milestone.label),
        game.badges,
        header.population_rate,
    )
}
