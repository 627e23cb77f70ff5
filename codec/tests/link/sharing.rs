//! Motion and a scene on one wire.

use usot_codec::io::{Drain, Fill};
use usot_codec::link::{Deframer, Event, FixedPacker, FixedUnpacker, Framer, Kind, PackerOptions};
use usot_codec::scene::*;
use usot_codec::stream::Packet;
use usot_codec::time::Instant;
use usot_testing::link::build::pieces;
use usot_testing::link::level::Level;

const GUARD: RecordId = RecordId::new(1);

#[test]
fn a_loss_of_one_kind_leaves_the_other_alone_and_a_back_channel_heals_both() {
    let (mut scene, mut level) = (FixedScene::<8, 8, 8, 8>::new(), Level::new(1, 8));
    let guard = scene.intern("keep:guard".try_into().unwrap()).unwrap();
    let guard = Record::new(GUARD, Role::Character, guard);
    let mut publisher = FixedPublisher::<8, 8, 8, 8, 4096>::new(PublisherOptions::new());
    let (mut packer, mut framer) = (FixedPacker::<8>::new(PackerOptions::new()), Framer::new());
    let mut back_deframer = Deframer::new();
    publisher.connect(Session(1)).unwrap();

    let mut replica = FixedReplica::<8, 8, 8, 8, 4096>::new();
    let (mut unpacker, mut back_framer) = (FixedUnpacker::<8>::new(), Framer::new());
    let (mut without_packet, mut without_guard) = (Vec::new(), Vec::new());
    for tick in 0..20u8 {
        scene.put(Tile::new(tick.into(), 0, 0), guard).unwrap();
        let now = Instant::from_millis(u64::from(tick) * 1000);
        publisher.tick(&scene, &|_: Tile, _: &Record| true, now).unwrap();
        let mut motion =
            pieces(packer.pack(&Packet::parse(&level.next_packet()).unwrap())).concat();
        let mut messages = pieces(framer.carry(Kind::SCENE, &mut publisher)).concat();
        messages[8] ^= u8::from(tick == 5);
        motion[8] ^= u8::from(tick == 12);

        let (wire, packets) = ([messages, motion].concat(), unpacker.stats().packets);
        let mut wire = &wire[..];
        while let Some(event) = unpacker.decode(&mut wire) {
            if let Ok(Event::Frame(mut frame)) = event {
                if frame.missed > 0 {
                    replica.invalidate();
                }
                while replica.decode(&mut frame.payload).is_some() {}
            }
        }
        without_packet.extend((unpacker.stats().packets == packets).then_some(tick));
        let position = replica.scene().and_then(|scene| scene.position_of(GUARD));
        without_guard.extend((position != Some([tick.into(), 0.0, 0.0])).then_some(tick));

        let mut back = pieces(back_framer.carry(Kind::SCENE, &mut replica)).concat();
        back.extend(unpacker.pending());
        unpacker.drained(usize::MAX);
        let mut back = &back[..];
        while let Some(frame) = back_deframer.decode(&mut back) {
            match frame.unwrap() {
                frame if frame.kind == Kind::REFRESH => packer.refresh(),
                mut frame => assert!(publisher.fill_from(&mut frame.payload).is_ok()),
            }
        }
    }
    assert_eq!((without_guard, without_packet), (vec![5, 6], vec![12, 13]));
    assert!(unpacker.is_whole());
}
