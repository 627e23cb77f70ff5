//! A parsed document as one flat list. `serde_json::Value` allocates for every key and string,
//! which makes it several times too slow for a full catalog.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

use serde::de::value::MapDeserializer;
use serde::de::{self, Deserialize, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::error::quoted;
use super::{Error, ErrorKind, MAX_DEPTH, MAX_LEN, MAX_OBJECTS};

/// A value. An array is followed by its items, and an object by its keys and values in turn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token {
    Null,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Float(f64),
    /// A range of [`Document::strings`].
    String(u32, u32),
    /// With the position of the first token behind it.
    Array(u32),
    Object(u32),
}

/// How closely a document is held to its contract.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// Every value is what its type can hold. This is how a document starts.
    Exact,
    /// Like `Exact`, but an actor's coordinate may be `null`, or too large, and is then not finite.
    Gapped,
    /// Just what a schema allows.
    Strict,
    /// Like `Strict`, for a schema that does not forbid other keys.
    Open,
    /// Unknown keys and bounds are ignored, and `null` stands for an optional key's absence.
    Lenient,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Document {
    pub(super) reading: Reading,
    pub(super) tokens: Vec<Token>,
    pub(super) strings: String,
    /// The innermost key whose value was not JSON.
    pub(super) failed_key: Option<usize>,
}

impl Document {
    pub(crate) fn parse(text: &[u8]) -> Result<Self, Error> {
        Self::build(text, true)
    }

    /// For text that may hold secrets: an error quotes none of it.
    pub(crate) fn parse_confidential(text: &[u8]) -> Result<Self, Error> {
        Self::build(text, false)
    }

    pub(crate) fn read_as(self, reading: Reading) -> Self {
        Self { reading, ..self }
    }

    fn build(text: &[u8], may_quote: bool) -> Result<Self, Error> {
        if text.len() > MAX_LEN {
            let message = format!("the JSON is longer than the limit of {} MiB", MAX_LEN >> 20);
            return Err(Error::new(ErrorKind::TooLong, String::new(), message));
        }
        let text = core::str::from_utf8(text).map_err(|error| {
            let message = format!("not JSON: byte {} is not UTF-8", error.valid_up_to());
            Error::new(ErrorKind::Syntax, String::new(), message)
        })?;
        let mut document = Self {
            reading: Reading::Exact,
            tokens: Vec::with_capacity(text.len() / 8),
            strings: String::with_capacity(text.len()),
            failed_key: None,
        };
        let mut parser = serde_json::Deserializer::from_str(text);
        let parsed = Builder { document: &mut document, depth: 0 }.deserialize(&mut parser);
        match parsed.and_then(|()| parser.end()) {
            Ok(()) if document.has_too_many_objects() => {
                let message = format!("the JSON has more objects than the limit of {MAX_OBJECTS}");
                Err(Error::new(ErrorKind::TooLong, String::new(), message))
            }
            Ok(()) => Ok(document),
            Err(error) if error.is_data() => {
                Err(Error::new(ErrorKind::TooDeep, String::new(), error))
            }
            Err(error) => {
                let key =
                    document.failed_key.filter(|_| may_quote).and_then(|at| document.string(at));
                let place =
                    key.map(|key| format!(", under the key {}", quoted(key))).unwrap_or_default();
                Err(Error::new(
                    ErrorKind::Syntax,
                    String::new(),
                    format!("not JSON: {error}{place}"),
                ))
            }
        }
    }

    fn has_too_many_objects(&self) -> bool {
        let mut objects = self.tokens.iter().filter(|token| matches!(token, Token::Object(_)));
        self.tokens.len() > MAX_OBJECTS && objects.nth(MAX_OBJECTS).is_some()
    }

    /// The text of the token at this position, if it is a string.
    pub(super) fn string(&self, at: usize) -> Option<&str> {
        let Token::String(start, end) = *self.tokens.get(at)? else { return None };
        self.strings.get(start as usize..end as usize)
    }

    /// The object of one entry at this position, if it is how `serde_json` hands over a number. It
    /// does so once any crate in the program, such as `defmt-decoder`, asks for `arbitrary_precision`.
    fn as_number(&self, object: usize) -> Option<f64> {
        let entry = (self.string(object + 1)?, self.string(object + 2)?);
        let entries = MapDeserializer::<_, de::value::Error>::new([entry].into_iter());
        serde_json::Number::deserialize(entries).ok()?.as_f64()
    }
}

struct Builder<'a> {
    document: &'a mut Document,
    depth: usize,
}

impl Builder<'_> {
    fn push<E>(self, token: Token) -> Result<(), E> {
        self.document.tokens.push(token);
        Ok(())
    }

    fn child(&mut self) -> Builder<'_> {
        Builder { document: self.document, depth: self.depth + 1 }
    }

    /// Adds a container, and children to it for as long as `next` finds any.
    fn nest<E: de::Error>(
        mut self,
        token: fn(u32) -> Token,
        mut next: impl FnMut(&mut Self) -> Result<bool, E>,
    ) -> Result<(), E> {
        if self.depth == MAX_DEPTH {
            return Err(E::custom(format_args!(
                "the JSON is nested deeper than the limit of {MAX_DEPTH}"
            )));
        }
        let at = self.document.tokens.len();
        self.document.tokens.push(Token::Null);
        while next(&mut self)? {}
        self.document.tokens[at] = token(self.document.tokens.len() as u32);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.push(Token::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.push(Token::Bool(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.push(Token::Unsigned(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.push(Token::Signed(value))
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.push(Token::Float(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        let start = self.document.strings.len();
        self.document.strings.push_str(value);
        self.push(Token::String(start as u32, (start + value.len()) as u32))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.nest(Token::Array, |array| Ok(items.next_element_seed(array.child())?.is_some()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let document = self.document;
        let at = document.tokens.len();
        Builder { document, depth: self.depth }.nest(Token::Object, |object| {
            let key = object.document.tokens.len();
            if entries.next_key_seed(object.child())?.is_none() {
                return Ok(false);
            }
            let value = entries.next_value_seed(object.child());
            if value.is_err() {
                object.document.failed_key.get_or_insert(key);
            }
            value.map(|()| true)
        })?;
        if document.tokens.len() == at + 3
            && let Some(number) = document.as_number(at)
        {
            document.tokens.truncate(at);
            document.tokens.push(Token::Float(number));
        }
        Ok(())
    }
}
