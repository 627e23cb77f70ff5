//! Against the files of `fixtures/link`, which another packer wrote.

use usot_codec::link::PackerOptions;
use usot_codec::stream::{Packets, Tolerance};

use crate::model::Link;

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
