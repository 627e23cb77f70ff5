//! A fresh stream for one peer, from a level that changes under it.

mod cast;
mod encoder;
mod frames;
mod map;
mod options;
mod packets;
mod priming;
mod room;
mod scenes;
mod thinning;

use alloc::vec::Vec;
use core::time::Duration;

use usot_codec::pose::SenderError;

pub use self::options::{Encoding, RelayNote, RelayOptions, RelayStats};
pub use self::room::SceneRoom;

use self::cast::Cast;
use self::encoder::Encoder;
use self::frames::Word;
use self::priming::Priming;
use self::thinning::Thinning;
use super::level::{Counts, Level};
use super::session;
use crate::error::Rate;
use crate::flow::RateBudget;
use crate::io::Drain;
use crate::stream::{Clocks, ProducerStats, Status};
use crate::time::Instant;

/// For so long an actor may lag the rest of a beacon's samples, as it does when a frame is lost.
const LAG: i64 = 100_000;
/// A peer gets this many refreshes at once, and then one in each [`REFRESH_PERIOD`].
const REFRESHES: u32 = 4;
const REFRESH_PERIOD: Duration = Duration::from_millis(100);

/// Turns a [`Level`] into a stream on any wire, whose indices hold still.
///
/// [`update`](Self::update) it after each step and every few milliseconds, and give the transport
/// what it takes through [`Drain`]. While the transport is behind, the latest poses win.
///
/// It vouches for no more than the level does, and passes on each sample's own time. A catalog that
/// is rebuilt in time costs the peer only that pause; the start or end of play is a break.
///
/// ```
/// use core::time::Duration;
/// use usot_alloc::editor::{Actor, Catalog, WorldKind};
/// use usot_alloc::pose::*;
/// use usot_alloc::{io::Drain, stream::{Epoch, Pose}, time::Instant};
///
/// let cart = Actor::new("/Town.Cart_2".into(), "Cart".into(), "Pawn".into(), Pose::default());
/// let mut level = Level::new();
/// level.install(Epoch::default(), Catalog::new("/Town".into(), WorldKind::Editor, vec![cart]))?;
///
/// let mut relay = Relay::new(RelayOptions::new(Encoding::Beacon), 0x5EED)?;
/// relay.update(&level, Instant::ZERO);
/// let mut radio = [0; 250];
/// relay.drain_to(&mut &mut radio[..])?;
///
/// let mut device = FixedReceiver::<_, 1>::new(Beacon::new());
/// device.choose(["Cart"], Duration::from_millis(250))?;
/// device.receive(&radio, Instant::ZERO);
/// assert_eq!(device.pose(0, Instant::ZERO)?.location(), [0.0; 3]);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Relay {
    options: RelayOptions,
    seed: u128,
    encoder: Encoder,
    cast: Cast,
    /// The level's counts when it was last sampled, unless it never was.
    seen: Option<Counts>,
    /// The run, and whether it keeps each actor at its index.
    run: Option<(u32, bool)>,
    /// The level's steady time of the last sample sent, and of the first.
    sent: i64,
    began: Option<i64>,
    /// That of a beacon's sample which has begun to come.
    unsettled: Option<i64>,
    stale_since: Option<Instant>,
    is_reset: bool,
    priming: Priming,
    thinning: Thinning,
    refreshes: RateBudget,
    is_refresh_wanted: bool,
    has_news: bool,
}

impl Relay {
    /// A relay that has sent nothing.
    ///
    /// Its run and session are made of `seed`, which should be random. Two relays may share its low
    /// 32 bits only if they give each actor the same index.
    pub fn new(options: RelayOptions, seed: u128) -> Result<Self, SenderError> {
        Ok(Self {
            seed,
            encoder: Encoder::new(&options, seed)?,
            cast: Cast::new(&options.actors),
            seen: None,
            run: None,
            sent: 0,
            began: None,
            unsettled: None,
            stale_since: None,
            is_reset: false,
            priming: Priming::default(),
            thinning: Thinning::new((options.period.as_micros() as f64 * options.speed) as i64),
            refreshes: RateBudget::new(Rate::Emit, REFRESHES, REFRESH_PERIOD),
            is_refresh_wanted: false,
            has_news: false,
            options,
        })
    }

    /// Takes what is new in `level`. `now` is on the clock of its steps.
    pub fn update(&mut self, level: &Level, now: Instant) -> Vec<RelayNote> {
        self.advance(level, now, false)
    }

    /// The same when the source has ended, so that its last sample is not left out.
    pub fn finish(&mut self, level: &Level, now: Instant) -> Vec<RelayNote> {
        let mut notes = self.advance(level, now, true);
        if level.status() != Status::Waiting {
            self.cast.report_missing(level, &mut notes);
        }
        notes
    }

