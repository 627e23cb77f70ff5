//! What a level can say of an actor.

use alloc::string::String;
use core::time::Duration;

use usot_codec::internal::ClockAt;
use usot_codec::pose::{Doubt, Reading, Velocity};

use super::Level;
use super::changes::{RowId, Totals};
use super::rows::Presence;
use crate::pose::catalog::{Actor, LookupError};
use crate::pose::session;
use crate::stream::{ActorIndex, Header, Pose, Status};
use crate::time::Instant;

/// What a [`Level`] holds of one actor, for showing and for writing down. It has no age: to act on a
/// pose, ask [`Level::pose`].
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    level: &'a Level,
    id: RowId,
}

impl<'a> Row<'a> {
    /// Its place in the level.
    pub const fn id(&self) -> RowId {
        self.id
    }

    /// Its index in the source's current table, if it is there.
    #[inline]
    pub fn index(&self) -> Option<ActorIndex> {
        match self.level.catalog {
            Some(_) => self.level.roster.index(self.id.into()).map(ActorIndex),
            None => Some(ActorIndex(self.id.0)),
        }
    }

    /// What the catalog says of it.
    pub fn actor(&self) -> Option<&'a Actor> {
        self.level.catalog()?.actors.get(usize::from(self.index()?))
    }

    /// Its label in the catalog, or the name that the stream has said.
    pub fn name(&self) -> Option<&'a str> {
        match self.level.catalog {
            Some(_) => self.actor().map(|actor| actor.display_name.as_str()),
            None => self.level.names.current.by_index.get(&self.id.0).map(|name| name.as_str()),
        }
    }

    /// What stands for it from one table to the next: its durable id, or the stream's name for it.
    pub fn key(&self) -> Option<&'a str> {
        self.actor().map(|actor| actor.id.as_str()).or_else(|| self.name())
    }

    /// The last pose that the current table has had of it, however old.
    #[inline]
    pub fn last_pose(&self) -> Option<Pose> {
        let rows = &self.level.rows;
        let presence = *rows.presence.get(usize::from(self.id))?;
        (presence != Presence::Absent).then(|| rows.last_pose(self.id.into()))
    }

    /// Whether it has [moved](super::Change::Moved), and not been [lost](super::Change::Lost) since.
    pub fn is_known(&self) -> bool {
        self.level.rows.presence.get(usize::from(self.id)) == Some(&Presence::Known)
    }

    /// Whether the latest sample says where it is.
    pub fn is_current(&self) -> bool {
        self.level.status == Status::Live && self.order() == Some(self.level.order())
    }

    /// Whether the source has said that it has no pose for the actor.
    pub fn is_withdrawn(&self) -> bool {
        self.level.rows.vouched(self.id.into()) == Err(Doubt::Withdrawn)
    }

    /// As [`Level::pose`].
    pub fn pose(&self, now: Instant) -> Result<Reading, Doubt> {
        self.level.check_source(now)?;
        self.level.rows.latest(self.id.into(), now)
    }

    /// The sender's time at which its pose was last vouched for.
    pub(in crate::pose) fn vouched(&self) -> Option<i64> {
        self.level.rows.vouched(self.id.into()).ok()
    }

    /// Of the latest sample that vouched for its pose.
    pub(in crate::pose) fn order(&self) -> Option<i64> {
        self.level.rows.order(self.id.into())
    }

    /// A name that no other row has, or an empty one.
    pub(in crate::pose) fn unique_name(&self) -> &'a str {
        self.level.roster.name(self.id.into()).or_else(|| self.name()).unwrap_or_default()
    }
}

impl Level {
    /// An actor's latest pose with its age, or why there is none to act on. It goes by any name that
    /// [`find`](Self::find) takes, and `now` is on the clock of the steps.
    pub fn pose(&self, name: &str, now: Instant) -> Result<Reading, Doubt> {
        self.rows.latest(self.trusted_row(name, now)?, now)
    }

