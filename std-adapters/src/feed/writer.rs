//! Writing a `.flyfeed`, whose manifest comes first and counts what follows.
//!
//! The manifest is padded with spaces, so that it can be written again in place at the end. In a
//! `.gz` it lies in a deflate block that is not compressed. A gzip member of its own would be
//! simpler, but a browser reads only one member.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::time::SystemTime;

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};

use super::reader::{GZIP_MAGIC, MAGIC, VERSION};
use super::{Kind, MAX_MESSAGE_LEN, Manifest, Retention, Snapshot};

/// Room for the count, the duration and the rate to grow.
const PADDING: usize = 96;
/// Deflate, with no flags, time or hints, from an unknown system.
const GZIP_HEADER: [u8; 10] = [GZIP_MAGIC[0], GZIP_MAGIC[1], 8, 0, 0, 0, 0, 0, 0, 255];

/// Records snapshots, byte for byte as they came.
///
/// Each is flushed as it is written, so a file that is never [finished](Self::finish) still gives
/// all of them to a [`Reader`](super::Reader).
///
/// ```
/// use std::io::Cursor;
/// use usot_std::feed::{Header, Manifest, Reader, Snapshot, Writer};
///
/// let snapshot = Snapshot::new(&Header::default(), &[])?;
/// let mut writer = Writer::gzip(Cursor::new(Vec::new()), Manifest::default())?;
/// writer.write(&snapshot)?;
/// let file = writer.finish()?.into_inner();
///
/// let reader = Reader::new(&file[..])?;
/// assert_eq!(reader.manifest().snapshot_count, 1);
/// assert_eq!(reader.collect::<Result<Vec<_>, _>>()?, [snapshot]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Writer<W> {
    output: W,
    start: u64,
    manifest: Manifest,
    manifest_len: usize,
    measures_rate: bool,
    first_wall_ms: Option<u64>,
    /// For each kind in the policy, in its order, the payloads that have come.
    payloads: Vec<u64>,
    /// With the checksum of the records.
    gzip: Option<(DeflateEncoder<Vec<u8>>, Crc)>,
}

impl<W: Write + Seek> Writer<W> {
    /// Begins a `.flyfeed`. It applies the manifest's `attachment_policy`, counts the snapshots and
    /// their duration, and fills in whatever else is `None`.
    pub fn new(output: W, manifest: Manifest) -> io::Result<Self> {
        Self::begin(output, manifest, None)
    }

    /// Like [`new`](Self::new), for a `.flyfeed.gz`.
    pub fn gzip(output: W, manifest: Manifest) -> io::Result<Self> {
        let encoder = DeflateEncoder::new(Vec::new(), Compression::default());
        Self::begin(output, manifest, Some((encoder, Crc::new())))
    }

    fn begin(
        mut output: W,
        mut manifest: Manifest,
        gzip: Option<(DeflateEncoder<Vec<u8>>, Crc)>,
    ) -> io::Result<Self> {
        let measures_rate = manifest.hz.is_none();
        let now = || humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        (manifest.snapshot_count, manifest.duration_ms) = (0, Some(0));
        manifest.name.get_or_insert_default();
        manifest.source.get_or_insert_default();
        manifest.recorded_at.get_or_insert_with(now);
        manifest.hz.get_or_insert(0.0);
        let policy = manifest.attachment_policy.get_or_insert_default();
        for kind in Kind::ALL {
            policy.entry(kind.name().into()).or_insert(Retention::new(1, None));
        }
        let (payloads, start) = (vec![0; policy.len()], output.stream_position()?);
        let manifest_len = manifest.to_json().len() + PADDING;
        let first_wall_ms = None;
        let mut writer = Self {
            output,
            start,
            manifest,
            manifest_len,
            measures_rate,
            first_wall_ms,
            payloads,
            gzip,
        };
        writer.write_head()?;
        Ok(writer)
    }

