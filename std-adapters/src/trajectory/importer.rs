use std::fmt;
use std::io::{self, Write};

use usot_alloc::stream::SessionId;

use super::error::{BadRow, ImportError, Setting};
use super::file::Trajectory;
use super::intake::{Imported, Intake, Tracks};
use super::stage::Stage;
use crate::recording::Recorder;

/// Merges trajectories by time into one recording.
#[derive(Default)]
pub struct Importer {
    tracks: Tracks,
}

impl Importer {
    /// An importer with no rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a trajectory to its end. Bad rows go to `report`, and are skipped.
    ///
    /// A file of one actor needs a `name`. In a file that [has names](Trajectory::has_names), it
    /// goes before each of them, with a slash. After an error, a part of the rows may have been
    /// taken.
    pub fn add(
        &mut self,
        trajectory: Trajectory<'_>,
        name: Option<&str>,
        mut report: impl FnMut(BadRow),
    ) -> Result<Imported, ImportError> {
        let ambiguous = |setting, text: &str| Err(ImportError::Ambiguous(setting, text.into()));
        if name.is_none_or(str::is_empty) && !trajectory.has_names() {
            return ambiguous(Setting::Name, "it names no actor");
        }
        let has_rate = trajectory.options.rate.is_some_and(|rate| rate > 0.0);
        if !trajectory.has_times() && trajectory.times.is_none() && !has_rate {
            return ambiguous(Setting::Times, "it has no times");
        }
        Intake::new(&mut self.tracks, name, &mut report).read(trajectory)
    }

    /// Adds every row to a recording. The same files always give the same bytes.
    pub fn write_to<W: Write>(self, recorder: &mut Recorder<W>) -> io::Result<()> {
        let Tracks { parts, spool, span, digest, .. } = self.tracks;
        let Some(span) = span else { return Ok(()) };
        // A receiver that stays on must not take one import for the rest of another.
        let session = u128::from(u64::from_be_bytes(*b"imported")) << 64 | u128::from(digest);
        let session = SessionId(session.to_be_bytes());
        let mut stage = Stage::new(recorder, &parts, span, session);
        spool.drain(|entry| stage.add(entry))?;
        stage.finish()
    }
}

impl fmt::Debug for Importer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Importer").field("actors", &self.tracks.parts.len()).finish_non_exhaustive()
    }
}
