//! The header's figures against what the library takes.

#![expect(unsafe_code, reason = "it calls as C does")]

use usot_c::receiver::*;
use usot_c::result::Outcome;
use usot_c::sender::*;
use usot_c::wire::*;
use usot_codec::pose::{SMOOTH, link_bytes, receiver_bytes, sender_bytes};

/// The least memory that `init` takes.
fn least(init: impl Fn(*mut u64, usize) -> Outcome) -> usize {
    let fits = |&len: &usize| init(vec![0; len].as_mut_ptr(), 8 * len) == Outcome::Ok;
    8 * (1..1000).find(fits).unwrap()
}

#[test]
fn each_figure_is_enough_and_wastes_little() {
    let receiver =
        |wire| least(|at, size| unsafe { usot_receiver_init(at.cast(), size, Some(wire), 0) });
    let plain =
        [&usot_beacon, &usot_smooth_beacon, &usot_raw, &usot_smooth_raw, &usot_keyed_beacon]
            .map(receiver);
    let link = receiver(&usot_keyed_link).max(receiver(&usot_keyed_smooth_link));
    let figures = [
        (USOT_RECEIVER_BYTES, plain.into_iter().max().unwrap()),
        (USOT_RECEIVER_BYTES + USOT_LINK_BYTES, link),
        (USOT_SENDER_BYTES, least(|at, size| unsafe { usot_sender_init(at.cast(), size, 0, 1) })),
        (USOT_RECEIVER_ACTOR_BYTES, receiver_bytes(1, 0) - receiver_bytes(0, 0)),
        (USOT_SMOOTH_ACTOR_BYTES, receiver_bytes(1, SMOOTH) - receiver_bytes(0, SMOOTH)),
        (USOT_LINK_ACTOR_BYTES, link_bytes(1) - link_bytes(0)),
        (USOT_SENDER_ACTOR_BYTES, sender_bytes(1) - sender_bytes(0)),
    ];
    let is_right = |&(given, needed): &(usize, usize)| {
        given % 8 == 0 && (given * 3 / 4..=given).contains(&needed)
    };
    assert!(figures.iter().all(is_right), "given and needed: {figures:?}");
}
