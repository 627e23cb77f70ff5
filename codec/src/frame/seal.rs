//! What a frame ends with: a checksum, or a tag that only a key makes.

use siphasher::sip::SipHasher24;

use super::Key;
use super::checksum::crc;

/// The version in the head of a frame that has a checksum.
pub(super) const UNKEYED: u8 = 1;

/// One end of a keyed wire. Its frames say so, and the same end never takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(u8)]
pub enum End {
    /// It sends poses or a scene.
    Sender = 2,
    /// It follows them, and sends pings and requests back.
    Receiver = 3,
}

/// How frames are checked: [`Unkeyed`], [`Keyed`], or an `Option` of that. It is a type, so that a
/// device links only the one that it uses.
pub trait Seal {
    /// Whether it passes over every frame with a checksum.
    #[doc(hidden)]
    fn is_keyed(&self) -> bool;

    /// The version in the frames that it writes, or 0 while it has no key.
    #[doc(hidden)]
    fn version(&self) -> u8;

    /// The checksum or the tag.
    #[doc(hidden)]
    fn sum(&self, bytes: &[u8]) -> u64;
}

/// Frames have a CRC-32C, which shows damage. Anyone can send one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Unkeyed;

impl Seal for Unkeyed {
    #[inline(always)]
    fn is_keyed(&self) -> bool {
        false
    }

    #[inline(always)]
    fn version(&self) -> u8 {
        UNKEYED
    }

    #[inline(always)]
    fn sum(&self, bytes: &[u8]) -> u64 {
        crc(bytes).into()
    }
}

/// Frames have a 64-bit SipHash-2-4 tag in place of the checksum, and no other frame counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Keyed {
    /// A whole word: with padding behind it, a Cortex-M0 would link `memcpy` to copy the key.
    version: u32,
    key: Key,
}

impl Keyed {
    /// It passes nothing. All its bits are 0, so that a `static` with it lands in `.bss`.
    pub(crate) const NO_KEY: Self = Self { version: 0, key: Key::new([0; Key::LEN]) };

    /// For this end of a wire.
    pub const fn new(key: &Key, end: End) -> Self {
        Self { version: end as u32, key: *key }
    }
}

impl Seal for Keyed {
    #[inline(always)]
    fn is_keyed(&self) -> bool {
        true
    }

    #[inline(always)]
    fn version(&self) -> u8 {
        self.version as u8
    }

    #[inline(never)]
    fn sum(&self, bytes: &[u8]) -> u64 {
        SipHasher24::new_with_key(self.key.expose()).hash(bytes)
    }
}

impl Seal for Option<Keyed> {
    fn is_keyed(&self) -> bool {
        self.is_some()
    }

    fn version(&self) -> u8 {
        self.as_ref().map_or(UNKEYED, Keyed::version)
    }

    fn sum(&self, bytes: &[u8]) -> u64 {
        self.as_ref().map_or_else(|| Unkeyed.sum(bytes), |keyed| keyed.sum(bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The key is the bytes 0 to 15, and each message the bytes from 0 up. The vectors are those of
    /// Aumasson and Bernstein's reference code; that of 15 bytes is also their paper's example.
    #[test]
    fn the_tag_is_siphash_2_4() {
        let counting: [u8; 64] = core::array::from_fn(|n| n as u8);
        let keyed = Keyed::new(&Key::new(*counting.first_chunk().unwrap()), End::Sender);
        for (len, tag) in [
            (0, 0x726F_DB47_DD0E_0E31),
            (1, 0x74F8_39C5_93DC_67FD),
            (7, 0xAB02_00F5_8B01_D137),
            (8, 0x93F5_F579_9A93_2462),
            (15, 0xA129_CA61_49BE_45E5),
            (63, 0x958A_324C_EB06_4572),
        ] {
            assert_eq!(keyed.sum(&counting[..len]), tag, "{len} bytes");
        }
    }
}
