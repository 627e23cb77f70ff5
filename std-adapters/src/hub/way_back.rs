//! What a device sends back: frames, and its own log between them.

use crate::link::{Deframer, MAX_FRAME_LEN};

/// A longer line is shown in pieces.
const LINE_LEN: usize = 500;

#[derive(Debug, Default)]
pub(super) struct WayBack {
    frames: Deframer,
    /// How many more bytes may belong to the frame that a zero has opened.
    framed: usize,
    line: Vec<u8>,
}

impl WayBack {
    /// Gives each line of text to `said`.
    pub(super) fn read(&mut self, bytes: &[u8], mut said: impl FnMut(String)) {
        for &byte in bytes {
            let (mut input, mut has_ended) = (&[byte][..], false);
            while let Some(frame) = self.frames.decode(&mut input) {
                has_ended |= frame.is_ok();
            }
            if byte == 0 {
                self.framed = if has_ended { 0 } else { MAX_FRAME_LEN };
            } else if self.framed > 0 {
                self.framed -= 1;
            } else if byte != b'\n' && byte != b'\r' {
                self.line.push(byte);
            }
            let is_end = byte == b'\n' && self.framed == 0 || self.line.len() >= LINE_LEN;
            if is_end && !self.line.is_empty() {
                said(String::from_utf8_lossy(&std::mem::take(&mut self.line)).into_owned());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::Drain;
    use crate::link::{Framer, Kind};

    #[test]
    fn frames_inside_a_line_leave_it_whole() {
        let (mut framer, mut lines) = (Framer::new(), Vec::new());
        framer.push(Kind::USER[0], b"not\ntext").unwrap();
        let mut bytes = [b"boot\r\nser", framer.pending()].concat();
        framer.drained(usize::MAX);
        framer.push(Kind::REFRESH, &[]).unwrap();
        bytes.extend([framer.pending(), b"vo 3\n"].concat());
        WayBack::default().read(&bytes, |line| lines.push(line));
        assert_eq!(lines, ["boot", "servo 3"]);
    }
}
