//! String handling for which `core`'s own keeps a path to a panic.

/// The text before and after the first colon.
pub(crate) fn split_at_colon(text: &str) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| byte == b':')?;
    Some((text.get(..at)?, text.get(at + 1..)?))
}
