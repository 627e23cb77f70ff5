//! Reading a SOURCE to its end.

use std::io;

use usot_std::io::Input;
use usot_std::stream::{Event, Packet, Reader};
use usot_std::transport::{Endpoint, Source};

use crate::interrupt::{PATIENCE, Stop};
use crate::report::{Report, note};
use crate::silence::Silence;

#[derive(clap::Args)]
pub(crate) struct SourceArgs {
    /// A file, -, tcp://HOST:PORT, tcp-listen://[HOST]:PORT, pipe:NAME or serial:PORT[?baud=N]
    pub(crate) source: Endpoint,
}

pub(crate) fn open(endpoint: &Endpoint) -> anyhow::Result<Source> {
    let source = Source::open(endpoint)?;
    if source.is_listening() {
        note(format_args!("listening on {}", source.peer_endpoint().as_ref().unwrap_or(endpoint)));
    }
    Ok(source)
}

/// What a command does with a stream.
pub(crate) trait Consumer {
    fn packet(&mut self, packet: &Packet<'_>, report: &mut Report) -> anyhow::Result<()>;

    /// All that has arrived has been given, so this is the time to flush.
    fn caught_up(&mut self) -> anyhow::Result<()> {
        Ok(())
    }
}

/// Reads a source until it ends, or Ctrl-C ends a live one.
pub(crate) struct Reading {
    endpoint: Endpoint,
    stop: Option<Stop>,
    has_ended: bool,
    pub(crate) silence: Silence,
}

impl Reading {
    pub(crate) fn new(source: &mut Source) -> Self {
        let stop = source.endpoint().is_live().then(|| Stop::after(None));
        source.set_timeout(stop.map(|_| PATIENCE));
        Self {
            endpoint: source.endpoint().clone(),
            stop,
            has_ended: false,
            silence: Silence::new(),
        }
    }

    /// Calls `fill` unless the reading is over, and says whether it did.
    pub(crate) fn advance(
        &mut self,
        report: &mut Report,
        fill: impl FnOnce() -> io::Result<Input>,
    ) -> bool {
        if self.has_ended || self.stop.is_some_and(Stop::is_due) {
            return false;
        }
        self.silence.advise(&self.endpoint);
        let input = fill().inspect_err(|error| {
            report.fault(format_args!("cannot read on from {}: {error}", self.endpoint))
        });
        self.has_ended = !matches!(input, Ok(Input::Open));
        true
    }
}

/// Gives `consumer` every packet of `source`, and returns how many bytes were discarded.
pub(crate) fn consume(
    mut source: Source,
    consumer: &mut impl Consumer,
    report: &mut Report,
) -> anyhow::Result<u64> {
    let (mut reading, mut reader) = (Reading::new(&mut source), Reader::new(source));
    while reading.advance(report, || reader.fill()) {
        while let Some(event) = reader.poll() {
            reading.silence.heard(matches!(event, Event::Packet(_)));
            match event {
                Event::Packet(packet) => consumer.packet(&packet, report)?,
                Event::Fault(fault) => report.fault(fault),
                _ => {}
            }
        }
        consumer.caught_up()?;
    }
    let discarded = reader.discarded_bytes();
    if discarded > 0 {
        note(format_args!("{discarded} bytes were discarded"));
    }
    Ok(discarded)
}
