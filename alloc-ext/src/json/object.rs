//! Objects declared once, as a table of keys, from which both reading and writing follow.

use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};

use super::{Error, Node};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// Exactly what the schema allows.
    Strict,
    /// Like `Strict`, for a contract that does not forbid other keys.
    Open,
    /// Unknown keys and bounds are ignored, and `null` stands for an optional key's absence.
    Lenient,
}

/// Like [`FromJson`](super::FromJson), for what can be read in either way.
pub(crate) trait Field: Sized {
    fn read(node: Node<'_>, reading: Reading) -> Result<Self, Error>;
}

/// Makes fields of types that are read in only one way.
macro_rules! plain_fields {
    ($($type:ty),+) => {$(
        impl $crate::json::object::Field for $type {
            fn read(
                node: $crate::json::Node<'_>,
                _: $crate::json::object::Reading,
            ) -> Result<Self, $crate::json::Error> {
                node.read()
            }
        }
    )+};
}

plain_fields!(bool, u8, i64, String, [f64; 3], super::FreeForm);

/// A schema's integer has no upper limit, so one beyond 64 bits saturates.
impl Field for u64 {
    fn read(node: Node<'_>, _: Reading) -> Result<Self, Error> {
        node.read().or_else(|_| match node.read::<f64>() {
            Ok(huge) if huge >= Self::MAX as f64 => Ok(Self::MAX),
            _ => Err(node.expected("an integer of 0 or more")),
        })
    }
}

/// JavaScript writes `null` for a number that is not finite.
impl Field for f64 {
    fn read(node: Node<'_>, reading: Reading) -> Result<Self, Error> {
        if reading == Reading::Lenient && node.is_null() { Ok(0.0) } else { node.read() }
    }
}

/// `None` is `null`.
impl<T: Field> Field for Option<T> {
    fn read(node: Node<'_>, reading: Reading) -> Result<Self, Error> {
        if node.is_null() { Ok(None) } else { T::read(node, reading).map(Some) }
    }
}

impl<T: Field> Field for Vec<T> {
    fn read(node: Node<'_>, reading: Reading) -> Result<Self, Error> {
        node.items()?.map(|item| T::read(item, reading)).collect()
    }
}

impl<T: Field> Field for BTreeMap<String, T> {
    fn read(node: Node<'_>, reading: Reading) -> Result<Self, Error> {
        node.distinct_entries()?
            .map(|(key, value)| Ok((key.into(), T::read(value, reading)?)))
            .collect()
    }
}

/// A key of an object, and its value if it has one.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) object: Node<'a>,
    pub(crate) key: &'static str,
    pub(crate) value: Option<Node<'a>>,
    pub(crate) reading: Reading,
}

/// The rules for a key's presence. Each has a `read`, and an `is_written`.
pub(crate) mod presence {
    /// Always there.
    pub(crate) mod required {
        use super::super::{Entry, Error, Field};

        pub(crate) fn read<T: Field>(entry: Entry<'_>) -> Result<T, Error> {
            T::read(entry.value.map_or_else(|| entry.object.field(entry.key), Ok)?, entry.reading)
        }

        pub(crate) fn is_written<T>(_: &T) -> bool {
            true
        }
    }

    /// `None` is absent.
    pub(crate) mod optional {
        use super::super::{Entry, Error, Field, Reading};

        pub(crate) fn read<T: Field>(entry: Entry<'_>) -> Result<Option<T>, Error> {
            match entry.value {
                Some(value) if value.is_null() && entry.reading == Reading::Lenient => Ok(None),
                value => value.map(|value| T::read(value, entry.reading)).transpose(),
            }
        }

        pub(crate) fn is_written<T>(value: &Option<T>) -> bool {
            value.is_some()
        }
    }

    /// `None` is absent, and `Some(None)` is `null`.
    pub(crate) mod optional_or_null {
        use super::super::{Entry, Error, Field};
        pub(crate) use super::optional::is_written;

        pub(crate) fn read<T: Field>(entry: Entry<'_>) -> Result<Option<Option<T>>, Error> {
            entry.value.map(|value| Field::read(value, entry.reading)).transpose()
        }
    }

    /// Always written, and lenient reading takes the default in its absence.
    pub(crate) mod defaulted {
        use super::super::{Entry, Error, Field};
        pub(crate) use super::required::is_written;

        pub(crate) fn read<T: Field + Default>(entry: Entry<'_>) -> Result<T, Error> {
            super::required_if_strict::read(entry).map(Option::unwrap_or_default)
        }
    }

    /// Left out when it is zero or empty.
    pub(crate) mod unless_empty {
        use super::super::{Entry, Error, Field};

        pub(crate) fn read<T: Field + Default>(entry: Entry<'_>) -> Result<T, Error> {
            super::optional::read(entry).map(Option::unwrap_or_default)
        }

        pub(crate) fn is_written<T: Default + PartialEq>(value: &T) -> bool {
            *value != T::default()
        }
    }

    /// Required by the schema, and unknown to older producers.
    pub(crate) mod required_if_strict {
        use super::super::{Entry, Error, Field, Reading};
        pub(crate) use super::optional::is_written;

        pub(crate) fn read<T: Field>(entry: Entry<'_>) -> Result<Option<T>, Error> {
            match entry.reading {
                Reading::Strict | Reading::Open => super::required::read(entry).map(Some),
                Reading::Lenient => super::optional::read(entry),
            }
        }
    }
}

/// Declares a struct from lines of `name: Type = presence("key", bound)`. A bound is a function of
/// the value's node, and holds only in strict reading.
macro_rules! object {
    ($(#[$doc:meta])* $name:ident { $(
        $(#[$field_doc:meta])*
        $vis:vis $field:ident: $type:ty = $presence:ident($key:literal $(, $bound:expr)?),
    )+ }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_doc])* $vis $field: $type,)+
        }

        impl $crate::json::object::Field for $name {
            fn read(
                object: $crate::json::Node<'_>,
                reading: $crate::json::object::Reading,
            ) -> Result<Self, $crate::json::Error> {
                use $crate::json::object::{Entry, Reading, presence};
                $(let mut $field = None;)+
                for (key, value) in object.entries()? {
                    match key {
                        $($key => $field = Some(value),)+
                        _ if reading == Reading::Strict => object.only(&[$($key),+])?,
                        _ => {}
                    }
                }
                Ok(Self {$($field: {
                    let entry = Entry { object, key: $key, value: $field, reading };
                    let read = presence::$presence::read(entry)?;
                    $(if let (Some(value), Reading::Strict | Reading::Open) = ($field, reading) {
                        $bound(value)?;
                    })?
                    read
                },)+})
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeMap;
                let mut map = serializer.serialize_map(None)?;
                $(if $crate::json::object::presence::$presence::is_written(&self.$field) {
                    map.serialize_entry($key, &self.$field)?;
                })+
                map.end()
            }
        }
    };
}

pub(crate) use {object, plain_fields};
