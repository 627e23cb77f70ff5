//! A whole message: its framing and its header together.

use alloc::collections::BTreeSet;
use alloc::{string::String, vec::Vec};

use super::bounds::Protocol;
use super::{Attachments, Header, Kind, Message, MessageError, encode_with, message_len};
use crate::json::{self, Document, Reading, Value};

/// Why a message is no [`Snapshot`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// Its lengths do not agree with its size, or with the attachments that it names.
    #[error(transparent)]
    Message(#[from] MessageError),
    /// Its header cannot be read.
    #[error("bad header: {0}")]
    Header(json::Error),
}

impl From<SnapshotError> for crate::error::Error {
    fn from(error: SnapshotError) -> Self {
        match error {
            SnapshotError::Message(error) => error.into(),
            SnapshotError::Header(_) => Self::InvalidArgument("the feed header cannot be read"),
        }
    }
}

/// One checked message. It keeps its bytes as they came, unknown keys and attachments included.
///
/// ```
/// use usot_alloc::feed::{Header, Snapshot};
///
/// let mut header = Header::default();
/// header.attachments = vec!["spikes".into(), "later".into()];
/// let snapshot = Snapshot::new(&header, &[&[0b101], b"unknown"])?;
/// assert_eq!(snapshot.without(&["spikes"])?.header().attachments, ["later"]);
/// # Ok::<(), usot_alloc::feed::SnapshotError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    header: Header,
    bytes: Vec<u8>,
}

impl Snapshot {
    /// Builds the message from one payload for each name in the header's `attachments`.
    pub fn new(header: &Header, payloads: &[&[u8]]) -> Result<Self, SnapshotError> {
        Self::build(&header.to_json(), payloads)
    }

    fn build(header: &str, payloads: &[&[u8]]) -> Result<Self, SnapshotError> {
        let mut bytes = Vec::with_capacity(message_len(header.as_bytes(), payloads));
        encode_with(header.as_bytes(), payloads, |piece| {
            bytes.extend_from_slice(piece);
            Ok::<(), MessageError>(())
        })?;
        Self::from_bytes(bytes)
    }

    /// Checks the framing, and reads the header leniently. Bytes of it that are not UTF-8 are
    /// replaced.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, SnapshotError> {
        let message = Message::parse(&bytes)?;
        let header = read_header(message).map_err(SnapshotError::Header)?;
        message.attachments(&header.attachments)?;
        Ok(Self { header, bytes })
    }

    /// The header.
    pub const fn header(&self) -> &Header {
        &self.header
    }

    /// The header's own text, and every payload.
    pub fn message(&self) -> Message<'_> {
        Message::parse(&self.bytes).expect("the framing has been checked")
    }

    /// The payloads, by kind.
    pub fn attachments(&self) -> Attachments<'_> {
        self.message().attachments(&self.header.attachments).expect("the framing has been checked")
    }

    /// The message, as it is on the wire.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The snapshot with these attachments taken out of the message and of its header's list.
    /// Without `spikes` it counts none, as a producer's does.
    pub fn without(&self, dropped: &[&str]) -> Result<Self, SnapshotError> {
        let attachments = self.header.attachments.iter().zip(self.message().payloads());
        let (names, payloads): (Vec<_>, Vec<_>) = attachments
            .filter(|(name, _)| !dropped.contains(&name.as_str()))
            .map(|(name, payload)| (Value::String(name.clone()), payload))
            .unzip();
        let text = String::from_utf8_lossy(self.message().header());
        let mut header = Value::from_json(&*text).map_err(SnapshotError::Header)?;
        if let Value::Object(keys) = &mut header {
            keys.insert("attachments".into(), Value::Array(names));
            if dropped.contains(&Kind::Spikes.name()) {
                keys.insert("spikeCount".into(), Value::Integer(0));
            }
        }
        Self::build(&header.to_json(), &payloads)
    }
}

fn read_header(message: Message<'_>) -> Result<Header, json::Error> {
    let text = String::from_utf8_lossy(message.header());
    let document = Document::parse(text.as_bytes())?.read_as(Reading::Lenient);
    let header: Header = document.root().read()?;
    let mut names = BTreeSet::new();
    if header.attachments.iter().all(|name| names.insert(name)) {
        Ok(header)
    } else {
        Err(document.root().field("attachments")?.error("an attachment is named twice"))
    }
}

/// The text that a client sends first. The producer logs `client`, and sends what it `wants`.
pub fn hello(client: &str, wants: &[Kind]) -> String {
    #[derive(serde::Serialize)]
    struct Hello<'a> {
        protocol: Protocol,
        client: &'a str,
        wants: Vec<&'static str>,
    }
    let wants = wants.iter().map(|kind| kind.name()).collect();
    json::write(&Hello { protocol: Protocol, client, wants })
}
