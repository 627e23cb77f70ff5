//! Any source, as a level that is kept current.

#[cfg(feature = "editor")]
mod editor;
mod news;
mod options;
mod pace;
mod pings;
mod steps;
mod stream;

use std::io;
use std::mem::replace;
use std::time::{Duration, SystemTime};

use usot_alloc::pose::{Level, Step, Timed};

pub use self::options::FollowOptions;

pub(crate) use self::pace::Pace;

use self::news::News;
use self::pace::Flow;
use self::pings::Pings;
use self::steps::Steps;
use self::stream::StreamFeed;
use super::notice::Notice;
use crate::frame::Key;
use crate::io::Drain;
use crate::peers::PeerSummary;
use crate::source::format::Format;
use crate::transport::connection::TICK;
use crate::transport::{Endpoint, OpenError, Source};
use usot_alloc::time::Instant;

/// Between two laps, so that a recording of one packet is no flood.
const LAP_PAUSE: Duration = Duration::from_millis(17);
/// Before that a lap's last pose holds as long as the one before it did, up to this.
const LONGEST_HOLD: Duration = Duration::from_millis(100);

/// What a [`Follower`] has next.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// The level has taken this step.
    Step(Timed),
    /// Something to tell a person.
    Notice(Notice),
    /// All that has come has been given. It is the time to flush, to ask for poses, or to stop.
    Idle,
}

#[derive(Debug)]
enum Feed {
    Stream(Box<StreamFeed>),
    #[cfg(feature = "editor")]
    Editor(editor::EditorFeed),
}

/// Keeps a [`Level`] current from an editor, a stream on any wire, or a recording.
///
/// Call [`advance`](Self::advance) in a loop; it never waits for more than about 10 ms. Ask the
/// [`level`](Self::level) for poses at [`now`](Self::now). To pass them on, give it to a
/// [`Hub`](crate::pose::Hub).
///
/// ```no_run
/// use usot_std::pose::Follower;
///
/// let mut follower = Follower::open(&"udp-listen://:7400".parse()?)?;
/// follower.level_mut().choose(["head"]);
/// while follower.advance()?.is_some() {
///     match follower.level().pose("head", follower.now()) {
///         Ok(head) => println!("{}, {:?} old", head.pose(), head.age()),
///         Err(doubt) => println!("{doubt}"),
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Follower {
    feed: Feed,
    options: FollowOptions,
    steps: Steps,
    level: Level,
    pace: Pace,
    started: SystemTime,
    news: News,
    /// A step that is waiting for its time.
    due: Option<Timed>,
    /// The time at which this lap began, and that of the last step passed over in it.
    lap_began: Instant,
    passed_over: Option<Instant>,
    latest: Instant,
    /// From the time before that.
    interval: Duration,
    has_given: bool,
    pings: Pings,
    /// The caller of a follower of bytes takes its pings.
    is_drained: bool,
    is_idle: bool,
    progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Reading,
    /// The input is over, and what it held is being given. Then a link may be left in doubt.
    Ending {
        is_in_doubt: bool,
    },
    Ended,
}

impl Follower {
    /// Follows a stream [in real time](FollowOptions::in_real_time).
    pub fn open(endpoint: &Endpoint) -> Result<Self, OpenError> {
        Ok(Self::of_source(Source::open(endpoint)?, FollowOptions::in_real_time(endpoint)))
    }

    /// Follows a stream in any way.
    pub fn of_source(source: Source, mut options: FollowOptions) -> Self {
        // With a key, only pings tell a capture from a sender.
        options.is_live |=
            source.endpoint().is_live() && (!options.is_conversion || options.key.is_some());
        Self::new(
            Pace::new(options.speed),
            Feed::Stream(Box::new(StreamFeed::new(source, options))),
            options,
        )
    }

    /// Follows a live stream that comes by a transport of your own. Give it the bytes and the time
    /// through [`receive`](Self::receive). It reads no clock, and never waits. Where there is a way
    /// back, send it what [`Drain`] gives.
    pub fn of_bytes() -> Self {
        let options = FollowOptions { is_live: true, ..FollowOptions::default() };
        let feed = Feed::Stream(Box::new(StreamFeed::of_bytes(options)));
        let mut follower = Self::new(Pace::new(None), feed, options);
        follower.pace.flow = Flow::Given(Instant::ZERO);
        follower
    }

