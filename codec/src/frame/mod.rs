//! Checked frames, which carry the [link](crate::link), the [beacon](crate::beacon) and any bytes
//! of your own.
//!
//! A [`Frame`] takes at most [`MAX_FRAME_LEN`] bytes on the wire, and has a checksum. Each has a
//! [`Kind`], so poses, scene messages and your own data share one wire. A [`Framer`] writes frames,
//! and a [`Deframer`] finds them again among bytes that arrive in any pieces.
//!
//! With a [`Key`], a tag takes the checksum's place, and only the key's holders can make a frame.
//!
//! # Sharing a wire
//!
//! Whatever writes frames is between two of them when [`pending`](crate::io::Drain::pending) is
//! empty, and also when the transport has just taken all of it. Turn to another writer only then.

pub(crate) mod bits;
mod checksum;
mod deframer;
mod fault;
mod framer;
pub(crate) mod gatherer;
mod key;
mod layout;
mod outgoing;
mod seal;
mod stuffing;
pub(crate) mod words;

pub(crate) use deframer::Found;
pub use deframer::{Deframer, DeframerStats};
pub use fault::{Cause, Fault};
pub use framer::{FrameError, Framer};
pub(crate) use gatherer::{Gatherer, Progress};
pub use key::Key;
pub use layout::{Frame, Kind, MAX_FRAME_LEN, MAX_PAYLOAD_LEN};
pub(crate) use layout::{OVERHEAD, plain_checksum};
pub(crate) use outgoing::Outgoing;
pub use seal::{End, Keyed, Seal, Unkeyed};

#[doc(hidden)]
pub use layout::{emit, overhead};
