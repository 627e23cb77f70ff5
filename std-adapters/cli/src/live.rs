//! A level that is kept current, from an editor or from a stream.

use usot_std::editor::{
    Cadence, Editor, EditorError, Event, Level, ObservationOptions, Observer, Request, State,
};
use usot_std::stream::{self, Format, Packet};
use usot_std::transport::Endpoint;

use crate::editor_args::EditorArgs;
use crate::follower::Follower;
use crate::input::{self, FormatName, Stream};
use crate::interrupt::PATIENCE;
use crate::packets::{Consumer, Packets};
use crate::report::{Report, note};

/// About five minutes, which is time enough to restart an editor.
const RETRIES: u32 = 64;

#[derive(clap::Args)]
pub(crate) struct LiveArgs {
    /// A stream to follow, in place of an editor
    #[arg(conflicts_with = "editor")]
    pub(crate) source: Option<Endpoint>,
    /// Read the stream as this, whatever it looks like
    #[arg(long, requires = "source")]
    format: Option<FormatName>,
    #[command(flatten)]
    editor: EditorArgs,
    /// Samples in a second, from 1 to 60 [default for an editor: 30]
    #[arg(long, value_name = "N", value_parser = parse_cadence)]
    pub(crate) hz: Option<Cadence>,
}

fn parse_cadence(text: &str) -> Result<Cadence, &'static str> {
    text.parse().ok().and_then(Cadence::new).ok_or("expected a whole number from 1 to 60")
}

impl LiveArgs {
    pub(crate) fn observation_options(&self) -> ObservationOptions {
        ObservationOptions::default()
            .with_cadence(self.hz.unwrap_or_default())
            .with_retries(RETRIES)
            .with_folded_churn(true)
    }

    pub(crate) fn observable_editor(&self) -> Result<Editor, EditorError> {
        let editor = self.editor.connect()?;
        editor.manifest().check(&Request::Snapshot)?;
        Ok(editor)
    }

    /// The stream, unless an editor is meant.
    pub(crate) fn stream(&self) -> anyhow::Result<Option<Stream>> {
        let open = |endpoint| {
            Ok(Stream { source: input::open(endpoint)?, format: self.format.map(Format::from) })
        };
        self.source.as_ref().map(open).transpose()
    }

    pub(crate) fn open(&self) -> anyhow::Result<Live> {
        Ok(match self.stream()? {
            Some(stream) => Live {
                follower: Follower::default(),
                origin: Origin::Stream(Box::new(Packets::live(stream))),
            },
            None => Live::of_observer(Observer::start(
                self.observable_editor()?,
                self.observation_options(),
            )),
        })
    }
}

/// Reports what has happened to an observation, and says whether it goes on.
pub(crate) fn report_events(observer: &Observer, report: &mut Report) -> bool {
    let has_failed = matches!(observer.state(), State::Failed(_));
    for event in observer.drain_events(usize::MAX) {
        match event {
            Event::Fault(_) | Event::GaveUp(_) => report.fault(event),
            _ => note(event),
        }
    }
    !has_failed
}

enum Origin {
    Editor(Observer),
    Stream(Box<Packets>),
}

pub(crate) struct Live {
    follower: Follower,
    origin: Origin,
}

type Each<'a> = &'a mut dyn FnMut(&Level) -> anyhow::Result<()>;

/// A follower whose level is shown after every packet.
struct Shown<'a, 'b>(&'a mut Follower, Each<'b>);

impl Consumer for Shown<'_, '_> {
    fn packet(&mut self, packet: &Packet<'_>, report: &mut Report) -> anyhow::Result<()> {
        self.0.packet(packet, report)?;
        self.1(&self.0.level)
    }

    fn recorded(
        &mut self,
        event: &stream::ReadEvent<'_>,
        report: &mut Report,
    ) -> anyhow::Result<()> {
        self.0.recorded(event, report)
    }
}

impl Live {
    pub(crate) fn of_observer(observer: Observer) -> Self {
        Self { follower: Follower::default(), origin: Origin::Editor(observer) }
    }

    pub(crate) fn level(&self) -> &Level {
        &self.follower.level
    }

    pub(crate) fn is_polling(&self) -> bool {
        matches!(&self.origin, Origin::Editor(observer) if matches!(observer.state(), State::Polling(_)))
    }

    pub(crate) fn discarded_bytes(&self) -> u64 {
        match &self.origin {
            Origin::Editor(observer) => observer.stats().discarded_bytes,
            Origin::Stream(packets) => packets.discarded_bytes(),
        }
    }

    /// Takes what comes within a moment, and shows `each` the level after every packet of a
    /// stream. Says whether more can come.
    pub(crate) fn advance(&mut self, report: &mut Report, each: Each<'_>) -> anyhow::Result<bool> {
        match &mut self.origin {
            Origin::Editor(observer) => {
                self.follower.level = observer.wait(PATIENCE).unwrap_or_else(|_| observer.level());
                Ok(report_events(observer, report))
            }
            Origin::Stream(packets) => {
                packets.advance(&mut Shown(&mut self.follower, each), report)
            }
        }
    }

    /// Says what a stream has left unsettled.
    pub(crate) fn finish(&mut self) -> anyhow::Result<()> {
        match &self.origin {
            Origin::Editor(_) => Ok(()),
            Origin::Stream(packets) => packets.finish(&mut self.follower),
        }
    }
}
