//! The steps of a stream.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::time::Duration;

use usot_alloc::pose::{Absences, Doubt, Step};

use super::options::FollowOptions;
use super::steps::Steps;
use crate::io::Input;
use crate::peers::Summaries;
use crate::source::event::ReadEvent;
use crate::source::format::Format;
use crate::source::notice::Notice;
use crate::source::reader::Reader;
use crate::time::Instant;
use crate::transport::{Endpoint, Silence, Source};

/// After so many bytes of nothing but damage, a live sender may have changed its wire.
const STRANGE_BYTES: u64 = 1024;
const SOURCE_LACKS_KEY: &str =
    "the source has another key, or none; to give only an output a key, put ?key=FILE after it";

#[derive(Debug)]
pub(super) enum Bytes {
    Read(Source),
    Given(VecDeque<u8>),
}

impl Read for Bytes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Read(source) => source.read(buffer),
            Self::Given(bytes) if bytes.is_empty() => Err(ErrorKind::WouldBlock.into()),
            Self::Given(bytes) => bytes.read(buffer),
        }
    }
}

#[derive(Debug)]
pub(super) struct StreamFeed {
    pub(super) reader: Reader<Bytes>,
    pub(super) endpoint: Option<Endpoint>,
    pub(super) position: u64,
    pub(super) peers: Summaries,
    options: FollowOptions,
    takes_next_client: bool,
    is_reconnecting: bool,
    silence: Silence,
    has_scene: bool,
    has_told_of_key: bool,
    /// How many bytes had been discarded at the last sound event.
    sound_at: u64,
    /// Each with the offset of the input that it comes before.
    pub(super) notices: VecDeque<(u64, Notice)>,
    offset: u64,
}

impl StreamFeed {
    pub(super) fn new(mut source: Source, options: FollowOptions) -> Self {
        source.set_timeout(Some(Duration::ZERO));
        let endpoint = Some(source.endpoint().clone());
        let takes_next_client = options.takes_next_client && source.is_listening();
        Self { endpoint, takes_next_client, ..Self::of(Bytes::Read(source), options) }
    }

    pub(super) fn of_bytes(options: FollowOptions) -> Self {
        Self::of(Bytes::Given(VecDeque::new()), options)
    }

    fn of(bytes: Bytes, options: FollowOptions) -> Self {
        let mut reader = Reader::new(bytes).with_format(options.format);
        options.key.iter().for_each(|key| reader.set_key(key));
        Self {
            endpoint: None,
            peers: Summaries::default(),
            takes_next_client: false,
            is_reconnecting: false,
            reader,
            has_told_of_key: false,
            position: 0,
            options,
            silence: Silence::new(),
            has_scene: false,
            sound_at: 0,
            notices: VecDeque::new(),
            offset: 0,
        }
    }

    pub(super) fn receive(
        &mut self,
        bytes: &[u8],
        steps: &mut Steps,
        now: Instant,
    ) -> io::Result<()> {
        if let Bytes::Given(given) = self.reader.get_mut() {
            given.extend(bytes);
            self.position += bytes.len() as u64;
        }
        while matches!(self.reader.get_mut(), Bytes::Given(given) if !given.is_empty()) {
            self.read(steps, || now)?;
        }
        Ok(())
    }

