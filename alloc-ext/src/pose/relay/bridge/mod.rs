//! A relay's poses on another program's wire. That cannot express a doubt, so it gets each pose
//! that the level vouches for once, and otherwise nothing.

mod dialect;
#[cfg(feature = "freed")]
mod freed;
#[cfg(feature = "mavlink")]
mod mavlink;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::mem::take;
use core::time::Duration;

use usot_codec::pose::{Doubt, Reading, SenderError};

use self::dialect::Dialect;
use super::options::{RelayNote, RelayOptions, RelayStats};
use crate::io::Drain;
use crate::pose::level::{Level, Row, RowId};
use crate::pose::selection::Selection;
use crate::stream::Pose;
use crate::time::Instant;

/// The same pose within so many microseconds is the same sample, as when a catalog and the packet
/// behind it both give it.
const ECHO: u64 = 1000;
/// A time of day that is further than this from what was expected has been set.
const CLOCK_STEP: u64 = 100_000;

/// The latest sample that was taken of an actor.
#[derive(Clone, Copy, Debug)]
struct Taken {
    pose: Pose,
    /// On the source's clock, and on the stream's.
    vouched: i64,
    stamp: Instant,
    /// While its row and that row's count of jumps stay the same, it has travelled.
    journey: (RowId, u16),
    jumps: u8,
}

#[derive(Debug, Default)]
struct Chosen {
    name: String,
    taken: Option<Taken>,
    is_due: bool,
    /// When a pose was last held back, during a spell that the user has been told of.
    withheld: Option<Instant>,
}

#[derive(Debug)]
pub(super) struct Bridge {
    dialect: Box<dyn Dialect>,
    actors: Vec<Chosen>,
    /// The place whose pose goes next, if it has one. The actors take turns, so a slow wire starves none.
    turn: usize,
    message: Vec<u8>,
    written: usize,
    /// The message is that actor's pose.
    has_pose: bool,
    answer: Option<Vec<u8>>,
    /// The microseconds that make the stream's time the peer's.
    offset: i64,
    pub(super) stats: RelayStats,
}

impl Bridge {
    pub(super) fn new(options: &RelayOptions) -> Result<Self, SenderError> {
        let dialect: Option<Box<dyn Dialect>> = match options.encoding {
            #[cfg(feature = "freed")]
            super::options::Encoding::Freed => Some(Box::new(freed::Cameras)),
            #[cfg(feature = "mavlink")]
            super::options::Encoding::Mavlink => {
                Some(Box::new(mavlink::Vehicle::new(options.mavlink_system.get())))
            }
            _ => None,
        };
        let dialect = dialect.ok_or(SenderError::NoFeature)?;
        if options.key.is_some() {
            return Err(SenderError::ForeignKey);
        } else if !(1..=dialect.most_actors()).contains(&options.actors.len()) {
            return Err(SenderError::ForeignActors);
        }
        let chosen = |name: &String| Chosen { name: name.clone(), ..Chosen::default() };
        Ok(Self {
            dialect,
            actors: options.actors.iter().map(chosen).collect(),
            turn: 0,
            message: Vec::new(),
            written: 0,
            has_pose: false,
            answer: None,
            offset: 0,
            stats: RelayStats::default(),
        })
    }

    fn ask(
        &self,
        level: &Level,
        row: Option<Row<'_>>,
        place: usize,
        now: Instant,
    ) -> Result<Reading, Doubt> {
        // A catalog is slow to search. Without one, only the name shows that an index has gone to another.
        match row.filter(|_| level.catalog().is_some()) {
            Some(row) => row.pose(now),
            None => level.pose(&self.actors[place].name, now),
        }
    }

    /// Takes back the poses that the level has come to doubt while they waited for the wire.
    pub(super) fn heed_doubts(
        &mut self,
        level: &Level,
        selection: &Selection,
        now: Instant,
        notes: &mut Vec<RelayNote>,
    ) {
        for place in 0..self.actors.len() {
            let Err(doubt) = self.ask(level, selection.row(level, place), place, now) else {
                continue;
            };
            self.take_back(place);
            let actor = &mut self.actors[place];
            // The other doubts are part of any start, and have notices of their own if they last.
            let is_news = actor.taken.is_some() || matches!(doubt, Doubt::Late | Doubt::Withdrawn);
            if is_news && actor.withheld.replace(now).is_none() {
                notes.push(RelayNote::Doubted(actor.name.clone(), doubt));
            }
        }
    }

