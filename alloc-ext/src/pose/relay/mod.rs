//! A fresh stream for one peer, from a level that changes under it.

mod bridge;
mod encoder;
mod frames;
mod keyed;
mod listener;
mod options;
mod packets;
mod room;
mod scenes;
mod stream_clock;
mod thinning;

use alloc::vec::Vec;
use core::time::Duration;

use usot_codec::internal::Update;
use usot_codec::pose::{Doubt, Ping, SenderError};

pub use self::options::{Encoding, RelayNote, RelayOptions, RelayStats};

use self::encoder::Encoder;
use self::listener::Listener;
use self::stream_clock::StreamClock;
use self::thinning::Thinning;
use super::level::{Level, Row, Totals};
use super::selection::Selection;
use super::session;
use crate::io::Drain;
use crate::stream::{Clocks, Status};
use crate::time::Instant;

/// For so long an actor may lag the rest of a beacon's samples, as it does when a frame is lost.
const LAG: i64 = 100_000;
/// Raw USOT cannot say how old a sample is, so it begins with one that is no older than this.
const PROMPT: Duration = Duration::from_millis(50);
/// After waiting so long for that, the user is told.
const LONG_WAIT: Duration = Duration::from_secs(2);

/// Turns a [`Level`] into a stream on any wire, whose indices hold still.
///
/// [`update`](Self::update) it after each step and every few milliseconds, and give the transport
/// what it takes through [`Drain`]. While the transport is behind, the latest poses win. Where there
/// is a way back, let it [`hear`](Self::hear) that, and it answers pings.
///
/// It vouches for no more than the level does, and shows the peer each sample's age. A catalog that
/// is rebuilt in time costs the peer only that pause; the start or end of play is a break.
///
/// ```
/// use core::time::Duration;
/// use usot_alloc::pose::*;
/// use usot_alloc::{io::Drain, stream::Pose, time::Instant};
///
/// let cart = Actor::new("/Town.Cart_2".into(), "Cart".into(), "Pawn".into(), Pose::default());
/// let mut level = Level::new();
/// let catalog = Catalog::new("/Town".into(), WorldKind::Editor, vec![cart]);
/// level.take(&Timed::new(Step::Catalog(Default::default(), catalog.into()), Instant::ZERO))?;
///
/// let mut relay = Relay::new(RelayOptions::new(Encoding::Beacon), 0x5EED)?;
/// let mut device = FixedReceiver::<_, 1>::new(Beacon::new());
/// device.choose(["Cart"], Duration::from_millis(250))?;
/// for _ in 0..2 {
///     let (mut there, mut back) = ([0; 250], [0; 250]);
///     device.drain_to(&mut &mut back[..])?;
///     relay.hear(&back, Instant::ZERO, drop);
///     relay.update(&level, Instant::ZERO);
///     relay.drain_to(&mut &mut there[..])?;
///     device.receive(&there, Instant::ZERO);
/// }
/// assert_eq!(device.pose(0, Instant::ZERO)?.location(), [0.0; 3]);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Relay {
    options: RelayOptions,
    seed: u128,
    encoder: Encoder,
    selection: Selection,
    /// Those of the last sample, which are its indices.
    places: Vec<u16>,
    /// The run holds names of actors that have left.
    has_retired: bool,
    /// The level's totals when it was last sampled, unless it never was.
    seen: Option<Totals>,
    /// The run, and whether it keeps each actor at its index.
    run: Option<(u32, bool)>,
    /// The source's time of the last sample sent. A file's first is at 0.
    sent: i64,
    clock: Option<StreamClock>,
    /// The latest stamp, and the latest time that the stream's clock has shown.
    stamped: Instant,
    shown: Instant,
    /// That of a beacon's sample which has begun to come.
    unsettled: Option<i64>,
    stale_since: Option<Instant>,
    is_reset: bool,
    /// This connection has been sent a sample, or else since when one has been held back.
    has_sent: bool,
    held_since: Option<Instant>,
    /// The actors have been taken out of the scene, because the level doubts them all.
    is_scene_empty: bool,
    /// Once there is a way back.
    listener: Option<Listener>,
    /// The ages of the last sample sent were.
    is_proved: bool,
    /// The transport has taken a part of a packet or frame, and not the rest.
    is_midway: bool,
    thinning: Thinning,
    has_news: bool,
}

