//! The one WebSocket client. It reconnects, caps messages, and never waits for an answer to a ping:
//! neither server would give one, so silence is what tells of a dead connection.

mod error;
mod stream;

use std::io::ErrorKind;
use std::time::{Duration, Instant};
use std::{mem, thread};

pub use error::ConnectionError;
pub(crate) use error::excerpt;
use stream::Stream;
use tungstenite::error::ProtocolError;
use tungstenite::handshake::MidHandshake;
use tungstenite::http::Uri;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{ClientHandshake, ClientRequestBuilder, HandshakeError, Message, WebSocket};

use super::url::Scheme;
use crate::flow::Backoff;

const LONGEST_CONNECT: Duration = Duration::from_secs(3);
const LONGEST_RETRY: Duration = Duration::from_secs(5);

pub(crate) struct Settings {
    pub(crate) token: Option<String>,
    /// Sent first on each connection.
    pub(crate) hello: Option<String>,
    pub(crate) max_len: usize,
    pub(crate) silence: Duration,
    pub(crate) first_retry: Duration,
}

pub(crate) enum Incoming {
    Connected,
    /// Text or binary.
    Message(Vec<u8>),
    /// The next try follows after a wait.
    Down(ConnectionError),
}

enum State {
    WaitingUntil(Instant),
    Greeting(Box<MidHandshake<ClientHandshake<Stream>>>),
    Open(Box<WebSocket<Stream>>),
}

type Handshake = Result<WebSocket<Stream>, HandshakeError<ClientHandshake<Stream>>>;
type Progress = Result<Option<Incoming>, ConnectionError>;

pub(crate) struct Socket {
    uri: Uri,
    settings: Settings,
    backoff: Backoff,
    state: State,
}

const WS: Scheme = Scheme {
    name: "ws",
    expected: "expected ws://HOST:PORT",
    without_tls: "TLS is not supported; expected ws://HOST:PORT",
};

/// The moment `wait` from now. A wait beyond the clock's range counts as a year.
pub(crate) fn after(wait: Duration) -> Instant {
    Instant::now() + wait.min(Duration::from_secs(365 * 24 * 3600))
}

impl Socket {
    /// Takes `ws://HOST[:PORT][/PATH]`, and connects at the first poll.
    pub(crate) fn new(url: &str, settings: Settings) -> Result<Self, ConnectionError> {
        let uri = WS.parse(url).map_err(ConnectionError::Url)?;
        let backoff = Backoff::new(settings.first_retry, LONGEST_RETRY.max(settings.first_retry));
        Ok(Self { uri, settings, backoff, state: State::WaitingUntil(Instant::now()) })
    }

    /// What happens next, or `None` at the deadline. Only making a connection can overrun it.
    pub(crate) fn poll(&mut self, deadline: Instant) -> Option<Incoming> {
        loop {
            let progress = match mem::replace(&mut self.state, State::WaitingUntil(deadline)) {
                State::WaitingUntil(retry) if Instant::now() < retry => {
                    thread::sleep(retry.min(deadline).saturating_duration_since(Instant::now()));
                    self.state = State::WaitingUntil(retry);
                    Ok(None)
                }
                State::WaitingUntil(_) => self.connect(),
                State::Greeting(mut greeting) => {
                    self.limit_wait(greeting.get_mut().get_mut(), deadline);
                    self.greet(greeting.handshake().map(|(socket, _)| socket))
                }
                State::Open(socket) => self.read(socket, deadline),
            };
            match progress {
                Ok(None) if Instant::now() < deadline => {}
                Ok(incoming) => return incoming,
                Err(error) => {
                    self.state = State::WaitingUntil(after(self.backoff.fail()));
                    return Some(Incoming::Down(error));
                }
            }
        }
    }

