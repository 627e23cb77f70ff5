//! Tiled scenes, kept in step by snapshots and deltas that commit whole or not at all.
//!
//! A server edits one [`Scene`], and has a [`Publisher`] for each [`Viewer`]. At the other end a
//! [`Replica`] checks every transaction before a reader sees any of it. A scene can also be saved
//! as a [bundle](Scene::encode_bundle), which a replica reads too. `docs/scene-format.md` specifies
//! the bytes.
//!
//! ```
//! use usot_codec::io::Drain;
//! use usot_codec::scene::*;
//! use usot_codec::time::Instant;
//!
//! // Room for 8 records, 4 tiles, 4 surfaces and 2 resources.
//! type Small = FixedLimits<8, 4, 4, 2>;
//! let mut scene = FixedScene::<8, 4, 4, 2>::new();
//! let mut publisher = FixedPublisher::<8, 4, 4, 2, { transaction_bytes(Small::LIMITS) }>::new(PublisherOptions::new());
//! let mut replica = FixedReplica::<8, 4, 4, 2, 512>::new();
//!
//! let barrel = scene.intern("town:barrel".try_into()?)?;
//! let id = RecordId::new(1);
//! scene.put(Tile::new(3, 4, 0), Record::new(id, Role::Prop, barrel))?;
//!
//! publisher.connect(Session(1))?;
//! publisher.tick(&scene, &SeesAll, Instant::ZERO)?;
//! let mut bytes = publisher.pending();
//! while let Some(event) = replica.decode(&mut bytes) {
//!     event?;
//! }
//! assert_eq!(replica.scene().unwrap().tile_of(id), Some(Tile::new(3, 4, 0)));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```

mod apply;
mod bundle;
mod changes;
mod cursor;
mod diff;
mod edit;
mod fault;
pub mod frame;
#[cfg(test)]
mod golden;
mod index;
mod intake;
mod limits;
mod message;
mod options;
mod publisher;
mod queue;
mod replica;
mod resource;
mod staging;
mod store;
mod stored;
mod table;
mod value;
mod viewer;
mod wire;
mod writer;

pub use bundle::is_scene;
pub use changes::{Change, Changes};
pub use fault::{Cause, Fault};
pub use intake::{Event, ReplicaStats};
pub use limits::{FixedLimits, Limits, MAX_IN_TILE, SceneStorage};
pub use options::{PublisherOptions, PublisherStats};
pub use publisher::{FixedPublisher, Publisher, publisher_bytes};
pub use replica::{CompactReplica, FixedReplica, Replica, replica_bytes};
pub use resource::{Resource, ResourceIndex};
pub use store::{FixedScene, Scene, scene_bytes};
pub use value::{
    Instance, InstanceId, Part, Record, RecordId, Revision, Role, Session, Support, Surface,
    SurfaceId, Tile,
};
pub use viewer::{Priority, SeesAll, Viewer};
pub use writer::transaction_bytes;
