//! What the header's schema asks of a value beyond its type.

use alloc::vec::Vec;

use super::Kind;
use crate::json::{Error, FromJson, Node};

type Check = Result<(), Error>;

fn require(holds: bool, node: Node<'_>, what: core::fmt::Arguments<'_>) -> Check {
    if holds { Ok(()) } else { Err(node.expected(what)) }
}

pub(super) fn at_least<const MIN: u8>(node: Node<'_>) -> Check {
    require(node.read::<f64>()? >= MIN.into(), node, format_args!("{MIN} or more"))
}

pub(super) fn at_most<const MAX: u8>(node: Node<'_>) -> Check {
    node.integer(0..=MAX).map(drop)
}

pub(super) fn chars<const MAX: usize>(node: Node<'_>) -> Check {
    let count = node.as_str().map_or(0, |text| text.chars().count());
    require((1..=MAX).contains(&count), node, format_args!("1 to {MAX} code points"))
}

pub(super) fn items<const MAX: usize>(node: Node<'_>) -> Check {
    require(node.items()?.count() <= MAX, node, format_args!("at most {MAX} items"))
}

pub(super) fn distinct_kinds(node: Node<'_>) -> Check {
    let mut named = Vec::new();
    node.items()?.try_for_each(|item| {
        let kind = item.parse(r#""frame", "audio" or "spikes""#, Kind::from_name)?;
        require(!named.contains(&kind), item, format_args!("each name once"))?;
        named.push(kind);
        Ok(())
    })
}

/// The number 1, in either reading.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Protocol;

impl FromJson for Protocol {
    fn from_node(node: Node<'_>) -> Result<Self, Error> {
        node.integer(1..=1).map(|_| Self)
    }
}

impl serde::Serialize for Protocol {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(1)
    }
}