    /// Reads once, which takes at most 10 ms. Says whether more can come.
    pub(super) fn read(
        &mut self,
        steps: &mut Steps,
        now: impl FnOnce() -> Instant,
    ) -> io::Result<bool> {
        let input = self.reader.fill();
        if self.reader.format() == Some(Format::Scene) {
            return Err(self.is_a_scene());
        }
        let arrival = self.options.is_live.then(now);
        self.take_events(steps, arrival);
        if let Bytes::Read(source) = self.reader.get_mut() {
            if std::mem::replace(&mut self.position, source.position()) == self.position {
                steps.timeline.pause();
            }
            self.notices
                .extend(self.silence.advice(source.endpoint()).map(|it| (0, Notice::Advice(it))));
        }
        if self.reader.needs_key() && !std::mem::replace(&mut self.has_told_of_key, true) {
            self.notices.push_back((0, Notice::NeedsKey));
        }
        let gate = self.reader.gate.as_ref();
        if gate.is_some_and(|gate| gate.explain_silence() == Doubt::WrongKey)
            && !std::mem::replace(&mut self.has_told_of_key, true)
        {
            self.notices.push_back((0, Notice::Advice(SOURCE_LACKS_KEY.into())));
        }
        let is_live = self.endpoint.as_ref().is_none_or(Endpoint::is_live);
        let is_strange = self.reader.discarded_bytes() - self.sound_at > STRANGE_BYTES
            && self.reader.gate.is_none();
        let is_reconnecting = self.options.is_live
            && matches!(self.reader.get_mut(), Bytes::Read(source) if source.is_reconnecting());
        if std::mem::replace(&mut self.is_reconnecting, is_reconnecting) && !is_reconnecting {
            self.notices.extend(self.endpoint.as_ref().map(|it| (0, Notice::Came(it.to_string()))));
        }
        match input {
            Ok(Input::Open) if is_strange && is_live && self.reader.format().is_some() => {
                self.reader.start_afresh();
                self.sound_at = self.reader.discarded_bytes();
            }
            Ok(Input::Open) => {}
            Ok(Input::Ended) if self.takes_next_client => self.await_next_peer(steps, arrival),
            Ok(Input::Ended) => return Ok(false),
            Err(error) => {
                let why =
                    format!("{error}{}", if is_reconnecting { "; waiting for it" } else { "" });
                let lost = self.endpoint.clone().map(|it| Notice::Lost(it, why));
                self.notices.extend(lost.map(|notice| (u64::MAX, notice)));
                if !is_reconnecting {
                    return Ok(false);
                }
                self.await_next_peer(steps, arrival);
            }
        }
        Ok(true)
    }

    fn await_next_peer(&mut self, steps: &mut Steps, arrival: Option<Instant>) {
        steps.push(Step::Reconnect, self.offset, arrival);
        steps.timeline.finish();
        self.silence = Silence::new();
    }

    fn take_events(&mut self, steps: &mut Steps, arrival: Option<Instant>) {
        let mut is_sound = None;
        while let Some(event) = self.reader.poll() {
            is_sound = Some(event.is_ok() || is_sound == Some(true));
            match event {
                Err(fault) => self.notices.push_back((fault.offset, Notice::Damaged(fault))),
                Ok(ReadEvent::Whole) => self.notices.push_back((self.offset + 1, Notice::Whole)),
                Ok(ReadEvent::Peers(json)) => self.peers.add(json),
                Ok(ReadEvent::Scene { .. }) => self.has_scene = true,
                Ok(_) => {}
            }
            let Some((mut step, offset)) = steps.step_of(event) else { continue };
            if let (Step::Packet(_, absences), Some(unpacker)) = (&mut step, self.reader.unpacker())
            {
                *absences = Absences::of(unpacker);
            }
            steps.push(step, offset, arrival);
            self.offset = offset;
        }
        if let Some(is_sound) = is_sound.or(self.reader.is_undecided().then_some(false)) {
            self.silence.heard(is_sound);
        }
        if is_sound == Some(true) {
            self.sound_at = self.reader.discarded_bytes();
        }
    }

    /// Settles what is held back. Says whether a link was left in doubt.
    pub(super) fn end(&mut self, steps: &mut Steps, now: Instant) -> io::Result<bool> {
        self.reader.release();
        self.take_events(steps, self.options.is_live.then_some(now));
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

    pub(super) fn source(&mut self) -> Option<&mut Source> {
        match self.reader.get_mut() {
            Bytes::Read(source) => Some(source),
            Bytes::Given(_) => None,
        }
    }

    fn is_a_scene(&self) -> io::Error {
        let source = self.endpoint.as_ref().map_or("the input".into(), Endpoint::to_string);
        let message = format!("{source} holds a scene, and no actors; read it with `usot scene`");
        io::Error::new(ErrorKind::InvalidData, message)
    }
}
