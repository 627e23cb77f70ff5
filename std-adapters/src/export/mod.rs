//! Files for viewers, spreadsheets and pictures. `docs/recordings.md` says what each holds.
//!
//! ```
//! use std::time::Duration;
//! use usot_std::export::{Exporter, Frame, Kind, Moment, Sample};
//! use usot_std::stream::{ActorIndex, Pose};
//!
//! let mut csv = Vec::new();
//! let mut exporter = Exporter::new(&mut csv, Kind::Csv(Frame::Unreal))?;
//! let pose = Pose { location: [1.0, 2.0, 3.0], rotation: [0.0, 0.0, 90.0] };
//! let moment = Moment { time: Duration::from_millis(500), is_new_table: true, ..Moment::default() };
//! exporter.write(&moment, [Sample { index: ActorIndex(7), actor: None, pose }])?;
//! exporter.finish()?;
//! assert!(csv.ends_with(b"0.5,0.0,7,,,1.0,2.0,3.0,0.0,0.0,90.0\n"));
//! # Ok::<(), std::io::Error>(())
//! ```

mod csv;
mod exporter;
mod foxglove;
mod protobuf;
mod sample;
mod svg;

pub use self::csv::Frame;
pub use exporter::{Exporter, Kind};
pub use sample::{Moment, Sample};
