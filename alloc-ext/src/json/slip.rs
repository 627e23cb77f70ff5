//! Naming what people and other programs often leave in a file that should be JSON.

/// What stands where the parser stopped, if it is a known slip. It quotes nothing of `text`.
pub(super) fn name(text: &str, error: &serde_json::Error) -> Option<&'static str> {
    if text.trim_ascii().is_empty() {
        return Some("the text is empty");
    }
    let line = text.split('\n').nth(error.line().checked_sub(1)?)?;
    let (before, rest) = line.split_at_checked(error.column().checked_sub(1)?)?;
    let begins = |starts: &[&str]| starts.iter().any(|start| rest.starts_with(start));
    if begins(&["//", "/*", "#"]) {
        Some("JSON has no comments")
    } else if begins(&["```"]) {
        Some("remove the Markdown fence")
    } else if begins(&["NaN", "Infinity"]) {
        Some("a number must be finite")
    } else if before.ends_with("}\r") && begins(&["{"]) {
        Some("a line must end in LF or CRLF, not in CR alone")
    } else {
        None
    }
}
