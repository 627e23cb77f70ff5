//! The thread of one peer: it alone waits for that peer's wire.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use super::baud::Baud;
use super::damage::Damage;
use super::peer::{Peer, State, Supply};
use super::way_back::WayBack;
use crate::source::Notice;
use crate::transport::Endpoint;
use crate::transport::connection::{Connection, TICK, is_idle};
use crate::transport::open::{Opened, open_output};

/// The most that is encoded ahead of a stream's own queue.
const BATCH_LEN: usize = 2 << 10;
/// How often the way back of a peer that has never used it is looked at.
const QUIET_LOOK: Duration = Duration::from_millis(100);
/// A wire that has taken nothing for this long holds only old poses.
const STALL: Duration = Duration::from_millis(250);
const RECONNECT: Duration = Duration::from_millis(250);
/// An output that fails sooner than this after it is opened again has not come back.
const RETURN: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Presence {
    /// Opening a socket for datagrams shows nothing, and the first write does.
    Unproven,
    Present,
    Gone,
}

pub(super) struct Writer {
    pub(super) peer: Arc<Peer>,
    pub(super) baud: Option<Baud>,
    pub(super) datagram_len: Option<usize>,
    pub(super) damage: Option<Damage>,
    /// What to open again when the connection fails.
    pub(super) reopens: Option<Endpoint>,
    pub(super) presence: Presence,
    pub(super) shows_log: bool,
    pub(super) notices: SyncSender<Notice>,
}

struct Line {
    connection: Box<dyn Connection>,
    /// `None` once the peer has closed it.
    way_back: Option<WayBack>,
    has_spoken: bool,
}

impl Writer {
    pub(super) fn run(mut self, mut connection: Box<dyn Connection>) {
        let end = loop {
            let Err(error) = self.serve(connection) else { break Ok(()) };
            let Some(endpoint) =
                self.reopens.clone().filter(|_| self.presence != Presence::Unproven)
            else {
                break Err(error);
            };
            self.peer.state.lock().is_connected = false;
            if std::mem::replace(&mut self.presence, Presence::Gone) == Presence::Present {
                self.tell(Notice::Left(self.peer.name.clone(), format!("{error}; waiting for it")));
            }
            let Some(next) = self.reopen(&endpoint) else { break Ok(()) };
            connection = next;
            self.start_again();
        };
        self.peer.state.lock().end = Some(end);
        self.peer.changed.notify_all();
    }

    fn tell(&self, notice: Notice) {
        let _ = self.notices.try_send(notice);
    }

    fn reopen(&self, endpoint: &Endpoint) -> Option<Box<dyn Connection>> {
        let goes_on = |state: &mut State| !state.is_closing;
        while !self.peer.wait_while(RECONNECT, goes_on).is_closing {
            if let Ok(Opened::Connection(connection)) = open_output(endpoint, false) {
                return Some(connection);
            }
        }
        None
    }

    fn start_again(&self) {
        let mut state = self.peer.state.lock();
        state.is_connected = true;
        match &mut state.supply {
            Supply::Latest(relay) => relay.reconnect(),
            Supply::Queued(queue) => queue.clear(),
        }
    }

    fn serve(&mut self, mut connection: Box<dyn Connection>) -> io::Result<()> {
        let is_latest = matches!(self.peer.state.lock().supply, Supply::Latest(_));
        if is_latest {
            connection.shorten_queue();
        }
        let mut line = Line { connection, way_back: Some(WayBack::default()), has_spoken: false };
        let most = self.datagram_len.unwrap_or(if self.baud.is_some() { 1 } else { BATCH_LEN });
        let (mut wire, mut written, mut moved) = (Vec::new(), 0, Instant::now());
        let opened = Instant::now();
        loop {
            self.listen(&mut line)?;
            if self.presence == Presence::Gone && opened.elapsed() > RETURN {
                self.presence = Presence::Present;
                self.tell(Notice::Came(self.peer.name.clone()));
            }
            let look = if line.has_spoken { TICK } else { QUIET_LOOK };
            let rests = |state: &mut State| !state.has_work && !state.is_closing;
            let state = self.peer.wait_while(look, rests);
            match (state.is_abandoned, state.has_work, state.is_closing) {
                (true, ..) => return Ok(()),
                (_, false, true) => {
                    drop(state);
                    return line.connection.commit();
                }
                (_, false, false) => moved = Instant::now(),
                _ => {}
            }
            let has_work = state.has_work;
            drop(state);

            let wait = self.baud.as_ref().map_or(Duration::ZERO, Baud::wait);
            if !has_work || !wait.is_zero() {
                std::thread::sleep(wait.min(TICK));
                moved = Instant::now();
                continue;
            }
            if line.connection.has_room()? {
                if written == wire.len() {
                    written = 0;
                    self.take(most, &mut wire);
                }
                let len = self.write(&mut line, &wire[written..])?;
                written += len;
                if len > 0 || wire.is_empty() {
                    moved = Instant::now();
                }
            }
            if is_latest && moved.elapsed() > STALL && line.connection.discard_queue() {
                (written, moved) = (wire.len(), Instant::now());
                self.start_again();
            }
        }
    }

    fn take(&self, most: usize, wire: &mut Vec<u8>) {
        wire.clear();
        let mut state = self.peer.state.lock();
        state.supply.take(most, self.damage.as_ref(), wire);
        if wire.is_empty() {
            state.has_work = false;
            self.peer.changed.notify_all();
        }
    }

    fn write(&mut self, line: &mut Line, bytes: &[u8]) -> io::Result<usize> {
        let step = self.datagram_len.or(self.baud.as_ref().map(Baud::step)).unwrap_or(usize::MAX);
        let len = match &bytes[..bytes.len().min(step)] {
            [] => 0,
            bytes => match line.connection.write(bytes) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Err(error) if is_idle(&error) => 0,
                len => len?,
            },
        };
        self.baud.iter_mut().for_each(|baud| baud.spend(len));
        if len > 0 && self.presence == Presence::Unproven {
            self.presence = Presence::Present;
        }
        Ok(len)
    }

    /// A device whose bytes nobody reads would block on its own log.
    fn listen(&self, line: &mut Line) -> io::Result<()> {
        let mut buffer = [0; 4096];
        let Some(way_back) = &mut line.way_back else { return Ok(()) };
        if !line.connection.has_input()? {
            return Ok(());
        }
        let len = match line.connection.read(&mut buffer) {
            Err(error) if is_idle(&error) => return Ok(()),
            len => len?,
        };
        let said = |text| {
            if self.shows_log {
                self.tell(Notice::Said(self.peer.name.clone(), text));
            }
        };
        way_back.read(&buffer[..len], said);
        let state = &mut *self.peer.state.lock();
        if let (Supply::Latest(relay), Some(pace), 1..) = (&mut state.supply, state.pace, len) {
            relay.hear(&buffer[..len], pace.now(), |ping| {
                if let Some(news) = state.devices.hear(ping, Instant::now()) {
                    self.tell(self.peer.notice(news));
                }
            });
            state.has_work |= relay.take_news();
        }
        line.has_spoken |= len > 0;
        line.way_back.take_if(|_| len == 0);
        Ok(())
    }
}
