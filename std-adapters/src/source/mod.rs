//! Reading poses: the reader of any format, and the follower of any source.

mod buffer;
#[cfg(feature = "tokio")]
mod codec;
mod event;
#[cfg(feature = "hub")]
mod follower;
mod format;
mod full;
mod gate;
#[cfg(feature = "hub")]
mod notice;
mod reader;

#[cfg(feature = "tokio")]
pub use codec::Codec;
pub use event::{ReadCause, ReadEvent, ReadFault};
#[cfg(feature = "hub")]
pub(crate) use follower::Pace;
#[cfg(feature = "hub")]
pub use follower::{Event, FollowOptions, Follower};
pub use format::Format;
#[cfg(feature = "hub")]
pub use notice::Notice;
pub use reader::Reader;
