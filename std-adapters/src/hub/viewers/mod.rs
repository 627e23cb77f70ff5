//! A `foxglove://` output. It draws on a thread of its own, and the server drops what a viewer does
//! not take, so neither a large level nor a stalled viewer holds up a device.

mod door;
mod server;

use std::cell::RefCell;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::{Condvar, Mutex};
use usot_alloc::pose::{Level, RelayNote, RelayOptions, RelayStats};

use self::door::Door;
use self::server::Server;
use super::copier::Turn;
use crate::export::Live;
use crate::source::{Follower, Notice, Pace};
use crate::transport::Endpoint;
use crate::transport::connection::TICK;

#[derive(Default)]
struct Easel {
    /// The latest that has yet to be drawn.
    level: Option<(Level, Pace)>,
    has_subscriber: bool,
    is_closing: bool,
    stats: RelayStats,
}

type Shared = Arc<(Mutex<Easel>, Condvar)>;

pub(super) struct Viewers {
    pub(super) address: Endpoint,
    shared: Shared,
    painter: Option<JoinHandle<io::Result<()>>>,
    has_stepped: bool,
    /// The chosen names, until the source has had time to say them.
    unchecked: Vec<String>,
}

impl Viewers {
    pub(super) fn open(
        address: &str,
        origin: Option<String>,
        options: &RelayOptions,
        notices: SyncSender<Notice>,
    ) -> io::Result<Self> {
        let server = Server::listen(address, Door { origin }, notices)?;
        let (address, shared) = (server.address.clone(), Shared::default());
        let (easel, own_options) = (Arc::clone(&shared), options.clone());
        let painter = std::thread::spawn(move || paint(&server.into(), &easel, &own_options));
        Ok(Self {
            address,
            shared,
            painter: Some(painter),
            has_stepped: false,
            unchecked: options.actors.clone(),
        })
    }

    pub(super) fn take(&mut self, turn: Turn<'_>, follower: &Follower) -> Vec<RelayNote> {
        let (level, is_step) = (follower.level(), matches!(turn, Turn::Step(_)));
        if std::mem::replace(&mut self.has_stepped, is_step) && !is_step {
            self.shared.0.lock().level = Some((level.clone(), follower.pace()));
            self.shared.1.notify_one();
        }
        if level.awaits_names() {
            return Vec::new();
        }
        let missing = self.unchecked.drain(..).filter_map(|name| level.advice_on(&name));
        missing.map(RelayNote::Missing).collect()
    }

    /// One that has only connected would miss the start of a replay.
    pub(super) fn has_had_viewer(&self) -> bool {
        self.shared.0.lock().has_subscriber
    }

    pub(super) fn stats(&self) -> RelayStats {
        self.shared.0.lock().stats
    }

    /// Takes every actor away from the viewers, and stops the server.
    pub(super) fn close(&mut self) -> io::Result<()> {
        let Some(painter) = self.painter.take() else { return Ok(()) };
        self.shared.0.lock().is_closing = true;
        painter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for Viewers {
    fn drop(&mut self) {
        let _ = self.close();
    }
}

/// It also draws while no level comes, since that is when poses grow too old.
fn paint(server: &RefCell<Server>, shared: &Shared, options: &RelayOptions) -> io::Result<()> {
    let (mut live, start) = (Live::new(server, options, SystemTime::now())?, Instant::now());
    let (mut latest, mut sampled) = (None, Duration::ZERO);
    loop {
        server.borrow_mut().serve();
        let mut easel = shared.0.lock();
        easel.stats = live.stats;
        easel.has_subscriber |= server.borrow().has_subscriber();
        shared.1.wait_while_for(&mut easel, |easel| easel.level.is_none(), TICK);
        let (next, is_closing) = (easel.level.take(), easel.is_closing);
        drop(easel);
        if let Some((level, pace)) = &next {
            let age =
                Duration::try_from_secs_f64(level.age(pace.now()).as_secs_f64() / options.speed);
            sampled = start.elapsed().saturating_sub(age.unwrap_or(Duration::MAX));
        } else if is_closing {
            live.draw(&Level::new(), Default::default(), [start.elapsed(); 2])?;
            server.borrow_mut().close();
            return Ok(());
        }
        latest = next.or(latest);
        let Some((level, pace)) = &latest else { continue };
        let mut hidden = live.draw(level, pace.now(), [sampled, start.elapsed()])?.into_iter();
        if let Some((name, doubt)) = hidden.next() {
            server.borrow().tell(Notice::Hidden(name, hidden.len(), doubt));
        }
    }
}
