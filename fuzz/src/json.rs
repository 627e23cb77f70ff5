//! What holds for every JSON reader, with `serde_json` as the second opinion.

use std::fmt::Debug;

use serde_json::Value;
use usot_alloc::json::Error;

/// What `serde_json` makes of a document, unless it is beyond our limit of depth.
pub fn second_opinion(text: &[u8]) -> Option<Value> {
    let text = str::from_utf8(text).ok()?;
    let mut parser = serde_json::Deserializer::from_str(text).into_iter();
    let value = parser.next()?.ok().filter(|_| parser.next().is_none())?;
    (depth(text) <= usot_alloc::json::MAX_DEPTH).then_some(value)
}

/// Counted in the text, since a value that a repeated key replaces counts too.
fn depth(text: &str) -> usize {
    let (mut bytes, mut is_in_string, mut depth, mut deepest) = (text.bytes(), false, 0, 0);
    while let Some(byte) = bytes.next() {
        match (byte, is_in_string) {
            (b'\\', _) => _ = bytes.next(),
            (b'"', _) => is_in_string = !is_in_string,
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth -= 1,
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// Reads `text`, and checks that only its meaning counted: not its spelling, the order of its keys,
/// or a value that a repeated key replaces.
pub fn by_meaning<T: PartialEq + Debug>(
    text: &[u8],
    read: impl Fn(&[u8]) -> Result<T, Error>,
) -> Option<T> {
    let respelt = second_opinion(text).map(|value| value.to_string());
    let value = read(text).ok();
    assert_eq!(value, respelt.and_then(|text| read(text.as_bytes()).ok()));
    value
}

/// Like [`by_meaning`], and what was read is read again from `write`.
pub fn both_ways<T: PartialEq + Debug>(
    text: &[u8],
    read: impl Fn(&[u8]) -> Result<T, Error>,
    write: impl Fn(&T) -> String,
) -> Option<T> {
    let value = by_meaning(text, &read)?;
    assert_eq!(read(write(&value).as_bytes()).as_ref(), Ok(&value));
    Some(value)
}
