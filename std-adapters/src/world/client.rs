use std::fmt;
use std::time::{Duration, Instant};

use percent_encoding::percent_decode_str;

use super::{AdminAction, ClientError, ClientOptions, PlayerAction, Receipt, World};
use crate::net::ConnectionError;
use crate::net::http::{self, Failure};
use crate::net::websocket::{Incoming, Settings, Socket, after, excerpt};

/// As many events as the socket gives, so that a switch between the two shows none as new.
const WORLD: &str = "/api/world?limit=200";
const SOCKET: &str = "/api/runtime";
const ACTIONS: &str = "/api/runtime_admin";
/// Between two looks for an edit.
const READ_BACK: Duration = Duration::from_millis(200);

/// The log targets under which the HTTP and WebSocket libraries trace raw bytes.
const WIRE_LOGS: [&str; 4] = [
    "tungstenite::handshake::client",
    "tungstenite::protocol",
    "tungstenite::protocol::frame",
    "ureq_proto::util",
];

/// What happened to a [`Client`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// A snapshot, from the socket or from a poll. It may equal the one before.
    World(Box<World>),
    /// The socket is open.
    SocketUp,
    /// The socket ended, or could not be opened. The client polls until it delivers again.
    SocketDown(ConnectionError),
    /// A message or a poll gave no world. The client goes on.
    Fault(ClientError),
}

/// Reads a clawgo server's world, and sends it actions.
///
/// It holds no world, so an action cannot change one. It never sends an action twice.
///
/// ```no_run
/// use std::time::Duration;
/// use usot_std::world::{Client, ClientEvent, ClientOptions, Token};
///
/// let token: Token = std::env::var("USOT_WORLD_TOKEN")?.parse()?;
/// let options = ClientOptions::default().with_token(token);
/// let mut client = Client::new("http://127.0.0.1:18790", options)?;
/// loop {
///     if let Some(ClientEvent::World(world)) = client.poll(Duration::from_secs(1)) {
///         println!("tick {}", world.tick);
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Client {
    options: ClientOptions,
    http: http::Client,
    socket: Socket,
    /// `None` while the socket delivers.
    next_poll: Option<Instant>,
    /// Whether the socket has failed since it last delivered.
    is_down: bool,
}

impl Client {
    /// Takes the server's `http://` or `ws://` URL, with or without `/api/world` or `/api/runtime`.
    /// A `?token=` in it is moved to the header, unless the options have a token. Nothing is sent yet.
    pub fn new(url: &str, mut options: ClientOptions) -> Result<Self, ClientError> {
        let (url, query) = url.trim().split_once('?').unwrap_or((url.trim(), ""));
        let in_query = query.split('&').find_map(|pair| pair.strip_prefix("token="));
        if let (None, Some(token)) = (&options.token, in_query) {
            options.token = Some(percent_decode_str(token).decode_utf8_lossy().parse()?);
        }
        let address = match url.split_once("://") {
            Some(("http" | "ws", address)) => Ok(address.trim_end_matches('/')),
            Some(("https" | "wss", _)) => Err("TLS is not supported; expected http://HOST:PORT"),
            _ => Err("expected http://HOST:PORT"),
        };
        let address = address.map_err(ConnectionError::Url)?;
        let mut routes = ["/api/world", SOCKET, ACTIONS].into_iter();
        let address = routes.find_map(|route| address.strip_suffix(route)).unwrap_or(address);
        let settings = Settings {
            token: options.token.clone().map(|token| token.0),
            hello: None,
            max_len: options.max_message_len,
            silence: options.silence,
            first_retry: options.first_retry,
        };
        let socket = Socket::new(&format!("ws://{address}{SOCKET}"), settings)?;
        let http = http::Client::new(address, options.timeout).map_err(ConnectionError::Url)?;
        if options.token.is_some() && !http.is_loopback() && !options.trusts_network {
            return Err(ClientError::ExposedToken);
        }
        let next_poll = Some(after(options.poll_interval));
        Ok(Self { options, http, socket, next_poll, is_down: false })
    }

    /// Asks once for the world, over HTTP.
    pub fn fetch(&self) -> Result<World, ClientError> {
        read(&self.request("GET", WORLD, None)?)
    }

    /// The next event, or `None` after `timeout`. Making a connection or an HTTP request can take
    /// longer.
    pub fn poll(&mut self, timeout: Duration) -> Option<ClientEvent> {
        let deadline = after(timeout);
        if let Err(error) = refuse_tracing() {
            std::thread::sleep(timeout.min(self.options.poll_interval));
            return Some(ClientEvent::Fault(error));
        }
        let is_due = |poll: Option<Instant>| poll.is_some_and(|poll| poll <= Instant::now());
        let incoming = match self.next_poll {
            poll if is_due(poll) => None,
            poll => self.socket.poll(poll.map_or(deadline, |poll| poll.min(deadline))),
        };
        let world = match incoming {
            Some(Incoming::Connected) => return Some(ClientEvent::SocketUp),
            Some(Incoming::Down(error)) => {
                if !std::mem::replace(&mut self.is_down, true) {
                    self.next_poll = Some(Instant::now());
                }
                return Some(ClientEvent::SocketDown(error));
            }
            Some(Incoming::Message(message)) => {
                let world = read(&message);
                self.is_down &= world.is_err();
                let later = after(self.options.poll_interval);
                self.next_poll = world.is_err().then(|| self.next_poll.unwrap_or(later));
                world
            }
            None if is_due(self.next_poll) => {
                let world = self.fetch();
                self.next_poll = Some(after(self.options.poll_interval));
                world
            }
            None => return None,
        };
        Some(world.map(Box::new).map_or_else(ClientEvent::Fault, ClientEvent::World))
    }

