//! What a hub and the thread of one peer share.

use std::io;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use usot_alloc::pose::Relay;

use super::damage::{Damage, pass};
use crate::io::Drain;
use crate::peers::{Devices, News};
use crate::source::{Notice, Pace};

/// Where a peer's bytes come from.
#[derive(Debug)]
pub(super) enum Supply {
    /// They are made when the wire has room, of the latest poses.
    Latest(Box<Relay>),
    /// They wait their turn, and none is left out.
    Queued(Vec<u8>),
}

impl Supply {
    /// Moves whole messages to `wire`, up to about `most` bytes and at least one.
    pub(super) fn take(&mut self, most: usize, damage: Option<&Damage>, wire: &mut Vec<u8>) {
        let relay = match self {
            Self::Queued(queue) => return std::mem::swap(queue, wire),
            Self::Latest(relay) => relay,
        };
        // Other programs expect one message in a datagram.
        let most = if relay.options().encoding.is_foreign() { 1 } else { most };
        while wire.len() < most {
            let message = relay.pending();
            let len = message.len();
            if len == 0 || !wire.is_empty() && wire.len() + len > most {
                break;
            }
            pass(damage, message, wire);
            relay.drained(len);
        }
    }
}

#[derive(Debug)]
pub(super) struct State {
    pub(super) supply: Supply,
    pub(super) devices: Devices,
    /// It tells the time of the relay's level.
    pub(super) pace: Option<Pace>,
    /// There may be something to take, or what was taken has not all been written.
    pub(super) has_work: bool,
    pub(super) is_connected: bool,
    /// The thread is to end once it has no work, or at once.
    pub(super) is_closing: bool,
    pub(super) is_abandoned: bool,
    /// How it ended.
    pub(super) end: Option<io::Result<()>>,
}

#[derive(Debug)]
pub(super) struct Peer {
    pub(super) name: String,
    pub(super) state: Mutex<State>,
    pub(super) changed: Condvar,
}

impl Peer {
    pub(super) fn new(name: String, supply: Supply) -> Self {
        let state = State {
            supply,
            devices: Devices::default(),
            pace: None,
            has_work: true,
            is_connected: true,
            is_closing: false,
            is_abandoned: false,
            end: None,
        };
        Self { name, state: Mutex::new(state), changed: Condvar::new() }
    }

    pub(super) fn notice(&self, news: News) -> Notice {
        match news {
            News::Doubts(device, doubt) => Notice::Doubting(self.name.clone(), device, doubt),
            News::Silent(device) => Notice::Unheard(self.name.clone(), device),
        }
    }

    /// The state, as soon as `holds` is false of it or the time is up.
    pub(super) fn wait_while(
        &self,
        timeout: Duration,
        holds: impl FnMut(&mut State) -> bool,
    ) -> MutexGuard<'_, State> {
        let mut state = self.state.lock();
        self.changed.wait_while_for(&mut state, holds, timeout);
        state
    }
}
