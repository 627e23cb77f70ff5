//! Many lines at once, so that two threads can parse them.

use std::sync::{Mutex, PoisonError};
use std::thread;

use super::cells::{Cells, Separator};
use super::layout::Layout;
use super::lines::Line;
use super::row::{Row, Values};
use super::shape::Shape;

const MAX_LINES: usize = 8192;
const MAX_BYTES: usize = 2 << 20;
/// How many lines a thread takes at a time.
const SHARE: usize = 256;

/// A line, and what it says.
#[derive(Default)]
pub(super) struct Parsed {
    pub(super) line: Line,
    /// `None` for a comment, and an error for a bad row.
    pub(super) values: Option<Result<Values, String>>,
    /// What tells the row's actor from the others, and what it is called. Both are empty in a file
    /// of one actor.
    pub(super) key: Vec<u8>,
    pub(super) label: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Batch {
    slots: Vec<Parsed>,
}

impl Batch {
    /// Replaces the lines with those that `read` gives, and says whether there are any.
    pub(super) fn fill<E>(
        &mut self,
        mut read: impl FnMut(&mut Line) -> Result<bool, E>,
    ) -> Result<bool, E> {
        let (mut bytes, mut len) = (0, 0);
        while len < MAX_LINES && bytes < MAX_BYTES {
            self.slots.resize_with(self.slots.len().max(len + 1), Parsed::default);
            let line = &mut self.slots[len].line;
            if !read(line)? {
                break;
            }
            (bytes, len) = (bytes + line.text.capacity(), len + 1);
        }
        self.slots.truncate(len);
        Ok(len > 0)
    }

    pub(super) fn parse(&mut self, shape: &Shape, layout: &Layout) -> &[Parsed] {
        let is_large = self.slots.len() > SHARE;
        let shares = Mutex::new(self.slots.chunks_mut(SHARE));
        let next_share = || shares.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || {
            let mut cells = Cells::new(shape.separator);
            std::iter::from_fn(next_share)
                .flatten()
                .for_each(|slot| slot.parse(&mut cells, shape, layout));
        };
        thread::scope(|scope| {
            if is_large {
                // With no second thread, the first does it all.
                drop(thread::Builder::new().spawn_scoped(scope, work));
            }
            work();
        });
        &self.slots
    }
}

impl Parsed {
    fn parse(&mut self, cells: &mut Cells, shape: &Shape, layout: &Layout) {
        let (text, cells) = (&self.line.text, cells.split(&self.line.text));
        let is_header = shape.header.as_ref().is_some_and(|(_, header)| header.text == *text);
        // A name can begin like a comment, and so does a spreadsheet's error, such as #N/A.
        let is_like_a_row = || {
            let is_error =
                cells.len() == shape.width && matches!(text[..], [_, b'A'..=b'Z' | b'#', ..]);
            let is_name = layout.keys.contains(&0) && Some(cells.len()) > layout.position[1];
            shape.separator != Separator::Spaces && (is_error || is_name)
        };
        let is_row = !is_header && (!self.line.is_comment() || is_like_a_row());
        self.values = is_row.then(|| {
            let row = Row::new(cells, shape, layout)?;
            let (values, key) = (row.values()?, row.key()?);
            key.clone_into(&mut self.key);
            row.label().unwrap_or(key).clone_into(&mut self.label);
            Ok(values)
        });
    }
}
