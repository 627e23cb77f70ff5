//! A publisher, a bad queue and a replica, checked against the plain scene. The fuzz targets run
//! the same checks.

use std::collections::{BTreeMap, VecDeque};

use arbitrary::{Result, Unstructured};
use sha2::{Digest, Sha256};
use usot_codec::io::{Drain, Fill};
use usot_codec::scene::*;
use usot_codec::time::Instant;

use crate::plain::{Named, Plain, SECRET, edit, named};

pub(crate) type Small = FixedLimits<14, 6, 8, 3>;
pub(crate) type SmallScene = FixedScene<14, 6, 8, 3>;
pub(crate) type SmallReplica = FixedReplica<14, 6, 8, 3, 2000>;
pub(crate) type SmallPublisher = FixedPublisher<14, 6, 8, 3, { transaction_bytes(Small::LIMITS) }>;

/// Never sees secrets, and has a blind spot that moves.
struct Squint(u8);

impl Viewer for Squint {
    fn sees(&self, _: Tile, record: &Record) -> bool {
        record.id.value < SECRET && record.id.value % 5 != u64::from(self.0)
    }

    fn sees_tile(&self, tile: Tile) -> bool {
        tile.x + 2 != i32::from(self.0)
    }

    fn priority(&self, tile: Tile) -> Priority {
        [Priority::Low, Priority::Normal, Priority::High][tile.x.unsigned_abs() as usize]
    }
}

/// What a renderer holds if it reads the scene only where it is told of a change.
#[derive(Debug, Default, PartialEq)]
struct Drawing {
    records: BTreeMap<u64, (Tile, Named)>,
    tiles: BTreeMap<Tile, (Vec<Surface>, Vec<RecordId>)>,
}

impl Drawing {
    fn note(&mut self, scene: &SmallScene, change: Change) {
        match change {
            Change::Removed(id) => assert_eq!(self.records.remove(&id.value).unwrap().1.0.id, id),
            Change::Added(id) | Change::Updated(id) => {
                let now = (scene.tile_of(id).unwrap(), named(scene, scene.record(id).unwrap()));
                let before = self.records.insert(id.value, now.clone());
                assert_eq!(before.is_none(), change == Change::Added(id));
                assert_ne!(before, Some(now));
            }
            Change::Tile(tile) => {
                let now = (
                    scene.surfaces(tile).collect(),
                    scene.records(tile).map(|record| record.id).collect(),
                );
                assert_ne!(self.tiles.insert(tile, now.clone()), Some(now));
                self.tiles.retain(|_, tile| *tile != Default::default());
            }
            _ => *self = Self::of(scene),
        }
    }

    fn of(scene: &SmallScene) -> Self {
        let mut drawing = Self::default();
        for tile in scene.tiles() {
            drawing.note(scene, Change::Tile(tile));
            scene.records(tile).for_each(|record| drawing.note(scene, Change::Added(record.id)));
        }
        drawing
    }
}

/// A replica, and a second publisher and replica that pass its scene on.
struct Consumer {
    replica: SmallReplica,
    drawing: Drawing,
    relay: SmallPublisher,
    far: SmallReplica,
}

impl Default for Consumer {
    fn default() -> Self {
        Self {
            replica: SmallReplica::new(),
            drawing: Drawing::default(),
            relay: SmallPublisher::new(PublisherOptions::new()),
            far: SmallReplica::new(),
        }
    }
}

impl Consumer {
    fn receive(&mut self, mut bytes: &[u8]) {
        while let Some(event) = self.replica.decode(&mut bytes) {
            if let Ok(Event::Commit(changes)) = event {
                changes.iter().for_each(|change| self.drawing.note(changes.scene(), change));
                assert_eq!(self.drawing, Drawing::of(changes.scene()));
            }
        }
        if let Some(scene) = self.replica.scene() {
            self.relay.tick(scene, &SeesAll, Instant::ZERO).unwrap();
            assert_eq!(deliver(&mut self.relay, &mut self.far), []);
            assert_eq!(self.far.scene(), Some(scene));
        }
    }
}

/// Gives the replica all of `bytes`, and returns the causes of its faults.
pub(crate) fn feed<S: SceneStorage, B: usot_codec::storage::Storage>(
    replica: &mut Replica<S, B>,
    mut bytes: &[u8],
) -> Vec<Cause> {
    let mut causes = Vec::new();
    while let Some(event) = replica.decode(&mut bytes) {
        causes.extend(event.err().map(|fault| fault.cause));
    }
    causes
}

pub(crate) fn take(machine: &mut impl Drain) -> Vec<u8> {
    let bytes = machine.pending().to_vec();
    machine.drained(bytes.len());
    bytes
}

pub(crate) fn deliver(publisher: &mut impl Drain, replica: &mut SmallReplica) -> Vec<Cause> {
    feed(replica, &take(publisher))
}

pub(crate) fn give(publisher: &mut impl Fill, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        publisher.fill_from(&mut bytes).unwrap();
    }
}

