//! The lengths that hold a message together.

use core::{fmt, iter};

use super::{Audio, MessageError, Picture, Spikes};

/// What an attachment holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Kind {
    /// A [`Picture`].
    Frame,
    /// [`Audio`].
    Audio,
    /// [`Spikes`].
    Spikes,
}

impl Kind {
    /// Every kind, in the producer's order.
    pub const ALL: &[Self] = &[Self::Frame, Self::Audio, Self::Spikes];

    /// The name that it has in a header and in a hello.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Frame => "frame",
            Self::Audio => "audio",
            Self::Spikes => "spikes",
        }
    }

    /// The kind of that name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One message, split behind its header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message<'a> {
    header: &'a [u8],
    tail: &'a [u8],
}

const LENGTH: usize = size_of::<u32>();

fn split_part(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (len, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u32::from_le_bytes(*len).try_into().ok()?)
}

impl<'a> Message<'a> {
    /// Finds the header. The rest is checked by [`attachments`](Self::attachments).
    pub fn parse(bytes: &'a [u8]) -> Result<Self, MessageError> {
        let (header, tail) = split_part(bytes).ok_or(MessageError::HeaderCut)?;
        Ok(Self { header, tail })
    }

    /// The header's JSON, unchecked.
    pub const fn header(&self) -> &'a [u8] {
        self.header
    }

    /// The payloads in their order, up to the first that is not whole.
    pub fn payloads(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        iter::successors(split_part(self.tail), |(_, rest)| split_part(rest)).map(|(part, _)| part)
    }

    /// Pairs the payloads with the names in the header's `attachments`, and checks that they fill
    /// the message exactly. The payload of an unknown name is passed over.
    pub fn attachments(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Attachments<'a>, MessageError> {
        let (mut found, mut rest) = (Attachments::default(), self.tail);
        for name in names {
            let offset = message_len(self.header, &[]).saturating_add(self.tail.len());
            let cut = MessageError::AttachmentCut(offset.saturating_sub(rest.len()));
            let payload;
            (payload, rest) = split_part(rest).ok_or(cut)?;
            if let Some(kind) = Kind::from_name(name.as_ref())
                && found.0[kind as usize].replace(payload).is_some()
            {
                return Err(MessageError::Repeated(kind));
            }
        }
        if rest.is_empty() { Ok(found) } else { Err(MessageError::Trailing(rest.len())) }
    }
}

/// The payloads of a message, by kind. One of the wrong size spoils only its own view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attachments<'a>([Option<&'a [u8]>; Kind::ALL.len()]);

impl<'a> Attachments<'a> {
    /// The bytes of that kind, if the message has them.
    pub const fn get(&self, kind: Kind) -> Option<&'a [u8]> {
        self.0[kind as usize]
    }

    /// The picture, if the message has one.
    pub fn picture(&self) -> Result<Option<Picture<'a>>, MessageError> {
        self.get(Kind::Frame).map(Picture::new).transpose()
    }

    /// The sound, if the message has any.
    pub fn audio(&self) -> Result<Option<Audio<'a>>, MessageError> {
        self.get(Kind::Audio).map(Audio::new).transpose()
    }

    /// The spikes, if the message has them.
    pub fn spikes(&self) -> Option<Spikes<'a>> {
        self.get(Kind::Spikes).map(Spikes::new)
    }
}

/// The length of the message with these parts.
pub fn message_len(header: &[u8], payloads: &[&[u8]]) -> usize {
    let add = |len: usize, part: &&[u8]| len.saturating_add(LENGTH).saturating_add(part.len());
    payloads.iter().fold(add(0, &header), add)
}

/// Gives a message to `put` piece by piece, with no copy. The payloads are those that the header
/// names, in that order. If a part is too long, `put` gets nothing.
pub fn encode_with<E: From<MessageError>>(
    header: &[u8],
    payloads: &[&[u8]],
    mut put: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let mut parts = iter::once(&header).chain(payloads);
    if parts.clone().any(|part| u32::try_from(part.len()).is_err()) {
        return Err(MessageError::TooLong.into());
    }
    parts.try_for_each(|part| put(&(part.len() as u32).to_le_bytes()).and_then(|()| put(part)))
}

/// Like [`encode_with`], into the start of `buffer`. It gives the length, or leaves the buffer alone.
pub fn encode(header: &[u8], payloads: &[&[u8]], buffer: &mut [u8]) -> Result<usize, MessageError> {
    let len = message_len(header, payloads);
    let mut room =
        buffer.get_mut(..len).ok_or(MessageError::BufferTooSmall { needed: len })?.iter_mut();
    encode_with(header, payloads, |piece| {
        piece.iter().zip(&mut room).for_each(|(from, to)| *to = *from);
        Ok::<(), MessageError>(())
    })?;
    Ok(len)
}
