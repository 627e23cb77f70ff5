//! The plain values that a packet carries.

use core::{fmt, str::FromStr};

use crate::id::ParseIdError;

/// An actor's place in one catalog. It is no identity: the next catalog may reassign it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ActorIndex(pub u16);

impl From<ActorIndex> for usize {
    fn from(index: ActorIndex) -> Self {
        index.0.into()
    }
}

impl fmt::Display for ActorIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Names one observation. Its text form is 32 hex digits, in wire order.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SessionId(pub [u8; 16]);

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::hex::write(&self.0, f)
    }
}

impl fmt::Debug for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SessionId({self})")
    }
}

impl FromStr for SessionId {
    type Err = ParseIdError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        crate::hex::parse(text).map(Self).ok_or(ParseIdError("32 hex digits"))
    }
}

/// Counts the catalogs of one session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Revision(pub u64);

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Names one catalog, and so the span in which an [`ActorIndex`] keeps its meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Epoch {
    /// The observation.
    pub session: SessionId,
    /// The catalog within it.
    pub revision: Revision,
}

impl Epoch {
    pub(crate) const ZERO: Self = Self { session: SessionId([0; 16]), revision: Revision(0) };

    /// `==` in words, which links no `memcmp`.
    pub(crate) const fn matches(&self, other: &Self) -> bool {
        u128::from_le_bytes(self.session.0) == u128::from_le_bytes(other.session.0)
            && self.revision.0 == other.revision.0
    }
}

/// A header's flag bits. Those that version 1 does not define are passed on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Flags(pub u16);

impl Flags {
    /// The catalog no longer holds.
    pub const RESET: Self = Self(1);

    /// Whether [`RESET`](Self::RESET) is set.
    pub const fn is_reset(self) -> bool {
        self.0 & Self::RESET.0 != 0
    }
}

/// When a sample was taken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Clocks {
    /// Unreal's world time. It stands still during a pause, and starts again with play.
    pub world_seconds: f64,
    /// The producer's own clock.
    pub monotonic_ms: f64,
}

/// What a packet says besides its records. The lengths and the count follow from the records.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Header {
    /// The catalog that the indices refer to. A reset may carry the next one.
    pub epoch: Epoch,
    /// Rises within a session, and skips the packets that the producer replaced.
    pub sequence: u64,
    /// Whether this is a reset.
    pub flags: Flags,
    /// When the sample was taken.
    pub clocks: Clocks,
    /// How many actors the producer looked at.
    pub actors_sampled: u32,
    /// How many of them had changed.
    pub actors_changed: u32,
    /// How many unsent packets the producer has replaced so far.
    pub replacements: u32,
    /// How long the sample took.
    pub sampling_micros: u32,
}

impl Header {
    pub(crate) const ZERO: Self = Self {
        epoch: Epoch::ZERO,
        sequence: 0,
        flags: Flags(0),
        clocks: Clocks { world_seconds: 0.0, monotonic_ms: 0.0 },
        actors_sampled: 0,
        actors_changed: 0,
        replacements: 0,
        sampling_micros: 0,
    };
}

/// Where an actor is, in Unreal's frame.
///
/// ```
/// let pose = usot_codec::stream::Pose { location: [1.0, 2.25, 3.0], rotation: [0.0, -5.0, 90.0] };
/// assert_eq!(format!("{pose:.1}"), "x 1.0, y 2.2, z 3.0 cm, roll 0.0, pitch -5.0, yaw 90.0°");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pose {
    /// X (forward), Y (right) and Z (up), in centimetres.
    pub location: [f64; 3],
    /// Roll, pitch and yaw, in degrees.
    pub rotation: [f32; 3],
}

impl fmt::Display for Pose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([x, y, z], [roll, pitch, yaw]) = (self.location, self.rotation);
        let p = f.precision().unwrap_or(2);
        write!(f, "x {x:.p$}, y {y:.p$}, z {z:.p$} cm, ")?;
        write!(f, "roll {roll:.p$}, pitch {pitch:.p$}, yaw {yaw:.p$}°")
    }
}

/// How far two poses may differ, in each number, and still count as the same.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tolerance {
    /// For each coordinate.
    pub centimetres: f64,
    /// For each angle.
    pub degrees: f64,
}

impl Tolerance {
    /// Any difference counts.
    pub const EXACT: Self = Self { centimetres: 0.0, degrees: 0.0 };
    /// The threshold below which the editor itself sends nothing.
    pub const EDITOR: Self = Self { centimetres: 0.01, degrees: 0.01 };

    /// Whether `a` and `b` count as the same.
    pub fn covers(&self, a: &Pose, b: &Pose) -> bool {
        // Comparing the bits saves a microcontroller a call to its floating-point routines.
        let is_same = |a: f64, b: f64| a.to_bits() == b.to_bits() && !a.is_nan();
        let near = |(a, b), limit| is_same(a, b) || (a - b).abs() <= limit;
        let mut coordinates = a.location.into_iter().zip(b.location);
        let mut angles = a.rotation.iter().zip(&b.rotation).map(|(&a, &b)| (a.into(), b.into()));
        coordinates.all(|pair| near(pair, self.centimetres))
            && angles.all(|pair| near(pair, self.degrees))
    }
}