    /// The same, interpolated or predicted as [`set_smoothing`](Self::set_smoothing) has asked.
    pub fn smooth_pose(&self, name: &str, now: Instant) -> Result<Reading, Doubt> {
        self.rows.smooth(self.trusted_row(name, now)?, now)
    }

    /// How fast the actor moved at that instant.
    pub fn velocity(&self, name: &str, now: Instant) -> Result<Velocity, Doubt> {
        self.rows.velocity(self.trusted_row(name, now)?, now)
    }

    /// The row of an actor, by any name that [`Catalog::find`](crate::pose::Catalog::find) takes, or
    /// by the name that a stream has said. With no catalog, an index in decimal stands for itself.
    pub fn find(&self, name: &str) -> Result<Row<'_>, LookupError> {
        let found = match self.catalog() {
            Some(catalog) => self.row_of(catalog.find(name)?.0),
            None => self.names.current.by_name.get(name).copied().or(name.parse().ok()).map(RowId),
        };
        found.map(|id| self.row(id)).ok_or_else(|| LookupError::NotFound(name.into()))
    }

    /// Why a name finds no actor, with the nearest names that do. `None` if it finds one, or nothing
    /// has come yet.
    pub fn advice_on(&self, name: &str) -> Option<LookupError> {
        let error = self.find(name).err().filter(|_| self.status != Status::Waiting)?;
        let names = &self.names.current.by_name;
        Some(match self.catalog() {
            Some(_) if self.is_absent(name) => LookupError::Absent(name.into()),
            Some(catalog) => catalog.advise(error),
            None if names.is_empty() => error,
            None => error.among(names.keys().map(|name| name.as_str())),
        })
    }

    /// Any row, whether or not an actor has it.
    pub const fn row(&self, id: RowId) -> Row<'_> {
        Row { level: self, id }
    }

    /// The rows that have had a pose in the current table, by rising index, each with its last. That
    /// may be old, or [withdrawn](Row::is_withdrawn).
    pub fn rows(&self) -> impl Iterator<Item = (ActorIndex, Pose, Row<'_>)> + Clone {
        let len = if self.catalog.is_some() { self.roster.rows.len() } else { self.rows.len() };
        (0..len as u16).map(ActorIndex).filter_map(|index| {
            let row = self.row(self.row_of(index)?);
            Some((index, row.last_pose()?, row))
        })
    }

    /// Why no actor at all has a pose at `now`, if that is so.
    pub fn doubt(&self, now: Instant) -> Option<Doubt> {
        self.check_source(now).err().or(self.clock_at(now).doubt())
    }

    /// Whether ages are [proved](Reading::is_proved).
    pub fn is_proved(&self) -> bool {
        self.rows.clock.is_proved()
    }

    /// How long before `now` the latest sample was taken.
    pub fn age(&self, now: Instant) -> Duration {
        if self.status == Status::Waiting {
            return now.duration_since(Instant::ZERO);
        }
        let age = self.rows.clock.long_age(now.as_micros() as i64, &self.rows.rules);
        Duration::from_micros(age as u64)
    }

    /// What the sender's own clock said at the latest sample, in milliseconds. A catalog has none.
    pub const fn sender_clock(&self) -> Option<f64> {
        self.source.sender_clock
    }

    /// Whether the table is a stream's, and so new that its names may be yet to come.
    pub fn awaits_names(&self) -> bool {
        self.catalog.is_none()
            && self
                .source
                .began
                .is_none_or(|began| self.sampled() - began < Self::NAMING.as_micros() as i64)
    }

    /// Whether the latest step was a sample that is believed, or the last frame of one.
    pub fn has_whole_sample(&self) -> bool {
        self.has_sampled() && self.has_frames_to_come() != Some(true)
    }

    /// Whether a catalog has had or announced an actor of this name, and the current one lacks it.
    fn is_absent(&self, name: &str) -> bool {
        self.catalog().is_some_and(|catalog| self.roster.is_absent(name, &catalog.map_path))
    }

    fn clock_at(&self, now: Instant) -> ClockAt<'_> {
        self.rows.clock.at(now.as_micros() as i64, &self.rows.rules)
    }

    fn trusted_row(&self, name: &str, now: Instant) -> Result<usize, Doubt> {
        self.check_source(now)?;
        let Ok(row) = self.find(name) else {
            if self.is_absent(name) {
                return Err(Doubt::Withdrawn);
            }
            return Err(self.clock_at(now).doubt_of_name());
        };
        if self.is_reindexed(name) {
            return Err(Doubt::Reindexed);
        }
        Ok(row.id.into())
    }

    /// While a catalog is being rebuilt, its actors keep their names and merely age.
    fn check_source(&self, now: Instant) -> Result<(), Doubt> {
        if let Some(silence) = self.keyed
            && self.clock_at(now).has_waited(1)
        {
            return Err(silence);
        }
        if self.source.is_reset && self.catalog.is_none() { Err(Doubt::Reset) } else { Ok(()) }
    }

    pub(in crate::pose) fn row_of(&self, index: ActorIndex) -> Option<RowId> {
        match self.catalog {
            Some(_) => self.roster.rows.get(usize::from(index)).copied().map(RowId),
            None => Some(RowId(index.0)),
        }
    }

    /// Whether a name finds its actor only as a number.
    pub(in crate::pose) fn is_index(&self, name: &str) -> bool {
        self.catalog.is_none()
            && name.parse::<u16>().is_ok()
            && !self.names.current.by_name.contains_key(name)
    }

    /// Whether it is such a number, and a new catalog may have given that to another actor.
    pub(in crate::pose) fn is_reindexed(&self, name: &str) -> bool {
        self.source.is_reindexed && !self.source.has_stable_indices && self.is_index(name)
    }

    /// The rows of actors that exist or have just left, rising.
    pub(in crate::pose) fn living(&self) -> impl Iterator<Item = u16> + Clone {
        self.rows.living.iter().map(|row| row as u16)
    }

    /// Whether the latest step was a sample that is believed.
    pub(in crate::pose) const fn has_sampled(&self) -> bool {
        self.rows.changes.is_sample
    }

    pub(in crate::pose) const fn totals(&self) -> Totals {
        self.totals
    }

    /// Of the latest packet, with what a later catalog says of the world.
    pub(in crate::pose) const fn header(&self) -> Header {
        self.header
    }

    /// The sender's time of the latest sample, in microseconds.
    pub(in crate::pose) const fn sampled(&self) -> i64 {
        self.rows.clock.latest()
    }

    /// Of the latest sample.
    pub(in crate::pose) const fn order(&self) -> i64 {
        self.rows.clock.order()
    }

    /// The sender's time at `now`.
    pub(in crate::pose) const fn sender_time(&self, now: Instant) -> i64 {
        self.rows.clock.sender_time(now.as_micros() as i64)
    }

    /// What the source's own clock said when the level's time for it was 0.
    pub(in crate::pose) fn origin(&self) -> i64 {
        self.source.origin.unwrap_or(0)
    }

    pub(in crate::pose) fn absentees(&self) -> impl Iterator<Item = &String> {
        self.roster.absentees()
    }

    pub(in crate::pose) fn has_stream_names(&self) -> bool {
        self.catalog.is_none() && !self.names.current.by_index.is_empty()
    }

    pub(in crate::pose) fn keeps_indices(&self) -> bool {
        self.catalog.is_some()
            || self.source.has_frames_to_come.is_some()
            || self.source.has_stable_indices
            || self.epoch.is_some_and(|epoch| session::keeps_indices(epoch.session))
    }

    /// For a beacon, whether more frames of the latest sample are to come.
    pub(in crate::pose) const fn has_frames_to_come(&self) -> Option<bool> {
        self.source.has_frames_to_come
    }
}
