//! One output of a hub, and all its peers.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant, UNIX_EPOCH};

use usot_alloc::pose::{Encoding, Relay, RelayNote, RelayOptions, RelayStats};

use super::baud::Baud;
use super::copier::{Copier, Turn};
use super::damage::Damage;
use super::output::Output;
use super::peer::{Peer, State, Supply};
use super::view::PeerView;
#[cfg(feature = "foxglove")]
use super::viewers::Viewers;
use super::writer::{Presence, Writer};
use crate::peers::{Glance, PeerHealth, PeerState};
use crate::source::{Follower, Notice};
use crate::system::random::fresh_seed;
use crate::transport::Endpoint;
use crate::transport::connection::{Connection, Listener, TICK};
use crate::transport::local::is_piped;
use crate::transport::open::{Opened, open_output};
use crate::transport::staged::open_staged;

/// The most clients that one listener serves at once.
pub const MAX_CLIENTS: usize = 256;
/// The most that waits for an output which leaves nothing out: over a second of a full level.
const MAX_QUEUED: usize = 64 << 20;
/// A source that can wait does so beyond this.
const EASY_QUEUED: usize = 1 << 20;
/// A peer that misses this many samples within a second has fallen behind.
const BEHIND_FOLDS: u64 = 3;

/// What an outlet gives its peers.
pub(super) enum Content {
    /// Each has a relay of its own.
    Latest { options: RelayOptions, seed: u128 },
    /// One at a time gets all that this makes.
    Whole(Box<Copier>),
    /// They are served by another library, and are no peers of the outlet.
    #[cfg(feature = "foxglove")]
    Viewers(Box<Viewers>),
}

/// What is the same for every outlet of a hub.
#[derive(Clone)]
pub(super) struct Settings {
    pub(super) damage: Option<Damage>,
    pub(super) shows_log: bool,
    /// An output that leaves nothing out goes on with the next connection, as a relay always does.
    pub(super) persists: bool,
    pub(super) notices: SyncSender<Notice>,
}

struct Served {
    peer: Arc<Peer>,
    /// When its folds were last counted, their count then, and for how many counts it has kept up.
    counted: (Instant, u64),
    kept_up: u32,
}

pub(super) struct Outlet {
    pub(super) output: Output,
    content: Content,
    settings: Settings,
    listener: Option<Box<dyn Listener>>,
    served: Vec<Served>,
    /// For the next client. It goes on from the last one's, as if that one had come back.
    spare: Option<Supply>,
    clients: u64,
    /// Of the relays that are gone.
    retired: RelayStats,
    pub(super) notes: Vec<RelayNote>,
    pub(super) error: Option<io::Error>,
    pub(super) is_reported: bool,
    pub(super) is_relay: bool,
}

impl Outlet {
    pub(super) fn open(output: &Output, content: Content, settings: Settings) -> io::Result<Self> {
        let mut outlet = Self {
            output: output.clone(),
            content,
            settings,
            listener: None,
            served: Vec::new(),
            spare: None,
            clients: 0,
            retired: RelayStats::default(),
            notes: Vec::new(),
            error: None,
            is_reported: false,
            is_relay: false,
        };
        #[cfg(feature = "foxglove")]
        if let Content::Viewers(_) = outlet.content {
            return Ok(outlet);
        }
        outlet.spare = Some(outlet.supply());
        let open = if output.is_staged { open_staged } else { open_output };
        match open(&output.endpoint, output.overwrites)? {
            Opened::Connection(connection) => outlet.serve(connection, output.to_string()),
            Opened::Listener(listener) => outlet.listener = Some(listener),
        }
        Ok(outlet)
    }

    /// What a client should open, if this listens.
    pub(super) fn address(&self) -> Option<Endpoint> {
        #[cfg(feature = "foxglove")]
        if let Content::Viewers(viewers) = &self.content {
            return Some(viewers.address.clone());
        }
        let listener = self.listener.as_ref()?;
        Some(listener.peer_endpoint().unwrap_or_else(|| self.output.endpoint.clone()))
    }