    /// Gives a follower [of bytes](Self::of_bytes) those that came at `now`, if any. Then
    /// [`advance`](Self::advance) it until it is [idle](Event::Idle). Any other ignores this.
    pub fn receive(&mut self, bytes: &[u8], now: Instant) -> io::Result<()> {
        let Flow::Given(time) = &mut self.pace.flow else { return Ok(()) };
        *time = now;
        self.is_idle = false;
        self.through_gate(|follower| match &mut follower.feed {
            Feed::Stream(feed) => feed.receive(bytes, &mut follower.steps, now),
            #[cfg(feature = "editor")]
            Feed::Editor(_) => Ok(()),
        })
    }

    /// Observes an editor. Dropping the follower stops the observation.
    #[cfg(feature = "editor")]
    pub fn of_editor(
        editor: crate::editor::Editor,
        options: crate::editor::ObservationOptions,
    ) -> Self {
        // The observer's clock starts right after this one.
        let pace = Pace::new(None);
        let feed = Feed::Editor(editor::EditorFeed::new(editor, options));
        Self::new(pace, feed, FollowOptions { is_live: true, ..FollowOptions::default() })
    }

    fn new(mut pace: Pace, feed: Feed, options: FollowOptions) -> Self {
        let mut level = Level::new();
        level.set_timing(options.timing);
        level.set_seed(crate::system::random::fresh_number() as u32);
        pace.flow = if options.is_live { Flow::Live } else { Flow::Stepwise };
        let mut follower = Self {
            feed,
            options,
            steps: Steps::default(),
            level,
            pace,
            started: SystemTime::now(),
            news: News::default(),
            due: None,
            lap_began: Instant::ZERO,
            passed_over: None,
            latest: Instant::ZERO,
            interval: Duration::ZERO,
            has_given: false,
            pings: Pings::new(None),
            is_drained: false,
            is_idle: false,
            progress: Progress::Reading,
        };
        options.key.iter().for_each(|key| follower.set_key(key));
        follower
    }

    /// Sets the [`key`](FollowOptions::key) of a stream. Call it before the first step.
    pub fn set_key(&mut self, key: &Key) {
        self.options.key = Some(*key);
        self.pings = Pings::new(Some(key));
        if self.endpoint().is_some_and(|it| !it.is_live() || !self.options.is_live) {
            self.level.set_timing(self.options.timing.one_way());
        }
        self.stream_mut().into_iter().for_each(|feed| feed.reader.set_key(key));
    }

    /// The next event, or `None` once the source has ended. It fails if the source holds no actors,
    /// or cannot be opened again for another lap.
    pub fn advance(&mut self) -> io::Result<Option<Event>> {
        loop {
            if let Some(notice) = self.news.notices.pop_front() {
                return Ok(Some(Event::Notice(notice)));
            }
            self.due = self.due.take().or_else(|| self.steps.pop(self.options.is_live));
            if let Some(notice) = self.notice_before(self.due.as_ref().map(|timed| timed.offset)) {
                return Ok(Some(Event::Notice(notice)));
            }
            let wait = match self.due.take() {
                Some(timed) => match self.give(timed) {
                    Ok(Some(timed)) => return Ok(Some(Event::Step(timed))),
                    Ok(None) => continue,
                    Err(wait) => Some(wait),
                },
                None => None,
            };
            // Each wait has an idle event on either side, unless it ends in another event.
            if !replace(&mut self.is_idle, true) {
                return Ok(Some(Event::Idle));
            }
            self.is_idle = false;
            match (wait, self.progress) {
                (Some(wait), _) => std::thread::sleep(wait.min(TICK)),
                (None, Progress::Reading) => self.through_gate(Self::read)?,
                (None, Progress::Ending { is_in_doubt }) => self.end_lap(is_in_doubt)?,
                (None, Progress::Ended) => {
                    self.is_idle = true;
                    return Ok(None);
                }
            }
        }
    }

    /// Stops reading, and releases an editor. [`advance`](Self::advance) then gives what was held back, and ends.
    pub fn stop(&mut self) -> io::Result<()> {
        self.options.is_looping = false;
        if self.pace.is_paced() {
            self.cut_off();
            self.progress = Progress::Ended;
        }
        self.end_input()
    }

    /// A stream's notices keep their places among its steps.
    fn notice_before(&mut self, offset: Option<u64>) -> Option<Notice> {
        let notices = &mut self.stream_mut()?.notices;
        notices.front().filter(|(at, _)| offset.is_none_or(|offset| *at <= offset))?;
        notices.pop_front().map(|(_, notice)| notice)
    }

