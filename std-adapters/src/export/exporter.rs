use std::fmt;
use std::io::{self, BufWriter, Write};
use std::time::{Duration, SystemTime};

use usot_alloc::pose::{Change, Level, LookupError, Selection};
use usot_alloc::stream::Status;

use super::csv::Csv;
use super::foxglove::Foxglove;
use super::frame::Frame;
use super::moment::{Moment, PERIOD};
use super::nameless::Nameless;
use super::svg::Svg;
use crate::info::members::{Identity, Members};
use crate::recording::container::Container;

/// No pose is held through a longer silence, even if no packet was lost in it.
const LONGEST_REST: Duration = Duration::from_secs(60);

/// What an [`Exporter`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// MCAP in Foxglove's schemas, for viewers.
    Mcap,
    /// A row for each pose, and one with no pose where an actor is lost.
    Csv(Frame),
    /// A plot of the trails from above.
    Svg,
}

/// Writes an export, in memory that does not grow with its length.
///
/// Show it the level after each step of a source with [`write`](Self::write), and then
/// [`finish`](Self::finish).
pub struct Exporter<W: Write> {
    target: Target<W>,
    selection: Selection,
    members: Members,
    /// The time of the latest step, and how many packets had been missed by then.
    before: Option<(Duration, u64)>,
    moment: Moment,
    nameless: Option<Nameless>,
}

enum Target<W: Write> {
    Mcap(Box<Foxglove<Container<W>>>),
    Csv(Box<Csv<BufWriter<W>>>),
    Svg(Svg<W>),
}

impl<W: Write> Target<W> {
    fn write(&mut self, moment: &Moment, identities: &[Identity]) -> io::Result<()> {
        match self {
            Self::Mcap(target) => target.write(moment, identities),
            Self::Csv(target) => target.write(moment, identities),
            Self::Svg(target) => {
                target.add(moment, identities);
                Ok(())
            }
        }
    }
}

impl<W: Write> Exporter<W> {
    /// Begins an export in `output`, which needs no buffer of its own.
    pub fn new(output: W, kind: Kind) -> io::Result<Self> {
        let target = match kind {
            Kind::Mcap => Target::Mcap(Foxglove::in_file(output)?.into()),
            Kind::Csv(frame) => {
                Target::Csv(Csv::new(BufWriter::with_capacity(64 << 10, output), frame)?.into())
            }
            Kind::Svg => Target::Svg(Svg::new(output)),
        };
        Ok(Self {
            target,
            selection: Selection::default(),
            members: Members::default(),
            before: None,
            moment: Moment::new(),
            nameless: Some(Nameless::default()),
        })
    }

    /// Exports only these actors, by any name that [`Level::find`] takes.
    #[must_use]
    pub fn with_actors(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { selection: Selection::new(names), ..self }
    }

    /// Says when the source began, for the times that a viewer shows. The default is 1970.
    pub fn set_start(&mut self, start: SystemTime) {
        self.moment.start = start;
    }

    /// Adds the step that has left `level` as it is, `time` after the start of the source.
    ///
    /// The first step gives every pose, so to export a range leave out the steps before it.
    /// A stream's first poses wait up to [`Level::NAMING`] for their names.
    pub fn write(&mut self, level: &Level, time: Duration) -> io::Result<()> {
        let missed = level.stats().missed_packets;
        let (last_time, last_missed) = self.before.unwrap_or((time, missed));
        let (time, silence) = (time.max(last_time), time.saturating_sub(last_time));
        self.before = Some((time, missed));
        let is_whole =
            level.status() == Status::Live && missed == last_missed && level.has_sequence();
        if self.nameless.as_ref().is_some_and(|nameless| !nameless.goes_on(level)) {
            self.stop_waiting()?;
        }

        let Self { selection, members, moment, nameless, .. } = self;
        selection.update(level);
        moment.clear();
        moment.time = time;
        moment.world_seconds = level.world_seconds().unwrap_or(0.0);
        moment.follows_blackout = silence > if is_whole { LONGEST_REST } else { PERIOD };
        moment.has_jumped = level.changes().next() == Some(Change::Jump);
        moment.is_whole = level.has_whole_sample();
        let is_chosen = |row| nameless.is_some() || selection.contains(row);
        members.update(level, is_chosen, |change| moment.note(change));
        if matches!(self.target, Target::Csv(_)) {
            moment.lagging = members.lagging(level, &moment.samples);
        }
        match nameless.as_mut().map(|nameless| nameless.hold(moment, level, &members.identities)) {
            None => self.target.write(moment, &members.identities),
            Some(true) => Ok(()),
            Some(false) => self.stop_waiting(),
        }
    }

    fn stop_waiting(&mut self) -> io::Result<()> {
        let Some(nameless) = self.nameless.take() else { return Ok(()) };
        let numbers = self.members.retain(|row| self.selection.contains(row));
        nameless.moments.into_iter().try_for_each(|mut moment| {
            moment.renumber(&numbers);
            self.target.write(&moment, &self.members.identities)
        })
    }

    /// Whether no actor has had a pose yet.
    pub fn is_empty(&self) -> bool {
        self.members.identities.is_empty()
    }

    /// Why each of the [names](Self::with_actors) that has given no actor so far has not.
    pub fn missing_actors(&self) -> impl Iterator<Item = &LookupError> {
        self.selection.missing()
    }

    /// Ends the file.
    pub fn finish(mut self) -> io::Result<()> {
        self.stop_waiting()?;
        match self.target {
            Target::Mcap(target) => target.finish(&self.members.identities),
            Target::Csv(target) => target.finish(&self.members.identities),
            Target::Svg(target) => target.finish(),
        }
    }
}

impl<W: Write> fmt::Debug for Exporter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exporter").finish_non_exhaustive()
    }
}
