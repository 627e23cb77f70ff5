//! Recording an editor, with the disk on a thread of its own.

use std::io::{self, Write};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use usot_alloc::time::Instant;

use super::Recorder;
use super::backlog::{self, Job};
use crate::editor::{Editor, Observation, ObservationOptions, Observer};

const FLUSH_PERIOD: Duration = Duration::from_millis(200);

/// An [`Observer`] whose every catalog and packet goes into a recording.
///
/// A slow disk never stalls the editor. If it falls 64 MiB behind, the recording ends there with an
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
        let ((mut sender, jobs), start) = (backlog::channel(), SystemTime::now());
        let mut observation = Observation::new(options);
        observation.set_journal(move |entry, time| {
            sender.send(entry, start + time.duration_since(Instant::ZERO))
        });
        let writer = std::thread::spawn(move || write(recorder, jobs));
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

fn write<W: Write>(mut recorder: Recorder<W>, jobs: backlog::Receiver) -> io::Result<()> {
    while let Some(first) = jobs.wait() {
        let start = std::time::Instant::now();
        let more = std::iter::from_fn(|| (start.elapsed() < FLUSH_PERIOD).then(|| jobs.poll())?);
        for (job, time) in std::iter::once(first).chain(more) {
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
    jobs.finish()
}
