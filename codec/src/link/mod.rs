//! USOT over a thin wire: ten times smaller, and never a wrong pose.
//!
//! A link is a run of checked [frames](crate::frame), so packed motion can share its wire with
//! scene messages and your own data.
//!
//! | To | Use |
//! | --- | --- |
//! | act on poses | [`pose::Receiver`](crate::pose::Receiver) |
//! | send USOT packets, or those of a [`Producer`](crate::stream::Producer) | [`Packer`] |
//! | get them back, and the frames of other kinds | [`Unpacker`] |
//! | send any bytes, or those of a [`Publisher`](crate::scene::Publisher) | [`Framer`] |
//! | read frames and nothing more | [`Deframer`] |
//!
//! ```
//! use usot_codec::io::Drain;
//! use usot_codec::link::{Event, FixedPacker, FixedUnpacker, PackerOptions};
//! use usot_codec::stream::*;
//!
//! let pose = Pose { location: [100.0, 0.0, 50.0], rotation: [0.0, 0.0, 90.0] };
//! let mut raw = [0; packet_len(1)];
//! encode(&Header::default(), &[Record::new(ActorIndex(9000), pose)], &mut raw)?;
//!
//! let mut packer = FixedPacker::<8>::new(PackerOptions::new().with_refresh_packets(60));
//! let mut wire = [0; 64];
//! packer.pack(&Packet::parse(&raw)?).drain_to(&mut &mut wire[..])?;
//!
//! let mut unpacker = FixedUnpacker::<8>::new();
//! let Some(Ok(Event::Packet(packet))) = unpacker.decode(&mut &wire[..]) else { panic!() };
//! assert!(Tolerance::EDITOR.covers(&packet.records()[0].pose(), &pose));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```

mod actor;
mod fault;
mod grid;
mod header;
mod keyed;
mod model;
mod options;
mod packer;
mod prefix;
mod reassembly;
mod unpacker;

pub(crate) use actor::{Actor, Unconverted};
pub use fault::{Cause, Fault};
pub(crate) use keyed::{anchor_stamp, chain_after, chain_of};
pub use options::PackerOptions;
pub use packer::{FixedPacker, Packer, PackerStats, packer_bytes};
pub use reassembly::UnpackerStats;
pub(crate) use reassembly::{Heard, Reassembly};
pub use unpacker::{Event, FixedUnpacker, Unpacker, unpacker_bytes};

#[doc(no_inline)]
pub use crate::frame::{Deframer, Frame, Framer, Kind, MAX_FRAME_LEN, MAX_PAYLOAD_LEN};
