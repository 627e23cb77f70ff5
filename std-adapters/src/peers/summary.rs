//! What a recording says of its relay's peers, summed up.

use std::collections::BTreeMap;

use serde::Serialize;
use usot_alloc::pose::Doubt;

use super::{Glance, PeerHealth, PeerState};

const MOST_ROWS: usize = 4096;

/// One peer of a recording, or one boot of a device behind it. It was looked at once a second.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PeerSummary {
    /// Its endpoint, or a client's address.
    pub name: String,
    /// `None` for the time in which no device had pinged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<u32>,
    /// For how long it was in each state.
    pub seconds: BTreeMap<PeerState, u64>,
    /// The longest that it told of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_round_trip_ms: Option<u64>,
    /// The greatest age of a pose that it told of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_age_ms: Option<u64>,
    /// The frames that it missed.
    pub losses: u64,
    /// Each that it had, in the order of their first times.
    pub doubts: Vec<Doubt>,
}

#[derive(Debug, Default)]
pub(crate) struct Summaries(BTreeMap<(String, Option<u32>), PeerSummary>);

impl Summaries {
    /// A message that cannot be read costs no pose, and is passed over.
    pub(crate) fn add(&mut self, message: &[u8]) {
        let peers = serde_json::from_slice(message).map_or(Vec::new(), |it: Glance| it.peers);
        for PeerHealth { name, state, device } in peers {
            let key = (name.clone(), device.map(|it| it.device));
            if self.0.len() == MOST_ROWS && !self.0.contains_key(&key) {
                continue;
            }
            let first = PeerSummary { name, device: key.1, ..PeerSummary::default() };
            let sum = self.0.entry(key).or_insert(first);
            *sum.seconds.entry(state).or_default() += 1;
            let Some(device) = device else { continue };
            sum.worst_round_trip_ms = sum.worst_round_trip_ms.max(device.round_trip_ms);
            sum.worst_age_ms = sum.worst_age_ms.max(device.age_ms);
            sum.losses = device.losses;
            sum.doubts.extend(device.doubt.filter(|doubt| !sum.doubts.contains(doubt)));
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &PeerSummary> {
        self.0.values()
    }
}
