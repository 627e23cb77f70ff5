//! The secret that the two ends of a wire share.

use core::fmt;

/// 128 random bits, as `usot keygen` makes them. Whoever has them can send. `Debug` does not show them.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(4))]
pub struct Key([u8; Self::LEN]);

impl Key {
    /// Its bytes.
    pub const LEN: usize = 16;

    /// The bytes must come from a source of true randomness, and never from a password.
    pub const fn new(bytes: [u8; Self::LEN]) -> Self {
        Self(bytes)
    }

    /// The secret itself, for storing it.
    pub const fn expose(&self) -> &[u8; Self::LEN] {
        &self.0
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Key").finish_non_exhaustive()
    }
}
