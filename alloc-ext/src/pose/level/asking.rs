//! What a level can say of an actor at a time.

use core::time::Duration;

use usot_codec::pose::{Doubt, Reading, Smoothing, Velocity};

use super::Level;
use crate::editor::lookup::LookupError;
use crate::pose::session;
use crate::stream::{ActorIndex, MAX_ACTORS, Pose, Record, Status};
use crate::time::Instant;

/// A stream has said its names within this many microseconds, if it has any.
const NAMING: i64 = 1_500_000;

impl Level {
    /// Sets how old a pose may be.
    pub const fn set_patience(&mut self, patience: Duration) {
        self.tracks.set_patience(patience);
    }

    /// Says which instant [`smooth_pose`](Self::smooth_pose) and [`velocity`](Self::velocity) are
    /// for. Call it before the first step: only then does the level keep more than the latest pose.
    pub fn set_smoothing(&mut self, smoothing: Smoothing) {
        self.tracks.set_smoothing(smoothing);
    }

    /// Says that a source with no names keeps each actor at its index. A relay's stream says so itself.
    pub const fn set_stable_indices(&mut self, are_stable: bool) {
        self.source.has_stable_indices = are_stable;
    }

    /// An actor's latest pose with its age, or why there is none to act on. It goes by any name that
    /// [`index_of`](Self::index_of) takes, and `now` is on the clock of the steps.
    pub fn pose(&self, name: &str, now: Instant) -> Result<Reading, Doubt> {
        self.tracks.latest(self.trusted_seat(name, now)?, now)
    }

    /// The same, interpolated or predicted as [`set_smoothing`](Self::set_smoothing) has asked.
    pub fn smooth_pose(&self, name: &str, now: Instant) -> Result<Reading, Doubt> {
        self.tracks.smooth(self.trusted_seat(name, now)?, now)
    }

    /// How fast the actor moved at that instant.
    pub fn velocity(&self, name: &str, now: Instant) -> Result<Velocity, Doubt> {
        self.tracks.velocity(self.trusted_seat(name, now)?, now)
    }

    /// As [`pose`](Self::pose), for an index of the current table.
    pub fn pose_at(&self, index: ActorIndex, now: Instant) -> Result<Reading, Doubt> {
        self.check_table()?;
        self.tracks.latest(self.roster.seat_of(index.into()).ok_or(Doubt::Unknown)?, now)
    }

    /// Whether the latest sample says where an actor of the current table is.
    pub fn vouches_for(&self, index: ActorIndex) -> bool {
        let vouched = self.roster.seat_of(index.into()).and_then(|it| self.tracks.vouched(it).ok());
        self.status() == Status::Live && vouched.is_some_and(|(time, _)| time == self.sampled())
    }

    /// Why a name finds no actor, with the nearest names that do. `None` if it finds one, or nothing
    /// has come yet.
    pub fn advice_on(&self, name: &str) -> Option<LookupError> {
        let error = self.index_of(name).err().filter(|_| self.status() != Status::Waiting)?;
        Some(self.catalog().map_or(error.clone(), |catalog| catalog.advise(error)))
    }

    /// How long before `now` the latest sample was taken.
    pub fn age(&self, now: Instant) -> Duration {
        Duration::from_micros((self.steady(now) - self.sampled()).max(0) as u64)
    }

    /// Whether the source is a beacon.
    #[doc(hidden)]
    pub const fn is_beacon(&self) -> bool {
        self.source.is_beacon
    }

    /// The poses that the latest step gave, unless that was a catalog.
    pub fn moved(&self) -> &[Record] {
        &self.moved
    }

    /// A count that changes whenever [`index_of`](Self::index_of) may give another answer.
    #[doc(hidden)]
    pub const fn names_version(&self) -> u64 {
        self.counts.names
    }

    /// A count that changes whenever no actor has travelled from its last pose to its next.
    #[doc(hidden)]
    pub const fn breaks(&self) -> u64 {
        self.counts.breaks
    }

    fn trusted_seat(&self, name: &str, now: Instant) -> Result<usize, Doubt> {
        self.check_table()?;
        let Ok(seat) = self.seat_named(name) else {
            // No seat is that far out, so this says whether anything is coming at all.
            let doubt =
                self.tracks.latest(MAX_ACTORS, now).err().filter(|&it| it != Doubt::Unknown);
            return Err(doubt.unwrap_or(Doubt::Unnamed));
        };
        let is_unsafe = self.source.is_reindexed && !self.source.has_stable_indices;
        if is_unsafe && self.is_index(name) { Err(Doubt::Reindexed) } else { Ok(seat) }
    }

    /// While a catalog is being rebuilt, its actors keep their names and merely age.
    fn check_table(&self) -> Result<(), Doubt> {
        if self.status() == Status::Stale && self.roster.is_empty() {
            Err(Doubt::Reset)
        } else {
            Ok(())
        }
    }

    pub(in crate::pose) fn is_index(&self, name: &str) -> bool {
        name.parse::<u16>().is_ok()
            && self.roster.is_empty()
            && !self.announced[0].names.values().any(|it| it == name)
    }

    pub(in crate::pose) fn seat_named(&self, name: &str) -> Result<usize, LookupError> {
        let seat = self.roster.seat_of(self.index_of(name)?.into());
        seat.ok_or_else(|| LookupError::NotFound(name.into()))
    }

    pub(in crate::pose) fn seats(&self) -> usize {
        let declared = if self.roster.is_empty() { self.actors_sampled() } else { 0 };
        self.tracks.len().max(self.roster.len()).max(declared).min(MAX_ACTORS)
    }

    pub(in crate::pose) fn seat_name(&self, seat: usize) -> &str {
        let announced = || self.announced[0].names.get(&(seat as u16)).map(|name| name.as_str());
        let name = if self.roster.is_empty() { announced() } else { self.roster.name(seat) };
        name.unwrap_or_default()
    }

    pub(in crate::pose) fn is_left(&self, seat: usize) -> bool {
        self.roster.is_left(seat)
    }

    pub(in crate::pose) fn vouched(&self, seat: usize) -> Result<(i64, Pose), Doubt> {
        self.tracks.vouched(seat)
    }

    /// The steady time of the latest sample, in microseconds.
    pub(in crate::pose) const fn sampled(&self) -> i64 {
        self.tracks.clock.latest()
    }

    /// The steady time at `now`.
    pub(in crate::pose) const fn steady(&self, now: Instant) -> i64 {
        self.tracks.clock.sender_time(now.as_micros() as i64)
    }

    /// What the source's own clock said when the steady one said 0.
    pub(in crate::pose) fn origin(&self) -> i64 {
        self.source.origin.unwrap_or(0)
    }

    pub(in crate::pose) fn has_editors_catalog(&self) -> bool {
        !self.roster.is_empty()
    }

    pub(in crate::pose) fn has_had_time_for_names(&self) -> bool {
        !self.roster.is_empty() || self.sampled() - self.source.began >= NAMING
    }

    pub(in crate::pose) fn keeps_indices(&self) -> bool {
        let says_so = self.tracker.epoch().is_some_and(|it| session::keeps_indices(it.session));
        self.has_editors_catalog()
            || self.source.is_beacon
            || self.source.has_stable_indices
            || says_so
    }

    /// For a beacon, whether more frames of the latest sample are to come.
    pub(in crate::pose) const fn is_unsettled(&self) -> Option<bool> {
        if self.source.is_beacon { Some(self.source.is_unsettled) } else { None }
    }
}
