use std::time::{Duration, SystemTime};

use usot_std::recording::{Recorder, Recording};
use usot_std::stream::{Packet, ReadEvent};
use usot_std::transport::{Endpoint, Sink};

use crate::input::Stream;
use crate::interrupt::{PATIENCE, Stop, parse_seconds};
use crate::live::{LiveArgs, report_events};
use crate::output::OutputArgs;
use crate::packets::consume;
use crate::packets::{Consumer, Packets};
use crate::report::{Report, note};
use crate::timeline::Timeline;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    live: LiveArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// Stop after this long
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
}

impl Args {
    fn failure(&self, error: std::io::Error) -> anyhow::Error {
        anyhow::anyhow!(
            "cannot write to {}: {error}. What was written is kept, and can be read",
            self.output.output
        )
    }

    fn recorder(&self) -> anyhow::Result<Recorder<Sink>> {
        Recorder::new(self.output.open(self.live.source.as_ref())?)
            .map_err(|error| self.output.failure(error))
    }
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let packets = match args.live.stream()? {
        Some(stream) => record_stream(args, stream, report)?,
        None => record_editor(args, report)?,
    };
    note(format_args!("recorded {packets} packets"));
    Ok(())
}

fn record_editor(args: &Args, report: &mut Report) -> anyhow::Result<u64> {
    let editor = args.live.observable_editor()?;
    let (recorder, stop) = (args.recorder()?, Stop::after(args.seconds));
    let recording = Recording::start(editor, args.live.observation_options(), recorder);
    while report_events(recording.observer(), report) && !recording.has_failed() && !stop.is_due() {
        std::thread::sleep(PATIENCE);
    }
    let packets = recording.observer().level().tracker().stats().packets;
    recording.finish().map_err(|error| args.failure(error))?;
    Ok(packets)
}

fn record_stream(args: &Args, stream: Stream, report: &mut Report) -> anyhow::Result<u64> {
    let is_file = matches!(stream.source.endpoint(), Endpoint::File(path) if path.is_file());
    let (recorder, stop) = (args.recorder()?, Stop::after(args.seconds));
    let mut taping = Taping {
        args,
        recorder,
        stop,
        file_start: is_file.then(SystemTime::now),
        timeline: Timeline::default(),
        packets: 0,
    };
    // With no time limit, a listener records one client, as `dump` does.
    if is_file || (stream.source.is_listening() && args.seconds.is_none()) {
        consume(stream, &mut taping, report)?;
    } else {
        let mut packets = Packets::live(stream);
        while packets.advance(&mut taping, report)? {}
        packets.finish(&mut taping)?;
    }
    taping.recorder.finish().map_err(|error| args.failure(error))?;
    Ok(taping.packets)
}

struct Taping<'a> {
    args: &'a Args,
    recorder: Recorder<Sink>,
    stop: Stop,
    /// A file arrives all at once, so its packets are timed by their own clock from this moment.
    file_start: Option<SystemTime>,
    timeline: Timeline,
    packets: u64,
}

impl Taping<'_> {
    fn now(&self) -> SystemTime {
        let by_clock = || self.file_start?.checked_add(self.timeline.now);
        self.timeline.arrival.or_else(by_clock).unwrap_or_else(SystemTime::now)
    }
}

impl Consumer for Taping<'_> {
    fn packet(&mut self, packet: &Packet<'_>, _: &mut Report) -> anyhow::Result<()> {
        self.timeline.packet(&packet.header());
        self.packets += 1;
        self.recorder.write_packet(packet, self.now()).map_err(|error| self.args.failure(error))
    }

    fn recorded(&mut self, event: &ReadEvent<'_>, _: &mut Report) -> anyhow::Result<()> {
        self.timeline.recorded(event);
        let written = match event {
            ReadEvent::Catalog(epoch, catalog) => {
                self.recorder.write_catalog(*epoch, catalog, self.now())
            }
            ReadEvent::Stale => self.recorder.write_stale(self.now()),
            _ => Ok(()),
        };
        written.map_err(|error| self.args.failure(error))
    }

    fn is_done(&self) -> bool {
        self.stop.is_due()
    }

    fn caught_up(&mut self) -> anyhow::Result<()> {
        self.recorder.flush().map_err(|error| self.args.failure(error))
    }
}
