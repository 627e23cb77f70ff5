//! Recording an editor, with the disk on a thread of its own.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use super::Recorder;
use crate::editor::{Editor, Entry, Level, Observation, ObservationOptions, Observer};
use crate::stream::PacketBuf;
use crate::time::Instant;

/// How many bytes may wait for the disk: over a second of a full level at 60 Hz.
const MAX_BACKLOG: usize = 64 << 20;
/// What a waiting catalog counts for.
const CATALOG_LEN: usize = 8 << 20;
const FLUSH_PERIOD: Duration = Duration::from_millis(200);

enum Job {
    Packet(PacketBuf),
    Catalog(Box<Level>),
    Stale,
}

impl Job {
    fn len(&self) -> usize {
        match self {
            Self::Packet(packet) => packet.as_bytes().len(),
            Self::Catalog(_) => CATALOG_LEN,
            Self::Stale => 0,
        }
    }
}

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    has_overflowed: AtomicBool,
}

/// An [`Observer`] whose every catalog and packet goes into a recording.
///
/// A slow disk never stalls the editor. If it falls too far behind, the recording ends there with an
/// error, and has no hole.
///
/// ```
/// # #[cfg(feature = "sim")] {
/// use std::{fs::File, time::Duration};
/// use usot_std::editor::*;
/// use usot_std::recording::{Recorder, Recording};
/// use usot_std::stream::Reader;
///
/// # let simulator = Simulator::start(SimulatorOptions::default())?;
/// # let (editor, folder) = (Editor::connect(simulator.url())?, tempfile::tempdir()?);
/// # let path = folder.path().join("run.mcap");
/// let recorder = Recorder::new(File::create_new(&path)?)?;
/// let recording = Recording::start(editor, ObservationOptions::default(), recorder);
/// let live = recording.observer().wait(Duration::from_secs(10))?;
/// recording.finish()?;
///
/// let recorded = Reader::new(File::open(&path)?).read_level(|fault| eprintln!("{fault}"))?;
/// assert_eq!(recorded.last_pose_of("Statue0")?, live.pose_of("Statue0")?);
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Recording {
    observer: Observer,
    writer: JoinHandle<io::Result<()>>,
}

impl Recording {
    /// Begins to observe and to record.
    pub fn start<W: Write + Send + 'static>(
        editor: Editor,
        options: ObservationOptions,
        recorder: Recorder<W>,
    ) -> Self {
        let ((sender, jobs), backlog) = (mpsc::channel(), Arc::new(Backlog::default()));
        let (start, theirs, mut sender) = (SystemTime::now(), Arc::clone(&backlog), Some(sender));
        let mut observation = Observation::new(options);
        observation.set_journal(move |entry, time| {
            let job = match entry {
                Entry::Packet(packet) => Job::Packet((*packet).into()),
                Entry::Catalog(level) => Job::Catalog(Box::new(level.clone())),
                _ => Job::Stale,
            };
            if backlog.bytes.fetch_add(job.len(), Relaxed) > MAX_BACKLOG {
                backlog.has_overflowed.store(true, Relaxed);
                sender = None;
            }
            sender
                .as_ref()
                .map(|sender| sender.send((job, start + time.duration_since(Instant::ZERO))));
        });
        let writer = std::thread::spawn(move || write(recorder, &jobs, &theirs));
        Self { observer: Observer::drive(editor, observation), writer }
    }

    /// The observer, for its table and its events.
    pub fn observer(&self) -> &Observer {
        &self.observer
    }

    /// Whether writing has failed. [`finish`](Self::finish) says why.
    pub fn has_failed(&self) -> bool {
        self.writer.is_finished()
    }

    /// Stops the observation, writes what is left, and ends the file.
    pub fn finish(self) -> io::Result<()> {
        drop(self.observer);
        self.writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

fn write<W: Write>(
    mut recorder: Recorder<W>,
    jobs: &mpsc::Receiver<(Job, SystemTime)>,
    backlog: &Backlog,
) -> io::Result<()> {
    while let Ok(first) = jobs.recv() {
        let start = std::time::Instant::now();
        let more = std::iter::from_fn(|| {
            (start.elapsed() < FLUSH_PERIOD).then(|| jobs.try_recv().ok())?
        });
        for (job, time) in std::iter::once(first).chain(more) {
            backlog.bytes.fetch_sub(job.len(), Relaxed);
            match &job {
                Job::Packet(packet) => recorder.write_packet(&packet.as_packet(), time)?,
                Job::Catalog(level) => {
                    let installed = level.tracker().epoch().zip(level.catalog());
                    installed.into_iter().try_for_each(|(epoch, catalog)| {
                        recorder.write_catalog(epoch, catalog, time)
                    })?;
                }
                Job::Stale => recorder.write_stale(time)?,
            }
        }
        recorder.flush()?;
    }
    recorder.finish()?;
    if backlog.has_overflowed.load(Relaxed) {
        return Err(io::Error::other("the output is too slow for this stream"));
    }
    Ok(())
}
