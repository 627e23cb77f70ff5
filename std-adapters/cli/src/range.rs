//! A part of a source's time.

use std::time::Duration;

use usot_std::pose::FollowOptions;

use crate::interrupt::parse_seconds;

#[derive(Clone, Copy, Default, clap::Args)]
pub(crate) struct TimeRange {
    /// Begin this far in, with every pose as it is then
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    from: Option<Duration>,
    /// End this far in
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    to: Option<Duration>,
}

impl TimeRange {
    pub(crate) fn options(self) -> anyhow::Result<FollowOptions> {
        let mut options = FollowOptions::default();
        (options.from, options.to) = (self.from.unwrap_or_default(), self.to);
        anyhow::ensure!(self.to.is_none_or(|to| to >= options.from), "--to is before --from");
        Ok(options)
    }
}
