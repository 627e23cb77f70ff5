use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};

use super::document::Token;
use super::{Error, FromJson, Node};

/// Any JSON value.
///
/// ```
/// use usot_alloc::json::Value;
///
/// let Value::Object(state) = Value::from_json(r#"{"lit": true}"#)? else { panic!() };
/// assert_eq!(state["lit"], Value::Bool(true));
/// # Ok::<(), usot_alloc::json::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number that is written as plain digits, and fits.
    Integer(i128),
    /// Any other number.
    Float(f64),
    /// A string.
    String(String),
    /// An array.
    Array(Vec<Value>),
    /// An object.
    Object(BTreeMap<String, Value>),
}

impl Value {
    /// Reads any document within the limits.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        super::read(text.as_ref())
    }

    /// The value as one line.
    pub fn to_json(&self) -> String {
        super::write(self)
    }
}

impl FromJson for Value {
    fn from_node(node: Node<'_>) -> Result<Self, Error> {
        Ok(match node.document.tokens[node.at] {
            Token::Null => Self::Null,
            Token::Bool(value) => Self::Bool(value),
            Token::Unsigned(n) => Self::Integer(n.into()),
            Token::Signed(n) => Self::Integer(n.into()),
            Token::Float(n) => Self::Float(n),
            Token::String(..) => Self::String(node.read()?),
            Token::Array(_) => Self::Array(node.read()?),
            Token::Object(_) => {
                let entries = node.entries()?.map(|(key, value)| Ok((key.into(), value.read()?)));
                Self::Object(entries.collect::<Result<_, Error>>()?)
            }
        })
    }
}
