use alloc::collections::BTreeMap;
use alloc::string::String;
use core::fmt;

use super::document::{Document, Reading, Token};
use super::{Error, FromJson, Node, Value};

/// An object that its contract leaves free. It is kept flat, and a [`Value`] is built only when one
/// is asked for: a world has thousands of these, and few are ever read.
///
/// ```
/// use usot_alloc::json::{FreeForm, Value};
///
/// let state = FreeForm::from_json(r#"{"lit": true, "fuel": [3, "logs"]}"#)?;
/// assert_eq!(state.get("lit"), Some(Value::Bool(true)));
/// assert_eq!(state, FreeForm::from_json(r#"{"fuel": [3, "logs"], "lit": true}"#)?);
/// assert_ne!(state, FreeForm::from_json(r#"{"lit": true, "fuel": [3, "peat"]}"#)?);
/// # Ok::<(), usot_alloc::json::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct FreeForm(Option<Document>);

impl FreeForm {
    /// Reads any object within the limits.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        super::read(text.as_ref())
    }

    /// The value of one key.
    pub fn get(&self, key: &str) -> Option<Value> {
        self.0.as_ref()?.root().optional(key).ok()?
    }

    /// Every key, with its value.
    pub fn to_map(&self) -> BTreeMap<String, Value> {
        match self.0.as_ref().map(|document| document.root().read()) {
            Some(Ok(Value::Object(entries))) => entries,
            _ => BTreeMap::new(),
        }
    }
}

impl FromJson for FreeForm {
    fn from_node(node: Node<'_>) -> Result<Self, Error> {
        let Some((_, first_value)) = node.entries()?.next() else { return Ok(Self(None)) };
        let (tokens, base) = (&node.document.tokens, node.at as u32);
        // The strings of a value lie side by side, from its first key on.
        let (Token::Object(end), Token::String(start, _)) =
            (tokens[node.at], tokens[first_value.at - 1])
        else {
            return Err(node.expected("an object"));
        };
        let mut strings_end = start;
        let rebase = |token: &Token| match *token {
            Token::String(from, to) => {
                strings_end = to;
                Token::String(from - start, to - start)
            }
            Token::Array(end) => Token::Array(end - base),
            Token::Object(end) => Token::Object(end - base),
            other => other,
        };
        let tokens = tokens[node.at..end as usize].iter().map(rebase).collect();
        let strings = node.document.strings[start as usize..strings_end as usize].into();
        Ok(Self(Some(Document { reading: Reading::Exact, tokens, strings, failed_key: None })))
    }
}

/// The order of the keys does not count.
impl PartialEq for FreeForm {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Some(ours), Some(theirs)) => ours == theirs || self.to_map() == other.to_map(),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }
}

impl fmt::Debug for FreeForm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_map().fmt(f)
    }
}

impl serde::Serialize for FreeForm {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_map().serialize(serializer)
    }
}
