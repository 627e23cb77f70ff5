//! Reading a `.flyfeed`: a magic number, a version, and then parts that each follow their 32-bit
//! little-endian length. The first is the manifest, and the others are messages.

use std::fmt;
use std::io::{self, BufReader, Chain, Cursor, ErrorKind, Read};

use flate2::read::MultiGzDecoder;

use super::{MAX_MESSAGE_LEN, Manifest, Snapshot, SnapshotError};
use crate::json;

pub(super) const MAGIC: &[u8; 8] = b"FLYFEED\0";
pub(super) const VERSION: u32 = 1;
pub(super) const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];
/// Without a limit, a few bytes of gzip could yield faults for hours.
const MAX_BAD_RUN: u32 = 16;

/// What is wrong with a recording. Offsets count bytes after any decompression.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// It does not begin as a recording does.
    #[error("not a .flyfeed recording: it does not begin with FLYFEED")]
    NotARecording,
    /// The container has this version.
    #[error("the recording has version {0}, and only version 1 is known")]
    Version(u32),
    /// The manifest cannot be read.
    #[error("bad manifest: {0}")]
    Manifest(json::Error),
    /// The file ends too soon. Every whole snapshot has been given.
    #[error("byte {offset}: the recording is cut short, after {snapshots} whole snapshots")]
    Cut {
        /// Where the part begins that is not whole.
        offset: u64,
        /// How many records came before it.
        snapshots: u64,
    },
    /// A part declares more than [`MAX_MESSAGE_LEN`].
    #[error("byte {offset}: a part of {len} bytes is larger than the limit of {} MiB", MAX_MESSAGE_LEN >> 20)]
    TooLarge {
        /// Where it begins.
        offset: u64,
        /// What it declares.
        len: u32,
    },
    /// One record is no snapshot. This is the only error after which reading goes on.
    #[error("byte {offset}: {error}")]
    Snapshot {
        /// Where it begins.
        offset: u64,
        /// Why.
        error: SnapshotError,
    },
    /// So many records in a row were bad that the rest is not read.
    #[error("byte {0}: giving up after {MAX_BAD_RUN} bad records in a row")]
    Damaged(u64),
    /// The file ends between two records, and not where the manifest says.
    #[error("the recording {}: it holds {found} snapshots, and its manifest declares {declared}",
        if .found < .declared { "is cut short" } else { "was not finished" })]
    Count {
        /// By the manifest.
        declared: u64,
        /// In the file.
        found: u64,
    },
    /// Reading or decompressing failed.
    #[error("cannot read the recording: {0}")]
    Io(io::Error),
}

impl From<ReadError> for crate::error::Error {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::TooLarge { .. } => Self::LimitReached(crate::error::Limit::Memory),
            ReadError::Io(_) => Self::Internal("the recording could not be read"),
            _ => Self::InvalidArgument("the recording is damaged"),
        }
    }
}

type Sniffed<R> = Chain<Cursor<Vec<u8>>, R>;

enum Input<R> {
    Plain(BufReader<Sniffed<R>>),
    Gzip(Box<MultiGzDecoder<Sniffed<R>>>),
}

/// The snapshots of a `.flyfeed` or a `.flyfeed.gz`, told apart by content. It holds one at a time.
/// [`Writer`](super::Writer) has an example.
pub struct Reader<R> {
    input: Input<R>,
    manifest: Manifest,
    offset: u64,
    records: u64,
    bad_run: u32,
    has_ended: bool,
}

impl<R: Read> Reader<R> {
    /// Reads up to the end of the manifest. `input` needs no buffer of its own.
    pub fn new(mut input: R) -> Result<Self, ReadError> {
        let mut start = Vec::new();
        input.by_ref().take(2).read_to_end(&mut start).map_err(ReadError::Io)?;
        let (is_gzip, input) = (start == GZIP_MAGIC, Cursor::new(start).chain(input));
        let input = match is_gzip {
            true => Input::Gzip(Box::new(MultiGzDecoder::new(input))),
            false => Input::Plain(BufReader::new(input)),
        };
        let manifest = Manifest::default();
        let mut reader =
            Self { input, manifest, offset: 0, records: 0, bad_run: 0, has_ended: false };
        let magic = reader.read_up_to(MAGIC.len())?;
        if magic.is_empty() || !MAGIC.starts_with(&magic) {
            return Err(ReadError::NotARecording);
        }
        match reader.read_word()?.ok_or_else(|| reader.cut())? {
            VERSION => reader.offset = (MAGIC.len() + size_of_val(&VERSION)) as u64,
            other => return Err(ReadError::Version(other)),
        }
        let manifest = reader.read_part()?.ok_or_else(|| reader.cut())?;
        reader.manifest = Manifest::from_json(manifest).map_err(ReadError::Manifest)?;
        Ok(reader)
    }

    /// What the recording says of itself.
    pub const fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    const fn cut(&self) -> ReadError {
        ReadError::Cut { offset: self.offset, snapshots: self.records }
    }

    /// Memory grows with the bytes that are there, and not with the length that is declared.
    fn read_up_to(&mut self, len: usize) -> Result<Vec<u8>, ReadError> {
        let input: &mut dyn Read = match &mut self.input {
            Input::Plain(input) => input,
            Input::Gzip(input) => input,
        };
        let mut bytes = Vec::with_capacity(len.min(256 << 10));
        match input.take(len as u64).read_to_end(&mut bytes) {
            Ok(_) => Ok(bytes),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Err(self.cut()),
            Err(error) => Err(ReadError::Io(error)),
        }
    }

    fn read_word(&mut self) -> Result<Option<u32>, ReadError> {
        match self.read_up_to(size_of::<u32>())?[..] {
            [] => Ok(None),
            [a, b, c, d] => Ok(Some(u32::from_le_bytes([a, b, c, d]))),
            _ => Err(self.cut()),
        }
    }

    fn read_part(&mut self) -> Result<Option<Vec<u8>>, ReadError> {
        let Some(len) = self.read_word()? else { return Ok(None) };
        if len as usize > MAX_MESSAGE_LEN {
            return Err(ReadError::TooLarge { offset: self.offset, len });
        }
        let part = self.read_up_to(len as usize)?;
        if part.len() < len as usize {
            return Err(self.cut());
        }
        self.offset += (size_of_val(&len) + part.len()) as u64;
        Ok(Some(part))
    }

    fn read_snapshot(&mut self) -> Result<Option<Snapshot>, ReadError> {
        let (offset, declared, found) = (self.offset, self.manifest.snapshot_count, self.records);
        if self.bad_run == MAX_BAD_RUN {
            return Err(ReadError::Damaged(offset));
        }
        match self.read_part()? {
            None if found == declared => Ok(None),
            None => Err(ReadError::Count { declared, found }),
            Some(message) => {
                let snapshot = Snapshot::from_bytes(message);
                self.records += 1;
                self.bad_run = if snapshot.is_ok() { 0 } else { self.bad_run + 1 };
                snapshot.map(Some).map_err(|error| ReadError::Snapshot { offset, error })
            }
        }
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Snapshot, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let item = self.read_snapshot().transpose();
        self.has_ended = !matches!(item, Some(Ok(_) | Err(ReadError::Snapshot { .. })));
        item
    }
}

impl<R> fmt::Debug for Reader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("manifest", &self.manifest).finish_non_exhaustive()
    }
}
