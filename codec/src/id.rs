//! The identifiers of `wired:core`. It defines no text forms, so those here are our own.
//!
//! ```
//! use usot_codec::id::PrimId;
//!
//! let id: PrimId = "01000000000000000200000000000000".parse()?;
//! assert_eq!(id.to_words(), [1, 2]);
//! # Ok::<(), usot_codec::id::ParseIdError>(())
//! ```

use core::{fmt, str::FromStr};

use crate::error::Error;
use crate::hex;

/// The text is not an id of that kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[error("expected {0}")]
pub struct ParseIdError(pub(crate) &'static str);

impl From<ParseIdError> for Error {
    fn from(_: ParseIdError) -> Self {
        Self::InvalidArgument("the text is not an id of that kind")
    }
}

macro_rules! word_id {
    ($(#[$doc:meta])* $name:ident, $bytes:literal, $words:literal, $form:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct $name(pub [u8; $bytes]);

        impl $name {
            /// Word k is bytes 8k to 8k + 7, little-endian.
            pub fn from_words(words: [u64; $words]) -> Self {
                Self(zerocopy::transmute!(words.map(u64::to_le)))
            }

            /// The inverse of [`from_words`](Self::from_words).
            pub fn to_words(self) -> [u64; $words] {
                let words: [u64; $words] = zerocopy::transmute!(self.0);
                words.map(u64::from_le)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                hex::write(&self.0, f)
            }
        }

        impl FromStr for $name {
            type Err = ParseIdError;

            fn from_str(text: &str) -> Result<Self, ParseIdError> {
                hex::parse(text).map(Self).ok_or(ParseIdError($form))
            }
        }
    };
}

word_id! {
    /// Names a document. Its text form is its bytes in order, as 64 hex digits.
    DocumentId, 32, 4, "64 hex digits"
}

word_id! {
    /// Names a prim within one document. Its text form is its bytes in order, as 32 hex digits.
    PrimId, 16, 2, "32 hex digits"
}

/// Names a prim anywhere. Its text form is `DOCUMENT/PRIM`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PrimRef {
    /// The document.
    pub document: DocumentId,
    /// The prim in it.
    pub prim: PrimId,
}

impl fmt::Display for PrimRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.document, self.prim)
    }
}

impl FromStr for PrimRef {
    type Err = ParseIdError;

    fn from_str(text: &str) -> Result<Self, ParseIdError> {
        let expected = ParseIdError("64 hex digits, a slash and 32 hex digits");
        let (document, rest) = text.split_at_checked(64).ok_or(expected)?;
        match (document.parse(), rest.strip_prefix("/").map(str::parse)) {
            (Ok(document), Some(Ok(prim))) => Ok(Self { document, prim }),
            _ => Err(expected),
        }
    }
}

/// A user's decentralized identifier, `did:METHOD:ID`, in the syntax of W3C DID Core.
///
/// Only the syntax is checked. A path, a query or a fragment makes it a DID URL, and is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Did<'a>(&'a str);

impl<'a> Did<'a> {
    const SCHEME: &'static str = "did:";

    /// Checks `text`.
    pub fn new(text: &'a str) -> Result<Self, ParseIdError> {
        let (method, id) = Self(text).parts();
        let mut escaped = id.as_bytes().split(|&byte| byte == b'%');
        let is_plain =
            |run: &[u8]| run.iter().all(|b| b.is_ascii_alphanumeric() || b".-_:".contains(b));
        let is_valid = !method.is_empty()
            && method.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
            && id.bytes().last().is_some_and(|last| last != b':')
            && escaped.next().is_some_and(is_plain)
            && escaped.all(|run| {
                is_plain(run)
                    && matches!(run, [a, b, ..] if a.is_ascii_hexdigit() && b.is_ascii_hexdigit())
            });
        if is_valid { Ok(Self(text)) } else { Err(ParseIdError("a DID, such as did:key:z6Mk")) }
    }

    fn parts(self) -> (&'a str, &'a str) {
        self.0.strip_prefix(Self::SCHEME).and_then(crate::text::split_at_colon).unwrap_or_default()
    }

    /// The method, such as `key`.
    pub fn method(self) -> &'a str {
        self.parts().0
    }

    /// What follows the method.
    pub fn id(self) -> &'a str {
        self.parts().1
    }

    /// The whole text.
    pub const fn as_str(self) -> &'a str {
        self.0
    }
}

impl fmt::Display for Did<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

#[cfg(feature = "serde")]
impl<'de: 'a, 'a> serde::Deserialize<'de> for Did<'a> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(<&str>::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