    /// The same for a caller that has no clock.
    #[doc(hidden)]
    pub fn update_untimed(&mut self, level: &Level) -> Vec<RelayNote> {
        if self.seen.is_none_or(|seen| seen.names != level.counts.names) {
            self.cast.report_again();
        }
        self.priming = Priming::default();
        self.priming.sent(Instant::ZERO);
        self.finish(level, Instant::ZERO)
    }

    fn advance(&mut self, level: &Level, now: Instant, is_last: bool) -> Vec<RelayNote> {
        let mut notes = Vec::new();
        if level.status() != Status::Live {
            self.wait_for_catalog(level, now, is_last);
            return notes;
        }
        self.stale_since = None;
        let (time, seen) = (level.sampled(), self.seen.unwrap_or_default());
        let is_break = self.seen.is_some() && seen.breaks != level.counts.breaks;
        let is_news = self.seen.is_none() || seen.samples != level.counts.samples;
        if !is_news {
            return notes;
        }
        let is_reseated = self.seen.is_some() && seen.seatings != level.counts.seatings;
        if is_reseated {
            self.priming.begin_run(now);
        }
        if !self.priming.admits(level.age(now), now) {
            notes.extend(self.priming.has_waited_long(now).then_some(RelayNote::TooOld));
            return notes;
        }
        if is_break || self.is_reset {
            self.thinning.restart();
        }
        let is_overdue = is_last || self.thinning.is_overdue(time, level.steady(now));
        if !is_overdue && (self.waits_for_frames(level) || !self.thinning.admits(time)) {
            return notes;
        }

        let has_other_actors = self.seen.is_none_or(|seen| seen.names != level.counts.names)
            && self.choose(level, is_reseated, &mut notes);
        if level.has_had_time_for_names() {
            self.cast.report_missing(level, &mut notes);
        }
        if is_break || has_other_actors {
            self.encoder.break_off();
        }
        if self.is_refresh_wanted && self.refreshes.spend(1, now).is_ok() {
            self.is_refresh_wanted = false;
            self.encoder.refresh();
        }
        self.sample(level, now, &mut notes);
        (self.seen, self.sent, self.unsettled) = (Some(level.counts), time, None);
        (self.is_reset, self.has_news) = (false, true);
        self.priming.sent(now);
        notes
    }

    fn wait_for_catalog(&mut self, level: &Level, now: Instant, is_last: bool) {
        let since = *self.stale_since.get_or_insert(now);
        let may_come =
            level.has_editors_catalog() && now < since + self.options.rebuild && !is_last;
        if may_come || self.seen.is_none() || core::mem::replace(&mut self.is_reset, true) {
            return;
        }
        self.has_news = true;
        let stamp = self.stamp(level, self.sent + 200);
        self.encoder.withdraw_all(self.cast.len(level), stamp, now);
    }

    /// A beacon's sample comes in frames. It goes on when the last has come, or a later sample shows
    /// that it was lost. A wire of packets also sits out the samples that lack an actor, for a while.
    fn waits_for_frames(&mut self, level: &Level) -> bool {
        let (Some(is_unsettled), time) = (level.is_unsettled(), level.sampled()) else {
            return false;
        };
        if is_unsettled && *self.unsettled.get_or_insert(time) == time {
            return true;
        }
        let Encoder::Packets(packets) = &self.encoder else { return false };
        let lags =
            |index| self.cast.vouched(level, index).is_some_and(|(vouched, _)| vouched < time);
        time == self.sent
            || time - self.sent < LAG
                && (is_unsettled || packets.would_mislead(|index| !lags(index)))
    }

    /// Finds the actors anew, and names them. Says whether an index has gone to another.
    fn choose(&mut self, level: &Level, is_reseated: bool, notes: &mut Vec<RelayNote>) -> bool {
        let (has_other_actors, is_by_name) = (self.cast.find(level), self.cast.is_by_name(level));
        if is_reseated {
            notes.extend(self.cast.by_index(level).cloned().map(RelayNote::Reindexed));
        }

        // USOT has revisions for indices that change. Names hold for a whole run.
        let keeps_indices =
            is_by_name || level.keeps_indices() || self.options.encoding != Encoding::Usot;
        let is_new_run = is_reseated && keeps_indices && !is_by_name;
        let run = self.run.map_or(self.seed as u32, |(run, _)| run.wrapping_add(is_new_run.into()));
        if self.run.replace((run, keeps_indices)).is_none_or(|(last, _)| last != run) {
            match &mut self.encoder {
                Encoder::Packets(packets) => {
                    packets.begin_session(session::of_relay(
                        run,
                        keeps_indices,
                        (self.seed >> 64) as u64,
                    ));
                }
                Encoder::Frames(frames) => frames.begin_run(run),
                Encoder::Scenes(_) if !is_new_run => {}
                Encoder::Scenes(scenes) => scenes.map.regenerate(),
            }
        }
        self.encoder.announce(&self.cast, level);
        has_other_actors
    }

