//! Objects declared once, as a table of keys, from which both reading and writing follow.

/// The rules for a key's presence. Each has a `read`, and an `is_written`.
pub(crate) mod presence {
    /// Always there.
    pub(crate) mod required {
        use crate::json::{Error, Field, FromJson};

        pub(crate) fn read<T: FromJson>(field: Field<'_, '_>) -> Result<T, Error> {
            field.required()
        }

        pub(crate) fn is_written<T>(_: &T) -> bool {
            true
        }
    }

    /// `None` is absent.
    pub(crate) mod optional {
        use crate::json::{Error, Field, FromJson, Reading};

        pub(crate) fn read<T: FromJson>(field: Field<'_, '_>) -> Result<Option<T>, Error> {
            match field.object.reading() {
                Reading::Lenient => field.unless_null(),
                _ => field.value.map(T::from_node).transpose(),
            }
        }

        pub(crate) fn is_written<T>(value: &Option<T>) -> bool {
            value.is_some()
        }
    }

    /// `None` is absent, and `Some(None)` is `null`.
    pub(crate) mod optional_or_null {
        pub(crate) use super::optional::is_written;
        use crate::json::{Error, Field, FromJson};

        pub(crate) fn read<T: FromJson>(field: Field<'_, '_>) -> Result<Option<Option<T>>, Error> {
            field.value.map(Option::from_node).transpose()
        }
    }

    /// Always written, and lenient reading takes the default in its absence.
    pub(crate) mod defaulted {
        pub(crate) use super::required::is_written;
        use crate::json::{Error, Field, FromJson};

        pub(crate) fn read<T: FromJson + Default>(field: Field<'_, '_>) -> Result<T, Error> {
            super::required_if_strict::read(field).map(Option::unwrap_or_default)
        }
    }

    /// Left out when it is zero or empty.
    pub(crate) mod unless_empty {
        use crate::json::{Error, Field, FromJson};

        pub(crate) fn read<T: FromJson + Default>(field: Field<'_, '_>) -> Result<T, Error> {
            super::optional::read(field).map(Option::unwrap_or_default)
        }

        pub(crate) fn is_written<T: Default + PartialEq>(value: &T) -> bool {
            *value != T::default()
        }
    }

    /// Required by the schema, and unknown to older producers.
    pub(crate) mod required_if_strict {
        pub(crate) use super::optional::is_written;
        use crate::json::{Error, Field, FromJson, Reading};

        pub(crate) fn read<T: FromJson>(field: Field<'_, '_>) -> Result<Option<T>, Error> {
            match field.object.reading() {
                Reading::Lenient => super::optional::read(field),
                _ => field.required().map(Some),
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

        impl $crate::json::FromJson for $name {
            fn from_node(object: $crate::json::Node<'_>) -> Result<Self, $crate::json::Error> {
                use $crate::json::{Field, Reading, object::presence};
                let reading = object.reading();
                $(let mut $field = None;)+
                for (key, value) in object.entries()? {
                    match key {
                        $($key => $field = Some(value),)+
                        _ if reading == Reading::Strict => object.only(&[$($key),+])?,
                        _ => {}
                    }
                }
                Ok(Self {$($field: {
                    let read = presence::$presence::read(Field { object, key: $key, value: $field })?;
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

pub(crate) use object;
