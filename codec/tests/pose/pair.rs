//! Senders and one receiver on the beacon, a millisecond at a time.

use std::time::Duration;

use usot_codec::pose::*;
use usot_codec::stream::ActorIndex;
use usot_codec::time::Instant;
use usot_testing::promise::sources::messages;

use crate::build::*;

/// The delay of a message that leaves at a time, or `None` if it is lost. Both are in milliseconds.
pub(crate) type Delay = Box<dyn FnMut(u64) -> Option<u64>>;

pub(crate) struct Path {
    pub(crate) delay: Delay,
    pub(crate) bytes: usize,
    flying: Vec<(u64, Vec<u8>)>,
}

impl Path {
    pub(crate) fn new(delay: impl FnMut(u64) -> Option<u64> + 'static) -> Self {
        Self { delay: Box::new(delay), bytes: 0, flying: Vec::new() }
    }

    fn send(&mut self, frames: &[Vec<u8>], now: u64) {
        for frame in frames {
            self.bytes += frame.len();
            self.flying.extend((self.delay)(now).map(|delay| (now + delay, frame.clone())));
        }
    }

    fn arrivals(&mut self, now: u64) -> Vec<u8> {
        self.flying.extract_if(.., |(due, _)| *due <= now).flat_map(|(_, frame)| frame).collect()
    }
}

/// Its one actor has the true time as x, and the tracker's run as y.
pub(crate) struct Tracker {
    pub(crate) sender: FixedSender<2>,
    /// Its clock in microseconds, at a true time in milliseconds.
    pub(crate) clock: Box<dyn Fn(u64) -> u64>,
    pub(crate) paths: Vec<Path>,
    pub(crate) way_back: Option<Path>,
    pub(crate) sets_poses: bool,
    run: u32,
}

impl Tracker {
    pub(crate) fn new(
        run: u32,
        name: &str,
        delay: impl FnMut(u64) -> Option<u64> + 'static,
    ) -> Self {
        let mut sender = FixedSender::new(SenderOptions::new().with_run(run));
        sender.add(name).unwrap();
        let (clock, paths) = (Box::new(|now| 1000 * now), vec![Path::new(delay)]);
        Self { sender, clock, paths, way_back: None, sets_poses: true, run }
    }

    pub(crate) fn with_way_back(self, delay: impl FnMut(u64) -> Option<u64> + 'static) -> Self {
        Self { way_back: Some(Path::new(delay)), ..self }
    }

    fn step(&mut self, now: u64) {
        let clock = Instant::from_micros((self.clock)(now));
        if let Some(way_back) = &mut self.way_back {
            self.sender.receive(&way_back.arrivals(now), clock);
        }
        if now.is_multiple_of(33) {
            if self.sets_poses {
                let mut pose = at(now as f64);
                pose.location[1] = self.run.into();
                self.sender.set(ActorIndex(0), &pose).unwrap();
            }
            self.sender.sample(clock);
        }
        let frames = messages(&mut self.sender);
        self.paths.iter_mut().for_each(|path| path.send(&frames, now));
    }
}

/// A pose that the receiver gave. Ages are in true milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Seen {
    pub(crate) run: u32,
    pub(crate) stated_age: f64,
    pub(crate) true_age: f64,
    pub(crate) is_proved: bool,
}

pub(crate) type Answers = Vec<Result<Seen, Doubt>>;

/// The receiver follows "head", and pings if any tracker has a way back.
pub(crate) struct Pair {
    pub(crate) trackers: Vec<Tracker>,
    pub(crate) receiver: FixedReceiver<Beacon, 2>,
    /// The receiver's clock in microseconds, at a true time in milliseconds.
    pub(crate) clock: Box<dyn Fn(u64) -> u64>,
    pub(crate) now: u64,
}

impl Pair {
    pub(crate) fn new(tracker: Tracker) -> Self {
        let mut receiver = FixedReceiver::new(Beacon::new());
        receiver.choose(["head"], Duration::from_millis(250)).unwrap();
        Self {
            trackers: vec![tracker],
            receiver,
            clock: Box::new(|now| 1000 * now + 7_000_000),
            now: 0,
        }
    }

    /// The receiver's answer in each of the next milliseconds.
    pub(crate) fn run(&mut self, millis: u64) -> Answers {
        (0..millis).map(|_| self.step()).collect()
    }

    fn step(&mut self) -> Result<Seen, Doubt> {
        let now = self.now;
        let clock = Instant::from_micros((self.clock)(now));
        self.now += 1;
        for tracker in &mut self.trackers {
            tracker.step(now);
            for path in &mut tracker.paths {
                self.receiver.receive(&path.arrivals(now), clock);
            }
        }
        let mut ways_back: Vec<_> =
            self.trackers.iter_mut().flat_map(|it| &mut it.way_back).collect();
        if !ways_back.is_empty() {
            let frames = messages(&mut self.receiver);
            ways_back.iter_mut().for_each(|path| path.send(&frames, now));
        }
        self.receiver.pose(0, clock).map(|reading| Seen {
            run: reading.location()[1].round() as u32,
            stated_age: reading.age().as_secs_f64() * 1e3,
            true_age: now as f64 - reading.location()[0].round(),
            is_proved: reading.is_proved(),
        })
    }
}

#[track_caller]
pub(crate) fn assert_all_poses(answers: &[Result<Seen, Doubt>]) {
    assert_eq!(answers.iter().enumerate().find(|(_, it)| it.is_err()), None);
    assert_no_age_is_understated(answers);
}

#[track_caller]
pub(crate) fn assert_all_doubt(answers: &[Result<Seen, Doubt>], doubt: Doubt) {
    assert_eq!(answers.iter().enumerate().find(|(_, it)| **it != Err(doubt)), None);
}

#[track_caller]
pub(crate) fn assert_no_age_is_understated(answers: &[Result<Seen, Doubt>]) {
    assert_eq!(answers.iter().flatten().find(|it| it.stated_age < it.true_age - 1.0), None);
}
