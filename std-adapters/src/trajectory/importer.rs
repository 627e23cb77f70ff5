use std::io::{self, Write};

use super::error::{BadRow, ImportError, Question};
use super::file::Trajectory;
use super::intake::{Imported, Intake};
use super::records::Record;
use super::row::Row;
use super::stage;
use crate::recording::Recorder;

/// Merges trajectories by time into one recording.
#[derive(Debug, Default)]
pub struct Importer {
    intake: Intake,
}

impl Importer {
    /// An importer with no rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a trajectory to its end. Bad rows go to `report`.
    ///
    /// A file of one actor needs a `name`. In a file that [has names](Trajectory::has_names), it
    /// goes before each of them, with a slash. After an error, a part of the rows may have been
    /// taken.
    pub fn add(
        &mut self,
        mut trajectory: Trajectory<'_>,
        name: Option<&str>,
        mut report: impl FnMut(BadRow),
    ) -> Result<Imported, ImportError> {
        if name.is_none_or(str::is_empty) && !trajectory.has_names() {
            return Err(Question::new("name", "it names no actor", "NAME").into());
        }
        let rate = trajectory.options.rate.unwrap_or(0.0);
        if !trajectory.has_times() && (rate <= 0.0 || rate.is_nan()) {
            return Err(Question::of_times().into());
        }
        self.intake.begin(name.unwrap_or_default(), rate, trajectory.layout.is_ours);
        let mut record = Record::default();
        for count in 0.. {
            let Some(listed_time) = trajectory.read(&mut record)? else { break };
            for body in &trajectory.layout.bodies {
                let row = Row { record: &record, layout: &trajectory.layout, body };
                self.intake.take(row, listed_time, count)?;
            }
            self.intake.file.bad_rows.drain(..).for_each(&mut report);
        }
        self.intake.finish(trajectory.options.longest_step)
    }

    /// Adds every row to a recording. The same files always give the same bytes.
    pub fn write_to<W: Write>(self, recorder: &mut Recorder<W>) -> io::Result<()> {
        stage::write(self.intake, recorder)
    }
}
