//! The export for viewers, of a level as it is now. It may miss any number of steps.

use std::io;
use std::time::{Duration, SystemTime};

use usot_alloc::pose::{Doubt, Level, RelayNote, RelayOptions, RelayStats, Row, Selection};
use usot_alloc::time::Instant;

use super::foxglove::Foxglove;
use super::moment::Moment;
use super::topics::Topics;
use crate::info::members::{Members, Move, entry};

/// All is said again this often, for a viewer that has just joined or has missed a message.
const REPEAT: Duration = Duration::from_millis(500);

pub(crate) struct Live<T> {
    viewer: Foxglove<T>,
    selection: Selection,
    members: Members,
    moment: Moment,
    /// By member, unless it is hidden.
    drawn: Vec<Option<Move>>,
    /// By member: until when hiding it would be part of a spell that has been told.
    spells: Vec<Duration>,
    period: Duration,
    next_move: Duration,
    next_repeat: Duration,
    pub(crate) stats: RelayStats,
}

impl<T: Topics> Live<T> {
    pub(crate) fn new(topics: T, options: &RelayOptions, start: SystemTime) -> io::Result<Self> {
        Ok(Self {
            viewer: Foxglove::new(topics)?,
            selection: Selection::new(&options.actors),
            members: Members::default(),
            moment: Moment { start, ..Moment::new() },
            drawn: Vec::new(),
            spells: Vec::new(),
            period: options.period,
            next_move: Duration::ZERO,
            next_repeat: Duration::ZERO,
            stats: RelayStats::default(),
        })
    }

    /// Draws the actors that have a pose at `now`, and gives those that a doubt has just hidden.
    /// The level's latest sample was taken `sampled` after the start, and it is `elapsed` after it.
    pub(crate) fn draw(
        &mut self,
        level: &Level,
        now: Instant,
        [sampled, elapsed]: [Duration; 2],
    ) -> io::Result<Vec<(String, Doubt)>> {
        let Self { selection, members, moment, drawn, spells, .. } = self;
        selection.update(level);
        moment.clear();
        let is_shown = |row: Row<'_>| selection.contains(row.id()) && row.pose(now).is_ok();
        members.catch_up(level, is_shown, |change| moment.note(change));

        let doubt_of = |&member: &usize| {
            let row = level.row(drawn[member].take()?.row);
            let doubt = row.pose(now).err().filter(|_| row.index().is_some())?;
            let spell = std::mem::replace(entry(spells, member), Duration::MAX);
            (elapsed >= spell).then(|| (members.identities[member].label().into(), doubt))
        };
        let hidden = moment.lost.iter().filter_map(doubt_of).collect();
        let repeats = !moment.samples.is_empty() && elapsed >= self.next_repeat;
        let may_move = repeats || elapsed >= self.next_move;
        moment.samples.retain(|sample| {
            let (last, spell) = (entry(drawn, sample.member), entry(spells, sample.member));
            *spell = (elapsed + RelayNote::CALM).min(*spell);
            let is_news = last.is_none_or(|last| may_move && last.pose != sample.pose);
            *last = if is_news { Some(*sample) } else { *last };
            is_news
        });
        if may_move && !moment.samples.is_empty() {
            self.next_move = (self.next_move + self.period).max(elapsed);
        }

        // A viewer deletes only what is older than the deletion.
        let least_step = Duration::from_micros((!moment.lost.is_empty()).into());
        moment.time = sampled.max(moment.time + least_step);
        self.viewer.write(moment, &members.identities)?;
        self.stats.packets += u64::from(!moment.samples.is_empty());
        self.stats.records += moment.samples.len() as u64;
        if repeats {
            self.next_repeat = elapsed + REPEAT;
            self.viewer.repeat_all(&members.identities)?;
        }
        Ok(hidden)
    }
}