    /// Says whether a pose was waiting.
    fn take_back(&mut self, place: usize) -> bool {
        let is_encoded = self.has_pose && self.turn == place && self.written == 0;
        if is_encoded {
            self.end_message();
        }
        take(&mut self.actors[place].is_due) || is_encoded
    }

    fn end_message(&mut self) {
        (self.message, self.written, self.has_pose) = (Vec::new(), 0, false);
    }

    /// `stamp` gives the stream's time for one of the source's.
    pub(super) fn sample(
        &mut self,
        level: &Level,
        selection: &Selection,
        (now, stamp): (Instant, impl Fn(i64) -> Instant),
        notes: &mut Vec<RelayNote>,
    ) {
        let mut has_folded = false;
        for place in 0..self.actors.len() {
            let Some(row) = selection.row(level, place) else { continue };
            let (Ok(reading), Some(vouched)) =
                (self.ask(level, Some(row), place, now), row.vouched())
            else {
                continue;
            };
            let (last, stamp) = (self.actors[place].taken, stamp(vouched));
            let (pose, journey) = (reading.pose(), (row.id(), reading.jumps()));
            let is_repeat = |last: Taken| {
                last.stamp >= stamp || last.pose == pose && last.vouched.abs_diff(vouched) < ECHO
            };
            if last.is_some_and(is_repeat) {
                continue;
            }
            has_folded |= self.take_back(place);
            let jumps = last.map_or(0, |it| it.jumps.wrapping_add((it.journey != journey).into()));
            let actor = &mut self.actors[place];
            actor.taken = Some(Taken { pose, vouched, stamp, journey, jumps });
            actor.is_due = self.dialect.reaches(&pose);
            if !actor.is_due && actor.withheld.replace(now).is_none() {
                notes.push(RelayNote::OutOfReach(actor.name.clone()));
            } else if actor.withheld.take_if(|last| now >= *last + RelayNote::CALM).is_some() {
                notes.push(RelayNote::Resumed(actor.name.clone()));
            }
        }
        self.stats.folded += u64::from(has_folded);
    }

    /// Other programs on the peer's link give it the time of day, and it keeps only one clock for all.
    pub(super) fn keep_time_of_day(&mut self, now: Instant, since_1970: Duration) {
        let offset = since_1970.as_micros() as i64 - now.as_micros() as i64;
        if offset.abs_diff(self.offset) > CLOCK_STEP {
            self.offset = offset;
        }
    }

    fn for_peer(&self, time: Instant) -> Instant {
        Instant::from_micros(time.as_micros().saturating_add_signed(self.offset))
    }

    /// Says whether there is an answer to send.
    pub(super) fn hear(&mut self, bytes: &[u8], now: Instant) -> bool {
        self.answer = self.dialect.answer(bytes, self.for_peer(now)).or(self.answer.take());
        self.answer.is_some()
    }

    /// The peer may have had the latest sample on its last connection, so it waits for the next.
    pub(super) fn reconnect(&mut self) {
        self.end_message();
        self.answer = None;
        self.actors.iter_mut().for_each(|actor| actor.is_due = false);
    }

    fn encode_next(&mut self) {
        let len = self.actors.len();
        let due = |place: usize| {
            Some((place, self.actors[place].taken.filter(|_| self.actors[place].is_due)?))
        };
        let mut places = (0..len).map(|step| (self.turn + step) % len);
        let Some((place, Taken { pose, stamp, jumps, .. })) = places.find_map(due) else { return };
        self.message = self.dialect.preface(stamp).unwrap_or_else(|| {
            (self.turn, self.has_pose, self.actors[place].is_due) = (place, true, false);
            self.dialect.message(place, &pose, self.for_peer(stamp), jumps)
        });
    }
}

impl Drain for Bridge {
    fn pending(&mut self) -> &[u8] {
        if self.message.is_empty() {
            match self.answer.take() {
                Some(answer) => self.message = answer,
                None => self.encode_next(),
            }
        }
        &self.message[self.written..]
    }

    fn drained(&mut self, len: usize) {
        self.written = self.written.saturating_add(len);
        if self.written >= self.message.len() {
            self.stats.packets += u64::from(!self.message.is_empty());
            self.stats.records += u64::from(self.has_pose);
            self.turn = (self.turn + usize::from(self.has_pose)) % self.actors.len();
            self.end_message();
        }
    }
}
