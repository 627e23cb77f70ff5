//! Names of the things that records show.

use core::fmt;

use super::Cause;
use super::fault::require;
use crate::text::split_at_colon;

/// A resource's position in one scene's table. It lasts until that scene is emptied, and means
/// nothing in another, not even in a replica of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ResourceIndex(pub u16);

/// A checked resource name. Its text form is `namespace:value`, as in `town:props/barrel`.
///
/// The namespace is one segment, and the value is segments joined by `/`. A segment begins and ends
/// with `a-z` or `0-9`, and may also have `.`, `_` and `-` inside. So a name is safe as a relative
/// path, and as text anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Resource<'a> {
    namespace: &'a str,
    value: &'a str,
}

impl<'a> Resource<'a> {
    /// The longest namespace, in bytes.
    pub const MAX_NAMESPACE: usize = 32;
    /// The longest value, in bytes.
    pub const MAX_VALUE: usize = 160;

    /// Checks both parts.
    pub fn new(namespace: &'a str, value: &'a str) -> Result<Self, Cause> {
        Self::check(namespace.as_bytes(), value.as_bytes())?;
        Ok(Self { namespace, value })
    }

    pub(super) fn check(namespace: &[u8], value: &[u8]) -> Result<(), Cause> {
        let fits = namespace.len() <= Self::MAX_NAMESPACE && value.len() <= Self::MAX_VALUE;
        let mut segments = value.split(|&byte| byte == b'/');
        require(fits && is_segment(namespace) && segments.all(is_segment), Cause::BadName)
    }

    pub(super) fn from_bytes(namespace: &'a [u8], value: &'a [u8]) -> Result<Self, Cause> {
        let text = |bytes| core::str::from_utf8(bytes).map_err(|_| Cause::BadName);
        Self::new(text(namespace)?, text(value)?)
    }

    /// The part before the colon.
    pub const fn namespace(&self) -> &'a str {
        self.namespace
    }

    /// The part after the colon.
    pub const fn value(&self) -> &'a str {
        self.value
    }
}

fn is_segment(segment: &[u8]) -> bool {
    let is_edge = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    segment.first().is_some_and(is_edge)
        && segment.last().is_some_and(is_edge)
        && segment.iter().all(|byte| is_edge(byte) || matches!(byte, b'.' | b'_' | b'-'))
}

impl<'a> TryFrom<&'a str> for Resource<'a> {
    type Error = Cause;

    fn try_from(text: &'a str) -> Result<Self, Cause> {
        let (namespace, value) = split_at_colon(text).ok_or(Cause::BadName)?;
        Self::new(namespace, value)
    }
}

impl fmt::Display for Resource<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.namespace, self.value)
    }
}
