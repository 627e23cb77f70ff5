//! Trajectories and other tools' logs, into a recording. `docs/import.md` says how each is
//! recognised.
//!
//! [Open](Trajectory::open) each file, [add](Importer::add) it, and [write](Importer::write_to)
//! the recording. Rows wait in a temporary file, so memory does not grow with them, and nothing is
//! written until every file has been read.
//!
//! ```
//! use usot_std::recording::Recorder;
//! use usot_std::trajectory::{ImportOptions, Importer, Trajectory};
//!
//! let tum = "0.0  1 2 3  0 0 0 1\n\
//!            0.1  1 2 4  0 0 0 1\n";
//! let mut importer = Importer::new();
//! let drone = Trajectory::open(tum.as_bytes(), &ImportOptions::default())?;
//! let imported = importer.add(drone, Some("Drone"), |bad_row| eprintln!("{bad_row}"))?;
//! assert_eq!(imported.rows, 2);
//!
//! let mut recorder = Recorder::new(Vec::new())?;
//! importer.write_to(&mut recorder)?;
//! assert!(recorder.finish()?.starts_with(b"\x89MCAP"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod axes;
mod column;
mod error;
mod file;
mod header;
mod importer;
mod intake;
mod known;
mod layout;
mod motive;
mod number;
mod options;
mod recognise;
mod records;
mod row;
mod shape;
mod spool;
mod stage;
mod survey;

pub use axes::{Axes, ParseAxesError};
pub use column::Column;
pub use error::{BadRow, ImportError, Question};
pub use file::Trajectory;
pub use importer::Importer;
pub use intake::Imported;
pub use options::{AngleUnit, DecimalMark, ImportOptions, LengthUnit, QuaternionOrder, TimeUnit};
