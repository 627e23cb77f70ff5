//! Named poses in frames that stand alone, for radios and noisy wires.
//!
//! The beacon is two kinds of [frame](crate::frame): [`Poses`] and [`Names`]. Each can be read
//! with no other, so a frame that is lost, damaged, doubled or late costs only itself.
//!
//! Send it with a [`Sender`](crate::pose::Sender), and act on it with a
//! [`Receiver`](crate::pose::Receiver). This module is for programs that look at single frames.
//!
//! ```
//! use usot_codec::beacon::{Entry, Poses};
//! use usot_codec::frame::{Deframer, Kind};
//! use usot_codec::io::Drain;
//! use usot_codec::pose::{FixedSender, SenderOptions};
//! use usot_codec::{stream::Pose, time::Instant};
//!
//! let mut sender = FixedSender::<1>::new(SenderOptions::new().with_run(0x5EED));
//! let pose = Pose { location: [1.0, 2.0, 3.0], ..Pose::default() };
//! let unnamed = sender.add("")?;
//! sender.set(unnamed, &pose)?;
//! sender.sample(Instant::ZERO);
//!
//! let mut deframer = Deframer::new();
//! let frame = deframer.decode(&mut sender.pending()).unwrap()?;
//! assert_eq!(frame.kind, Kind::POSES);
//! assert!(Poses::parse(frame.payload)?.entries().eq([(unnamed, Entry::Pose(pose))]));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```

pub(crate) mod announcer;
mod grid;
pub(crate) mod layout;
mod malformed;
pub(crate) mod names;
mod poses;
mod reading;
mod round_robin;
pub(crate) mod stamp;
mod writing;

pub(crate) use announcer::{Announcer, announcer_bytes};
pub(crate) use grid::{Cell, Grid, Steps};
pub(crate) use layout::{Head, LONGEST_REST, TICK_BITS, TIME_BITS};
pub use malformed::Malformed;
pub use names::{MAX_NAME_LEN, NamePiece, Names, SenderClock, run_of};
pub(crate) use names::{NameHash, NameJoiner};
pub use poses::{Entry, Poses};
pub(crate) use reading::{Contents, Listed};
pub(crate) use round_robin::RoundRobin;
pub(crate) use stamp::{Stamp, said_run};
pub(crate) use writing::{Basis, Bounds, Extent};

/// The unit of the beacon's clock.
pub const TICK: core::time::Duration = core::time::Duration::from_micros(1 << TICK_BITS);

/// The least `mtu` that a beacon works with.
pub const MIN_MTU: usize = 32;
