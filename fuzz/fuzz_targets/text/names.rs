//! Ids, resource names and endpoints, against plain grammars.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use usot_std::id::{Did, DocumentId, PrimId, PrimRef};
use usot_std::scene::Resource;
use usot_std::stream::SessionId;
use usot_std::transport::Endpoint;

fn is_hex(text: &str, len: usize) -> bool {
    text.len() == len && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn hex_id<T: FromStr + Display>(text: &str, is_valid: bool) {
    let shown = text.parse::<T>().ok().map(|id| id.to_string());
    assert_eq!(shown, is_valid.then(|| text.to_ascii_lowercase()));
}

fn is_lower_or_digit(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit()
}

fn plain_did(text: &str) -> Option<(&str, &str)> {
    let (method, id) = text.strip_prefix("did:")?.split_once(':')?;
    let is_allowed = |(at, c): (usize, char)| match c {
        '%' => id.get(at + 1..at + 3).is_some_and(|digits| is_hex(digits, 2)),
        _ => c.is_ascii_alphanumeric() || ".-_:".contains(c),
    };
    let is_complete = !method.is_empty() && !id.is_empty() && !id.ends_with(':');
    (is_complete && method.chars().all(is_lower_or_digit) && id.char_indices().all(is_allowed))
        .then_some((method, id))
}

fn plain_resource(text: &str) -> Option<(&str, &str)> {
    let (namespace, value) = text.split_once(':')?;
    let is_segment = |segment: &str| {
        segment.starts_with(is_lower_or_digit)
            && segment.ends_with(is_lower_or_digit)
            && segment.chars().all(|c| is_lower_or_digit(c) || "._-".contains(c))
    };
    let fits = namespace.len() <= 32 && value.len() <= 160;
    (fits && is_segment(namespace) && value.split('/').all(is_segment))
        .then_some((namespace, value))
}

fn round_trip<T: FromStr + Display + PartialEq + Debug>(text: &str) {
    if let Ok(value) = text.parse::<T>() {
        assert_eq!(value.to_string().parse().ok(), Some(value));
    }
}

pub(crate) fn hold(text: &str) {
    let halves = text.split_once('/');
    hex_id::<PrimRef>(text, halves.is_some_and(|(a, b)| is_hex(a, 64) && is_hex(b, 32)));
    for part in text.split('/').take(2) {
        hex_id::<DocumentId>(part, is_hex(part, 64));
        hex_id::<PrimId>(part, is_hex(part, 32));
        hex_id::<SessionId>(part, is_hex(part, 32));
    }
    assert_eq!(Did::new(text).ok().map(|did| (did.method(), did.id())), plain_did(text));
    let resource = Resource::try_from(text).ok();
    assert_eq!(resource.map(|it| (it.namespace(), it.value())), plain_resource(text));
    round_trip::<Endpoint>(text);
}
