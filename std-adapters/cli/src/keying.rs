//! Which key each wire of a command has.

use std::io;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::ensure;
use usot_std::key::{self, Key};
use usot_std::transport::Endpoint;

/// A SOURCE, with the key of its `?key=FILE`.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(crate) endpoint: Endpoint,
    key: Option<Key>,
}

impl FromStr for Origin {
    type Err = io::Error;

    fn from_str(text: &str) -> io::Result<Self> {
        let (endpoint, key) = key::take_setting(text)?;
        Ok(Self { endpoint: endpoint.parse().map_err(io::Error::other)?, key })
    }
}

#[derive(clap::Args)]
pub(crate) struct KeyArgs {
    /// The key of every live wire, from `usot keygen`. ?key=FILE on a SOURCE or an OUT gives one its own
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
}

/// Which wires `--key` is for.
#[derive(Clone, Copy)]
pub(crate) enum Keying {
    /// The source, which may be a capture of a keyed wire.
    Source,
    /// Those that are live.
    LiveWires { has_live_output: bool },
}

impl KeyArgs {
    fn read(&self) -> io::Result<Option<Key>> {
        self.key.as_deref().map(key::read).transpose()
    }

    /// `None` is an editor. It fails if `--key` would go unused, so that nobody believes in it.
    pub(crate) fn of_source(
        &self,
        source: Option<&Origin>,
        keying: Keying,
    ) -> anyhow::Result<Option<Key>> {
        let (is_for_source, is_for_output) = match keying {
            Keying::Source => (source.is_some(), false),
            Keying::LiveWires { has_live_output } => {
                (source.is_some_and(|it| it.endpoint.is_live()), has_live_output)
            }
        };
        let general = self.read()?;
        ensure!(
            general.is_none() || is_for_source || is_for_output,
            "--key is for a live stream, and an editor or a file has none; for a capture, write FILE?key=KEY"
        );
        Ok(source.and_then(|it| it.key).or(general.filter(|_| is_for_source)))
    }

    pub(crate) fn of_output(&self, output: &Endpoint) -> io::Result<Option<Key>> {
        Ok(self.read()?.filter(|_| output.is_live()))
    }
}
