//! What a level's scene must fit.

use core::str::FromStr;

use crate::scene::{Limits, MAX_IN_TILE, frame};
use crate::stream::MAX_ACTORS;

/// The most that a tile's entry takes in a message: for itself, and for each record of an actor.
const TILE_LEN: usize = 12;
const RECORD_LEN: usize = 48;
/// It holds a transaction's head, or any one entry.
const LEAST_MESSAGE_LEN: usize = 80;

/// The room of a device's replica. The default is `64,8,8,2,512`, which a Cortex-M0 has room for.
///
/// As text it is the five numbers of a `FixedReplica`, in their order.
///
/// ```
/// use usot_alloc::pose::SceneRoom;
///
/// assert_eq!("64,8,8,2,512".parse(), Ok(SceneRoom::default()));
/// assert_eq!(SceneRoom::default().actors(), 64);
/// assert_eq!("64,8,8,2,256".parse::<SceneRoom>()?.actors(), 40, "a tile must fit a message");
/// # Ok::<(), &str>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SceneRoom {
    pub(in crate::pose) limits: Limits,
    pub(in crate::pose) message_len: usize,
}

impl SceneRoom {
    /// `None` unless there is room for a record, a tile and a resource, in messages of 80 bytes.
    pub fn new(limits: Limits, message_len: usize) -> Option<Self> {
        let [records, tiles, resources] =
            [limits.records, limits.tiles, limits.resources].map(|limit| limit.min(MAX_ACTORS));
        let limits = Limits::new(records, tiles, 0, resources);
        let has_room = records.min(tiles).min(resources) > 0 && message_len >= LEAST_MESSAGE_LEN;
        has_room.then_some(Self { limits, message_len: message_len.min(frame::MAX_LEN) })
    }

    /// How many actors fit.
    pub fn actors(&self) -> usize {
        self.limits.records.min(self.limits.tiles * self.in_a_tile())
    }

    pub(super) fn in_a_tile(&self) -> usize {
        ((self.message_len - TILE_LEN) / RECORD_LEN).min(MAX_IN_TILE)
    }
}

impl Default for SceneRoom {
    fn default() -> Self {
        Self { limits: Limits::new(64, 8, 0, 2), message_len: 512 }
    }
}

impl FromStr for SceneRoom {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers: Result<alloc::vec::Vec<usize>, _> =
            text.split(',').map(|number| number.trim().parse()).collect();
        let Ok(&[records, tiles, surfaces, resources, message_len]) = numbers.as_deref() else {
            return Err("expected RECORDS,TILES,SURFACES,RESOURCES,MESSAGE, such as 64,8,8,2,512");
        };
        Self::new(Limits::new(records, tiles, surfaces, resources), message_len).ok_or(
            "a scene needs room for a record, a tile and a resource, in messages of 80 bytes",
        )
    }
}
