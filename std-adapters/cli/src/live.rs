//! A source that is an editor unless a stream is named.

use std::time::Duration;

use usot_std::editor::{Cadence, Editor, EditorError, ObservationOptions, Request};
use usot_std::pose::{FollowOptions, Follower};
use usot_std::stream::Format;
use usot_std::transport::Endpoint;

use crate::editor_args::EditorArgs;
use crate::input::{self, FormatName};
use crate::interrupt::parse_millis;
use crate::keying::{KeyArgs, Keying, Origin};

/// About five minutes, which is time enough to restart an editor.
const RETRIES: u32 = 64;

#[derive(clap::Args)]
pub(crate) struct LiveArgs {
    /// A stream to follow, in place of an editor
    #[arg(conflicts_with = "editor")]
    source: Option<Origin>,
    #[command(flatten)]
    pub(crate) keys: KeyArgs,
    /// Read the stream as this, whatever it looks like
    #[arg(long, requires = "source")]
    format: Option<FormatName>,
    #[command(flatten)]
    editor: EditorArgs,
    /// Samples in a second, from 1 to 60 [default for an editor: 30]
    #[arg(long, value_name = "N", value_parser = parse_cadence)]
    hz: Option<Cadence>,
    /// Send no pings, and take ages that are not proved. It is for a wire that has no way back
    #[arg(long, requires = "source")]
    one_way: bool,
    /// How far the source's clock may differ from ours, in parts in a million. An RC oscillator needs
    /// about 10000 [default: 500]
    #[arg(long, value_name = "PPM", requires = "source", value_parser = clap::value_parser!(u32).range(..=100_000))]
    drift: Option<u32>,
    /// The delay that every message has. It is added to each age that no ping bounds
    #[arg(long, value_name = "MS", requires = "source", value_parser = parse_millis)]
    latency: Option<Duration>,
}

fn parse_cadence(text: &str) -> Result<Cadence, &'static str> {
    text.parse().ok().and_then(Cadence::new).ok_or("expected a whole number from 1 to 60")
}

impl LiveArgs {
    fn observation_options(&self) -> ObservationOptions {
        ObservationOptions::default()
            .with_cadence(self.hz.unwrap_or_default())
            .with_retries(RETRIES)
            .with_folded_churn(true)
    }

    fn observable_editor(&self) -> Result<Editor, EditorError> {
        let editor = self.editor.connect()?;
        editor.manifest().check(&Request::Snapshot)?;
        Ok(editor)
    }

    /// An editor is asked for `--hz`, and a stream is thinned to it.
    pub(crate) fn thinning(&self) -> Duration {
        self.hz.filter(|_| self.source.is_some()).map_or(Duration::ZERO, Cadence::period)
    }

    /// `None` is an editor.
    pub(crate) fn source(&self) -> Option<&Endpoint> {
        self.source.as_ref().map(|it| &it.endpoint)
    }

    /// `options` are for a stream.
    pub(crate) fn open(&self, options: FollowOptions) -> anyhow::Result<Follower> {
        self.open_with(options, Keying::Source)
    }

    pub(crate) fn open_with(
        &self,
        mut options: FollowOptions,
        keying: Keying,
    ) -> anyhow::Result<Follower> {
        options.key = self.keys.of_source(self.source.as_ref(), keying)?;
        options.format = self.format.map(Format::from);
        options.timing = options.timing.with_latency(self.latency.unwrap_or_default());
        if let Some(ppm) = self.drift {
            options.timing = options.timing.with_drift_ppm(ppm);
        }
        if self.one_way {
            options.timing = options.timing.one_way();
        }
        Ok(match self.source() {
            Some(endpoint) => Follower::of_source(input::open(endpoint)?, options),
            None => Follower::of_editor(self.observable_editor()?, self.observation_options()),
        })
    }
}
