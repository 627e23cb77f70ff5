//! The `.flyfeed` that `-o` asks for.

use std::fs::{File, OpenOptions};
use std::io::{self, Seek, Write};

use usot_std::feed::{Kind, Manifest, Retention, Snapshot, Writer};
use usot_std::transport::{Endpoint, Sink};

use super::Args;
use crate::interrupt::abort_on_signal;
use crate::output::{Growth, OutputArgs};
use crate::report::Report;

pub(super) struct Recording<'a> {
    args: &'a OutputArgs,
    sink: Sink,
    manifest: Manifest,
    /// From the first snapshot on, so that a source which gives none harms no file.
    writer: Option<Writer<File>>,
    /// A live feed grows in its file. Any other output gets the recording at the end, once the
    /// manifest is known.
    is_in_place: bool,
}

impl<'a> Recording<'a> {
    pub(super) fn begin(
        all: &'a Args,
        mut manifest: Manifest,
        input: Option<&Endpoint>,
    ) -> anyhow::Result<Option<Self>> {
        let Some(args) = &all.output else { return Ok(None) };
        let growth = input.map_or(Growth::InPlace, Growth::of_conversion);
        if input.is_some() {
            abort_on_signal();
        }
        let (sink, destination) = (args.open(input, growth)?, args.output.destination());
        if let Some(name) = destination.as_ref().and_then(|path| path.file_name()) {
            let name = name.to_string_lossy();
            let stem = name.trim_end_matches(".gz").trim_end_matches(".flyfeed");
            manifest.name.get_or_insert_with(|| stem.into());
        }
        // A recording that is copied has been thinned already, and must not be thinned again.
        let earlier = manifest.attachment_policy.take().unwrap_or_default();
        if earlier.values().any(|kept| kept.stride > 1 || kept.seconds.is_some()) {
            let policy = serde_json::to_string(&earlier)?;
            manifest.notes.get_or_insert_default().push(format!("thinned earlier by {policy}"));
        }
        let unwanted = Kind::ALL.iter().filter(|kind| !all.wants().contains(kind));
        let policy = unwanted.map(|kind| (kind.name().into(), Retention::new(0, None)));
        manifest.attachment_policy = Some(policy.collect());
        let is_in_place = matches!(growth, Growth::InPlace) && destination.is_some();
        Ok(Some(Self { args, sink, manifest, writer: None, is_in_place }))
    }

    fn open(&mut self) -> io::Result<Writer<File>> {
        let file = match &self.args.output {
            Endpoint::File(path) if self.is_in_place => {
                self.sink.commit().and_then(|()| OpenOptions::new().write(true).open(path))?
            }
            _ => tempfile::tempfile()?,
        };
        let is_gzip = self.args.output.to_string().to_lowercase().ends_with(".gz");
        let begin = if is_gzip { Writer::gzip } else { Writer::new };
        begin(file, self.manifest.clone())
    }

    pub(super) fn write(&mut self, snapshot: &Snapshot) -> anyhow::Result<()> {
        let writer = self.writer.take().map_or_else(|| self.open(), Ok);
        let written = writer.and_then(|writer| self.writer.insert(writer).write(snapshot));
        written.map_err(|error| self.args.failure(error))
    }

    pub(super) fn finish(mut self, report: &mut Report) -> anyhow::Result<()> {
        let Some(writer) = self.writer else {
            report.fault(format_args!("nothing was written to {}", self.args.output));
            return Ok(());
        };
        let deliver = |mut file: File| {
            if !self.is_in_place {
                file.rewind()?;
                io::copy(&mut file, &mut self.sink).and_then(|_| self.sink.flush())?;
            }
            self.sink.commit()
        };
        writer.finish().and_then(deliver).map_err(|error| self.args.failure(error))
    }
}