impl Relay {
    /// A relay that has sent nothing.
    ///
    /// Its run and session are made of `seed`, which should be random. Two relays may share its low
    /// 32 bits only if they give each actor the same index.
    pub fn new(options: RelayOptions, seed: u128) -> Result<Self, SenderError> {
        let mut selection = Selection::new(&options.actors);
        selection.doubts_indices = options.is_live;
        Ok(Self {
            seed,
            encoder: Encoder::new(&options, seed)?,
            selection,
            places: Vec::new(),
            has_retired: false,
            seen: None,
            run: None,
            sent: -1,
            clock: None,
            stamped: Instant::ZERO,
            shown: Instant::ZERO,
            unsettled: None,
            stale_since: None,
            is_reset: false,
            has_sent: false,
            held_since: None,
            is_scene_empty: false,
            listener: None,
            is_proved: false,
            is_midway: false,
            thinning: Thinning::new((options.period.as_micros() as f64 * options.speed) as i64),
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
            notes.extend(self.selection.newly_missing(level).into_iter().map(RelayNote::Missing));
        }
        notes
    }

    fn advance(&mut self, level: &Level, now: Instant, is_last: bool) -> Vec<RelayNote> {
        let mut notes = Vec::new();
        if self.listener.as_mut().is_some_and(Listener::has_found_wrong_key) {
            notes.push(RelayNote::WrongKey);
        }
        if let Encoder::Bridge(bridge) = &mut self.encoder {
            bridge.heed_doubts(level, &self.selection, now, &mut notes);
        }
        let doubt = level.doubt(now).filter(|_| self.options.is_live);
        if let (Encoder::Scenes(scenes), Some(_)) = (&mut self.encoder, doubt) {
            if self.has_sent && !core::mem::replace(&mut self.is_scene_empty, true) {
                scenes.sample(level, now);
                self.has_news = true;
            }
            return notes;
        }
        self.is_scene_empty = false;
        if level.status() != Status::Live {
            self.wait_for_catalog(level, now, is_last);
            return notes;
        }
        self.stale_since = None;
        let (time, seen) = (level.sampled(), self.seen.unwrap_or_default());
        let is_break = self.seen.is_some() && seen.jumps != level.totals().jumps;
        let is_news = self.seen.is_none() || seen.samples != level.totals().samples;
        if !is_news {
            return notes;
        }
        let is_reindexed = self.seen.is_some() && seen.reindexings != level.totals().reindexings;
        // A late sample goes on, since its stamp says so. One whose age or sender is not known does not,
        // and silence hides which it is.
        if doubt.is_some_and(|doubt| doubt != Doubt::Late) {
            return notes;
        }
        if !self.has_sent && self.is_too_old_to_begin(level, now) {
            let since = *self.held_since.get_or_insert(now);
            notes.extend((now > since + LONG_WAIT).then_some(RelayNote::TooOld));
            return notes;
        }
        let clock = self.clock.get_or_insert_with(|| StreamClock::new(level, now, &self.options));
        clock.update(level, now, self.options.is_live);
        let clock = *clock;
        // Its age has grown by more than a sample's time, and a stamp cannot go back.
        if clock.of_source(time) < self.stamped && self.options.is_live {
            return notes;
        }
        if is_break || self.is_reset {
            self.thinning.restart();
        }
        let is_overdue = is_last || self.thinning.is_overdue(time, level.sender_time(now));
        if !is_overdue && (self.waits_for_frames(level) || !self.thinning.admits(time)) {
            return notes;
        }

        let has_lost_proof = core::mem::replace(&mut self.is_proved, level.is_proved())
            && !self.is_proved
            && self.options.encoding != Encoding::Usot;
        let is_renamed = self.seen.is_none_or(|seen| seen.namings != level.totals().namings);
        let last = core::mem::replace(&mut self.places, self.selection.places(level));
        let has_other_actors = (is_renamed || has_lost_proof || last != self.places)
            && self.choose(level, &last, is_reindexed, has_lost_proof);
        if !level.awaits_names() {
            notes.extend(self.selection.newly_missing(level).into_iter().map(RelayNote::Missing));
        }
        if is_break || has_other_actors {
            self.encoder.break_off();
        }
        let actors = self.places.len();
        if self.listener.as_mut().is_some_and(|listener| listener.grants_refresh(actors, now)) {
            self.encoder.refresh();
        }
        self.sample(level, clock, now, &mut notes);
        self.seen = Some(level.totals());
        self.sent = time;
        self.unsettled = None;
        self.is_reset = false;
        self.has_news = true;
        self.has_sent = true;
        self.held_since = None;
        notes
    }

    fn wait_for_catalog(&mut self, level: &Level, now: Instant, is_last: bool) {
        let since = *self.stale_since.get_or_insert(now);
        let may_come = level.catalog().is_some() && now < since + self.options.rebuild && !is_last;
        if may_come || self.seen.is_none() || core::mem::replace(&mut self.is_reset, true) {
            return;
        }
        self.has_news = true;
        let Some(clock) = self.clock else { return };
        let stamp = clock.of_source(self.sent + 200);
        self.shown = self.shown.max(stamp);
        match &mut self.encoder {
            Encoder::Packets(packets) => packets.reset(),
            Encoder::Frames(frames) => {
                let withdrawn = alloc::vec![Update::Withdrawn; self.places.len()];
                frames.sample(&self.places, &withdrawn, [stamp, self.shown], |_, _| {});
            }
            Encoder::Scenes(scenes) => _ = scenes.sample(level, now),
            Encoder::Bridge(_) => {}
        }
    }

    /// A beacon's sample comes in frames. It goes on when the last has come, or a later sample shows
    /// that it was lost. A wire of packets also sits out the samples that lack an actor, for a while.
    fn waits_for_frames(&mut self, level: &Level) -> bool {
        let (Some(is_unsettled), time) = (level.has_frames_to_come(), level.sampled()) else {
            return false;
        };
        if is_unsettled && *self.unsettled.get_or_insert(time) == time {
            return true;
        }
        let Encoder::Packets(packets) = &self.encoder else { return false };
        let lags = |index| {
            self.selection
                .row(level, index)
                .and_then(|row| row.vouched())
                .is_some_and(|it| it < time)
        };
        time == self.sent
            || time - self.sent < LAG
                && (is_unsettled || packets.would_mislead(|index| !lags(index)))
    }

    /// Finds the actors anew, and names them. Says whether an index has gone to another.
    ///
    /// A peer that was told of a proof keeps it for the whole run, so the end of one needs a new run.
    fn choose(
        &mut self,
        level: &Level,
        last_places: &[u16],
        is_reindexed: bool,
        has_lost_proof: bool,
    ) -> bool {
        let has_other_actors = self.selection.update(level);
        let is_by_name = self.selection.is_by_name(level);

        // USOT has revisions for indices that change. Names hold for a whole run.
        let keeps_indices =
            is_by_name || level.keeps_indices() || self.options.encoding != Encoding::Usot;
        let is_new_run = has_lost_proof || is_reindexed && keeps_indices && !is_by_name;
        self.has_retired |= last_places.iter().any(|it| self.places.binary_search(it).is_err());
        self.begin_run(is_new_run, keeps_indices);
        // A name that there is no room for even in a new run is left unsaid.
        if !self.encoder.announce(&self.selection, level, [last_places, &self.places])
            && self.has_retired
        {
            self.begin_run(true, keeps_indices);
            self.encoder.announce(&self.selection, level, [&[], &self.places]);
        }
        has_other_actors
    }

    /// Begins the first run if there is none, or else the next if one `is_needed`.
    fn begin_run(&mut self, is_needed: bool, keeps_indices: bool) {
        let run = self.run.map_or(self.seed as u32, |(run, _)| run.wrapping_add(is_needed.into()));
        if self.run.replace((run, keeps_indices)).is_some_and(|(last, _)| last == run) {
            return;
        }
        self.has_retired = false;
        let session = session::of_relay(run, keeps_indices, (self.seed >> 64) as u64);
        match &mut self.encoder {
            Encoder::Packets(packets) => packets.begin_session(session),
            Encoder::Frames(frames) => frames.begin_run(run),
            Encoder::Scenes(_) | Encoder::Bridge(_) => {}
        }
    }

    /// A peer that cannot read our clock takes its first sample for prompt. On the beacon and the link
    /// only a device of release 0.1 cannot.
    fn is_too_old_to_begin(&self, level: &Level, now: Instant) -> bool {
        let oldest = if self.options.encoding == Encoding::Usot { PROMPT } else { Level::PATIENCE };
        self.options.is_live && level.age(now) > oldest
    }

    /// A keyed frame of names needs a time.
    const fn tells_the_time(&self) -> bool {
        self.options.is_live || self.options.key.is_some()
    }

    fn sample(
        &mut self,
        level: &Level,
        clock: StreamClock,
        now: Instant,
        notes: &mut Vec<RelayNote>,
    ) {
        let time = level.sampled();
        // An earlier sample is older by the drift of the clocks too.
        let stamp =
            |of: i64| clock.of_source(if level.is_proved() { of - (time - of) / 64 } else { of });
        self.stamped = stamp(time);
        self.shown = self.shown.max(self.stamped);
        if self.options.is_live {
            self.shown = self.shown.max(clock.of_level(now.as_micros() as i64));
        }
        if self.tells_the_time()
            && let Some(names) = self.encoder.names(0)
        {
            names.set_clock(self.shown, self.listener.is_some() && self.options.is_live);
        }
        let selection = &self.selection;
        let rows = self.places.iter().map(|&place| selection.row(level, place.into()));
        match &mut self.encoder {
            Encoder::Packets(packets) => {
                let poses: Vec<_> =
                    rows.map(|row| row.filter(Row::is_current)?.last_pose()).collect();
                let monotonic_ms = stamp(time).as_micros() as f64 / 1e3;
                let world_seconds = level.world_seconds().unwrap_or(0.0);
                packets.sample(
                    &self.places,
                    &poses,
                    Clocks { world_seconds, monotonic_ms },
                    stamp(time),
                );
            }
            Encoder::Frames(frames) => {
                notes.extend(frames.coarser.take().map(RelayNote::Coarser));
                let oldest = if self.has_sent { time - LAG } else { time };
                let update = |row: Option<Row<'_>>| match row
                    .and_then(|it| it.last_pose().zip(it.vouched()))
                {
                    Some((pose, vouched)) if vouched >= oldest => {
                        Update::Given((pose, stamp(vouched)))
                    }
                    Some(_) => Update::Unknown,
                    None => Update::Withdrawn,
                };
                frames.sample(
                    &self.places,
                    &Vec::from_iter(rows.map(update)),
                    [stamp(time), self.shown],
                    |index, error| {
                        notes.push(RelayNote::Unsendable(selection.label(level, index), error));
                    },
                );
            }
            Encoder::Scenes(scenes) => notes.extend(scenes.sample(level, now)),
            Encoder::Bridge(bridge) => bridge.sample(level, selection, (now, stamp), notes),
        }
    }

    /// Takes what the peer has sent back by `now`, which may be nothing, and shows `heard` each ping.
    /// `now` is on the clock of the level's steps, and is read after the bytes.
    ///
    /// The first call tells the peer that its pings will be answered. A request for a refresh or a
    /// snapshot is answered with the next sample: at most ten times a second, and for a thousand actors a second.
    pub fn hear(&mut self, bytes: &[u8], now: Instant, heard: impl FnMut(Ping)) {
        let can_answer = self.options.is_live && self.options.encoding != Encoding::Usot;
        let shown = self.clock.filter(|_| can_answer).map(|it| it.of_level(now.as_micros() as i64));
        match &mut self.encoder {
            Encoder::Scenes(scenes) => return scenes.hear(bytes),
            Encoder::Bridge(bridge) => {
                return self.has_news |= shown.is_some_and(|shown| bridge.hear(bytes, shown));
            }
            _ => {}
        }
        let listener = self.listener.get_or_insert_with(|| Listener::new(&self.options));
        listener.hear(bytes, now, shown, heard);
        self.has_news |= listener.is_owing();
    }

    /// Says what time of day it is `now`, for MAVLink's times. Call it after each update.
    pub fn keep_time_of_day(&mut self, now: Instant, since_1970: Duration) {
        if let (Encoder::Bridge(bridge), Some(clock)) = (&mut self.encoder, self.clock) {
            bridge.keep_time_of_day(clock.of_level(now.as_micros() as i64), since_1970);
        }
    }

    /// Starts again on a new connection, with every pose of the next sample that is not late.
    pub fn reconnect(&mut self) {
        self.encoder.reconnect();
        if let Some(seen) = &mut self.seen {
            seen.samples = 0;
        }
        self.thinning.restart();
        self.has_sent = false;
        self.is_midway = false;
        self.listener.iter_mut().for_each(Listener::reconnect);
        self.sent -= 1;
    }

    /// Whether an update has made something to send since this was last asked. Asking
    /// [`pending`](Drain::pending) instead would encode it, which is best left until the wire has room.
    pub const fn take_news(&mut self) -> bool {
        core::mem::replace(&mut self.has_news, false)
    }

    /// Whether actors were chosen, and the level has none of them.
    pub fn finds_no_actor(&self) -> bool {
        self.selection.finds_nobody()
    }

    /// What has been sent.
    pub fn stats(&self) -> RelayStats {
        self.encoder.stats()
    }

    /// What it was told.
    pub const fn options(&self) -> &RelayOptions {
        &self.options
    }
}

/// What is pending is the rest of one packet or frame. Answers go before poses.
impl Drain for Relay {
    fn pending(&mut self) -> &[u8] {
        if let (Some(listener), Some((run, _)), false) =
            (&mut self.listener, self.run, self.is_midway)
        {
            listener.make_answer(run, self.is_proved);
        }
        if self.listener.as_mut().is_some_and(Listener::is_answering) {
            return self.listener.as_mut().map_or(&[], |listener| listener.answers.pending());
        }
        // What was sampled for the last connection is old by now.
        if self.has_sent || self.is_reset { self.encoder.pending() } else { &[] }
    }

    fn drained(&mut self, len: usize) {
        if let Some(listener) = &mut self.listener
            && listener.is_answering()
        {
            listener.answers.drained(len);
        } else if len > 0 {
            self.is_midway = len < self.encoder.pending().len();
            self.encoder.drained(len);
        }
    }
}
