//! Telling a format from its content.

use usot_alloc::internal::Gatherer;
use usot_alloc::stream::SIGNATURE;

use crate::frame::{End, Frame, Kind, Unkeyed};
use crate::scene::is_scene;

/// What a [`Reader`](super::Reader) can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Raw USOT, known by the beginning of a header anywhere.
    Usot,
    /// The [`link`](crate::link), known by a frame whose checksum holds, anywhere.
    Link,
    /// A [`scene`](crate::scene) stream or bundle, known by its first bytes.
    Scene,
    /// A [`recording`](crate::recording), known by MCAP's first bytes.
    #[cfg(feature = "recording")]
    Recording,
    /// The [`beacon`](crate::beacon). It is read as a link is, and known by a frame of poses.
    Beacon,
}

/// Takes the first evidence in an input, however that is split.
#[derive(Debug, Default)]
pub(super) struct Sniffer {
    /// The latest bytes, or all of them so far.
    recent: Vec<u8>,
    seen: usize,
    frames: Gatherer,
    /// How many frames in a row say that they have a key.
    keyed_frames: usize,
}

impl Sniffer {
    pub(super) fn seen(&self) -> usize {
        self.seen
    }

    /// Noise hardly gives three such frames.
    pub(super) const fn looks_keyed(&self) -> bool {
        self.keyed_frames >= 3
    }

    pub(super) fn sniff(&mut self, bytes: &[u8]) -> Option<Format> {
        bytes.iter().find_map(|&byte| self.next(byte))
    }

    /// What an input that has ended with no evidence is the very beginning of.
    pub(super) fn stump(&self) -> Option<Format> {
        #[cfg(feature = "recording")]
        if self.seen > 0 && self.recent.len() == self.seen && mcap::MAGIC.starts_with(&self.recent)
        {
            return Some(Format::Recording);
        }
        None
    }

    fn next(&mut self, byte: u8) -> Option<Format> {
        if self.recent.len() == SIGNATURE.len() {
            self.recent.remove(0);
        }
        self.recent.push(byte);
        self.seen = self.seen.saturating_add(1);
        #[cfg(feature = "recording")]
        if self.recent.len() == self.seen && self.recent == mcap::MAGIC {
            return Some(Format::Recording);
        }
        if self.recent == SIGNATURE {
            Some(Format::Usot)
        } else if self.recent.len() == self.seen && is_scene(&self.recent) {
            Some(Format::Scene)
        } else {
            let body = self.frames.decode(&mut &[byte][..])?;
            self.keyed_frames =
                if Frame::looks_keyed(body, End::Sender) { self.keyed_frames + 1 } else { 0 };
            let frame = Frame::open(body, &Unkeyed).ok()?;
            Some(if frame.kind == Kind::POSES { Format::Beacon } else { Format::Link })
        }
    }
}
