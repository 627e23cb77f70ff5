//! Numbers that C prints and JSON does not have.

use alloc::string::String;

/// The text with `null` for each bare word such as `nan`, `-nan(ind)` or `inf`.
pub(crate) fn with_null_for_non_finite(mut text: &str) -> String {
    let mut mended = String::with_capacity(text.len());
    while !text.is_empty() {
        let (token, rest) = text.split_at(token_len(text.as_bytes()));
        let word = token.trim_start_matches(['-', '+']).get(..3).unwrap_or_default();
        let is_non_finite = word.eq_ignore_ascii_case("nan") || word.eq_ignore_ascii_case("inf");
        mended.push_str(if is_non_finite { "null" } else { token });
        text = rest;
    }
    mended
}

/// The length of the string, the bare word or the separator with which `text` begins.
fn token_len(text: &[u8]) -> usize {
    if !text.starts_with(b"\"") {
        let is_separator = |byte: &u8| b"{}[],:\" \t\r\n".contains(byte);
        return text.iter().position(is_separator).unwrap_or(text.len()).max(1);
    }
    let mut at = 1;
    while let Some(byte) = text.get(at).filter(|&&byte| byte != b'"') {
        at += if *byte == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}
