//! Text from a peer, and text as people save it.

use std::fmt::Display;

/// Whether the character is a control, or can break or reorder a line.
#[doc(hidden)]
pub fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// The text with every such character escaped.
pub fn escaped(text: impl Display) -> String {
    let mut escaped = String::new();
    for c in text.to_string().chars() {
        if steers_terminal(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped
}

#[cfg(any(feature = "export", feature = "trajectory"))]
fn is_formula(cell: &str) -> bool {
    cell.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// Text that a spreadsheet will not run. Where `;` separates cells, one can begin after it too.
#[cfg(feature = "export")]
pub(crate) fn to_cell(text: &str) -> std::borrow::Cow<'_, str> {
    if text.is_ascii()
        && !text.bytes().any(|byte| byte.is_ascii_control() || byte == b';')
        && !is_formula(text)
    {
        return text.into();
    }
    let guarded = |cell: &str| format!("{}{cell}", if is_formula(cell) { "'" } else { "" });
    escaped(text).split_inclusive(';').map(guarded).collect()
}

/// Without the marks that keep a spreadsheet from running it.
#[cfg(feature = "trajectory")]
pub(crate) fn from_cell(cell: &str) -> String {
    let parts = cell.split_inclusive(';');
    parts
        .map(|part| part.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(part))
        .collect()
}

/// UTF-8 or UTF-16, told by the byte-order mark, as UTF-8 without one.
#[cfg(any(feature = "hub", feature = "trajectory"))]
#[doc(hidden)]
pub fn as_utf8(input: impl std::io::Read) -> impl std::io::BufRead {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    std::io::BufReader::with_capacity(
        64 << 10,
        decoder.utf8_passthru(true).strip_bom(true).build(input),
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_steers_a_terminal_is_escaped() {
        let text = "Tür\\1 \x1b[2J\r\n\u{9b}\u{202e}";
        assert_eq!(super::escaped(text), r"Tür\1 \u{1b}[2J\r\n\u{9b}\u{202e}");
    }
}
