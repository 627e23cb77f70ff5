//! What a [`Reader`](super::Reader) finds, in any format.

use std::time::SystemTime;

use usot_alloc::pose::Catalog;
use usot_alloc::stream::{Cause, Epoch, Packet};

use crate::error::{Error, Fault};
use crate::link::{self, Kind};

/// What a [`Reader`](super::Reader) found.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum ReadEvent<'a> {
    /// A sound packet.
    Packet(Packet<'a>),
    /// A link has made up for a loss, as in [`link::Event::Whole`].
    Whole,
    /// Input for a [`Replica`](crate::scene::Replica), from a link or a plain scene stream.
    #[non_exhaustive]
    Scene {
        /// The next bytes.
        bytes: &'a [u8],
        /// Some are missing before them, so [`invalidate`](crate::scene::Replica::invalidate) it
        /// first.
        follows_loss: bool,
    },
    /// A frame that holds neither motion nor a scene, such as one of the [beacon](crate::beacon).
    Frame(link::Frame<'a>),
    /// In a recording, when the next packet, catalog or staleness came.
    Arrival(SystemTime),
    /// In a recording, the catalog that the packets of this epoch refer to.
    Catalog(Epoch, &'a Catalog),
    /// In a recording, the table went stale.
    Stale,
    /// In a recording, how its relay's peers were doing, as JSON.
    Peers(&'a [u8]),
}

impl<'a> ReadEvent<'a> {
    pub(super) fn from_link(event: link::Event<'a>) -> Self {
        match event {
            link::Event::Packet(packet) => Self::Packet(packet),
            link::Event::Frame(frame) if frame.kind == Kind::SCENE => {
                Self::Scene { bytes: frame.payload, follows_loss: frame.missed > 0 }
            }
            link::Event::Frame(frame) => Self::Frame(frame),
            link::Event::Whole => Self::Whole,
            other => unreachable!("the core's version is pinned, and it has no {other:?}"),
        }
    }
}

#[cfg(feature = "recording")]
pub(super) fn from_recording(event: crate::recording::Event<'_>) -> ReadEvent<'_> {
    use crate::recording::Event;

    match event {
        Event::Arrival(time) => ReadEvent::Arrival(time),
        Event::Packet(packet) => ReadEvent::Packet(packet),
        Event::Frame(frame) => ReadEvent::Frame(frame),
        Event::Catalog(epoch, catalog) => ReadEvent::Catalog(epoch, catalog),
        Event::Stale => ReadEvent::Stale,
        Event::Peers(json) => ReadEvent::Peers(json),
    }
}

/// Input that a [`Reader`](super::Reader) could not use.
pub type ReadFault = Fault<ReadCause>;

/// What is wrong with that input, in the terms of its format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadCause {
    /// Raw USOT is damaged.
    #[error(transparent)]
    Usot(#[from] Cause),
    /// A link has damage or a loss.
    #[error(transparent)]
    Link(#[from] link::Cause),
    /// A part of a recording cannot be read.
    #[cfg(feature = "recording")]
    #[error(transparent)]
    Recording(#[from] crate::recording::Cause),
}

pub(super) fn widen(fault: Fault<impl Into<ReadCause>>) -> ReadFault {
    Fault { offset: fault.offset, cause: fault.cause.into() }
}

impl From<ReadCause> for Error {
    fn from(cause: ReadCause) -> Self {
        match cause {
            ReadCause::Usot(cause) => cause.into(),
            ReadCause::Link(cause) => cause.into(),
            #[cfg(feature = "recording")]
            ReadCause::Recording(cause) => cause.into(),
        }
    }
}
