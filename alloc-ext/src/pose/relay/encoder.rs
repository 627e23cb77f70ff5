//! What a relay asks of every wire.

use alloc::boxed::Box;

use usot_codec::internal::Announcer;
use usot_codec::pose::SenderError;

use super::bridge::Bridge;
use super::frames::Frames;
use super::options::{Encoding, RelayOptions, RelayStats};
use super::packets::Packets;
use super::scenes::Scenes;
use crate::io::Drain;
use crate::pose::level::Level;
use crate::pose::selection::Selection;
use crate::storage::Heap;
use crate::stream::ProducerStats;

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
            Self::Packets(packets) => packets.names(),
            Self::Frames(frames) => Some(frames.names(len)),
            Self::Scenes(_) | Self::Bridge(_) => None,
        }
    }

    pub(super) fn announce(&mut self, selection: &Selection, level: &Level) {
        let len = selection.len(level);
        let Some(names) = self.names(len) else { return };
        for index in 0..len {
            // A name that there is no room for is left unsaid.
            _ = names.set(index, selection.name(level, index)).or_else(|| names.set(index, ""));
            names.set_silent(index, selection.has_left(level, index));
        }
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
            Self::Frames(frames) => frames.sender.pending(),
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
