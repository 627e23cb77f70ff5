//! What a device sends back: frames, and its own log between them.

use usot_alloc::internal::Gatherer;

use crate::frame::{End, Frame, MAX_FRAME_LEN, Unkeyed};

/// A longer line is shown in pieces.
const LINE_LEN: usize = 500;

#[derive(Debug, Default)]
pub(super) struct WayBack {
    frames: Gatherer,
    /// What has followed a zero, until it proves to be a frame or text.
    undecided: Option<Vec<u8>>,
    line: Vec<u8>,
}

/// The second byte of a frame has its version and kind, and in text would be a control character.
/// The only common one of those begins a colour. With a key it is a digit, behind a control character.
fn is_text(bytes: &[u8]) -> bool {
    matches!(bytes, [_, 0..0x10 | 0x20.., ..] | [_, 0x1B, b'[', ..])
        && !matches!(bytes, [..0x20, b'1' | b'2' | b'5', ..])
}

impl WayBack {
    /// Gives each line of text to `said`.
    pub(super) fn read(&mut self, bytes: &[u8], mut said: impl FnMut(String)) {
        for &byte in bytes {
            let (mut input, mut has_ended) = (&[byte][..], false);
            while let Some(body) = self.frames.decode(&mut input) {
                has_ended |=
                    Frame::open(body, &Unkeyed).is_ok() || Frame::looks_keyed(body, End::Receiver);
            }
            match (byte, self.undecided.take()) {
                (0, _) if has_ended => {}
                (0, held) => {
                    if let Some(text) = held.filter(|held| is_text(held)) {
                        self.take_after_zero(&text, &mut said);
                    }
                    self.undecided = Some(Vec::new());
                }
                (_, Some(mut held)) => {
                    held.push(byte);
                    if byte == b'\n' && is_text(&held) || held.len() > MAX_FRAME_LEN {
                        self.take_after_zero(&held, &mut said);
                    } else {
                        self.undecided = Some(held);
                    }
                }
                (_, None) => self.take(byte, &mut said),
            }
        }
    }

    fn take_after_zero(&mut self, text: &[u8], said: &mut impl FnMut(String)) {
        [0].iter().chain(text).for_each(|&byte| self.take(byte, said));
    }

    fn take(&mut self, byte: u8, said: &mut impl FnMut(String)) {
        if byte != b'\n' && byte != b'\r' {
            self.line.push(byte);
        }
        if (byte == b'\n' || self.line.len() >= LINE_LEN) && !self.line.is_empty() {
            said(String::from_utf8_lossy(&std::mem::take(&mut self.line)).into_owned());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::{Key, Keyed};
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

    #[test]
    fn keyed_frames_are_no_text() {
        let mut framer = Framer::sealed(Keyed::new(&Key::new([1; 16]), End::Receiver));
        framer.push(Kind::PING, b"a ping\nof 15 ...").unwrap();
        let mut lines = Vec::new();
        WayBack::default()
            .read(&[b"ser", framer.pending(), b"vo\n"].concat(), |line| lines.push(line));
        assert_eq!(lines, ["servo"]);
    }

    #[test]
    fn a_stray_zero_is_one_odd_character_and_a_damaged_frame_costs_no_line() {
        let mut framer = Framer::new();
        framer.push(Kind::PING, b"\n\n\n").unwrap();
        let (frame, mut damaged) = (framer.pending().to_vec(), framer.pending().to_vec());
        damaged[5] ^= 1;
        let lines = |parts: &[&[u8]]| {
            let mut lines = Vec::new();
            WayBack::default().read(&parts.concat(), |line| lines.push(line));
            lines
        };
        assert_eq!(lines(&[b"one\0two\nthree\n"]), ["one\0two", "three"]);
        assert_eq!(lines(&[b"one\0\n\x1b[1mtwo\n"]), ["one\0", "\x1b[1mtwo"]);
        assert_eq!(lines(&[b"\0one", &frame, b"two\n"]), ["\0onetwo"]);
        assert_eq!(lines(&[b"one\n", &damaged, b"two\n", &frame]), ["one", "\0two"]);
    }
}
