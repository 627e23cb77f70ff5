//! The `.flyfeed` that `-o` asks for.

use std::fs::{File, OpenOptions};
use std::io::{self, Seek, Write};

use usot_std::feed::{Kind, Manifest, Retention, Snapshot, Writer};
use usot_std::transport::{Endpoint, Sink};

use super::Args;
use crate::output::OutputArgs;

pub(super) struct Recording<'a> {
    args: &'a OutputArgs,
    writer: Writer<File>,
    /// An output that cannot seek gets the recording at the end, once the manifest is known.
    deferred: Option<Sink>,
}

impl<'a> Recording<'a> {
    pub(super) fn begin(
        all: &'a Args,
        mut manifest: Manifest,
        input: Option<&Endpoint>,
    ) -> anyhow::Result<Option<Self>> {
        let Some(args) = &all.output else { return Ok(None) };
        let name = args.output.to_string();
        let mut sink = args.open(input)?;
        sink.commit().map_err(|error| args.failure(error))?;
        let (file, deferred) = match &args.output {
            Endpoint::File(path) if path.is_file() => {
                let stem = path.file_name().unwrap_or_default().to_string_lossy();
                let stem = stem.trim_end_matches(".gz").trim_end_matches(".flyfeed");
                manifest.name.get_or_insert_with(|| stem.into());
                (OpenOptions::new().write(true).open(path), None)
            }
            _ => (tempfile::tempfile(), Some(sink)),
        };
        // A recording that is copied has been thinned already, and must not be thinned again.
        let earlier = manifest.attachment_policy.take().unwrap_or_default();
        if earlier.values().any(|kept| kept.stride > 1 || kept.seconds.is_some()) {
            let policy = serde_json::to_string(&earlier)?;
            manifest.notes.get_or_insert_default().push(format!("thinned earlier by {policy}"));
        }
        let unwanted = Kind::ALL.iter().filter(|kind| !all.wants().contains(kind));
        let policy = unwanted.map(|kind| (kind.name().into(), Retention::new(0, None)));
        manifest.attachment_policy = Some(policy.collect());
        let begin = if name.to_lowercase().ends_with(".gz") { Writer::gzip } else { Writer::new };
        let writer = file.and_then(|file| begin(file, manifest));
        Ok(Some(Self { args, writer: writer.map_err(|error| args.failure(error))?, deferred }))
    }

    pub(super) fn write(&mut self, snapshot: &Snapshot) -> anyhow::Result<()> {
        self.writer.write(snapshot).map_err(|error| self.args.failure(error))
    }

    pub(super) fn finish(self) -> anyhow::Result<()> {
        let deliver = |mut file: File| match self.deferred {
            None => Ok(()),
            Some(mut sink) => {
                file.rewind()?;
                io::copy(&mut file, &mut sink).and_then(|_| sink.flush())
            }
        };
        self.writer.finish().and_then(deliver).map_err(|error| self.args.failure(error))
    }
}
