//! The steps of a stream.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::time::Duration;

use usot_alloc::pose::Step;

use super::options::FollowOptions;
use crate::io::Input;
use crate::source::event::ReadEvent;
use crate::source::format::Format;
use crate::source::notice::Notice;
use crate::source::reader::Reader;
use crate::source::steps::Steps;
use crate::system::Clock;
use crate::transport::{Endpoint, Silence, Source};

/// After so many bytes of nothing but damage, a live sender may have changed its wire.
const STRANGE_BYTES: u64 = 1024;

#[derive(Debug)]
pub(super) struct StreamFeed {
    pub(super) reader: Reader<Source>,
    pub(super) endpoint: Endpoint,
    pub(super) position: u64,
    options: FollowOptions,
    takes_next_client: bool,
    silence: Silence,
    has_scene: bool,
    /// How many bytes had been discarded at the last sound event.
    sound_at: u64,
    /// Each with the offset of the input that it comes before.
    pub(super) notices: VecDeque<(u64, Notice)>,
    offset: u64,
}

impl StreamFeed {
    pub(super) fn new(mut source: Source, options: FollowOptions) -> Self {
        source.set_timeout(Some(Duration::ZERO));
        Self {
            endpoint: source.endpoint().clone(),
            takes_next_client: options.takes_next_client && source.is_listening(),
            reader: Reader::new(source).with_format(options.format),
            position: 0,
            options,
            silence: Silence::new(),
            has_scene: false,
            sound_at: 0,
            notices: VecDeque::new(),
            offset: 0,
        }
    }

    /// Reads once, which takes at most 10 ms. Says whether more can come.
    pub(super) fn read(&mut self, steps: &mut Steps, clock: Clock) -> io::Result<bool> {
        let input = self.reader.fill();
        if self.reader.format() == Some(Format::Scene) {
            return Err(self.is_a_scene());
        }
        self.take_events(steps, clock);
        let position = self.reader.get_mut().position();
        if std::mem::replace(&mut self.position, position) == position {
            steps.timeline.pause();
        }
        self.notices.extend(self.silence.advice(&self.endpoint).map(|it| (0, Notice::Advice(it))));
        let is_strange = self.reader.discarded_bytes() - self.sound_at > STRANGE_BYTES;
        match input {
            Ok(Input::Open)
                if is_strange && self.endpoint.is_live() && self.reader.format().is_some() =>
            {
                self.reader.start_afresh();
                self.sound_at = self.reader.discarded_bytes();
            }
            Ok(Input::Open) => {}
            Ok(Input::Ended) if self.takes_next_client => {
                steps.timeline.finish();
                self.silence = Silence::new();
            }
            Ok(Input::Ended) => return Ok(false),
            Err(error) => {
                self.notices
                    .push_back((u64::MAX, Notice::Lost(self.endpoint.clone(), error.to_string())));
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn take_events(&mut self, steps: &mut Steps, clock: Clock) {
        let (arrival, mut is_sound) = (self.options.is_live.then(|| clock.now()), None);
        while let Some(event) = self.reader.poll() {
            is_sound = Some(event.is_ok() || is_sound == Some(true));
            match event {
                Err(fault) => self.notices.push_back((fault.offset, Notice::Damaged(fault))),
                Ok(ReadEvent::Whole) => self.notices.push_back((self.offset + 1, Notice::Whole)),
                Ok(ReadEvent::Scene { .. }) => self.has_scene = true,
                Ok(_) => {}
            }
            let Some((step, offset)) = steps.step_of(event) else { continue };
            if let (Step::Packet(_), Some(unpacker)) = (&step, self.reader.unpacker()) {
                let doubted: Box<[_]> = unpacker.doubted().collect();
                if !doubted.is_empty() {
                    steps.push(Step::Doubted(doubted), offset, arrival);
                }
            }
            steps.push(step, offset, arrival);
            self.offset = offset;
        }
        is_sound
            .or(self.reader.is_undecided().then_some(false))
            .into_iter()
            .for_each(|it| self.silence.heard(it));
        if is_sound == Some(true) {
            self.sound_at = self.reader.discarded_bytes();
        }
    }

    /// Settles what is held back. Says whether a link was left in doubt.
    pub(super) fn end(&mut self, steps: &mut Steps, clock: Clock) -> io::Result<bool> {
        self.reader.release();
        self.take_events(steps, clock);
        steps.timeline.finish();
        let broken = self.reader.unpacker().filter(|unpacker| !unpacker.is_whole());
        if let Some(unpacker) = broken {
            let (stats, doubted) = (unpacker.stats(), unpacker.doubted().collect::<Vec<_>>());
            if self.has_scene && stats == &Default::default() {
                return Err(self.is_a_scene());
            } else if stats.unused_bytes > 0 || stats.withheld > 0 || !doubted.is_empty() {
                self.notices.push_back((u64::MAX, Notice::LeftInDoubt(doubted)));
            }
        }
        let discarded = self.reader.discarded_bytes();
        self.notices.extend((discarded > 0).then_some((u64::MAX, Notice::Discarded(discarded))));
        Ok(broken.is_some())
    }

    fn is_a_scene(&self) -> io::Error {
        let message =
            format!("{} holds a scene, and no actors; read it with `usot scene`", self.endpoint);
        io::Error::new(ErrorKind::InvalidData, message)
    }
}
