//! Laying a transaction out as frames, in one buffer.
//!
//! The head counts the entries, so it is written last, backwards from where they begin.

use core::ops::Range;

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::frame::{self, PREFIX_ROOM};
use super::message::{
    BUNDLE, Basis, Counts, DIGEST_LEN, Head, MAX_MESSAGE_START, Message, STREAM, emit,
};
use super::wire::{self, WireEntry, WireRecord, WireSurface};
use super::{Cause, Instance, Limits, Scene, SceneStorage};

pub(super) const DEFAULT_MESSAGE_LEN: usize = 16 << 10;

/// Room for a preamble and a Begin.
const FRONT: usize = STREAM.len() + PREFIX_ROOM + MAX_MESSAGE_START;
/// Room for a chunk's length and its first byte.
const CHUNK_START: usize = PREFIX_ROOM + 1;
const COMMIT_FRAME: usize = 2 + DIGEST_LEN;

/// A buffer that holds the snapshot or the bundle of any scene within these limits, in bytes.
pub const fn transaction_bytes(limits: Limits) -> usize {
    FRONT
        + (CHUNK_START + wire::MAX_TRANSITION)
        + limits.resources * (CHUNK_START + wire::MAX_RESOURCE)
        + limits.tiles * (CHUNK_START + wire::MAX_TILE)
        + limits.surfaces * wire::MAX_SURFACE
        + limits.records * wire::MAX_RECORD
        + COMMIT_FRAME
}

pub(super) struct Writer<'a> {
    buffer: &'a mut [u8],
    message_len: usize,
    /// Where the entries of the open chunk begin.
    chunk: usize,
    end: usize,
    counts: Counts,
}

impl<'a> Writer<'a> {
    pub(super) fn new(buffer: &'a mut [u8], message_len: usize) -> Self {
        let (start, message_len) = (FRONT + CHUNK_START, message_len.min(frame::MAX_LEN));
        Self { buffer, message_len, chunk: start, end: start, counts: Counts::ZERO }
    }

    /// The length of the entries so far.
    pub(super) const fn len(&self) -> usize {
        self.counts.bytes as usize
    }

    #[inline]
    pub(super) fn append(&mut self, value: &impl Serialize) -> Result<(), Cause> {
        let room = self.buffer.get_mut(self.end..).ok_or(Cause::BufferTooSmall)?;
        self.end += emit(value, room)?.len();
        Ok(())
    }

    pub(super) fn entry(&mut self, entry: &WireEntry<'_>) -> Result<(), Cause> {
        self.entry_with(entry, &mut |_| Ok(()))
    }

    /// Writes an entry, and whatever `contents` appends to it, in one chunk.
    pub(super) fn entry_with(
        &mut self,
        entry: &WireEntry<'_>,
        contents: &mut dyn FnMut(&mut Self) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        loop {
            let start = self.end;
            self.append(entry)?;
            contents(self)?;
            if start == self.chunk || self.end - self.chunk < self.message_len {
                self.counts.entries += 1;
                self.counts.records += entry.records();
                self.counts.bytes += (self.end - start) as u32;
                return Ok(());
            }
            self.end = start;
            self.close_chunk()?;
            self.end += CHUNK_START;
            self.chunk = self.end;
        }
    }

    /// Writes all that `scene` holds, as a snapshot does.
    pub(super) fn contents<S: SceneStorage>(&mut self, scene: &Scene<S>) -> Result<(), Cause> {
        for (namespace, value) in scene.resources.all().map(|resource| resource.parts()) {
            self.entry(&WireEntry::Resource { namespace, value })?;
        }
        for tile in scene.tiles.all().filter(|tile| !tile.is_empty()) {
            let surfaces = scene.surfaces.walk(tile.surfaces);
            let entry = WireEntry::Tile {
                tile: tile.position.tile().into(),
                surfaces: surfaces.clone().count() as u16,
                records: tile.record_count,
            };
            self.entry_with(&entry, &mut |writer| {
                surfaces.clone().try_for_each(|(_, surface)| {
                    writer.append(&WireSurface::from(surface.value()))
                })?;
                scene
                    .records
                    .walk(tile.records)
                    .try_for_each(|(_, record)| writer.append(&WireRecord::from(record.value())))
            })?;
        }
        Ok(())
    }