    /// Writes all that comes before the records, and gives its checksum.
    fn write_head(&mut self) -> io::Result<Crc> {
        let mut manifest = self.manifest.to_json().into_bytes();
        manifest.resize(self.manifest_len, b' ');
        let head = [&MAGIC[..], &VERSION.to_le_bytes(), &length(&manifest)?, &manifest].concat();
        let mut crc = Crc::new();
        crc.update(&head);
        if self.gzip.is_none() {
            return self.output.write_all(&head).map(|()| crc);
        }
        self.output.write_all(&GZIP_HEADER)?;
        for block in head.chunks(u16::MAX.into()) {
            let (stored_and_not_last, len) = ([0], block.len() as u16);
            let (len, check) = (len.to_le_bytes(), (!len).to_le_bytes());
            self.output.write_all(&[&stored_and_not_last[..], &len, &check, block].concat())?;
        }
        Ok(crc)
    }

    /// Adds a snapshot, without the payloads that the policy drops.
    pub fn write(&mut self, snapshot: &Snapshot) -> io::Result<()> {
        length(snapshot.as_bytes())?;
        let wall_ms = snapshot.header().wall_ms;
        let first = *self.first_wall_ms.get_or_insert(wall_ms);
        let elapsed_ms = i64::try_from(wall_ms.saturating_sub(first)).unwrap_or(i64::MAX);
        let snapshot = self.apply_policy(snapshot, elapsed_ms as f64 / 1000.0)?;
        let record = [&length(snapshot.as_bytes())?, snapshot.as_bytes()].concat();
        match &mut self.gzip {
            None => self.output.write_all(&record)?,
            Some((encoder, crc)) => {
                crc.update(&record);
                encoder.write_all(&record)?;
                encoder.flush()?;
                self.output.write_all(encoder.get_mut().drain(..).as_slice())?;
            }
        }
        self.manifest.snapshot_count += 1;
        self.manifest.duration_ms = Some(elapsed_ms);
        self.output.flush()
    }

    fn apply_policy<'a>(
        &mut self,
        snapshot: &'a Snapshot,
        seconds: f64,
    ) -> io::Result<Cow<'a, Snapshot>> {
        let mut dropped = Vec::new();
        let policy = self.manifest.attachment_policy.iter().flatten();
        for ((name, retention), count) in policy.zip(&mut self.payloads) {
            if snapshot.header().attachments.contains(name) {
                let is_due = count.checked_rem(retention.stride) == Some(0);
                if !is_due || retention.seconds.is_some_and(|end| seconds >= end) {
                    dropped.push(name.as_str());
                }
                *count += 1;
            }
        }
        match dropped[..] {
            [] => Ok(Cow::Borrowed(snapshot)),
            _ => snapshot.without(&dropped).map(Cow::Owned).map_err(io::Error::other),
        }
    }

    /// Completes the manifest and any compression, and gives the output back.
    pub fn finish(mut self) -> io::Result<W> {
        if let (true, Some(duration_ms @ 1..)) = (self.measures_rate, self.manifest.duration_ms) {
            let hz = (self.manifest.snapshot_count - 1) as f64 * 1000.0 / duration_ms as f64;
            self.manifest.hz = Some((hz * 100.0).round() / 100.0);
        }
        let end = self.output.stream_position()?;
        self.output.seek(SeekFrom::Start(self.start))?;
        let mut crc = self.write_head()?;
        self.output.seek(SeekFrom::Start(end))?;
        if let Some((encoder, records)) = self.gzip {
            crc.combine(&records);
            let (sum, len) = (crc.sum().to_le_bytes(), crc.amount().to_le_bytes());
            self.output.write_all(&[&encoder.finish()?[..], &sum, &len].concat())?;
        }
        self.output.flush()?;
        Ok(self.output)
    }
}

/// Refuses what a reader would.
fn length(part: &[u8]) -> io::Result<[u8; 4]> {
    if part.len() > MAX_MESSAGE_LEN {
        let message = format!("a part is larger than the limit of {} MiB", MAX_MESSAGE_LEN >> 20);
        return Err(io::Error::new(ErrorKind::InvalidInput, message));
    }
    Ok((part.len() as u32).to_le_bytes())
}

impl<W> fmt::Debug for Writer<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("manifest", &self.manifest).finish_non_exhaustive()
    }
}