    fn stream_mut(&mut self) -> Option<&mut StreamFeed> {
        match &mut self.feed {
            Feed::Stream(feed) => Some(feed),
            #[cfg(feature = "editor")]
            Feed::Editor(_) => None,
        }
    }

    /// Drops all that has been read and not given.
    fn cut_off(&mut self) {
        self.due = None;
        self.steps.live.clear();
        self.steps.timeline = Default::default();
        if let Some(feed) = self.stream_mut() {
            feed.notices.clear();
        }
    }

    /// With a key, the gate must know of our pings before a read, and may call for one after it.
    fn through_gate(&mut self, read: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        let now = self.now();
        if let Feed::Stream(feed) = &mut self.feed
            && let Some(gate) = &mut feed.reader.gate
        {
            gate.set_context(self.level.context(now));
        }
        read(self)?;
        let now = self.now();
        if let Feed::Stream(feed) = &mut self.feed
            && let Some(gate) = feed.reader.gate.as_mut().filter(|_| self.options.is_live)
        {
            let heard = std::mem::take(&mut gate.heard);
            self.level.set_keyed(gate.explain_silence());
            feed.source().into_iter().for_each(|source| self.pings.mind_client(heard, now, source));
            self.pings.ping_keyed(heard, &mut self.level, now, feed.source());
        }
        Ok(())
    }

    fn read(&mut self) -> io::Result<()> {
        let is_open = match &mut self.feed {
            Feed::Stream(feed) => feed.read(&mut self.steps, || self.pace.arrival())?,
            #[cfg(feature = "editor")]
            Feed::Editor(feed) => {
                feed.look_for(self.level.chosen());
                feed.mind_lateness(self.level.doubt(self.pace.now()), self.pace.now());
                feed.read(&mut self.steps, &mut self.news.notices)
            }
        };
        if self.steps.recorded.is_some() && matches!(self.pace.flow, Flow::Live) {
            self.pace.flow = Flow::LiveRecording;
        }
        if is_open { Ok(()) } else { self.end_input() }
    }

    fn end_input(&mut self) -> io::Result<()> {
        if self.progress == Progress::Reading {
            let now = self.now();
            let is_in_doubt = match &mut self.feed {
                Feed::Stream(feed) => feed.end(&mut self.steps, now)?,
                #[cfg(feature = "editor")]
                Feed::Editor(feed) => {
                    feed.observer.stop();
                    false
                }
            };
            self.progress = Progress::Ending { is_in_doubt };
        }
        Ok(())
    }

    fn end_lap(&mut self, is_in_doubt: bool) -> io::Result<()> {
        self.progress = Progress::Ended;
        if is_in_doubt {
            self.level.invalidate();
        }
        if let (Some(end), false) = (self.passed_over, self.has_given) {
            self.news.notices.push_back(Notice::TooShort(end.duration_since(self.lap_began)));
        }
        let Some(endpoint) = self.endpoint().filter(|_| self.options.is_looping && self.has_given)
        else {
            return Ok(());
        };
        let source = Source::open(endpoint).map_err(io::Error::other)?;
        self.feed = Feed::Stream(Box::new(StreamFeed::new(source, self.options)));
        self.steps = Steps::default();
        self.progress = Progress::Reading;
        self.lap_began = self.latest
            + self.interval.min(LONGEST_HOLD)
            + LAP_PAUSE.mul_f64(self.options.speed.unwrap_or(1.0).min(1e6));
        if !self.pace.is_paced() {
            std::thread::sleep(LAP_PAUSE);
        }
        self.due = Some(Timed::new(Step::Lap, Instant::ZERO));
        Ok(())
    }

    /// Gives the step if it is in the range and its time has come, or else says how long that takes.
    fn give(&mut self, timed: Timed) -> Result<Option<Timed>, Duration> {
        let in_lap = timed.time.duration_since(Instant::ZERO);
        let (time, is_lap) = (self.lap_began + in_lap, matches!(timed.step, Step::Lap));
        if self.options.to.is_some_and(|to| in_lap > to) {
            self.cut_off();
            self.progress = Progress::Ending { is_in_doubt: false };
            if self.passed_over.is_none() {
                return Ok(None);
            }
        } else if in_lap < self.options.from && !is_lap {
            self.take(&timed.in_lap(self.lap_began));
            self.passed_over = Some(time);
            return Ok(None);
        }
        if let Some(time) = self.passed_over.take() {
            self.pace.set(self.lap_began + self.options.from);
            self.due = Some(timed);
            self.has_given = true;
            return Ok(Some(Timed::new(Step::Opening, time)));
        }
        let wait = self.pace.wait_for(time);
        if !wait.is_zero() {
            self.due = Some(timed);
            return Err(wait);
        }
        let timed = timed.in_lap(self.lap_began);
        if time > self.latest {
            self.interval = time.duration_since(self.latest);
        }
        self.latest = time;
        self.has_given = true;
        self.is_idle = false;
        self.take(&timed);
        Ok(Some(timed))
    }

