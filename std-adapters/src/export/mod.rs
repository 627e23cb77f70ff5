//! Files for viewers, spreadsheets and pictures. `docs/export.md` says what each holds.
//!
//! ```
//! use std::time::Duration;
//! use usot_std::export::{Exporter, Frame, Kind};
//! use usot_std::pose::{Level, Timed};
//! use usot_std::stream::{ActorIndex, Header, PacketBuf, Pose, Record};
//!
//! let (mut level, mut csv) = (Level::new(), Vec::new());
//! let mut exporter = Exporter::new(&mut csv, Kind::Csv(Frame::Unreal))?;
//!
//! let pose = Pose { location: [1.0, 2.0, 3.0], rotation: [0.0, 0.0, 90.0] };
//! let moved = [Record::new(ActorIndex(7), pose)];
//! level.take(&Timed::new(PacketBuf::new(&Header::default(), &moved)?.into(), Default::default()))?;
//! exporter.write(&level, Duration::from_millis(500))?;
//!
//! exporter.finish()?;
//! assert!(csv.ends_with(b"0.5,0.0,7,,,1.0,2.0,3.0,0.0,0.0,90.0\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod csv;
mod exporter;
mod foxglove;
mod frame;
#[cfg(feature = "foxglove")]
mod live;
mod moment;
mod nameless;
mod palette;
mod shapes;
mod svg;
mod topics;
#[cfg(test)]
mod viewing;

pub use exporter::{Exporter, Kind};
pub use frame::Frame;
#[cfg(feature = "foxglove")]
pub(crate) use {live::Live, topics::Topics};