    /// Sends a player action, once.
    pub fn act(&self, action: &PlayerAction) -> Result<Receipt, ClientError> {
        self.send(&action.to_json()?).map_err(|error| match error {
            ClientError::Connection(ConnectionError::Refused { status: 400, text })
                if text == "action is required" =>
            {
                ClientError::PlayerActionsBroken
            }
            other => other,
        })
    }

    /// Sends an admin action, once, if the client was built [with that permission](ClientOptions::is_admin).
    /// The server can lose an edit that it has accepted, so [`confirm`](Self::confirm) it.
    pub fn administer(&self, action: &AdminAction) -> Result<Receipt, ClientError> {
        if self.options.is_admin {
            self.send(&action.to_json()?)
        } else {
            Err(ClientError::NotAdmin)
        }
    }

    /// Reads an accepted edit back, until a tick has ended or `patience` is up, and says whether one
    /// has. A tick saves over the edits that were made while it waited for its model, so an edit is
    /// safe only once it has outlasted one.
    pub fn confirm(
        &self,
        action: &AdminAction,
        receipt: &Receipt,
        patience: Duration,
    ) -> Result<bool, ClientError> {
        let id =
            receipt.id.as_deref().ok_or(ClientError::Unconfirmed("the reply has no id".into()))?;
        let (deadline, mut first_tick) = (after(patience), None);
        loop {
            let world =
                self.fetch().map_err(|error| ClientError::Unconfirmed(error.to_string()))?;
            if !action.shows_in(&world, id) {
                return Err(ClientError::Lost(self.excerpt(id.as_bytes())));
            }
            let has_ticked = world.tick != *first_tick.get_or_insert(world.tick);
            if has_ticked || Instant::now() >= deadline {
                return Ok(has_ticked);
            }
            std::thread::sleep(READ_BACK);
        }
    }

    fn send(&self, body: &str) -> Result<Receipt, ClientError> {
        let reply = self.request("POST", ACTIONS, Some(body))?;
        match Receipt::from_json(reply) {
            Ok(receipt) if receipt.is_accepted => Ok(receipt),
            Ok(Receipt { message, .. }) => {
                let message = message.as_deref().unwrap_or("it gave no reason");
                Err(ClientError::Declined(self.excerpt(message.as_bytes())))
            }
            Err(error) => Err(ClientError::Unconfirmed(self.excerpt(error.to_string().as_bytes()))),
        }
    }

    fn request(
        &self,
        method: &str,
        path: &str,
        body: Option<&str>,
    ) -> Result<Vec<u8>, ClientError> {
        refuse_tracing()?;
        let bearer = self.options.token.as_ref().map(|token| format!("Bearer {}", token.0));
        let header = bearer.as_deref().map(|bearer| ("Authorization", bearer));
        let limit = self.options.max_message_len;
        let error = match self.http.send(method, path, header.as_slice(), body, limit) {
            Ok(reply) if reply.status == 200 => return Ok(reply.body),
            Ok(reply) => {
                ConnectionError::Refused { status: reply.status, text: self.excerpt(&reply.body) }
            }
            Err(Failure::NotSent(why)) => ConnectionError::Unreachable(why),
            Err(failure) if body.is_some() => {
                return Err(ClientError::Unconfirmed(self.excerpt(failure.to_string().as_bytes())));
            }
            Err(Failure::TooLarge(limit)) => ConnectionError::TooLarge(limit),
            Err(Failure::Unreachable(why)) => {
                ConnectionError::Unreachable(self.excerpt(why.as_bytes()))
            }
        };
        Err(error.into())
    }

    fn excerpt(&self, text: &[u8]) -> String {
        excerpt(text, self.options.token.as_ref().map(|token| &*token.0))
    }
}

fn read(text: &[u8]) -> Result<World, ClientError> {
    World::from_json(text).map_err(ClientError::Unreadable)?.ok_or(ClientError::NoWorld)
}

fn refuse_tracing() -> Result<(), ClientError> {
    let is_traced = |target: &&str| log::log_enabled!(target: target, log::Level::Trace);
    WIRE_LOGS.into_iter().find(is_traced).map_or(Ok(()), |target| Err(ClientError::Traced(target)))
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("options", &self.options).finish_non_exhaustive()
    }
}
