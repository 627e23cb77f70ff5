//! Opening a SOURCE, and reading it to its end.

use std::io;

use usot_std::io::Input;
use usot_std::stream::{Format, Reader};
use usot_std::transport::{Endpoint, Source};

use crate::interrupt::{PATIENCE, Stop};

use crate::report::{Report, note};
use crate::silence::Silence;

#[derive(clap::Args)]
pub(crate) struct SourceArgs {
    /// A file, -, tcp://HOST:PORT, tcp-listen://[HOST]:PORT, pipe:NAME or serial:PORT[?baud=N]
    pub(crate) source: Endpoint,
    /// Read it as this, whatever it looks like
    #[arg(long)]
    format: Option<FormatName>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum FormatName {
    Usot,
    Link,
    Scene,
    Mcap,
}

impl From<FormatName> for Format {
    fn from(name: FormatName) -> Self {
        match name {
            FormatName::Usot => Self::Usot,
            FormatName::Link => Self::Link,
            FormatName::Scene => Self::Scene,
            FormatName::Mcap => Self::Recording,
        }
    }
}

impl SourceArgs {
    pub(crate) fn format(&self) -> Option<Format> {
        self.format.map(Format::from)
    }

    pub(crate) fn open(&self) -> anyhow::Result<Stream> {
        Ok(Stream { source: open(&self.source)?, format: self.format() })
    }
}

/// An open source, and the format that it was said to have.
pub(crate) struct Stream {
    pub(crate) source: Source,
    pub(crate) format: Option<Format>,
}

impl Stream {
    pub(crate) fn read(mut self) -> (Reading, Reader<Source>) {
        (Reading::new(&mut self.source), Reader::new(self.source).with_format(self.format))
    }
}

pub(crate) fn open(endpoint: &Endpoint) -> anyhow::Result<Source> {
    let source = Source::open(endpoint)?;
    if source.is_listening() {
        note(format_args!("listening on {}", source.peer_endpoint().as_ref().unwrap_or(endpoint)));
    }
    Ok(source)
}

/// Reads a source until it ends, or Ctrl-C ends a live one.
pub(crate) struct Reading {
    pub(crate) endpoint: Endpoint,
    stop: Option<Stop>,
    has_ended: bool,
    pub(crate) takes_next_client: bool,
    /// The last round has been given.
    is_over: bool,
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
            takes_next_client: false,
            is_over: false,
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
        self.has_ended = !input.is_ok_and(|input| input == Input::Open || self.takes_next_client);
        true
    }

    /// Like [`advance`](Self::advance), with a last round for what `reader` was holding back.
    pub(crate) fn advance_reader(
        &mut self,
        reader: &mut Reader<Source>,
        report: &mut Report,
    ) -> bool {
        if reader.is_undecided() {
            self.silence.heard(false);
        }
        self.advance(report, || reader.fill()) || {
            reader.release();
            !std::mem::replace(&mut self.is_over, true)
        }
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.has_ended
    }
}
