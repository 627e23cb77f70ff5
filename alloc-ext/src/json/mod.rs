//! What every JSON contract shares: the limits and the error.
//!
//! Documents are read by JSON Schema's rules, not by serde's. `1.0` is an integer, `null` is not
//! an absent key, an array is not an object, and of two equal keys the last one counts.

mod document;
mod error;
mod fields;
mod free_form;
mod names;
mod node;
mod non_finite;
pub(crate) mod object;
mod primitives;
mod value;

use alloc::string::String;

pub(crate) use document::{Document, Reading};
pub use error::{Error, ErrorKind};
pub(crate) use fields::Field;
pub use free_form::FreeForm;
pub(crate) use names::names;
pub(crate) use node::{FromJson, Node};
pub(crate) use non_finite::with_null_for_non_finite;
pub use value::Value;

/// The longest document that is read, in bytes. A full catalog takes about an eighth of it.
pub const MAX_LEN: usize = 64 << 20;
/// The deepest nesting of arrays and objects that is read.
pub const MAX_DEPTH: usize = 64;
/// The most objects in a document: 16 for each thing of the largest scene. Three bytes of text can
/// be an object that takes hundreds, so the length alone does not bound the memory.
pub const MAX_OBJECTS: usize = 1 << 20;

pub(crate) fn read<T: FromJson>(text: &[u8]) -> Result<T, Error> {
    Document::parse(text)?.root().read()
}

pub(crate) fn read_as<T: FromJson>(text: &[u8], reading: Reading) -> Result<T, Error> {
    Document::parse(text)?.read_as(reading).root().read()
}

pub(crate) fn write(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("every map in a contract has string keys")
}
