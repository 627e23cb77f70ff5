//! What a source holds: its length, its actors, and where it is not whole.
//!
//! ```
//! use std::time::Duration;
//! use usot_std::info::Summary;
//! use usot_std::pose::{Level, Timed};
//! use usot_std::stream::{ActorIndex, Header, PacketBuf, Pose, Record};
//! use usot_std::time::Instant;
//!
//! let (mut level, mut summary) = (Level::new(), Summary::new());
//! for second in 0..3 {
//!     let pose = Pose { location: [150.0 * second as f64, 0.0, 0.0], ..Pose::default() };
//!     let moved = [Record::new(ActorIndex(0), pose)];
//!     let packet = PacketBuf::new(&Header { sequence: second, ..Header::default() }, &moved)?;
//!     level.take(&Timed::new(packet.into(), Instant::from_millis(1000 * second)))?;
//!     summary.add(&level, Duration::from_secs(second));
//! }
//! let actor = summary.actors().next().unwrap();
//! assert_eq!((summary.length().as_secs(), actor.samples, actor.top_speed), (2, 3, 150.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg_attr(not(feature = "export"), expect(dead_code, reason = "some of it is for exports"))]
pub(crate) mod members;

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use usot_alloc::pose::{Actor, Level};
use usot_alloc::stream::{ActorIndex, Status};

use self::members::{MemberChange, Members, Move, entry};

/// A longer time with no packet is a gap. The editor sends at least one a second.
const LONGEST_STEP: Duration = Duration::from_millis(1500);
/// How many periods of one kind are kept.
const LISTED: usize = 100;

/// Stretches of time, from the start of the source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Periods {
    /// How many there are.
    pub count: u64,
    /// How long they are together.
    pub total: Duration,
    /// The first hundred.
    pub first: Vec<Range<Duration>>,
}

impl Periods {
    fn add(&mut self, period: Range<Duration>) {
        self.count += 1;
        self.total += period.end - period.start;
        if self.first.len() < LISTED {
            self.first.push(period);
        }
    }
}

/// What a source says of one actor. Lengths are in centimetres, along Unreal's axes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActorSummary<'a> {
    /// Its durable id and its label, if the source has names. A stream's name is both.
    pub names: Option<(&'a str, &'a str)>,
    /// What the latest catalog that had it says of it.
    pub actor: Option<&'a Actor>,
    /// Its index at its last sample.
    pub index: ActorIndex,
    /// How many poses it has had.
    pub samples: u64,
    /// The times of the first and the last of them.
    pub sampled: Range<Duration>,
    /// How often it came back after a time in which its pose was not known.
    pub absences: u64,
    /// The least of each coordinate.
    pub least: [f64; 3],
    /// The most of each.
    pub most: [f64; 3],
    /// From one sample to the next, in a second. A jump that the source tells of does not count.
    pub top_speed: f64,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    samples: u64,
    absences: u32,
    index: ActorIndex,
    first: f64,
    last: f64,
    /// The sender's clock at the last sample, in seconds. NaN if that came with a catalog.
    clock: f64,
    location: [f64; 3],
    least: [f64; 3],
    most: [f64; 3],
    top_speed_squared: f64,
}

impl Tally {
    #[inline]
    fn add(&mut self, sample: &Move, time: f64, clock: f64) {
        let location = sample.pose.location;
        if sample.has_travelled {
            // Packets can arrive in a burst, and a producer's clock can stand still.
            let step = (time - self.last).max(clock - self.clock);
            let squared: f64 =
                (0..3).map(|axis| (location[axis] - self.location[axis]).powi(2)).sum();
            if squared > self.top_speed_squared * step * step && step > 0.0 {
                self.top_speed_squared = squared / (step * step);
            }
        } else if self.samples == 0 {
            self.first = time;
            (self.least, self.most) = (location, location);
        } else if !sample.is_continuous {
            self.absences = self.absences.saturating_add(1);
        }
        for ((least, most), cm) in self.least.iter_mut().zip(&mut self.most).zip(location) {
            *least = if cm < *least { cm } else { *least };
            *most = if cm > *most { cm } else { *most };
        }
        self.samples += 1;
        self.index = sample.index;
        self.last = time;
        self.clock = clock;
        self.location = location;
    }
}

/// Sums a source up, in memory that grows only with its actors.
#[derive(Default)]
pub struct Summary {
    members: Members,
    tallies: Vec<Tally>,
    length: Duration,
    packets: u64,
    last_packet: Option<Duration>,
    stale_since: Option<Duration>,
    stale: Periods,
    gaps: Periods,
}

impl Summary {
    /// A summary of nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the step that has left `level` as it is, `time` after the start of the source.
    pub fn add(&mut self, level: &Level, time: Duration) {
        let time = time.max(self.length);
        self.length = time;
        if level.status() == Status::Stale {
            self.stale_since.get_or_insert(time);
        } else if let Some(since) = self.stale_since.take() {
            self.stale.add(since..time);
        }
        let packets = level.stats().packets;
        if packets != std::mem::replace(&mut self.packets, packets)
            && let Some(before) = self.last_packet.replace(time)
            && time - before > LONGEST_STEP
        {
            self.gaps.add(before..time);
        }
        let (seconds, clock) = (time.as_secs_f64(), level.sender_clock().unwrap_or(f64::NAN) / 1e3);
        self.members.update(
            level,
            |_| true,
            |change| {
                if let MemberChange::Moved(sample) = change {
                    entry(&mut self.tallies, sample.member).add(&sample, seconds, clock);
                }
            },
        );
    }

    /// The time of the last step.
    pub fn length(&self) -> Duration {
        self.length
    }

    /// Packets in a second, outside the [gaps](Self::gaps) if there is any such time.
    pub fn rate(&self) -> Option<f64> {
        let steps = self.packets.saturating_sub(1);
        let between = (steps.saturating_sub(self.gaps.count), self.length - self.gaps.total);
        let usable = |(steps, time): &(u64, Duration)| *steps > 0 && !time.is_zero();
        let (steps, time) = [between, (steps, self.length)].into_iter().find(usable)?;
        Some(steps as f64 / time.as_secs_f64())
    }

    /// When the level was stale.
    pub fn stale_periods(&self) -> Periods {
        let mut stale = self.stale.clone();
        self.stale_since.into_iter().for_each(|since| stale.add(since..self.length));
        stale
    }

    /// Where more than one and a half seconds lie between two packets.
    pub fn gaps(&self) -> &Periods {
        &self.gaps
    }

    /// Every actor that has had a pose, in the order of their first.
    pub fn actors(&self) -> impl ExactSizeIterator<Item = ActorSummary<'_>> {
        let time = |seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        self.tallies.iter().zip(&self.members.identities).map(move |(tally, who)| ActorSummary {
            names: who.name.as_deref().map(|name| (who.key.as_str(), name)),
            actor: who.actor.as_ref(),
            index: tally.index,
            samples: tally.samples,
            sampled: time(tally.first)..time(tally.last),
            absences: tally.absences.into(),
            least: tally.least,
            most: tally.most,
            top_speed: tally.top_speed_squared.sqrt(),
        })
    }
}

impl fmt::Debug for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Summary").field("length", &self.length).finish_non_exhaustive()
    }
}
