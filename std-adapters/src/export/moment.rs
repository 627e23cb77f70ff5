//! What every kind of export is made from.

use std::time::{Duration, SystemTime};

use crate::info::members::{MemberChange, Move};

/// A viewer is told of each actor at least this often, and a pose holds this long with no word
/// from its source.
pub(super) const PERIOD: Duration = Duration::from_secs(1);

/// What one step of the source has changed.
#[derive(Clone)]
pub(super) struct Moment {
    /// From the start of the source.
    pub(super) time: Duration,
    pub(super) start: SystemTime,
    pub(super) world_seconds: f64,
    /// The source was silent for longer than [`PERIOD`], and nothing is known of that time.
    pub(super) follows_blackout: bool,
    /// No actor has travelled to its next pose.
    pub(super) has_jumped: bool,
    /// The step was a sample, or the last frame of one.
    pub(super) is_whole: bool,
    /// Members that the sample does not vouch for, though they are not lost yet.
    pub(super) lagging: Vec<usize>,
    /// The members that are no longer known. They may be among the samples again.
    pub(super) lost: Vec<usize>,
    /// Those that had no name before.
    pub(super) named: Vec<usize>,
    pub(super) samples: Vec<Move>,
}

impl Moment {
    pub(super) const fn new() -> Self {
        Self {
            time: Duration::ZERO,
            start: SystemTime::UNIX_EPOCH,
            world_seconds: 0.0,
            follows_blackout: false,
            has_jumped: false,
            is_whole: false,
            lagging: Vec::new(),
            lost: Vec::new(),
            named: Vec::new(),
            samples: Vec::new(),
        }
    }

    pub(super) fn clear(&mut self) {
        self.lost.clear();
        self.named.clear();
        self.samples.clear();
    }

    pub(super) fn note(&mut self, change: MemberChange) {
        match change {
            MemberChange::Moved(sample) => self.samples.push(sample),
            MemberChange::Lost(member) => self.lost.push(member),
            MemberChange::Named(member) => self.named.push(member),
        }
    }

    /// Gives each member its new number, and leaves out those that have none. By now all have the
    /// names that they were waiting for.
    pub(super) fn renumber(&mut self, numbers: &[Option<usize>]) {
        self.named.clear();
        let renumber = |member: &mut usize| numbers[*member].map(|new| *member = new).is_some();
        self.lagging.retain_mut(renumber);
        self.lost.retain_mut(renumber);
        self.samples.retain_mut(|sample| renumber(&mut sample.member));
    }
}
