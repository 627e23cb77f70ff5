//! What a relay asks of every wire.

use alloc::boxed::Box;

use usot_codec::internal::Announcer;
use usot_codec::pose::SenderError;

use super::bridge::Bridge;
use super::frames::Frames;
use super::options::{Encoding, RelayOptions, RelayStats};
use super::packets::Packets;
use super::scenes::Scenes;
use crate::beacon::MAX_NAME_LEN;
use crate::io::Drain;
use crate::pose::level::Level;
use crate::pose::selection::Selection;
use crate::storage::Heap;
use crate::stream::{MAX_ACTORS, ProducerStats};

#[derive(Debug)]
pub(super) enum Encoder {
    Packets(Box<Packets>),
    Frames(Box<Frames>),
    Scenes(Box<Scenes>),
    Bridge(Box<Bridge>),
}

impl Encoder {
    pub(super) fn new(options: &RelayOptions, seed: u128) -> Result<Self, SenderError> {
        Ok(match options.encoding {
            Encoding::Usot if options.key.is_some() => return Err(SenderError::NoFrames),
            Encoding::Beacon => Self::Frames(Box::new(Frames::new(options)?)),
            Encoding::Scene => Self::Scenes(Box::new(Scenes::new(options, seed))),
            Encoding::Usot | Encoding::Link => Self::Packets(Box::new(Packets::new(options))),
            Encoding::Freed | Encoding::Mavlink => Self::Bridge(Box::new(Bridge::new(options)?)),
        })
    }

    /// For `len` actors, on a wire that has names.
    pub(super) fn names(&mut self, len: usize) -> Option<&mut Announcer<Heap>> {
        match self {
            Self::Packets(packets) => packets.names(len),
            Self::Frames(frames) => Some(frames.names(len)),
            Self::Scenes(_) | Self::Bridge(_) => None,
        }
    }

    /// Names the actors at `places`, and no longer those that were at the `last`. Says whether there
    /// was room for every name.
    pub(super) fn announce(
        &mut self,
        selection: &Selection,
        level: &Level,
        [last, places]: [&[u16]; 2],
    ) -> bool {
        let len = places.last().map_or(0, |&last| usize::from(last) + 1);
        let Some(names) = self.names(len) else { return true };
        let retired = last.iter().filter(|place| places.binary_search(place).is_err());
        retired.for_each(|&place| names.set_silent(place.into(), true));
        let mut has_room = true;
        for place in places.iter().copied().map(usize::from) {
            let name = selection.name(level, place);
            if names.name(place).is_empty() && (1..=MAX_NAME_LEN).contains(&name.len()) {
                has_room &= names.set(place, name).is_some();
            }
            names.set_silent(place, selection.has_left(level, place));
        }
        // Long names take the room of further actors.
        let capacity = names.capacity();
        if has_room || capacity == MAX_ACTORS {
            return has_room;
        }
        match self {
            Self::Packets(packets) => packets.make_room_for_names(2 * capacity),
            Self::Frames(frames) => frames.make_room(2 * capacity),
            Self::Scenes(_) | Self::Bridge(_) => return false,
        }
        self.announce(selection, level, [&[], places])
    }

    /// No actor has travelled to its next pose.
    pub(super) fn break_off(&mut self) {
        match self {
            Self::Packets(packets) => packets.reset(),
            Self::Frames(frames) => frames.sender.jump(),
            Self::Scenes(_) | Self::Bridge(_) => {}
        }
    }

    pub(super) fn refresh(&mut self) {
        match self {
            Self::Packets(packets) => packets.refresh(),
            Self::Frames(frames) => frames.sender.refresh(),
            Self::Scenes(scenes) => scenes.refresh(),
            Self::Bridge(_) => {}
        }
    }

    pub(super) fn reconnect(&mut self) {
        match self {
            Self::Packets(packets) => packets.reconnect(),
            Self::Frames(frames) => frames.reconnect(),
            Self::Scenes(scenes) => scenes.reconnect(),
            Self::Bridge(bridge) => bridge.reconnect(),
        }
    }

    pub(super) fn stats(&self) -> RelayStats {
        match self {
            Self::Packets(packets) => {
                let ProducerStats { packets, records, replacements, .. } =
                    *packets.producer.stats();
                RelayStats { packets, records, folded: replacements }
            }
            Self::Frames(frames) => frames.stats,
            Self::Scenes(scenes) => scenes.stats,
            Self::Bridge(bridge) => bridge.stats,
        }
    }
}

impl Drain for Encoder {
    fn pending(&mut self) -> &[u8] {
        match self {
            Self::Packets(packets) => packets.pending(),
            Self::Frames(frames) => frames.pending(),
            Self::Scenes(scenes) => scenes.pending(),
            Self::Bridge(bridge) => bridge.pending(),
        }
    }

    fn drained(&mut self, len: usize) {
        match self {
            Self::Packets(packets) => packets.drained(len),
            Self::Frames(frames) => frames.sender.drained(len),
            Self::Scenes(scenes) => scenes.drained(len),
            Self::Bridge(bridge) => bridge.drained(len),
        }
    }
}
