//! What every kind of export is made from.

use std::time::{Duration, SystemTime};

use crate::roster::{Identity, Sample};

/// A viewer is told of each actor at least this often, and a pose holds this long with no word
/// from its source.
pub(super) const PERIOD: Duration = Duration::from_secs(1);

/// What one step of the source has changed.
pub(super) struct Moment<'a> {
    /// From the start of the source.
    pub(super) time: Duration,
    pub(super) start: SystemTime,
    pub(super) world_seconds: f64,
    /// The source was silent for longer than [`PERIOD`], and nothing is known of that time.
    pub(super) follows_blackout: bool,
    /// The members that are no longer known. They may be among the samples again.
    pub(super) lost: &'a [usize],
    pub(super) samples: &'a [Sample],
    /// By member.
    pub(super) identities: &'a [Identity],
}
