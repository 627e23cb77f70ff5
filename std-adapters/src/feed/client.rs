use std::fmt;
use std::time::Duration;

use super::{Kind, MAX_MESSAGE_LEN, Snapshot, SnapshotError, hello};
use crate::net::ConnectionError;
use crate::net::websocket::{Incoming, Settings, Socket, after};

/// What a [`Client`] asks for, and how patient it is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientOptions {
    /// The name that the producer logs: by default, `usot`.
    pub name: String,
    /// The attachments to ask for: by default, none.
    pub wants: Vec<Kind>,
    /// A longer message ends the connection unread: by default, [`MAX_MESSAGE_LEN`].
    pub max_message_len: usize,
    /// So does this much silence: by default 10 s, which is 20 snapshots of a paused producer.
    pub silence: Duration,
    /// The first wait before connecting again: by default 250 ms. It doubles up to 5 s.
    pub first_retry: Duration,
}

impl Default for ClientOptions {
    fn default() -> Self {
        Self {
            name: "usot".into(),
            wants: Vec::new(),
            max_message_len: MAX_MESSAGE_LEN,
            silence: Duration::from_secs(10),
            first_retry: Duration::from_millis(250),
        }
    }
}

impl ClientOptions {
    /// Sets [`name`](Self::name).
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Sets [`wants`](Self::wants).
    #[must_use]
    pub fn with_wants(self, wants: &[Kind]) -> Self {
        Self { wants: wants.to_vec(), ..self }
    }

    /// Sets [`max_message_len`](Self::max_message_len).
    #[must_use]
    pub fn with_max_message_len(self, max_message_len: usize) -> Self {
        Self { max_message_len, ..self }
    }

    /// Sets [`silence`](Self::silence).
    #[must_use]
    pub fn with_silence(self, silence: Duration) -> Self {
        Self { silence, ..self }
    }

    /// Sets [`first_retry`](Self::first_retry).
    #[must_use]
    pub fn with_first_retry(self, first_retry: Duration) -> Self {
        Self { first_retry, ..self }
    }
}

/// What happened to a [`Client`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// The hello has been sent.
    Connected,
    /// A sound message.
    Snapshot(Box<Snapshot>),
    /// A message that was discarded. The connection goes on.
    Fault(SnapshotError),
    /// The connection ended, or could not be made. Polling on tries again.
    Disconnected(ConnectionError),
}

/// Receives a producer's snapshots, and connects again whenever it must.
///
/// ```no_run
/// use std::time::Duration;
/// use usot_std::feed::{Client, ClientEvent, ClientOptions, Kind};
///
/// let options = ClientOptions::default().with_wants(&[Kind::Spikes]);
/// let mut client = Client::new("ws://127.0.0.1:7400/feed", options)?;
/// loop {
///     if let Some(ClientEvent::Snapshot(snapshot)) = client.poll(Duration::from_secs(1)) {
///         println!("{} neurons fired", snapshot.header().spike_count);
///     }
/// }
/// # Ok::<(), usot_std::net::ConnectionError>(())
/// ```
pub struct Client(Socket);

impl Client {
    /// Takes `ws://HOST:PORT[/PATH]`, where the path is `/feed` by default. It connects at the first
    /// [`poll`](Self::poll).
    pub fn new(url: &str, options: ClientOptions) -> Result<Self, ConnectionError> {
        let bare = url.trim().trim_end_matches('/');
        let has_path = bare.split_once("://").is_none_or(|(_, rest)| rest.contains(['/', '?']));
        let settings = Settings {
            token: None,
            hello: Some(hello(&options.name, &options.wants)),
            max_len: options.max_message_len,
            silence: options.silence,
            first_retry: options.first_retry,
        };
        let url = if has_path { url.to_owned() } else { format!("{bare}/feed") };
        Socket::new(&url, settings).map(Self)
    }

    /// The next event, or `None` after `timeout`. Reaching a host that does not answer can take 3 s
    /// longer.
    pub fn poll(&mut self, timeout: Duration) -> Option<ClientEvent> {
        Some(match self.0.poll(after(timeout))? {
            Incoming::Connected => ClientEvent::Connected,
            Incoming::Message(bytes) => Snapshot::from_bytes(bytes)
                .map(Box::new)
                .map_or_else(ClientEvent::Fault, ClientEvent::Snapshot),
            Incoming::Down(error) => ClientEvent::Disconnected(error),
        })
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").finish_non_exhaustive()
    }
}
