//! The command's text files, in each encoding, and what it shows of them.

use std::io::Read;

use usot_fuzz::Pieces;
use usot_std::text::{as_utf8, escaped, steers_terminal};

use crate::json_lines::JsonLines;

/// Through the buffer, as the command reads. A bare `read_to_end` would go round it, and the
/// transcoder can cut its last character when it is given less than four bytes of room.
fn decoded(file: &[u8], piece_len: usize) -> Vec<u8> {
    as_utf8(Pieces(file, piece_len)).bytes().map(Result::unwrap).collect()
}

fn lines_hold(file: &[u8], piece_len: usize) {
    let (mut lines, whole) =
        (JsonLines::new(as_utf8(Pieces(file, piece_len))), decoded(file, usize::MAX));
    let numbered = (1..).zip(whole.split(|&byte| byte == b'\n'));
    for expected in numbered.filter(|(_, line)| !line.trim_ascii().is_empty()) {
        assert!(lines.advance().unwrap());
        assert_eq!((lines.number(), lines.line()), expected);
    }
    assert!(!lines.advance().unwrap());
}

pub(crate) fn hold(file: &[u8], text: &str, piece_len: usize) {
    lines_hold(file, piece_len);
    assert!(!escaped(text).contains(steers_terminal));

    let text = text.trim_start_matches('\u{FEFF}');
    let marked = format!("\u{FEFF}{text}");
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
    for file in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), marked.clone().into_bytes()] {
        assert_eq!(decoded(&file, piece_len), text.as_bytes());
    }
}
