/// Declares an enum whose variants are strings in JSON. After `NAME or VARIANT`, lenient reading
/// takes any other string for that variant.
macro_rules! names {
    ($(#[$doc:meta])* $name:ident $(or $fallback:ident)? { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)+
        }

        impl $name {
            /// The name that it has in JSON.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl core::fmt::Display for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.pad(self.name())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        impl $crate::json::FromJson for $name {
            fn from_node(node: $crate::json::Node<'_>) -> Result<Self, $crate::json::Error> {
                let named = node.one_of(&[$(($text, Self::$variant)),+]);
                $(if node.reading() == $crate::json::Reading::Lenient && node.as_str().is_some() {
                    return Ok(named.unwrap_or(Self::$fallback));
                })?
                named
            }
        }
    };
}

pub(crate) use names;
