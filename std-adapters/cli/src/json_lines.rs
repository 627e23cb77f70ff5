//! A JSON document on each line.

use std::io::{self, BufRead, Read};

use usot_std::json::MAX_LEN;

/// A byte more than a document may have, so that its reader refuses it.
pub(crate) const READ_LIMIT: u64 = MAX_LEN as u64 + 1;

pub(crate) struct JsonLines<R> {
    input: R,
    line: Vec<u8>,
    number: u64,
}

impl<R: BufRead> JsonLines<R> {
    pub(crate) fn new(input: R) -> Self {
        Self { input, line: Vec::new(), number: 0 }
    }

    /// Goes to the next line that is not blank, and says whether there is one. One that is too long
    /// comes at once, cut at [`READ_LIMIT`], and the next call skips its rest.
    pub(crate) fn advance(&mut self) -> io::Result<bool> {
        if self.line.len() > MAX_LEN {
            self.input.skip_until(b'\n')?;
        }
        loop {
            self.line.clear();
            self.number += 1;
            if self.input.by_ref().take(READ_LIMIT).read_until(b'\n', &mut self.line)? == 0 {
                return Ok(false);
            }
            self.line.pop_if(|byte| *byte == b'\n');
            if self.line.len() > MAX_LEN || !self.line.trim_ascii().is_empty() {
                return Ok(true);
            }
        }
    }

    pub(crate) fn line(&self) -> &[u8] {
        &self.line
    }

    pub(crate) fn number(&self) -> u64 {
        self.number
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_above_the_limit_is_cut_and_costs_no_other() {
        let long = vec![b'x'; MAX_LEN + 9];
        let input = long[..MAX_LEN].chain(&b"\n"[..]).chain(&long[..]).chain(&b"\n \r\n{}"[..]);
        let mut lines = JsonLines::new(input);
        let next = || lines.advance().unwrap().then(|| (lines.number(), lines.line().len()));
        let seen: Vec<_> = std::iter::from_fn(next).collect();
        assert_eq!(seen, [(1, MAX_LEN), (2, MAX_LEN + 1), (4, 2)]);
    }
}
