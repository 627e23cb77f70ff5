//! Reading typed values out of a [`Document`], with errors that know their path.

use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};
use core::fmt::{self, Write};
use core::ops::RangeInclusive;

use super::document::{Document, Reading, Token};
use super::error::{QUOTED, quoted};
use super::{Error, ErrorKind};

/// A type that a JSON value can be read as.
pub(crate) trait FromJson: Sized {
    fn from_node(node: Node<'_>) -> Result<Self, Error>;
}

/// One value of a document.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub(super) document: &'a Document,
    pub(super) at: usize,
}

impl Document {
    pub(crate) fn root(&self) -> Node<'_> {
        Node { document: self, at: 0 }
    }
}

impl<'a> Node<'a> {
    pub(super) fn token(self) -> Token {
        self.document.tokens[self.at]
    }

    fn end(self) -> usize {
        match self.token() {
            Token::Array(end) | Token::Object(end) => end as usize,
            _ => self.at + 1,
        }
    }

    fn children(self) -> impl Iterator<Item = Self> {
        let end = self.end();
        let before_end = move |at| (at < end).then_some(Self { at, ..self });
        core::iter::successors(before_end(self.at + 1), move |child| before_end(child.end()))
    }

    pub(crate) fn read<T: FromJson>(self) -> Result<T, Error> {
        T::from_node(self)
    }

    pub(crate) fn reading(self) -> Reading {
        self.document.reading
    }

    pub(crate) fn is_null(self) -> bool {
        self.token() == Token::Null
    }

    pub(crate) fn as_str(self) -> Option<&'a str> {
        self.document.string(self.at)
    }

    pub(crate) fn as_f64(self) -> Option<f64> {
        match self.token() {
            Token::Unsigned(n) => Some(n as f64),
            Token::Signed(n) => Some(n as f64),
            Token::Float(n) => Some(n),
            _ => None,
        }
    }

    /// A string, as whatever `parse` makes of it.
    pub(crate) fn parse<T>(
        self,
        what: &str,
        parse: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T, Error> {
        self.as_str().and_then(parse).ok_or_else(|| self.expected(what))
    }

    /// The value that goes with this string.
    pub(crate) fn one_of<T: Clone>(self, names: &[(&str, T)]) -> Result<T, Error> {
        let found = names.iter().find(|(name, _)| self.as_str() == Some(name));
        found.map(|(_, value)| value.clone()).ok_or_else(|| {
            let names: Vec<_> = names.iter().map(|(name, _)| quoted(name)).collect();
            match names.split_last() {
                Some((last, others @ [_, ..])) => {
                    self.expected(format_args!("{} or {last}", others.join(", ")))
                }
                _ => self.expected(names.concat()),
            }
        })
    }

    pub(crate) fn integer<T>(self, range: RangeInclusive<T>) -> Result<T, Error>
    where
        T: TryFrom<i128> + PartialOrd + fmt::Display,
    {
        let whole = match self.token() {
            Token::Unsigned(n) => Some(n.into()),
            Token::Signed(n) => Some(n.into()),
            Token::Float(n) => (n as i128 as f64 == n).then_some(n as i128),
            _ => None,
        };
        whole.and_then(|n| T::try_from(n).ok()).filter(|n| range.contains(n)).ok_or_else(|| match (
            range.start(),
            range.end(),
        ) {
            (start, end) if start == end => self.expected(start),
            (start, end) => self.expected(format_args!("an integer from {start} to {end}")),
        })
    }

    pub(crate) fn items(self) -> Result<impl Iterator<Item = Self>, Error> {
        match self.token() {
            Token::Array(_) => Ok(self.children()),
            _ => Err(self.expected("an array")),
        }
    }

    pub(crate) fn entries(self) -> Result<impl Iterator<Item = (&'a str, Self)>, Error> {
        let Token::Object(_) = self.token() else { return Err(self.expected("an object")) };
        let mut children = self.children();
        Ok(core::iter::from_fn(move || Some((children.next()?.as_str()?, children.next()?))))
    }

    /// The entries by key. Of two equal keys the first does not count, whatever its value.
    pub(crate) fn distinct_entries(self) -> Result<impl Iterator<Item = (&'a str, Self)>, Error> {
        let mut entries: Vec<_> = self.entries()?.collect();
        entries.reverse();
        entries.sort_by_key(|(key, _)| *key);
        entries.dedup_by_key(|(key, _)| *key);
        Ok(entries.into_iter())
    }

    /// The value of `key` in an object, if it has one.
    pub(crate) fn find(self, key: &str) -> Result<Option<Self>, Error> {
        Ok(self.entries()?.filter(|(name, _)| *name == key).last().map(|(_, value)| value))
    }

    pub(crate) fn field(self, key: &str) -> Result<Self, Error> {
        self.find(key)?.ok_or_else(|| self.error(format_args!("the key \"{key}\" is missing")))
    }

    pub(crate) fn required<T: FromJson>(self, key: &str) -> Result<T, Error> {
        self.field(key)?.read()
    }

    pub(crate) fn optional<T: FromJson>(self, key: &str) -> Result<Option<T>, Error> {
        self.find(key)?.map(Self::read).transpose()
    }

    /// Refuses an object with any key but these.
    pub(crate) fn only(self, keys: &[&str]) -> Result<(), Error> {
        match self.entries()?.find(|(key, _)| !keys.contains(key)) {
            Some((_, value)) => {
                Err(value.error(format_args!("unknown key; expected one of {}", keys.join(", "))))
            }
            None => Ok(()),
        }
    }

    #[cold]
    pub(crate) fn expected(self, what: impl fmt::Display) -> Error {
        let found = match self.token() {
            Token::Null => "null".to_string(),
            Token::Bool(value) => value.to_string(),
            Token::Unsigned(n) => n.to_string(),
            Token::Signed(n) => n.to_string(),
            Token::Float(n) => format!("{n:?}"),
            Token::String(..) => quoted(self.as_str().unwrap_or_default()),
            Token::Array(_) => format!("an array of {}", self.children().count()),
            Token::Object(_) => "an object".to_string(),
        };
        self.error(format_args!("expected {what}, found {found}"))
    }

    #[cold]
    pub(crate) fn error(self, message: impl fmt::Display) -> Error {
        Error::new(ErrorKind::Contract, self.path(), message)
    }

    /// Walks down from the root, so that a document without errors pays nothing for paths.
    fn path(self) -> String {
        let (mut path, mut parent) = (String::from("$"), self.document.root());
        while let Some((position, child)) = parent
            .children()
            .enumerate()
            .find(|(_, child)| (child.at..child.end()).contains(&self.at))
        {
            let is_word = |key: &str| {
                (1..=QUOTED).contains(&key.len())
                    && key.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
            };
            let _ = match (
                parent.token(),
                Self { at: child.at - 1, ..self }.as_str().unwrap_or_default(),
            ) {
                (Token::Array(_), _) => write!(path, "[{position}]"),
                (_, key) if is_word(key) => write!(path, ".{key}"),
                (_, key) => write!(path, "[{}]", quoted(key)),
            };
            parent = child;
        }
        path
    }
}
