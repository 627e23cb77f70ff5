//! The three wires. Each reads its own format, and reports what it read to the table.

mod beacon;
mod link;
mod sealed;
mod staging;
mod usot;

pub(super) use sealed::HasGuard;
pub(super) use staging::Staged;

pub use beacon::Beacon;
pub use link::{FixedLink, Link, link_bytes};
pub use usot::Usot;

/// What a [`Receiver`](super::Receiver) reads: [`Beacon`], [`Link`] or [`Usot`].
pub trait Wire: sealed::Read {}

impl<W: sealed::Read> Wire for W {}