    fn connect(&mut self) -> Progress {
        let host = self.uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let stream = Stream::connect(host, self.uri.port_u16().unwrap_or(80), LONGEST_CONNECT)
            .map_err(|error| ConnectionError::Unreachable(error.to_string()))?;
        let request = ClientRequestBuilder::new(self.uri.clone());
        let request = match &self.settings.token {
            Some(token) => request.with_header("Authorization", format!("Bearer {token}")),
            None => request,
        };
        let cap = Some(self.settings.max_len);
        let config = WebSocketConfig::default().max_message_size(cap).max_frame_size(cap);
        let handshake = tungstenite::client::client_with_config(request, stream, Some(config));
        self.greet(handshake.map(|(socket, _)| socket))
    }

    fn greet(&mut self, handshake: Handshake) -> Progress {
        match handshake {
            Ok(mut socket) => {
                if let Some(hello) = &self.settings.hello {
                    socket.send(Message::text(hello)).map_err(|error| self.explain(error))?;
                }
                self.state = State::Open(Box::new(socket));
                Ok(Some(Incoming::Connected))
            }
            Err(HandshakeError::Interrupted(greeting)) => {
                self.check_silence(greeting.get_ref().get_ref())?;
                self.state = State::Greeting(Box::new(greeting));
                Ok(None)
            }
            Err(HandshakeError::Failure(error)) => Err(match self.explain(error) {
                ConnectionError::Lost(why) => {
                    ConnectionError::Unreachable(format!("no WebSocket was opened: {why}"))
                }
                other => other,
            }),
        }
    }

    fn read(&mut self, mut socket: Box<WebSocket<Stream>>, deadline: Instant) -> Progress {
        self.limit_wait(socket.get_mut(), deadline);
        let incoming = match socket.read() {
            Ok(message @ (Message::Binary(_) | Message::Text(_))) => {
                // Not sooner, or a server that accepts and then drops would be tried at full speed.
                self.backoff.reset();
                Some(Incoming::Message(message.into_data().into()))
            }
            Ok(Message::Close(frame)) => {
                const NO_CODE: u16 = 1005;
                let _ = socket.flush();
                let (code, reason) = frame.map_or((NO_CODE, String::new()), |frame| {
                    (frame.code.into(), self.excerpt(frame.reason.as_bytes()))
                });
                return Err(ConnectionError::Closed { code, reason });
            }
            Ok(_) => None,
            Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => {
                self.check_silence(socket.get_ref())?;
                None
            }
            Err(error) => return Err(self.explain(error)),
        };
        self.state = State::Open(socket);
        Ok(incoming)
    }

    fn limit_wait(&self, stream: &mut Stream, deadline: Instant) {
        let left = self.settings.silence.saturating_sub(stream.heard_at.elapsed());
        stream.wait_until(deadline.min(after(left)));
    }

    fn check_silence(&self, stream: &Stream) -> Result<(), ConnectionError> {
        let limit = self.settings.silence;
        if stream.heard_at.elapsed() < limit { Ok(()) } else { Err(ConnectionError::Silent(limit)) }
    }

    fn excerpt(&self, text: &[u8]) -> String {
        excerpt(text, self.settings.token.as_deref())
    }

    fn explain(&self, error: tungstenite::Error) -> ConnectionError {
        use tungstenite::Error::{Capacity, Http, Io, Protocol, Utf8};
        use tungstenite::error::CapacityError::MessageTooLong;
        ConnectionError::Lost(match error {
            Capacity(MessageTooLong { .. }) => {
                return ConnectionError::TooLarge(self.settings.max_len);
            }
            Http(reply) => {
                let text = self.excerpt(reply.body().as_deref().unwrap_or_default());
                return ConnectionError::Refused { status: reply.status().as_u16(), text };
            }
            Protocol(ProtocolError::ResetWithoutClosingHandshake) => "the server hung up".into(),
            // Its own text may quote the message.
            Utf8(_) => "a text message is not UTF-8".into(),
            Io(error) => error.to_string(),
            error => self.excerpt(error.to_string().as_bytes()),
        })
    }
}