    pub(super) const fn is_latest(&self) -> bool {
        !matches!(self.content, Content::Whole(_))
    }

    fn is_for_autopilot(&self) -> bool {
        let Content::Latest { options, .. } = &self.content else { return false };
        options.is_live && options.encoding == Encoding::Mavlink
    }

    fn supply(&mut self) -> Supply {
        let Content::Latest { options, seed } = &self.content else {
            return Supply::Queued(Vec::new());
        };
        // With a key each client has a run of its own, so that none takes the frames of another.
        let is_own_run = options.key.is_some() && self.clients > 0;
        let seed = if is_own_run {
            fresh_seed()
        } else {
            seed.wrapping_add(u128::from(self.clients) << 64)
        };
        let mut relay = Relay::new(options.clone(), seed).expect("the hub has checked the options");
        if self.output.endpoint.is_live() {
            // That tells it of the way back, before its first frame.
            relay.hear(&[], Default::default(), drop);
        }
        Supply::Latest(Box::new(relay))
    }

    fn serve(&mut self, connection: Box<dyn Connection>, name: String) {
        self.clients += 1;
        let mut supply = self.spare.take().unwrap_or_else(|| self.supply());
        let mut folded = 0;
        if let (Supply::Latest(relay), true) = (&mut supply, self.listener.is_some()) {
            relay.reconnect();
            folded = relay.stats().folded;
        }
        let (peer, endpoint) = (Arc::new(Peer::new(name, supply)), &self.output.endpoint);
        let reopens = endpoint.is_live() && self.listener.is_none() && self.persists();
        let options =
            if let Content::Latest { options, .. } = &self.content { Some(options) } else { None };
        let writer = Writer {
            peer: Arc::clone(&peer),
            baud: self.output.baud.map(Baud::new),
            datagram_len: self.output.datagram_len(options),
            damage: self.settings.damage.clone(),
            reopens: reopens.then(|| endpoint.clone()),
            presence: if self.output.is_datagrams() {
                Presence::Unproven
            } else {
                Presence::Present
            },
            shows_log: self.settings.shows_log,
            notices: self.settings.notices.clone(),
        };
        std::thread::spawn(move || writer.run(connection));
        self.served.push(Served { peer, counted: (Instant::now(), folded), kept_up: u32::MAX });
    }

    const fn persists(&self) -> bool {
        self.is_latest() || self.settings.persists
    }

    fn tell(&self, notice: Notice) {
        let _ = self.settings.notices.try_send(notice);
    }

    /// Takes new clients, and notices peers that have left or fallen behind.
    pub(super) fn tend(&mut self) {
        while (self.is_latest() || self.served.is_empty())
            && let Some(Ok(client)) = self.listener.as_mut().map(|listener| listener.accept())
        {
            if self.served.len() >= MAX_CLIENTS {
                self.tell(Notice::Full(self.output.endpoint.clone()));
                continue;
            }
            let name = client
                .peer()
                .unwrap_or_else(|| format!("client {} of {}", self.clients + 1, self.output));
            self.tell(Notice::Came(name.clone()));
            self.serve(client, name);
        }
        for mut served in std::mem::take(&mut self.served) {
            let peer = Arc::clone(&served.peer);
            let mut state = peer.state.lock();
            let Some(end) = state.end.take() else {
                if served.has_just_fallen_behind(&state) {
                    self.tell(Notice::Behind(peer.name.clone()));
                }
                for news in state.devices.tend(Instant::now()) {
                    self.tell(peer.notice(news));
                }
                self.served.push(served);
                continue;
            };
            self.retire(std::mem::replace(&mut state.supply, Supply::Queued(Vec::new())));
            drop(state);
            match end {
                Err(error) if self.listener.is_some() && self.persists() => {
                    self.tell(Notice::Left(peer.name.clone(), error.to_string()));
                }
                end => self.error = self.error.take().or(end.err()),
            }
        }
    }

