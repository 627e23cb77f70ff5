//! How the language's own types are read.

use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};

use super::document::{Reading, Token};
use super::{Error, FromJson, Node};

impl FromJson for bool {
    fn from_node(node: Node<'_>) -> Result<Self, Error> {
        match node.token() {
            Token::Bool(value) => Ok(value),
            _ => Err(node.expected("true or false")),
        }
    }
}

impl FromJson for f64 {
    fn from_node(node: Node<'_>) -> Result<Self, Error> {
        match node.as_f64() {
            Some(number) => Ok(number),
            // JavaScript writes `null` for a number that is not finite.
            None if node.is_null() && node.reading() == Reading::Lenient => Ok(0.0),
            None => Err(node.expected("a number")),
        }
    }
}

impl FromJson for f32 {
    fn from_node(node: Node<'_>) -> Result<Self, Error> {
        let narrow = node.read::<f64>()? as f32;
        if narrow.is_finite() {
            Ok(narrow)
        } else {
            Err(node.expected("a number that fits 32 bits"))
        }
    }
}

macro_rules! integers {
    ($($integer:ty),+) => {$(
        impl FromJson for $integer {
            fn from_node(node: Node<'_>) -> Result<Self, Error> {
                node.integer(Self::MIN..=Self::MAX)
            }
        }
    )+};
}

integers!(u8, u16, u32, i64);

impl FromJson for u64 {
    fn from_node(node: Node<'_>) -> Result<Self, Error> {
        node.integer(0..=Self::MAX).or_else(|error| match (node.reading(), node.as_f64()) {
            (Reading::Exact | Reading::Gapped, _) => Err(error),
            // A schema's integer has no upper limit.
            (_, Some(huge)) if huge >= Self::MAX as f64 => Ok(Self::MAX),
            _ => Err(node.expected("an integer of 0 or more")),
        })
    }
}

impl FromJson for String {
    fn from_node(node: Node<'_>) -> Result<Self, Error> {
        node.parse("a string", |text| Some(text.into()))
    }
}

impl<T: FromJson> FromJson for Vec<T> {
    fn from_node(node: Node<'_>) -> Result<Self, Error> {
        node.items()?.map(Node::read).collect()
    }
}

/// `None` is `null`.
impl<T: FromJson> FromJson for Option<T> {
    fn from_node(node: Node<'_>) -> Result<Self, Error> {
        if node.is_null() { Ok(None) } else { node.read().map(Some) }
    }
}

impl<T: FromJson> FromJson for BTreeMap<String, T> {
    fn from_node(node: Node<'_>) -> Result<Self, Error> {
        node.distinct_entries()?.map(|(key, value)| Ok((key.into(), value.read()?))).collect()
    }
}

/// A point, which has no `null` in any reading.
impl<T: FromJson> FromJson for [T; 3] {
    fn from_node(node: Node<'_>) -> Result<Self, Error> {
        let part =
            |item: Node<'_>| item.read::<Option<T>>()?.ok_or_else(|| item.expected("a number"));
        let mut items = node.items()?;
        match [items.next(), items.next(), items.next(), items.next()] {
            [Some(a), Some(b), Some(c), None] => Ok([part(a)?, part(b)?, part(c)?]),
            _ => Err(node.expected("an array of 3")),
        }
    }
}