pub(crate) fn replica_follows(mut u: Unstructured<'_>) -> Result<()> {
    let (mut scene, mut publisher, mut consumer) =
        (SmallScene::new(), SmallPublisher::new(PublisherOptions::new()), Consumer::default());
    let (mut plain, mut viewer) = (Plain::of(&scene), Squint(9));
    let budget = *u.choose(&[0, 60, 300])?;
    publisher.set_options(
        PublisherOptions::new().with_tick_budget(budget).with_message_len(*u.choose(&[0, 1, 200])?),
    );
    publisher.connect(Session(1)).unwrap();
    consumer.relay.connect(Session(1)).unwrap();
    let (mut queue, mut all_sent, mut now) = (VecDeque::new(), Vec::new(), 0);
    let mut tick = |publisher: &mut SmallPublisher, scene: &SmallScene, viewer: &Squint| {
        now += 100;
        publisher.tick(scene, viewer, Instant::from_millis(now)).unwrap();
        assert!(budget == 0 || publisher.pending().len() <= budget);
    };

    while !u.is_empty() {
        match u.int_in_range(0..=39)? {
            0..=19 => edit(&mut u, &mut scene, &mut plain)?,
            20..=28 => {
                tick(&mut publisher, &scene, &viewer);
                let pending = publisher.pending();
                let taken = &pending[..pending.len().min(*u.choose(&[0, 30, 9999, 9999])?)];
                queue.extend(taken);
                all_sent.extend(taken);
                let len = taken.len();
                publisher.drained(len);
            }
            29..=35 => {
                let len = queue.len().min(*u.choose(&[50, 9999])?);
                consumer.receive(&queue.drain(..len).collect::<Vec<_>>());
                give(&mut publisher, &take(&mut consumer.replica));
            }
            36 | 37 => {
                viewer.0 = u.int_in_range(0..=9)?;
                if u.arbitrary()? { publisher.refilter() } else { publisher.reset_visibility() }
            }
            38 if queue.pop_front().is_some() => consumer.replica.invalidate(),
            _ if u.ratio(1, 3)? => {
                queue.clear();
                consumer.replica.finish();
                consumer.receive(&[]);
                publisher.connect(Session(u.int_in_range(1..=2)?)).unwrap();
            }
            _ => {}
        }
    }

    consumer.receive(queue.make_contiguous());
    for _ in 0..500 {
        give(&mut publisher, &take(&mut consumer.replica));
        tick(&mut publisher, &scene, &viewer);
        let bytes = take(&mut publisher);
        consumer.receive(&bytes);
        all_sent.extend(bytes);
        if publisher.is_idle() && consumer.replica.scene().is_some() {
            break;
        }
    }
    assert_eq!(Plain::of(consumer.replica.scene().unwrap()), plain.seen_by(&viewer));
    assert_eq!(consumer.replica.revision(), publisher.sent_revision());
    assert!(!all_sent.windows(6).any(|bytes| bytes == b"secret"));
    Ok(())
}

pub(crate) fn prop(scene: &mut SmallScene, value: u64) -> Record {
    Record::new(RecordId::new(value), Role::Prop, scene.intern("a:b".try_into().unwrap()).unwrap())
}

/// Records 1 to 3 in two tiles, and a replica that has them at revision 1 of session 1.
pub(crate) fn connected() -> (SmallScene, SmallPublisher, SmallReplica) {
    let (mut scene, mut publisher, mut replica) =
        (SmallScene::new(), SmallPublisher::new(PublisherOptions::new()), SmallReplica::new());
    for value in 1..=3 {
        let record = prop(&mut scene, value);
        scene.put(Tile::new(value as i32 / 3, 0, 0), record).unwrap();
    }
    publisher.connect(Session(1)).unwrap();
    publisher.tick(&scene, &SeesAll, Instant::ZERO).unwrap();
    assert_eq!(deliver(&mut publisher, &mut replica), []);
    (scene, publisher, replica)
}

/// Offers `input` as it is, and then as the counts and entries of a delta with a right digest.
pub(crate) fn any_entries_commit_or_change_nothing(input: &[u8]) {
    let mut streams = vec![input.to_vec()];
    if let [entries, records, body @ ..] = &input[..input.len().min(129)] {
        let (stamp, instance) = ([1u64, 2].map(u64::to_le_bytes).concat(), Instance::FIRST.id.0);
        let counts = [1, entries % 8, records % 4, body.len() as u8];
        let mut message = [&[0, 1], &stamp[..], &[1], &instance, &counts, body].concat();
        message.extend(Sha256::digest(&message));
        let mut framed = [0; 300];
        let len = frame::encode(&message, &mut framed).unwrap();
        streams.push(framed[..len].to_vec());
    }
    for bytes in streams {
        let (scene, _, replica) = connected();
        let mut consumer =
            Consumer { replica, drawing: Drawing::of(&scene), ..Consumer::default() };
        consumer.relay.connect(Session(1)).unwrap();
        let before = consumer.replica.stats().delivered_bytes;
        consumer.receive(&bytes);
        let (replica, stats) = (&consumer.replica, consumer.replica.stats());
        assert_eq!(
            stats.delivered_bytes + stats.discarded_bytes + replica.held() as u64,
            before + bytes.len() as u64
        );
        assert!(stats.commits > 1 || replica.last_committed() == Some(&scene));
    }
}
