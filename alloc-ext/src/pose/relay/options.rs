//! What a relay is told, and what it tells.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::num::NonZeroU8;
use core::str::FromStr;
use core::time::Duration;

use usot_codec::pose::{Doubt, SenderError};

use crate::frame::{End, Key, Keyed};
use crate::pose::catalog::LookupError;
use crate::pose::scene::SceneRoom;
use crate::scene::Cause;
use crate::stream::Tolerance;

/// The wire that a [`Relay`](super::Relay) writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// Raw [USOT](crate::stream).
    Usot,
    /// The [link](crate::link), with names.
    Link,
    /// The [beacon](crate::beacon).
    #[default]
    Beacon,
    /// A [scene](crate::scene) with a record for each actor, whose id is its index plus 1.
    Scene,
    /// [FreeD](crate::freed), with the feature `freed`. The chosen actors are cameras 1, 2 and so on.
    Freed,
    /// One chosen actor as an autopilot's external pose, with the feature `mavlink`.
    Mavlink,
}

impl Encoding {
    const NAMES: [(Self, &'static str); 6] = [
        (Self::Usot, "usot"),
        (Self::Link, "link"),
        (Self::Beacon, "beacon"),
        (Self::Scene, "scene"),
        (Self::Freed, "freed"),
        (Self::Mavlink, "mavlink"),
    ];

    /// Whether it is another program's wire, which has no names, no key and no way to express a doubt.
    pub const fn is_foreign(self) -> bool {
        matches!(self, Self::Freed | Self::Mavlink)
    }
}

impl FromStr for Encoding {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = Self::NAMES.into_iter().find(|(_, name)| name.eq_ignore_ascii_case(text));
        found
            .map(|(encoding, _)| encoding)
            .ok_or("expected usot, link, beacon, scene, freed or mavlink")
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES.into_iter().find(|(it, _)| it == self).map_or("", |(_, name)| name))
    }
}

/// What a [`Relay`](super::Relay) sends, and how. The default is every sample of every actor, as the
/// beacon to a live peer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RelayOptions {
    /// The n-th gets index n, and this name on a wire that has names. With none, all are sent.
    pub actors: Vec<String>,
    /// The wire.
    pub encoding: Encoding,
    /// How far a pose may be off. `None` is exact for USOT, and otherwise [`Tolerance::EDITOR`],
    /// or the finest at which a pose within 20 m of the origin fits the [`mtu`](Self::mtu).
    pub tolerance: Option<Tolerance>,
    /// Repeats every pose once in this many samples. 0 is never, which suits only a wire that loses
    /// nothing. `None` is 0 for USOT, and 60 otherwise.
    pub refresh: Option<u16>,
    /// The most bytes in a frame of the beacon.
    pub mtu: Option<usize>,
    /// Gives every frame this key's tag, and hears no frame without one. A scene is then in frames.
    /// Raw USOT has none, and is refused.
    pub key: Option<Key>,
    /// What a scene must fit.
    pub scene_room: SceneRoom,
    /// Puts a scene in checked frames of [`Kind::SCENE`](crate::link::Kind::SCENE), both ways.
    pub frames_scene: bool,
    /// The system id of the vehicle that MAVLink is for, which is 1 by default.
    pub mavlink_system: NonZeroU8,
    /// Leaves out samples, so that they are this far apart on average.
    pub period: Duration,
    /// How long a catalog may take to be rebuilt before the peer is told that it has gone.
    pub rebuild: Duration,
    /// Divides the spacing of the samples, for a source that is played faster than it was.
    pub speed: f64,
    /// The peer acts on the stream as it comes, so it is shown each sample's age, and sent nothing
    /// that the level doubts. A file gets the source's own spacing instead.
    pub is_live: bool,
}

impl RelayOptions {
    /// The default, on this wire.
    pub fn new(encoding: Encoding) -> Self {
        Self {
            actors: Vec::new(),
            encoding,
            tolerance: None,
            refresh: None,
            mtu: None,
            key: None,
            scene_room: SceneRoom::default(),
            frames_scene: false,
            mavlink_system: NonZeroU8::MIN,
            period: Duration::ZERO,
            rebuild: Duration::from_millis(250),
            speed: 1.0,
            is_live: true,
        }
    }

    /// Sets [`actors`](Self::actors).
    #[must_use]
    pub fn with_actors(self, actors: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { actors: actors.into_iter().map(Into::into).collect(), ..self }
    }

    pub(super) fn seal(&self) -> Option<Keyed> {
        self.key.map(|key| Keyed::new(&key, End::Sender))
    }

    pub(super) fn refresh_samples(&self) -> u16 {
        self.refresh.unwrap_or(if self.encoding == Encoding::Usot { 0 } else { 60 })
    }
}

impl Default for RelayOptions {
    fn default() -> Self {
        Self::new(Encoding::default())
    }
}

/// Something that a [`Relay`](super::Relay)'s user should hear of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RelayNote {
    /// A chosen name gives no actor, so its index stays empty until it does.
    Missing(LookupError),
    /// The source is late or silent. A new peer could not see that, so it is sent nothing for now.
    TooOld,
    /// The peer sends frames with another key, or with none.
    WrongKey,
    /// No tolerance was given, and this is the finest that the `mtu` has room for.
    Coarser(Tolerance),
    /// The pose of this actor cannot be sent, so it ages at the peer.
    Unsendable(String, SenderError),
    /// This actor and so many others do not fit the scene, which goes on without them.
    LeftOut(String, usize, Cause),
    /// A [foreign](Encoding::is_foreign) wire gets nothing of this actor until it is `Resumed`.
    Doubted(String, Doubt),
    /// The same, because its messages have no room for the actor's location.
    OutOfReach(String),
    /// This actor has been sent again for [a while](Self::CALM).
    Resumed(String),
}

impl RelayNote {
    /// Doubts that are closer together are one spell, as those of a source at the edge of the patience are.
    pub const CALM: Duration = Duration::from_millis(500);
}

impl fmt::Display for RelayNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(error) => write!(f, "{error}, so its index stays empty"),
            Self::TooOld => f.write_str(
                "the source's poses are old, so a new peer gets none until they are fresh",
            ),
            Self::WrongKey => f.write_str(
                "frames come back with another key, or with none, and are ignored: give both ends the same",
            ),
            Self::Coarser(Tolerance { centimetres, degrees }) => write!(
                f,
                "so that a pose within 20 m of the origin fits the mtu, the tolerance is {centimetres} cm and {degrees}°"
            ),
            Self::Unsendable(name, error) => write!(f, "{name} is not sent: {error}"),
            Self::Doubted(name, doubt) => write!(f, "{name} is not sent for now: {doubt}"),
            Self::OutOfReach(name) => write!(
                f,
                "{name} is not sent for now: it is too far from the origin, which for FreeD is 131 m on any axis"
            ),
            Self::Resumed(name) => write!(f, "{name} is sent again"),
            Self::LeftOut(name, 0, cause) => write!(f, "the scene leaves out {name}: {cause}"),
            Self::LeftOut(name, others, cause) => {
                write!(f, "the scene leaves out {name} and {others} more: {cause}")
            }
        }
    }
}

/// What a [`Relay`](super::Relay) has sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RelayStats {
    /// Packets, or samples of the beacon, that the transport has taken whole.
    pub packets: u64,
    /// Poses in those.
    pub records: u64,
    /// Samples that a later one replaced, because the transport was behind.
    pub folded: u64,
}

impl core::ops::AddAssign for RelayStats {
    fn add_assign(&mut self, other: Self) {
        self.packets += other.packets;
        self.records += other.records;
        self.folded += other.folded;
    }
}