    fn retire(&mut self, supply: Supply) {
        let supply = if self.is_latest() { supply } else { Supply::Queued(Vec::new()) };
        if let Some(Supply::Latest(relay)) = self.spare.replace(supply) {
            self.retired += relay.stats();
        }
    }

    pub(super) fn take(&mut self, turn: Turn<'_>, follower: &Follower) {
        if self.error.is_some() {
            return;
        }
        #[cfg(feature = "foxglove")]
        if let Content::Viewers(viewers) = &mut self.content {
            self.notes.extend(viewers.take(turn, follower));
            self.error = matches!(turn, Turn::End).then(|| viewers.close().err()).flatten();
            return;
        }
        let (level, now) = (follower.level(), follower.now());
        let since_1970 = self.is_for_autopilot().then(|| UNIX_EPOCH.elapsed().unwrap_or_default());
        let flushes = !matches!(turn, Turn::Step(_));
        let mut bytes = Vec::new();
        if let Content::Whole(copier) = &mut self.content {
            match copier.take(turn, follower, self.settings.damage.as_ref(), &mut bytes) {
                Ok(notes) => self.notes.extend(notes),
                Err(error) => self.error = Some(error),
            }
        }
        let mut has_overflowed = false;
        let mut supply = |supply: &mut Supply| match supply {
            Supply::Latest(relay) => {
                self.notes.extend(match turn {
                    Turn::End => relay.finish(level, now),
                    _ => relay.update(level, now),
                });
                if let Some(since_1970) = since_1970 {
                    relay.keep_time_of_day(now, since_1970);
                }
                relay.take_news()
            }
            Supply::Queued(queue) => {
                has_overflowed = queue.len() > MAX_QUEUED;
                queue.extend(if has_overflowed { &[][..] } else { &bytes });
                !queue.is_empty() && (flushes || queue.len() >= EASY_QUEUED / 16)
            }
        };
        for Served { peer, .. } in &self.served {
            let mut state = peer.state.lock();
            state.pace = Some(follower.pace());
            if supply(&mut state.supply) {
                state.has_work = true;
                drop(state);
                peer.changed.notify_all();
            }
        }
        if let (Some(spare), true) = (&mut self.spare, self.served.is_empty()) {
            supply(spare);
        }
        if has_overflowed {
            self.error = Some(io::Error::other(format!(
                "it fell {} MiB behind the source",
                MAX_QUEUED >> 20
            )));
        }
    }

    pub(super) fn has_peer(&self) -> bool {
        #[cfg(feature = "foxglove")]
        if let Content::Viewers(viewers) = &self.content {
            return viewers.has_had_viewer();
        }
        self.error.is_some() || !self.served.is_empty()
    }

    /// Waits a moment for the peers to take what they have been given, and says whether they have.
    pub(super) fn has_caught_up(&self) -> bool {
        let is_local = !self.output.endpoint.is_live();
        let is_busy = |state: &mut State| match &state.supply {
            _ if state.end.is_some() => false,
            Supply::Queued(queue) if is_local => queue.len() > EASY_QUEUED,
            _ => state.has_work || !state.is_connected,
        };
        let has_caught_up =
            |Served { peer, .. }: &Served| !is_busy(&mut peer.wait_while(TICK, is_busy));
        self.error.is_some() || self.has_peer() && self.served.iter().all(has_caught_up)
    }

    /// Whether it leaves nothing out, and has had nothing to write.
    pub(super) fn is_empty(&self) -> bool {
        matches!(&self.content, Content::Whole(copier) if !copier.has_result)
    }

