//! A `foxglove://` output. It draws on a thread of its own, and the server drops what a viewer does
//! not take, so neither a large level nor a stalled viewer holds up a device.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use foxglove::websocket::{ChannelView, Client, ServerListener};
use foxglove::{
    ChannelBuilder, Context, Encode, PartialMetadata, RawChannel, WebSocketServer,
    WebSocketServerHandle,
};
use parking_lot::{Condvar, Mutex};
use usot_alloc::pose::{Level, RelayNote, RelayOptions, RelayStats};

use super::copier::Turn;
use crate::export::{Live, Topics};
use crate::source::{Follower, Notice, Pace};
use crate::transport::Endpoint;
use crate::transport::connection::TICK;

/// The most messages that wait for a viewer. One repetition of all the topics has to fit.
const BACKLOG: usize = 128;
/// For the last messages, and again for the closing handshake. A stalled viewer is not waited for.
const FAREWELL: Duration = Duration::from_millis(50);

struct Channels(Arc<Context>, Vec<Arc<RawChannel>>);

impl Topics for Channels {
    fn add<M: Encode>(&mut self, topic: &str) -> io::Result<u16> {
        let channel = ChannelBuilder::new(topic).context(&self.0).schema(M::get_schema());
        let channel = channel.message_encoding(M::get_message_encoding()).build_raw();
        self.1.push(channel.map_err(io::Error::other)?);
        Ok(self.1.len() as u16 - 1)
    }

    fn publish(&mut self, channel: u16, message: &[u8], time: SystemTime) -> io::Result<()> {
        self.1[usize::from(channel)].log_with_meta(message, PartialMetadata::with_log_time(time));
        Ok(())
    }
}

struct Door(SyncSender<Notice>, Shared);

impl ServerListener for Door {
    fn on_subscribe(&self, _: Client, _: ChannelView) {
        self.1.0.lock().has_subscriber = true;
    }

    fn on_client_connect(&self) {
        let _ = self.0.try_send(Notice::Came("a viewer".into()));
    }

    fn on_client_disconnect(&self) {
        let _ = self.0.try_send(Notice::Left("a viewer".into(), "its connection has ended".into()));
    }
}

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
    running: Option<(WebSocketServerHandle, JoinHandle<io::Result<()>>)>,
    has_stepped: bool,
    /// The chosen names, until the source has had time to say them.
    unchecked: Vec<String>,
}

impl Viewers {
    /// The server offers no capability, so a viewer can only subscribe.
    pub(super) fn open(
        address: &str,
        options: &RelayOptions,
        notices: SyncSender<Notice>,
    ) -> io::Result<Self> {
        let (host, port) = address.rsplit_once(':').ok_or(io::ErrorKind::InvalidInput)?;
        let (context, start) = (Context::new(), Instant::now());
        let live = Live::new(Channels(context.clone(), Vec::new()), options, SystemTime::now())?;
        let (shared, speed) = (Shared::default(), options.speed);
        let server = WebSocketServer::new()
            .name("usot")
            .bind(host, port.parse().map_err(io::Error::other)?)
            .context(&context)
            .message_backlog_size(BACKLOG)
            .listener(Arc::new(Door(notices.clone(), Arc::clone(&shared))))
            .start_blocking()
            .map_err(io::Error::other)?;
        let easel = Arc::clone(&shared);
        let painter = std::thread::spawn(move || paint(live, &easel, start, speed, &notices));
        Ok(Self {
            address: Endpoint::Foxglove(format!("{host}:{}", server.port())),
            shared,
            running: Some((server, painter)),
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
        let Some((server, painter)) = self.running.take() else { return Ok(()) };
        self.shared.0.lock().is_closing = true;
        let painted = painter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        std::thread::sleep(FAREWELL);
        let _closing = server.stop();
        std::thread::sleep(FAREWELL);
        painted
    }
}

impl Drop for Viewers {
    fn drop(&mut self) {
        let _ = self.close();
    }
}

/// It also draws while no level comes, since that is when poses grow too old.
fn paint(
    mut live: Live<Channels>,
    shared: &Shared,
    start: Instant,
    speed: f64,
    notices: &SyncSender<Notice>,
) -> io::Result<()> {
    let (mut latest, mut sampled) = (None, Duration::ZERO);
    loop {
        let mut easel = shared.0.lock();
        easel.stats = live.stats;
        shared.1.wait_while_for(&mut easel, |easel| easel.level.is_none(), TICK);
        let (next, is_closing) = (easel.level.take(), easel.is_closing);
        drop(easel);
        if let Some((level, pace)) = &next {
            let age = Duration::try_from_secs_f64(level.age(pace.now()).as_secs_f64() / speed);
            sampled = start.elapsed().saturating_sub(age.unwrap_or(Duration::MAX));
        } else if is_closing {
            return live.draw(&Level::new(), Default::default(), [start.elapsed(); 2]).map(drop);
        }
        latest = next.or(latest);
        let Some((level, pace)) = &latest else { continue };
        let mut hidden = live.draw(level, pace.now(), [sampled, start.elapsed()])?.into_iter();
        if let Some((name, doubt)) = hidden.next() {
            let _ = notices.try_send(Notice::Hidden(name, hidden.len(), doubt));
        }
    }
}
