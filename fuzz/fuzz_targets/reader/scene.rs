//! Scene streams and bundles into a replica, and requests into a publisher.

use sha2::{Digest, Sha256};
use usot_std::io::Fill;
use usot_std::scene::*;

const PREAMBLE_LEN: usize = 6;
type SmallReplica = FixedReplica<64, 32, 32, 16, 4096>;

/// With the digests put right, since no mutation gets past a wrong one.
fn resealed(input: &[u8]) -> Vec<u8> {
    let (mut bytes, mut at, mut hash) = (input.to_vec(), 0, Sha256::new());
    while let Ok((message, rest)) = frame::parse(&input[at..], frame::MAX_LEN) {
        let is_preamble = is_scene(&input[at..]);
        at = input.len() - rest.len();
        match (message[0], message.split_last_chunk::<32>()) {
            _ if is_preamble => hash.reset(),
            (0 | 3, Some((sealed, _))) => {
                hash.update(sealed);
                bytes[at - 32..at].copy_from_slice(&hash.finalize_reset());
            }
            _ => hash.update(message),
        }
    }
    bytes
}

fn bundle<S: SceneStorage>(scene: &Scene<S>) -> Vec<u8> {
    let mut buffer = vec![0; transaction_bytes(scene.usage())];
    scene.encode_bundle(&mut buffer).unwrap().to_vec()
}

/// Each scene that commits, as a bundle, and each fault. Nothing else changes the scene.
fn receive(input: &[u8], piece_len: usize) -> Vec<Result<Vec<u8>, Fault>> {
    let (mut replica, mut outcomes, mut given) = (SmallReplica::new(), Vec::new(), 0);
    let mut copy = SmallReplica::new();
    for mut piece in input.chunks(piece_len).chain([&[][..]]) {
        given += piece.len() as u64;
        if piece.is_empty() {
            replica.finish();
        }
        while let Some(event) = replica.decode(&mut piece) {
            match event {
                Ok(Event::Commit(changes)) => {
                    let bundle = bundle(changes.scene());
                    copy = SmallReplica::new();
                    assert!(matches!(copy.decode(&mut &bundle[..]), Some(Ok(Event::Commit(_)))));
                    outcomes.push(Ok(bundle));
                }
                Ok(_) => {}
                Err(fault) => {
                    assert!(replica.scene().is_none());
                    outcomes.push(Err(fault));
                }
            }
            assert_eq!(replica.last_committed(), copy.scene());
        }
        let stats = replica.stats();
        assert_eq!(stats.delivered_bytes + stats.discarded_bytes + replica.held() as u64, given);
    }
    outcomes
}

pub(crate) fn replica_holds(input: &[u8], piece_len: usize) {
    if input.windows(PREAMBLE_LEN).any(is_scene) {
        let input = resealed(input);
        assert_eq!(receive(&input, piece_len), receive(&input, usize::MAX));
    }
}

/// Every request is found as soon as it is whole, whatever stands before it.
pub(crate) fn requests_hold(input: &[u8], piece_len: usize) {
    let (mut rest, mut requests) = (input, 0);
    while let Some((frame, after)) = rest.split_first_chunk::<18>() {
        let is_request = matches!(frame, [17, 4, id @ ..] if *id != [0; 16]);
        requests += u64::from(is_request);
        rest = if is_request { after } else { &rest[1..] };
    }
    let mut publisher = FixedPublisher::<1, 1, 1, 1, 0>::new(PublisherOptions::new());
    for mut piece in input.chunks(piece_len) {
        while !piece.is_empty() {
            publisher.fill_from(&mut piece).unwrap();
        }
    }
    publisher.finish();
    let stats = publisher.stats();
    assert_eq!(
        (stats.requests, stats.discarded_bytes),
        (requests, input.len() as u64 - 18 * requests)
    );
}