    /// Lets the peers' threads end when they have written all. Dropping the outlet ends them at once.
    pub(super) fn close(&self) {
        // Whoever reads a FIFO waits until it has been opened.
        let has_no_result = self.is_empty() && !is_piped(&self.output.endpoint);
        for Served { peer, .. } in &self.served {
            let mut state = peer.state.lock();
            state.is_closing = true;
            state.is_abandoned = has_no_result;
            peer.changed.notify_all();
        }
    }

    /// Waits a moment for them to end, and says whether they have.
    pub(super) fn has_ended(&mut self) -> bool {
        for Served { peer, .. } in &self.served {
            let mut state = peer.wait_while(TICK, |it| it.end.is_none());
            match state.end.as_mut().map(|end| std::mem::replace(end, Ok(()))) {
                None => return false,
                // A client may leave whenever it likes.
                Some(Err(_)) if self.output.endpoint.is_live() && self.persists() => {}
                Some(end) => self.error = self.error.take().or(end.err()),
            }
        }
        true
    }

    pub(super) fn stats(&self) -> RelayStats {
        #[cfg(feature = "foxglove")]
        if let Content::Viewers(viewers) = &self.content {
            return viewers.stats();
        }
        let Content::Whole(copier) = &self.content else {
            let mut stats = self.retired;
            self.served.iter().for_each(|it| stats += self.stats_of(&it.peer.state.lock()));
            if let Some(Supply::Latest(relay)) = &self.spare {
                stats += relay.stats();
            }
            return stats;
        };
        copier.player.stats()
    }

    fn stats_of(&self, state: &State) -> RelayStats {
        match (&state.supply, &self.content) {
            (Supply::Latest(relay), _) => relay.stats(),
            (_, Content::Whole(copier)) => copier.player.stats(),
            _ => RelayStats::default(),
        }
    }

    pub(super) fn peers(&self) -> impl Iterator<Item = PeerView> {
        self.served.iter().flat_map(|served| {
            let state = served.peer.state.lock();
            let (stats, is_connected) = (self.stats_of(&state), state.is_connected);
            let is_behind = served.kept_up == 0;
            let of_wire = match (is_connected, is_behind) {
                (false, _) => PeerState::Awaited,
                (true, true) => PeerState::Behind,
                (true, false) => PeerState::InStep,
            };
            let devices = state.devices.health(Instant::now());
            let mut rows = Vec::from_iter(devices.map(|(state, device)| (state, Some(device))));
            if rows.is_empty() {
                rows.push((
                    if self.output.endpoint.is_live() { PeerState::NoWord } else { of_wire },
                    None,
                ));
            }
            rows.into_iter().map(move |(state, device)| {
                let name = served.peer.name.clone();
                let health = PeerHealth { name: name.clone(), state: state.min(of_wire), device };
                PeerView { name, stats, is_connected, is_behind, health }
            })
        })
    }

    /// Adds `glance` to a recording, and leaves any other output alone.
    pub(super) fn record(&mut self, glance: &Glance, follower: &Follower) {
        if let (Content::Whole(copier), None) = (&mut self.content, &self.error) {
            self.error = copier.record(glance, follower).err();
        }
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let mut state = self.peer.state.lock();
        state.is_closing = true;
        state.is_abandoned = true;
        self.peer.changed.notify_all();
    }
}

impl Served {
    /// It is news only after ten seconds of keeping up.
    fn has_just_fallen_behind(&mut self, state: &State) -> bool {
        let Supply::Latest(relay) = &state.supply else { return false };
        if self.counted.0.elapsed() < Duration::from_secs(1) {
            return false;
        }
        let (_, before) =
            std::mem::replace(&mut self.counted, (Instant::now(), relay.stats().folded));
        let is_behind = state.is_connected && self.counted.1 - before >= BEHIND_FOLDS;
        let kept_up = if is_behind { 0 } else { self.kept_up.saturating_add(1) };
        std::mem::replace(&mut self.kept_up, kept_up) >= 10 && is_behind
    }
}