    /// Frames the open chunk, and closes the gap that a short length leaves before it.
    fn close_chunk(&mut self) -> Result<(), Cause> {
        let start = self.prepend_message(self.chunk, &Message::Chunk)?;
        let gap = start.saturating_sub(self.chunk - CHUNK_START);
        let frame = self.buffer.get_mut(start - gap..self.end).ok_or(Cause::BufferTooSmall)?;
        if gap <= frame.len() {
            frame.copy_within(gap.., 0);
        }
        self.end -= gap;
        Ok(())
    }

    /// Writes `bytes` so that they end at `end`, and gives where they begin.
    fn prepend(&mut self, end: usize, bytes: &[u8]) -> Result<usize, Cause> {
        let start = end.checked_sub(bytes.len()).ok_or(Cause::BufferTooSmall)?;
        let room = self.buffer.get_mut(start..end).ok_or(Cause::BufferTooSmall)?;
        room.iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
        Ok(start)
    }

    /// Makes a frame of `message` and the bytes from `body` to the end.
    fn prepend_message(&mut self, body: usize, message: &Message) -> Result<usize, Cause> {
        self.frame_between(body, self.end, message)
    }

    fn frame_between(
        &mut self,
        body: usize,
        end: usize,
        message: &Message,
    ) -> Result<usize, Cause> {
        let start = self.prepend(body, emit(message, &mut [0; MAX_MESSAGE_START])?)?;
        self.prepend(start, &frame::prefix(end - start)?)
    }

    /// Adds the head, the digest and any preamble, and gives where in the buffer the result lies.
    pub(super) fn finish(
        mut self,
        basis: Basis,
        instance: &Instance,
    ) -> Result<Range<usize>, Cause> {
        let head = Head {
            basis,
            instance: instance.id.into(),
            generation: instance.generation,
            counts: self.counts,
        };
        let whole_len = emit(&Message::Whole(head), &mut [0; MAX_MESSAGE_START])?.len()
            + self.len()
            + DIGEST_LEN;
        let start = if whole_len <= self.message_len {
            self.end += DIGEST_LEN;
            self.prepend_message(self.chunk, &Message::Whole(head))?
        } else {
            match self.counts.entries {
                0 => self.end = FRONT,
                _ => self.close_chunk()?,
            }
            self.end += COMMIT_FRAME;
            self.prepend_message(self.end - DIGEST_LEN, &Message::Commit)?;
            self.frame_between(FRONT, FRONT, &Message::Begin(head))?
        };
        self.seal(start)?;
        let preamble: &[u8] = match basis {
            Basis::Snapshot { .. } => &STREAM,
            Basis::Bundle { .. } => &BUNDLE,
            Basis::Delta { .. } => &[],
        };
        Ok(self.prepend(start, preamble)?..self.end)
    }

    /// Fills in the digest of the frames from `start` on.
    fn seal(&mut self, start: usize) -> Result<(), Cause> {
        let mut frames = self.buffer.get(start..self.end).ok_or(Cause::BufferTooSmall)?;
        let mut hasher = Sha256::new();
        while let Ok((message, rest)) = frame::parse(frames, frame::MAX_LEN) {
            let hashed = if rest.is_empty() {
                message.len().saturating_sub(DIGEST_LEN)
            } else {
                message.len()
            };
            hasher.update(message.get(..hashed).unwrap_or_default());
            frames = rest;
        }
        self.prepend(self.end, &hasher.finalize()).map(drop)
    }
}