    /// A steady time of the level, on the stream's clock.
    fn stamp(&mut self, level: &Level, time: i64) -> Instant {
        let began = *self.began.get_or_insert(time);
        let origin = self.options.origin.map_or(level.origin() + began, |it| it.as_micros() as i64);
        Instant::from_micros(
            (origin + ((time - began) as f64 / self.options.speed) as i64).max(0) as u64
        )
    }

    fn sample(&mut self, level: &Level, now: Instant, notes: &mut Vec<RelayNote>) {
        let (time, len) = (level.sampled(), self.cast.len(level));
        let stamp = self.stamp(level, time);
        if let Encoder::Packets(_) = self.encoder {
            let current = |index| self.cast.vouched(level, index).filter(|&(it, _)| it == time);
            let poses: Vec<_> =
                (0..len).map(|index| current(index).map(|(_, pose)| pose)).collect();
            let clocks = Clocks { monotonic_ms: stamp.as_micros() as f64 / 1e3, ..level.clocks() };
            let Encoder::Packets(packets) = &mut self.encoder else { return };
            return packets.sample(&poses, clocks, stamp);
        }
        let oldest = if self.priming.has_sent() { time - LAG } else { time };
        let mut word = |index| match self.cast.vouched(level, index) {
            Some((vouched, pose)) if vouched == time => Word::Pose(pose, stamp),
            Some((vouched, pose)) if vouched >= oldest => {
                Word::Pose(pose, self.stamp(level, vouched))
            }
            Some(_) => Word::Nothing,
            None => Word::Withdrawn,
        };
        let words: Vec<_> = (0..len).map(&mut word).collect();
        let name = |index| self.cast.label(level, index);
        match &mut self.encoder {
            Encoder::Frames(frames) => frames.sample(&words, stamp, |index, error| {
                notes.push(RelayNote::Unsendable(name(index), error));
            }),
            Encoder::Scenes(scenes) => {
                if let [(first, cause), others @ ..] = &scenes.sample(&words, now)[..] {
                    notes.push(RelayNote::LeftOut(name(*first), others.len(), *cause));
                }
            }
            Encoder::Packets(_) => {}
        }
    }

    /// Answers a frame of [`Kind::REFRESH`](crate::link::Kind::REFRESH) with the next sample, or as
    /// soon as the peer's budget of ten a second allows.
    pub const fn refresh(&mut self) {
        self.is_refresh_wanted = true;
    }

    /// Takes what the peer of a scene sends back. A request for a snapshot is answered with the next
    /// sample.
    pub fn hear(&mut self, bytes: &[u8]) {
        if let Encoder::Scenes(scenes) = &mut self.encoder {
            scenes.hear(bytes);
        }
    }

    /// Starts again on a new connection, with every pose of the next sample that is not late.
    pub fn reconnect(&mut self) {
        self.encoder.reconnect();
        self.seen.iter_mut().for_each(|seen| seen.samples = 0);
        self.thinning.restart();
        (self.priming, self.sent) = (Priming::default(), self.sent - 1);
    }

    /// Whether an update has made something to send since this was last asked. Asking
    /// [`pending`](Drain::pending) instead would encode it, which is best left until the wire has room.
    pub const fn take_news(&mut self) -> bool {
        core::mem::replace(&mut self.has_news, false)
    }

    /// Whether actors were chosen, and the level has none of them.
    #[doc(hidden)]
    pub fn finds_no_actor(&self) -> bool {
        self.cast.is_all_missing()
    }

    /// What has been sent.
    pub fn stats(&self) -> RelayStats {
        self.encoder.stats()
    }

    /// The same as a [`Producer`](crate::stream::Producer) counts it, on a wire of packets.
    #[doc(hidden)]
    pub fn producer_stats(&self) -> Option<&ProducerStats> {
        let Encoder::Packets(packets) = &self.encoder else { return None };
        Some(packets.producer.stats())
    }
}

/// What is pending is the rest of one packet or frame.
impl Drain for Relay {
    fn pending(&mut self) -> &[u8] {
        // What was sampled for the last connection is old by now.
        if self.priming.has_sent() || self.is_reset { self.encoder.pending() } else { &[] }
    }

    fn drained(&mut self, len: usize) {
        self.encoder.drained(len);
    }
}
