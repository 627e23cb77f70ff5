//! A relay's scene.

use super::options::{RelayNote, RelayOptions, RelayStats};
use crate::frame::Keyed;
use crate::io::{Drain, Fill};
use crate::link::{Deframer, Framer, Kind};
use crate::pose::level::Level;
use crate::pose::scene::LevelScene;
use crate::pose::selection::Selection;
use crate::scene::{InstanceId, Publisher, PublisherOptions, SeesAll, Session};
use crate::storage::Heap;
use crate::time::Instant;

type Frames = (Framer<Option<Keyed>>, Deframer<Option<Keyed>>);

fn frames(seal: Option<Keyed>) -> Frames {
    (Framer::sealed(seal), Deframer::sealed(seal))
}

#[derive(Debug)]
pub(super) struct Scenes {
    shown: LevelScene,
    publisher: Publisher<Heap>,
    session: Session,
    seal: Option<Keyed>,
    frames: Option<Frames>,
    /// The time of a sample that the publisher has yet to see. A scene has no age, so nothing is
    /// sent but for a new sample, not even an answer.
    unseen: Option<Instant>,
    /// How many actors that sample has moved.
    moves: u64,
    refresh: u16,
    since_snapshot: u16,
    owes_snapshot: bool,
    pub(super) stats: RelayStats,
}

impl Scenes {
    pub(super) fn new(options: &RelayOptions, seed: u128) -> Self {
        let room = options.scene_room;
        let publishing = PublisherOptions::new().with_message_len(room.message_len);
        Self {
            shown: LevelScene::new(
                InstanceId((seed | 1).to_be_bytes()),
                room,
                Selection::new(&options.actors),
            ),
            publisher: Publisher::new_in(Heap, room.limits, publishing)
                .expect("a room is within the limits"),
            session: Session(((seed >> 64) as u64 ^ seed as u64).max(1)),
            seal: options.seal(),
            frames: (options.frames_scene || options.key.is_some()).then(|| frames(options.seal())),
            unseen: None,
            moves: 0,
            refresh: options.refresh_samples(),
            since_snapshot: 0,
            owes_snapshot: true,
            stats: RelayStats::default(),
        }
    }

    pub(super) fn sample(&mut self, level: &Level, now: Instant) -> Option<RelayNote> {
        let before = self.shown.moves;
        let mut refused = self.shown.update(level, now).into_iter();
        self.moves = self.shown.moves - before;
        self.stats.folded += u64::from(self.unseen.replace(now).is_some());
        refused.next().map(|(first, cause)| RelayNote::LeftOut(first, refused.len(), cause))
    }

    pub(super) const fn refresh(&mut self) {
        self.owes_snapshot = true;
    }

    pub(super) fn reconnect(&mut self) {
        self.publisher.drained(usize::MAX);
        self.frames.iter_mut().for_each(|it| *it = frames(self.seal));
        self.unseen = None;
        self.owes_snapshot = true;
    }

    pub(super) fn hear(&mut self, mut bytes: &[u8]) {
        let mut give = |mut bytes: &[u8]| {
            while !bytes.is_empty() {
                let Ok(_) = self.publisher.fill_from(&mut bytes);
            }
        };
        let Some((_, deframer)) = &mut self.frames else { return give(bytes) };
        while let Some(frame) = deframer.decode(&mut bytes) {
            frame.iter().filter(|it| it.kind == Kind::SCENE).for_each(|it| give(it.payload));
        }
    }

    fn publish(&mut self, now: Instant) {
        let snapshots = self.publisher.stats().snapshots;
        self.since_snapshot = self.since_snapshot.saturating_add(1);
        if core::mem::take(&mut self.owes_snapshot)
            || (1..=self.since_snapshot).contains(&self.refresh)
        {
            self.publisher.connect(self.session).expect("the session is not 0");
        }
        self.publisher.tick(self.shown.scene(), &SeesAll, now).expect("both have the same limits");
        if self.publisher.stats().snapshots > snapshots {
            self.since_snapshot = 0;
        }
        self.stats.packets += 1;
        self.stats.records += self.moves;
    }
}

impl Drain for Scenes {
    fn pending(&mut self) -> &[u8] {
        let is_framing = self.frames.as_mut().is_some_and(|(it, _)| !it.pending().is_empty());
        if !is_framing
            && self.publisher.pending().is_empty()
            && let Some(now) = self.unseen.take()
        {
            self.publish(now);
        }
        let Some((framer, _)) = &mut self.frames else { return self.publisher.pending() };
        framer.carry(Kind::SCENE, &mut self.publisher).pending();
        framer.pending()
    }

    fn drained(&mut self, len: usize) {
        match &mut self.frames {
            Some((framer, _)) => framer.drained(len),
            None => self.publisher.drained(len),
        }
    }
}
