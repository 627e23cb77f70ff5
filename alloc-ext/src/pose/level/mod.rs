//! One row for each actor of a source.
//!
//! `taking.rs` hands each step to `packets.rs` or `frames.rs`, and `asking.rs` has what a level answers.
//! `claims.rs` has which sender is followed, and the pings to it.

mod asking;
mod changes;
mod claims;
mod frames;
mod living;
mod names;
mod packets;
mod roster;
mod rows;
mod taking;

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::time::Duration;

use usot_codec::internal::{Pinger, Runs, Sequence};
use usot_codec::pose::{Doubt, Smoothing, Timing};

pub use self::asking::Row;
pub(super) use self::changes::Totals;
pub use self::changes::{Change, LevelStats, RowId};

use self::names::NamesByRun;
use self::roster::Roster;
use self::rows::Rows;
use super::catalog::Catalog;
use crate::storage::Shared;
use crate::stream::{ActorIndex, Epoch, Header, Pose, Status};

/// A receiver with room for every actor.
///
/// Give it each step of a source through [`take`](Self::take), as a `Follower` does. It keeps
/// [the rule of trust](usot_codec::pose#the-rule-of-trust) with a device's own code, so
/// [`pose`](Self::pose) answers as a `Receiver` would. [`changes`](Self::changes) says what the step did.
///
/// A clone copies the poses, and shares the names.
#[derive(Clone, Debug)]
pub struct Level {
    rows: Rows,
    sequence: Sequence,
    runs: Runs,
    status: Status,
    epoch: Option<Epoch>,
    /// Of the latest packet that was believed.
    header: Header,
    catalog: Option<Shared<Catalog>>,
    roster: Shared<Roster>,
    names: NamesByRun,
    /// The first runs of the caller's own relays.
    own_runs: Vec<u32>,
    pinger: Pinger,
    /// On a keyed wire, why nothing is coming, should that be so.
    keyed: Option<Doubt>,
    /// The poses in the latest run of strays, which may turn out to be a sender's first packets.
    strays: BTreeMap<ActorIndex, Pose>,
    /// The time of the step before, if that was a catalog, and the rows that it moved.
    listed: Option<(i64, Vec<RowId>)>,
    source: Source,
    stats: LevelStats,
    totals: Totals,
}

/// What is known of the source, besides its poses.
#[derive(Clone, Copy, Debug, Default)]
struct Source {
    /// For a beacon, whether more frames of the latest sample are to come.
    has_frames_to_come: Option<bool>,
    is_reset: bool,
    /// The step before was a [`Restart`](super::Step::Restart) or a [`Lap`](super::Step::Lap).
    is_restarting: bool,
    /// No packet has been believed since a [`Reconnect`](super::Step::Reconnect).
    has_reconnected: bool,
    /// An index may no longer be the actor that it was at first.
    is_reindexed: bool,
    /// The caller says that it is.
    has_stable_indices: bool,
    first_epoch: Option<Epoch>,
    sender_clock: Option<f64>,
    /// The time of the latest step.
    now: i64,
    /// The latest sample was a packet or a catalog.
    has_packets: bool,
    /// What is added to the clock of an editor's packets, so that they go on from its catalogs. It
    /// has to be checked at the first packet behind each.
    shift: i64,
    is_shift_checked: bool,
    /// How far the sender's own clock was ahead of the level's time for it at the first sample.
    origin: Option<i64>,
    /// The sender's time at which the current table began.
    began: Option<i64>,
}

impl Level {
    /// How old a pose may be, until [`set_patience`](Self::set_patience) is called.
    pub const PATIENCE: Duration = Duration::from_millis(250);
    /// A stream that has names has said each of them twice in this time.
    pub const NAMING: Duration = Duration::from_millis(1500);

    /// A level that has taken no step.
    pub fn new() -> Self {
        Self {
            rows: Rows::new(Self::PATIENCE),
            sequence: Sequence::new(),
            runs: Runs::new(),
            status: Status::Waiting,
            epoch: None,
            header: Header::default(),
            catalog: None,
            roster: Shared::default(),
            names: NamesByRun::default(),
            own_runs: Vec::new(),
            pinger: Pinger::new(),
            keyed: None,
            strays: BTreeMap::new(),
            listed: None,
            source: Source::default(),
            stats: LevelStats::default(),
            totals: Totals::default(),
        }
    }

    /// Sets how old a pose may be.
    pub const fn set_patience(&mut self, patience: Duration) {
        self.rows.rules.set_patience(patience);
    }

    /// Says what is known of the wire and the clocks.
    pub const fn set_timing(&mut self, timing: Timing) {
        self.rows.rules.timing = timing;
        self.rows.rules.is_two_way = false;
    }

    /// Says which instant [`smooth_pose`](Self::smooth_pose) and [`velocity`](Self::velocity) are
    /// for. Call it before the first step: only then does the level keep more than the latest pose.
    pub fn set_smoothing(&mut self, smoothing: Smoothing) {
        self.rows.set_smoothing(smoothing);
    }

    /// Says that a source with no names keeps each actor at its index. A relay's stream says so itself.
    pub const fn set_stable_indices(&mut self, are_stable: bool) {
        self.source.has_stable_indices = are_stable;
    }

    /// What the latest step did.
    pub fn changes(&self) -> impl Iterator<Item = Change> {
        self.rows.changes.iter()
    }

    /// Whether there is a table, and whether its catalog holds. A live one may still be silent.
    pub const fn status(&self) -> Status {
        self.status
    }

    /// What the indices refer to. The session of a beacon begins with its run.
    pub const fn epoch(&self) -> Option<Epoch> {
        self.epoch
    }

    /// The catalog that the table began with, if it is an editor's or an import's. Its own poses are
    /// those of that moment.
    pub fn catalog(&self) -> Option<&Catalog> {
        self.catalog.as_deref()
    }

    /// The world's time at the latest sample, unless the source is a beacon, which has none.
    pub fn world_seconds(&self) -> Option<f64> {
        self.has_sequence().then_some(self.header.clocks.world_seconds)
    }

    /// Whether the source numbers its samples, so that a lost one shows in the [`stats`](Self::stats).
    /// A beacon does not.
    pub const fn has_sequence(&self) -> bool {
        self.source.has_frames_to_come.is_none()
    }

    /// What has become of the source's samples.
    pub const fn stats(&self) -> &LevelStats {
        &self.stats
    }
}

impl Default for Level {
    fn default() -> Self {
        Self::new()
    }
}
