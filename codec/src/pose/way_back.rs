//! What a receiver sends: pings, and requests for a refresh.

use super::choice::Choice;
use super::ping::Ping;
use super::ping::pinger::Pinger;
use super::table::State;
use crate::frame::{Kind, Seal};
use crate::io::Drain;

/// A receiver, as far as its way back goes.
#[expect(missing_debug_implementations, reason = "no user can name it")]
pub struct WayBack<'a, K: ?Sized> {
    pub(super) state: &'a mut State,
    pub(super) choices: &'a [Choice],
    pub(super) seal: &'a K,
    pub(super) has_pings: bool,
}

impl<'a, K: Seal + 'static> WayBack<'a, K> {
    pub(crate) fn erased(self) -> WayBack<'a, dyn Seal> {
        let Self { state, choices, seal, has_pings } = self;
        WayBack { state, choices, seal, has_pings }
    }
}

impl<K: Seal + ?Sized> WayBack<'_, K> {
    /// Makes the next frame if there is none, and one is due.
    #[inline]
    pub(super) fn advance(&mut self) {
        let state = &mut *self.state;
        let pings = self.has_pings && !state.rules.timing.is_one_way();
        if pings {
            state.rules.is_two_way = true;
            state.take_answer = Some(Pinger::take_answer);
        }
        if !state.outgoing.is_empty() || self.seal.version() == 0 {
            return;
        }
        let (kind, len) = if pings && state.pinger.is_due(&state.clock, state.now) {
            let (mut oldest, mut first_doubt) = (None, None);
            for choice in self.choices {
                match state.age(choice, state.now) {
                    Ok(age) => oldest = oldest.max(Some(age)),
                    Err(doubt) => first_doubt = first_doubt.or(Some(doubt)),
                }
            }
            let State { pinger, clock, now, stats, outgoing, .. } = state;
            if let Ok((ping, _)) = zerocopy::FromBytes::mut_from_prefix(outgoing.payload_mut()) {
                *ping = pinger.ping(clock, *now, oldest, first_doubt, stats.losses);
            }
            (Kind::PING, size_of::<Ping>())
        } else if core::mem::take(&mut state.owes_request) {
            (Kind::REFRESH, 0)
        } else {
            return;
        };
        let counter = &mut state.counters[usize::from(kind == Kind::PING)];
        state.outgoing.close(self.seal, kind, counter, len);
    }
}

impl<K: Seal + ?Sized> Drain for WayBack<'_, K> {
    fn pending(&mut self) -> &[u8] {
        self.advance();
        self.state.outgoing.held()
    }

    fn drained(&mut self, len: usize) {
        self.state.outgoing.take(len);
    }
}
