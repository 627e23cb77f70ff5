//! Against the files of `fixtures/link`, which another packer wrote.

use usot_codec::link::PackerOptions;
use usot_codec::stream::*;
use usot_testing::example_frames;
use usot_testing::link::model::Link;

macro_rules! fixture {
    ($name:literal) => {
        &include_bytes!(concat!("../../../fixtures/link/", $name))[..]
    };
}

#[test]
fn the_golden_files_are_what_the_packer_writes_and_the_unpacker_reads() {
    let coarse = Tolerance { centimetres: 0.1, degrees: 0.5 };
    let refreshed = PackerOptions::new().with_tolerance(coarse).with_refresh_packets(3);
    for (raw, golden, options) in [
        (fixture!("motion.usot"), fixture!("motion.link"), PackerOptions::new()),
        (fixture!("edges.usot"), fixture!("edges.link"), PackerOptions::new()),
        (fixture!("edges.usot"), fixture!("edges-refreshed.link"), refreshed),
    ] {
        let (mut link, mut rest) = (Link::<32>::new(options), golden);
        for packet in Packets::new(raw).map(Result::unwrap) {
            let wire = link.send(packet.as_bytes()).concat();
            assert_eq!(rest.split_off(..wire.len()), Some(&wire[..]), "{packet:?}");
        }
        link.receive(golden);
        assert!(rest.is_empty() && link.faults.is_empty() && link.is_right());
        assert_eq!(link.delivered.len(), Packets::new(raw).count());
    }
}

#[test]
fn the_example_on_the_page_is_what_the_packer_writes() {
    let page = example_frames(include_str!("../../../docs/link-format.md"));
    let epoch = Epoch { session: SessionId(*b"a worked example"), revision: Revision(1) };
    let mut link = Link::<1>::new(PackerOptions::new());
    let sent = [(1, 1000.0, 100.0), (2, 1033.0, 101.0)].map(|(sequence, monotonic_ms, x)| {
        let clocks = Clocks { world_seconds: 0.0, monotonic_ms };
        let counts = Header { actors_sampled: 1, actors_changed: 1, ..Header::default() };
        let pose = Pose { location: [x, 0.0, 0.0], rotation: [0.0, 0.0, 90.0] };
        let (records, mut raw) = ([Record::new(ActorIndex(7), pose)], [0; packet_len(1)]);
        encode(&Header { sequence, epoch, clocks, ..counts }, &records, &mut raw).unwrap();
        link.send(&raw).concat()
    });
    assert_eq!(page, sent);
    link.receive(&page.concat());
    assert!(link.delivered.len() == 2 && link.is_right());
}
