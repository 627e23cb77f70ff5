//! How a packer trades size against precision and recovery.

use core::fmt;

use super::grid::Grid;
use crate::stream::Tolerance;

const CENTIMETRES: u64 = Tolerance::EDITOR.centimetres.to_bits();
const DEGREES: u64 = Tolerance::EDITOR.degrees.to_bits();

/// What a [`Packer`](super::Packer) promises. The default is [`Tolerance::EDITOR`] and no refresh,
/// which suits a file.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "Fields", into = "Fields"))]
pub struct PackerOptions {
    // The bits that differ from the default, so that a `static` with it lands in `.bss`.
    centimetres: u64,
    degrees: u64,
    refresh_packets: u16,
}

impl PackerOptions {
    /// The default, for a `const` context.
    pub const fn new() -> Self {
        Self { centimetres: 0, degrees: 0, refresh_packets: 0 }
    }

    /// How far an unpacked coordinate or angle may be from the one packed. Angles count modulo 360.
    ///
    /// Unless it is at least 10⁻⁹ cm and 0.0001 degrees, poses may go bit for bit, at 37 bytes
    /// each. With [`Tolerance::EXACT`] they always do.
    #[must_use]
    pub const fn with_tolerance(self, tolerance: Tolerance) -> Self {
        let centimetres = tolerance.centimetres.to_bits() ^ CENTIMETRES;
        Self { centimetres, degrees: tolerance.degrees.to_bits() ^ DEGREES, ..self }
    }

    /// Sends every actor afresh once in this many packets, an equal share in each. An unpacker that
    /// lost a frame or joined late is whole again within twice as many. 0 is never, and then only
    /// [`refresh`](super::Packer::refresh) or a new catalog ends a loss.
    #[must_use]
    pub const fn with_refresh_packets(self, refresh_packets: u16) -> Self {
        Self { refresh_packets, ..self }
    }

    /// See [`with_tolerance`](Self::with_tolerance).
    pub const fn tolerance(&self) -> Tolerance {
        Tolerance {
            centimetres: f64::from_bits(self.centimetres ^ CENTIMETRES),
            degrees: f64::from_bits(self.degrees ^ DEGREES),
        }
    }

    /// See [`with_refresh_packets`](Self::with_refresh_packets).
    pub const fn refresh_packets(&self) -> u16 {
        self.refresh_packets
    }

    pub(super) fn grid(&self) -> Grid {
        Grid::within(self.centimetres ^ CENTIMETRES, self.degrees ^ DEGREES)
    }
}

#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename = "PackerOptions"))]
struct Fields {
    tolerance: Tolerance,
    refresh_packets: u16,
}

impl From<PackerOptions> for Fields {
    fn from(options: PackerOptions) -> Self {
        Self { tolerance: options.tolerance(), refresh_packets: options.refresh_packets }
    }
}

impl From<Fields> for PackerOptions {
    fn from(fields: Fields) -> Self {
        Self::new().with_tolerance(fields.tolerance).with_refresh_packets(fields.refresh_packets)
    }
}

impl fmt::Debug for PackerOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PackerOptions")
            .field("tolerance", &self.tolerance())
            .field("refresh_packets", &self.refresh_packets)
            .finish()
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for PackerOptions {
    fn format(&self, f: defmt::Formatter<'_>) {
        let Fields { tolerance, refresh_packets } = (*self).into();
        defmt::write!(f, "{}, refresh in {=u16} packets", tolerance, refresh_packets);
    }
}
