//! Ask for an actor, and get its true pose with its age, or the reason why not.
//!
//! | To | Use |
//! | --- | --- |
//! | act on the latest pose | [`FixedReceiver`] |
//! | run a control loop faster than poses come | [`SmoothReceiver`] |
//! | send poses from a tracker | [`FixedSender`] |
//!
//! ```
//! use core::time::Duration;
//! use usot_codec::io::Drain;
//! use usot_codec::pose::{Axes, Beacon, Doubt, FixedReceiver, FixedSender, SenderOptions};
//! use usot_codec::time::Instant;
//!
//! let mut sender = FixedSender::<8>::new(SenderOptions::new());
//! let head = sender.add("head")?;
//! sender.set_tracked(head, Axes::RightHandedZUp, [1.0, 2.0, 0.5], [0.0, 0.0, 0.0, 1.0])?;
//! sender.sample(Instant::from_millis(7));
//! let mut radio = [0; 64];
//! sender.drain_to(&mut &mut radio[..])?;
//!
//! let mut receiver = FixedReceiver::<_, 1>::new(Beacon::new());
//! receiver.choose(["head"], Duration::from_millis(100))?;
//! receiver.receive(&radio, Instant::from_millis(500));
//!
//! let seen = receiver.pose(0, Instant::from_millis(520))?;
//! assert_eq!(seen.location(), [100.0, -200.0, 50.0]);
//! assert_eq!(seen.age(), Duration::from_millis(20));
//! assert_eq!(receiver.pose(0, Instant::from_millis(700)).err(), Some(Doubt::Silent));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! # The rule of trust
//!
//! A [`Reading`] was the actor's pose at its [`time`](Reading::time), within the wire's tolerance,
//! and that time is no further back than the caller's patience.
//!
//! - Loss never makes a pose wrong. The pose grows old until a later message vouches for it.
//! - A message vouches for an actor at rest only if no move of that actor can have been missed.
//! - Age counts from sampling, so time spent in a buffer counts. A wire that goes one way cannot
//!   show a delay that all of a sender's messages have had, or one that grows by less than 12 ms a second: clocks
//!   drift by that much. A sudden delay of 3 s or more that then keeps level for 30 s is taken for a
//!   sender whose clock stopped while it slept.
//! - An interpolated or predicted pose [says so](Reading::basis).

mod choice;
pub(crate) mod clock;
mod doubt;
mod motion;
mod options;
mod reading;
mod receiver;
mod restart;
pub(crate) mod runs;
pub(crate) mod sample;
mod sender;
pub(crate) mod sequence;
pub(crate) mod stored;
mod table;
pub(crate) mod track;
mod wire;

pub use choice::{ChooseError, Target};
pub use doubt::Doubt;
pub use options::{SenderOptions, Smoothing};
pub use reading::{Basis, Reading, Velocity};
pub use receiver::{FixedReceiver, Receiver, SMOOTH, SmoothReceiver, receiver_bytes};
pub use sender::{Axes, FixedSender, Sender, SenderError, sender_bytes};
pub use table::ReceiverStats;
pub use wire::{Beacon, FixedLink, Link, Usot, Wire, link_bytes};
