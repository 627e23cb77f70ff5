//! As much of Foxglove's WebSocket protocol as subscribing takes. Nothing here waits.
//!
//! The `foxglove` crate has a server too, but it cannot turn a web page away.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io;
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use foxglove::Encode;
use serde_json::{Value, json};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, HandshakeError, Message, ServerHandshake, WebSocket};

use super::door::Door;
use crate::export::Topics;
use crate::hub::MAX_CLIENTS;
use crate::source::Notice;
use crate::transport::connection::is_idle;
use crate::transport::socket::Stream;
use crate::transport::{Endpoint, tcp};

/// The most messages that wait for a viewer. One repetition of all the topics has to fit.
const BACKLOG: usize = 128;
const MAX_REQUEST_LEN: usize = 64 << 10;
/// Several times the largest message. It bounds the answers to a client that pings and never reads.
const MAX_UNSENT_LEN: usize = 64 << 20;
const HANDSHAKE_TIME: Duration = Duration::from_secs(5);
const MESSAGE_DATA: u8 = 1;

type Handshake = tungstenite::handshake::MidHandshake<ServerHandshake<Stream, Door>>;

pub(super) struct Server {
    pub(super) address: Endpoint,
    port: tcp::Port,
    door: Door,
    notices: SyncSender<Notice>,
    /// As they are advertised. Their ids count from 1.
    channels: Vec<Value>,
    arriving: Vec<(Instant, Handshake)>,
    viewers: Vec<Viewer>,
}

impl Server {
    pub(super) fn listen(
        address: &str,
        door: Door,
        notices: SyncSender<Notice>,
    ) -> io::Result<Self> {
        let port = tcp::Port::listen(address)?;
        let address = Endpoint::Foxglove(port.address.to_string());
        Ok(Self {
            address,
            port,
            door,
            notices,
            channels: vec![],
            arriving: vec![],
            viewers: vec![],
        })
    }

    pub(super) fn tell(&self, notice: Notice) {
        let _ = self.notices.try_send(notice);
    }

    pub(super) fn has_subscriber(&self) -> bool {
        self.viewers.iter().any(|viewer| !viewer.subscriptions.is_empty())
    }

    /// Lets viewers in, hears their requests, and gives each socket what it takes.
    pub(super) fn serve(&mut self) {
        self.accept();
        for (since, handshake) in std::mem::take(&mut self.arriving) {
            match handshake.handshake() {
                Ok(socket) => {
                    self.viewers.push(Viewer::new(socket));
                    self.tell(Notice::Came("a viewer".into()));
                }
                Err(HandshakeError::Interrupted(rest)) if since.elapsed() < HANDSHAKE_TIME => {
                    self.arriving.push((since, rest));
                }
                Err(HandshakeError::Failure(Error::Http(refusal))) => {
                    let why = refusal.into_body().unwrap_or_default();
                    self.tell(Notice::Advice(String::from_utf8_lossy(&why).into()));
                }
                Err(_) => {}
            }
        }
        for mut viewer in std::mem::take(&mut self.viewers) {
            if goes_on(viewer.hear()) && goes_on(viewer.send(&self.channels)) {
                self.viewers.push(viewer);
            } else {
                self.tell(Notice::Left("a viewer".into(), "its connection has ended".into()));
            }
        }
    }

    fn accept(&mut self) {
        let Ok(mut stream) = self.port.next_client() else { return };
        if self.arriving.len() + self.viewers.len() >= MAX_CLIENTS {
            return self.tell(Notice::Full(self.address.clone()));
        }
        stream.wait = Duration::ZERO;
        let config = WebSocketConfig::default()
            .max_write_buffer_size(MAX_UNSENT_LEN)
            .max_message_size(Some(MAX_REQUEST_LEN))
            .max_frame_size(Some(MAX_REQUEST_LEN));
        let handshake = ServerHandshake::start(stream, self.door.clone(), Some(config));
        self.arriving.push((Instant::now(), handshake));
    }

    /// Says goodbye to those whose sockets have room for it.
    pub(super) fn close(&mut self) {
        self.serve();
        self.viewers.iter_mut().for_each(|viewer| _ = viewer.socket.close(None));
    }
}

fn goes_on(result: Result<(), Error>) -> bool {
    result.err().is_none_or(|error| matches!(error, Error::Io(error) if is_idle(&error)))
}

impl Topics for &RefCell<Server> {
    fn add<M: Encode>(&mut self, topic: &str) -> io::Result<u16> {
        let schema = M::get_schema().ok_or(io::ErrorKind::InvalidInput)?;
        let channels = &mut self.borrow_mut().channels;
        channels.push(json!({
            "id": channels.len() + 1,
            "topic": topic,
            "encoding": M::get_message_encoding(),
            "schemaName": schema.name,
            "schemaEncoding": schema.encoding,
            "schema": data_encoding::BASE64.encode(&schema.data),
        }));
        Ok(channels.len() as u16)
    }

    fn publish(&mut self, channel: u16, message: &[u8], time: SystemTime) -> io::Result<()> {
        let nanos = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as u64;
        for viewer in &mut self.borrow_mut().viewers {
            let Some(id) = viewer.subscriptions.get(&channel) else { continue };
            let parts = [&[MESSAGE_DATA][..], &id.to_le_bytes(), &nanos.to_le_bytes(), message];
            viewer.backlog.drain(..viewer.backlog.len().saturating_sub(BACKLOG - 1));
            viewer.backlog.push_back(parts.concat().into());
        }
        Ok(())
    }
}

#[derive(serde::Deserialize)]
#[serde(tag = "op", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Request {
    Subscribe { subscriptions: Vec<Subscription> },
    Unsubscribe { subscription_ids: BTreeSet<u32> },
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Subscription {
    id: u32,
    channel_id: u16,
}

struct Viewer {
    socket: WebSocket<Stream>,
    /// How many channels it has been told of, once it has been greeted.
    advertised: Option<usize>,
    /// The viewer's own id for each channel that it wants.
    subscriptions: BTreeMap<u16, u32>,
    backlog: VecDeque<Message>,
}

impl Viewer {
    const fn new(socket: WebSocket<Stream>) -> Self {
        Self { socket, advertised: None, subscriptions: BTreeMap::new(), backlog: VecDeque::new() }
    }

    /// It takes only so many requests at a time, so that no viewer can keep the others waiting.
    fn hear(&mut self) -> Result<(), Error> {
        for _ in 0..BACKLOG {
            match serde_json::from_slice(&self.socket.read()?.into_data()) {
                Ok(Request::Subscribe { subscriptions }) => {
                    self.subscriptions
                        .extend(subscriptions.iter().map(|it| (it.channel_id, it.id)));
                }
                Ok(Request::Unsubscribe { subscription_ids }) => {
                    self.subscriptions.retain(|_, id| !subscription_ids.contains(id));
                }
                Err(_) => {}
            }
        }
        Ok(())
    }

    fn send(&mut self, channels: &[Value]) -> Result<(), Error> {
        self.socket.flush()?;
        if self.advertised.is_none() {
            self.advertised = Some(0);
            let greeting = json!({"op": "serverInfo", "name": "usot", "capabilities": []});
            self.socket.send(greeting.to_string().into())?;
        }
        let new = &channels[self.advertised.replace(channels.len()).unwrap_or(0)..];
        if !new.is_empty() {
            self.socket.send(json!({"op": "advertise", "channels": new}).to_string().into())?;
        }
        while let Some(message) = self.backlog.pop_front() {
            self.socket.write(message)?;
        }
        self.socket.flush()
    }
}
