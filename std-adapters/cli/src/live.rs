//! A level that is kept current, from an editor or from a stream.

use std::mem::{Discriminant, discriminant};
use std::time::Duration;

use usot_std::editor::{
    Cadence, Editor, EditorError, Event, Level, ObservationOptions, Observer, Request, State,
};
use usot_std::io::Input;
use usot_std::stream::{self, Reader, Refusal};
use usot_std::transport::{Endpoint, Source};

use crate::input;
use crate::interrupt::PATIENCE;
use crate::report::{Report, note};
use crate::silence::Silence;

/// About five minutes, which is time enough to restart an editor.
const RETRIES: u32 = 64;

#[derive(clap::Args)]
pub(crate) struct EditorArgs {
    /// The editor's Remote Control [default: $UE_SHED_REMOTE_CONTROL_ENDPOINT, or else
    /// http://127.0.0.1:30001]
    #[arg(long, value_name = "URL", global = true)]
    editor: Option<String>,
}

impl EditorArgs {
    pub(crate) fn connect(&self) -> Result<Editor, EditorError> {
        let variable =
            || std::env::var(Editor::URL_VARIABLE).ok().filter(|url| !url.trim().is_empty());
        Editor::connect(
            self.editor.clone().or_else(variable).as_deref().unwrap_or(Editor::DEFAULT_URL),
        )
    }
}

#[derive(clap::Args)]
pub(crate) struct LiveArgs {
    /// A stream to follow, in place of an editor
    #[arg(conflicts_with = "editor")]
    pub(crate) source: Option<Endpoint>,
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
    }

    pub(crate) fn observable_editor(&self) -> Result<Editor, EditorError> {
        let editor = self.editor.connect()?;
        editor.manifest().check(&Request::Snapshot)?;
        Ok(editor)
    }

    pub(crate) fn open(&self) -> anyhow::Result<Live> {
        let Some(endpoint) = &self.source else {
            return Ok(Live::of_observer(Observer::start(
                self.observable_editor()?,
                self.observation_options(),
            )));
        };
        let mut source = input::open(endpoint)?;
        source.set_timeout(Some(Duration::ZERO));
        Ok(Live {
            follower: Follower::default(),
            origin: Origin::Stream(Box::new(Reader::new(source)), Silence::new()),
        })
    }
}

/// Applies a stream's events to a level.
#[derive(Default)]
pub(crate) struct Follower {
    pub(crate) level: Level,
    /// A run of packets refused for one reason is reported once.
    refusing: Option<Discriminant<Refusal>>,
}

impl Follower {
    pub(crate) fn apply(&mut self, packet: &stream::Packet<'_>, report: &mut Report) {
        let refusal = self.level.apply(packet).err();
        let before = std::mem::replace(&mut self.refusing, refusal.as_ref().map(discriminant));
        if let Some(refusal) = refusal.filter(|_| before != self.refusing) {
            report.fault(format_args!("byte {}: packet rejected: {refusal}", packet.offset()));
        }
    }
}

enum Origin {
    Editor(Observer),
    Stream(Box<Reader<Source>>, Silence),
}

pub(crate) struct Live {
    follower: Follower,
    origin: Origin,
}

impl Live {
    pub(crate) fn of_observer(observer: Observer) -> Self {
        Self { follower: Follower::default(), origin: Origin::Editor(observer) }
    }

    pub(crate) fn level(&self) -> &Level {
        &self.follower.level
    }

    pub(crate) fn discarded_bytes(&self) -> u64 {
        match &self.origin {
            Origin::Editor(observer) => observer.health().discarded_bytes,
            Origin::Stream(reader, _) => reader.discarded_bytes(),
        }
    }

    /// Takes what comes within a moment, and shows `each` the level after every packet of a
    /// stream. Says whether more can come.
    pub(crate) fn advance(
        &mut self,
        report: &mut Report,
        each: &mut dyn FnMut(&Level) -> anyhow::Result<()>,
    ) -> anyhow::Result<bool> {
        match &mut self.origin {
            Origin::Editor(observer) => {
                let has_failed = matches!(observer.state(), State::Failed(_));
                self.follower.level = observer.wait(PATIENCE);
                for event in observer.drain_events(usize::MAX) {
                    match event {
                        Event::Fault(_) | Event::GaveUp(_) => report.fault(event),
                        _ => note(event),
                    }
                }
                Ok(!has_failed)
            }
            Origin::Stream(reader, silence) => {
                silence.advise(reader.get_mut().endpoint());
                let input = reader
                    .fill()
                    .inspect_err(|error| report.fault(format_args!("cannot read on: {error}")));
                while let Some(event) = reader.poll() {
                    silence.heard(matches!(event, stream::Event::Packet(_)));
                    match event {
                        stream::Event::Packet(packet) => self.follower.apply(&packet, report),
                        stream::Event::Fault(fault) => report.fault(fault),
                        _ => {}
                    }
                    each(&self.follower.level)?;
                }
                Ok(input.is_ok_and(|input| input == Input::Open || reader.get_mut().is_listening()))
            }
        }
    }
}
