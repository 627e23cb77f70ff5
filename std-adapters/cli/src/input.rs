//! Opening a SOURCE, and following it to its end.

use std::io::BufRead;

use usot_std::pose::{Event, FollowOptions, Follower, Key, Notice};
use usot_std::stream::Format;
use usot_std::text::as_utf8;
use usot_std::transport::{Endpoint, Source};

use crate::interrupt::Stop;
use crate::keying::{KeyArgs, Keying, Origin};
use crate::progress::{Progress, Shown};
use crate::report::{Report, note};

#[derive(clap::Args)]
pub(crate) struct SourceArgs {
    /// A file, -, tcp://HOST:PORT, tcp-listen://[HOST]:PORT, udp-listen://[HOST]:PORT, pipe:NAME or
    /// serial:PORT[?baud=N]
    source: Origin,
    #[command(flatten)]
    pub(crate) keys: KeyArgs,
    /// Read it as this, whatever it looks like
    #[arg(long)]
    format: Option<FormatName>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum FormatName {
    Usot,
    Link,
    Beacon,
    Scene,
    Mcap,
}

impl From<FormatName> for Format {
    fn from(name: FormatName) -> Self {
        match name {
            FormatName::Usot => Self::Usot,
            FormatName::Link => Self::Link,
            FormatName::Beacon => Self::Beacon,
            FormatName::Scene => Self::Scene,
            FormatName::Mcap => Self::Recording,
        }
    }
}

impl SourceArgs {
    pub(crate) fn format(&self) -> Option<Format> {
        self.format.map(Format::from)
    }

    pub(crate) const fn endpoint(&self) -> &Endpoint {
        &self.source.endpoint
    }

    pub(crate) fn key(&self, keying: Keying) -> anyhow::Result<Option<Key>> {
        self.keys.of_source(Some(&self.source), keying)
    }

    pub(crate) fn open(&self, options: FollowOptions) -> anyhow::Result<Follower> {
        self.open_with(options, Keying::Source)
    }

    pub(crate) fn open_with(
        &self,
        mut options: FollowOptions,
        keying: Keying,
    ) -> anyhow::Result<Follower> {
        options.format = self.format();
        options.key = self.key(keying)?;
        options.is_conversion = true;
        Ok(Follower::of_source(open(self.endpoint())?, options))
    }
}

pub(crate) fn open(endpoint: &Endpoint) -> anyhow::Result<Source> {
    let source = Source::open(endpoint)?;
    if let Some(address) =
        source.peer_endpoint().or(source.is_listening().then(|| endpoint.clone()))
    {
        note(format_args!("listening on {address}"));
    }
    Ok(source)
}

pub(crate) fn open_text(endpoint: &Endpoint) -> anyhow::Result<impl BufRead + use<>> {
    Ok(as_utf8(Shown::from(open(endpoint)?)))
}

/// Ctrl-C ends a live source cleanly, and any other at once.
pub(crate) fn stop_of(follower: &Follower) -> Option<Stop> {
    follower.endpoint().is_none_or(Endpoint::is_live).then(|| Stop::after(None))
}

/// Gives `each` every step and pause, and reports the notices that pass `matters`.
pub(crate) fn follow(
    follower: &mut Follower,
    stop: Option<Stop>,
    report: &mut Report,
    matters: fn(&Notice) -> bool,
    mut each: impl FnMut(&Event, &Follower) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let progress = Progress::of(follower.endpoint().unwrap_or(&Endpoint::Standard));
    while let Some(event) = follower.advance()? {
        match event {
            Event::Notice(notice) if matters(&notice) => report.notice(notice),
            Event::Notice(_) => {}
            event => {
                each(&event, follower)?;
                progress.advance_to(follower.position());
            }
        }
        if stop.is_some_and(Stop::is_due) {
            follower.stop()?;
        }
    }
    Ok(())
}

/// For a command that acts on the table.
pub(crate) const fn everything(_: &Notice) -> bool {
    true
}

/// For a command that passes on even the packets which a table would refuse.
pub(crate) const fn of_the_bytes(notice: &Notice) -> bool {
    !matches!(notice, Notice::Refused(..) | Notice::Restarted)
}
