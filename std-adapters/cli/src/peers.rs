//! A relay's peers, in words.

use usot_std::pose::{Doubt, PeerHealth, PeerState, PeerSummary};

use crate::text::escaped;

pub(crate) fn doubt_word(doubt: Doubt) -> String {
    format!("{doubt:?}").to_lowercase()
}

fn name(peer: &str, device: Option<u32>) -> String {
    format!("{}{}", escaped(peer), device.map(|it| format!(" device {it}")).unwrap_or_default())
}

fn times(round_trip: Option<u64>, age: Option<u64>, losses: u64) -> String {
    let [round_trip, age] =
        [round_trip, age].map(|ms| ms.map_or("-".into(), |it| format!("{it} ms")));
    format!("trip {round_trip}, age {age}, {losses} lost")
}

/// All but its state. The name comes last, since a narrow screen cuts it.
pub(crate) fn described(peer: &PeerHealth) -> String {
    let Some(it) = peer.device else { return name(&peer.name, None) };
    let trouble = match it.doubt {
        _ if peer.state <= PeerState::Silent => {
            format!("heard {} s ago, ", it.last_heard_ms / 1000)
        }
        doubt => doubt.map(|doubt| doubt_word(doubt) + ", ").unwrap_or_default(),
    };
    let times = times(it.round_trip_ms, it.age_ms, it.losses);
    format!("{trouble}{times}  {}", name(&peer.name, Some(it.device)))
}

pub(crate) fn summed_up(peer: &PeerSummary) -> String {
    let states = peer.seconds.iter().rev().map(|(state, seconds)| format!("{state} {seconds} s"));
    let mut line =
        format!("{}: {}", name(&peer.name, peer.device), Vec::from_iter(states).join(", "));
    if peer.device.is_some() {
        line += &format!(
            "; at worst {}",
            times(peer.worst_round_trip_ms, peer.worst_age_ms, peer.losses)
        );
    }
    if !peer.doubts.is_empty() {
        line += &format!(
            "; doubts: {}",
            Vec::from_iter(peer.doubts.iter().copied().map(doubt_word)).join(", ")
        );
    }
    line
}
