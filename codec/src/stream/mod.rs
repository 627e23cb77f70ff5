//! USOT, the actor-transform stream of the UE Shed plugin for Unreal.
//!
//! A stream is a run of packets. Each is a [`Header`] and up to [`MAX_ACTORS`] [`Record`]s, for
//! the actors that moved. Values stay exactly as Unreal sent them: centimetres and degrees, X
//! forward, Y right, Z up.
//!
//! | To | Use |
//! | --- | --- |
//! | act on poses | [`pose::Receiver`](crate::pose::Receiver) |
//! | read bytes that arrive in pieces | [`Decoder`] |
//! | read a slice that holds the whole stream | [`Packets`] |
//! | know where every actor is | [`Tracker`] |
//! | read packets too large to buffer | [`RecordDecoder`] |
//! | write one packet | [`encode`], [`encode_to`] |
//! | keep a peer's table current over a slow transport | [`Producer`] |
//!
//! ```
//! use usot_codec::stream::{ActorIndex, FixedDecoder, FixedTracker, Header, Pose, Record, encode};
//!
//! let pose = Pose { location: [100.0, 0.0, 50.0], rotation: [0.0, 0.0, 90.0] };
//! let mut wire = [0; 144];
//! encode(&Header::default(), &[Record::new(ActorIndex(3), pose)], &mut wire)?;
//!
//! let mut decoder = FixedDecoder::<8>::new();
//! let mut tracker = FixedTracker::<8>::new();
//! tracker.follow();
//! for mut chunk in wire.chunks(10) {
//!     while let Some(packet) = decoder.decode(&mut chunk) {
//!         tracker.apply(&packet?)?;
//!     }
//! }
//! assert_eq!(tracker.pose(ActorIndex(3)), Some(pose));
//! assert_eq!(tracker.pose(ActorIndex(2)), None);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! # Damage
//!
//! USOT has no checksum. The decoders check every field that has a rule, and refuse a packet in
//! which another header begins. So a packet that is cut short costs only itself, and is never
//! completed with the bytes of the next one. What breaks no rule cannot be detected:
//!
//! - a flipped bit in a coordinate, an angle, an index, a clock or a counter;
//! - a hole of a whole number of records that runs from one packet into the next and takes that
//!   packet's header with it, if it leaves exactly as many records as the first one declared;
//! - a packet cut in its last record and completed by zeros or by noise that ends in four zeros;
//! - a cut packet completed exactly by the stump of another cut header.

mod catalog;
mod decoder;
mod encode;
mod fault;
mod gate;
mod options;
mod outcome;
mod packet;
mod producer;
mod record;
mod record_decoder;
mod scan;
mod screen;
mod signature;
mod sizes;
mod tracker;
mod value;
mod wire;

pub use catalog::CatalogError;
pub use decoder::{Decoder, FixedDecoder, decoder_bytes};
pub(crate) use encode::seal;
pub use encode::{EncodeError, WriteError, encode, encode_to};
pub use fault::{Cause, Fault, RecordError};
pub use options::{ProducerOptions, ProducerStats};
pub use outcome::{Applied, Refusal, Status, TrackerStats};
pub use packet::{Packet, Packets};
pub use producer::{FixedProducer, Producer, ProducerError, producer_bytes};
pub(crate) use record::AlignedRecord;
pub use record::Record;
pub use record_decoder::{Part, RecordDecoder};
pub use scan::DecoderStats;
pub use signature::SIGNATURE;
pub use sizes::{HEADER_LEN, MAX_ACTORS, RECORD_LEN, packet_len};
pub use tracker::{FixedTracker, Tracker, tracker_bytes};
pub use value::{ActorIndex, Clocks, Epoch, Flags, Header, Pose, Revision, SessionId, Tolerance};
