//! What a follower sends back.

use std::time::Duration;

use usot_alloc::pose::{Doubt, Level};

use crate::frame::{End, Framer, Key, Keyed, Kind};
use crate::io::Drain;
use crate::source::gate::Heard;
use crate::time::Instant;
use crate::transport::{Endpoint, Source};

/// How many addresses get one keyed ping.
const PEERS: usize = 64;
/// A client of a keyed listener that has sent nothing that counts for so long makes way.
const PROBATION: Duration = Duration::from_secs(3);

#[derive(Debug)]
pub(super) struct Pings {
    framer: Framer<Option<Keyed>>,
    /// What the caller of a follower of bytes has yet to take.
    unsent: Vec<u8>,
    /// The latest keyed ping, and who has been sent it.
    latest: Vec<u8>,
    peers: Vec<Option<String>>,
    /// Since when a listener's client has sent nothing that counts.
    uncounted_since: Option<Instant>,
}

impl Pings {
    pub(super) fn new(key: Option<&Key>) -> Self {
        let framer = Framer::sealed(key.map(|key| Keyed::new(key, End::Receiver)));
        Self {
            framer,
            unsent: Vec::new(),
            latest: Vec::new(),
            peers: Vec::new(),
            uncounted_since: None,
        }
    }

    fn frame(&mut self, kind: Kind, payload: &[u8]) -> Vec<u8> {
        let _ = self.framer.push(kind, payload);
        let frame = self.framer.pending().to_vec();
        self.framer.drained(usize::MAX);
        frame
    }

    fn send(&mut self, frame: &[u8], source: Option<&mut Source>) {
        match source {
            Some(source) => source.send_back(frame),
            None if self.unsent.len() < 2 * frame.len() => self.unsent.extend(frame),
            None => {}
        }
    }

    /// Pings whoever was read last, if that is due.
    pub(super) fn ping(&mut self, level: &mut Level, now: Instant, source: Option<&mut Source>) {
        if let Some(ping) = level.next_ping(now) {
            let frame = self.frame(Kind::PING, ping.as_payload());
            self.send(&frame, source);
        }
    }

    /// With a key, nothing counts before a ping is answered, and a stranger can repeat the sender's
    /// frames from another address. So each address that has sent such a frame gets each ping.
    pub(super) fn ping_keyed(
        &mut self,
        heard: Heard,
        level: &mut Level,
        now: Instant,
        mut source: Option<&mut Source>,
    ) {
        if heard.is_new_sender {
            let frame = self.frame(Kind::REFRESH, &[]);
            self.send(&frame, source.as_deref_mut());
        }
        let datagrams =
            source.as_deref().filter(|it| matches!(it.endpoint(), Endpoint::UdpListen(_)));
        // A sender with another key learns of that from a ping.
        if datagrams.is_some() && !heard.has_key && level.doubt(now) != Some(Doubt::WrongKey) {
            return;
        }
        let peer = datagrams.and_then(Source::last_peer);
        if let Some(ping) = level.next_ping(now) {
            self.latest = self.frame(Kind::PING, ping.as_payload());
            self.peers.clear();
        }
        if !self.latest.is_empty() && !self.peers.contains(&peer) && self.peers.len() < PEERS {
            self.peers.push(peer);
            self.send(&self.latest.clone(), source);
        }
    }

    /// Keeps a stranger from holding a listener's one place.
    pub(super) fn mind_client(&mut self, heard: Heard, now: Instant, source: &mut Source) {
        self.uncounted_since.take_if(|_| heard.counts || !source.has_client());
        if now > *self.uncounted_since.get_or_insert(now) + PROBATION {
            source.drop_client();
        }
    }
}

impl Drain for Pings {
    fn pending(&mut self) -> &[u8] {
        // One frame, and so one datagram.
        let len = self.unsent.iter().skip(1).position(|&byte| byte == 0).map_or(0, |at| at + 2);
        &self.unsent[..if len == 0 { self.unsent.len() } else { len }]
    }

    fn drained(&mut self, len: usize) {
        let len = len.min(self.pending().len());
        self.unsent.drain(..len);
    }
}
