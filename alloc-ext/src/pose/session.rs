//! What the session id of a relay or a replay says about its indices.
//!
//! ```text
//! 0 run   4 "keep", if each actor keeps its index   8 whatever tells one session from the next
//! ```

use usot_codec::internal::KEEP;

use crate::stream::{Epoch, Revision, SessionId};

pub(super) fn of_relay(run: u32, keeps_indices: bool, seed: u64) -> SessionId {
    let mut id = [0; 16];
    id[..4].copy_from_slice(&run.to_le_bytes());
    id[4..8].copy_from_slice(if keeps_indices { &KEEP } else { &[0; 4] });
    id[8..].copy_from_slice(&seed.to_le_bytes());
    SessionId(id)
}

/// What a level calls the table of a beacon.
pub(super) fn of_beacon(run: u32) -> Epoch {
    Epoch { session: of_relay(run, false, 0), revision: Revision(0) }
}

/// Another session with the same indices.
pub(super) fn of_lap(session: SessionId, lap: u64) -> SessionId {
    SessionId((u128::from_be_bytes(session.0) ^ u128::from(lap)).to_be_bytes())
}

/// The sessions of one relay have this in common, and one clock.
pub(super) fn sender_of(session: SessionId) -> u64 {
    u128::from_be_bytes(session.0) as u64
}

pub(super) fn keeps_indices(session: SessionId) -> bool {
    session.0[4..8] == KEEP
}

/// Whether an index is known to be the same actor in both.
pub(super) fn have_same_indices(a: Epoch, b: Epoch) -> bool {
    a.session.0[..8] == b.session.0[..8] && (a.revision == b.revision || keeps_indices(a.session))
}