    fn take(&mut self, timed: &Timed) {
        let foreign_frames = self.level.stats().foreign_frames;
        let refusal = self.level.take(timed).err();
        // On UDP a ping goes to whoever was read last.
        let is_followed = self.level.stats().foreign_frames == foreign_frames;
        if is_followed
            && matches!(timed.step, Step::Poses(_) | Step::Packet(..))
            && self.has_way_back()
            && self.options.key.is_none()
            && let Feed::Stream(feed) = &mut self.feed
        {
            self.pings.ping(&mut self.level, self.pace.now(), feed.source());
        }
        self.news.note(timed, refusal, &self.level);
    }

    fn has_way_back(&self) -> bool {
        let is_taken = self.endpoint().map_or(self.is_drained, Endpoint::is_live);
        is_taken
            && self.options.is_live
            && matches!(self.format(), Some(Format::Beacon | Format::Link))
    }

    /// Where every actor is.
    pub const fn level(&self) -> &Level {
        &self.level
    }

    /// For its patience, its smoothing and its choice of actors.
    pub const fn level_mut(&mut self) -> &mut Level {
        &mut self.level
    }

    /// The time, on the clock of the steps. In a file that is not paced, it is that of the last one.
    pub fn now(&self) -> Instant {
        self.pace.now()
    }

    /// When the time of the steps was 0, if the source is a recording.
    pub fn recorded_start(&self) -> Option<SystemTime> {
        self.steps.recorded.map(|(first, _)| first)
    }

    /// A step's time on the wall's clock. Setting that clock while following changes nothing.
    pub fn wall_time(&self, time: Instant) -> SystemTime {
        let start = self.recorded_start().unwrap_or(self.started);
        start.checked_add(self.steps.exact(time)).unwrap_or(start)
    }

    fn stream(&self) -> Option<&StreamFeed> {
        match &self.feed {
            Feed::Stream(feed) => Some(feed),
            #[cfg(feature = "editor")]
            Feed::Editor(_) => None,
        }
    }

    /// What is read, unless it is an editor or bytes that are given.
    pub fn endpoint(&self) -> Option<&Endpoint> {
        self.stream()?.endpoint.as_ref()
    }

    /// The stream's format, once that is known.
    pub fn format(&self) -> Option<Format> {
        self.stream()?.reader.format()
    }

    /// How many bytes of a stream have been read.
    pub fn position(&self) -> u64 {
        self.stream().map_or(0, |feed| feed.position)
    }

    /// How many of them belonged to nothing sound.
    pub fn discarded_bytes(&self) -> u64 {
        match &self.feed {
            Feed::Stream(feed) => feed.reader.discarded_bytes(),
            #[cfg(feature = "editor")]
            Feed::Editor(feed) => feed.observer.stats().discarded_bytes,
        }
    }

    /// What a recording has said so far of the peers of the relay that made it.
    pub fn recorded_peers(&self) -> impl Iterator<Item = &PeerSummary> {
        self.stream().into_iter().flat_map(|feed| feed.peers.iter())
    }

    /// What the observation is doing, and the editor itself, if the source is one.
    #[cfg(feature = "editor")]
    pub const fn observer(&self) -> Option<&crate::editor::Observer> {
        if let Feed::Editor(feed) = &self.feed { Some(&feed.observer) } else { None }
    }

    /// It tells [`now`](Self::now) on another thread.
    pub(crate) const fn pace(&self) -> Pace {
        self.pace
    }

    pub(crate) const fn options(&self) -> &FollowOptions {
        &self.options
    }

    /// Goes on from the latest step, after a wait that was not the source's.
    pub(crate) fn resume(&mut self) {
        self.pace.resume();
    }
}

/// The pings of a follower [of bytes](Self::of_bytes). Any other sends its own.
impl Drain for Follower {
    fn pending(&mut self) -> &[u8] {
        self.is_drained = true;
        self.pings.pending()
    }

    fn drained(&mut self, len: usize) {
        self.pings.drained(len);
    }
}
