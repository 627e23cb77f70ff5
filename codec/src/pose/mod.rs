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
//! let mut sender = FixedSender::<8>::new(SenderOptions::new().with_run(0x5EED));
//! let head = sender.add("head")?;
//! let mut receiver = FixedReceiver::<_, 1>::new(Beacon::new());
//! receiver.choose(["head"], Duration::from_millis(100))?;
//!
//! // The receiver's clock is 500 ms ahead, and the radio takes no time.
//! for millis in [0, 10] {
//!     let (mut there, mut back) = ([0; 128], [0; 64]);
//!     receiver.drain_to(&mut &mut back[..])?;
//!     sender.receive(&back, Instant::from_millis(millis));
//!     sender.set_tracked(head, Axes::RightHandedZUp, [1.0, 2.0, 0.5], [0.0, 0.0, 0.0, 1.0])?;
//!     sender.sample(Instant::from_millis(millis));
//!     sender.drain_to(&mut &mut there[..])?;
//!     receiver.receive(&there, Instant::from_millis(500 + millis));
//! }
//!
//! let seen = receiver.pose(0, Instant::from_millis(530))?;
//! assert_eq!(seen.location(), [100.0, -200.0, 50.0]);
//! assert!(seen.is_proved() && seen.age().as_millis() == 30, "the ping took 10 ms to be read");
//! assert_eq!(receiver.pose(0, Instant::from_millis(700)).err(), Some(Doubt::Silent));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! # The rule of trust
//!
//! A [`Reading`] was the actor's pose at its [`time`](Reading::time), within the wire's tolerance,
//! and that time is no further back than the caller's patience. Where that cannot be told, there is
//! a [`Doubt`].
//!
//! - Loss never makes a pose wrong. The pose grows old until a later message vouches for it.
//! - A message vouches for an actor at rest only if no move of that actor can have been missed.
//! - Age counts from sampling. With a way back, pings [prove](Reading::is_proved) it. One way, every
//!   delay counts but one that all of a sender's messages have had, and the [drift](Timing) of the clocks.
//! - Nothing picks between two senders of one actor.
//! - With a [`Key`], only its holders count, and only frames that a ping has shown to be fresh.
//! - An interpolated or predicted pose [says so](Reading::basis).

mod axes;
mod choice;
pub(crate) mod clock;
mod doubt;
pub(crate) mod guard;
pub(crate) mod history;
mod motion;
mod options;
pub(crate) mod ping;
mod reading;
mod receiver;
mod restart;
pub(crate) mod rules;
pub(crate) mod runs;
pub(crate) mod sample;
mod sender;
pub(crate) mod sequence;
pub(crate) mod stored;
mod table;
pub(crate) mod track;
pub(crate) mod way_back;
mod wire;

pub use crate::frame::{Key, Keyed, Unkeyed};
pub use axes::Axes;
pub use choice::{ChooseError, Target};
pub use doubt::Doubt;
pub use options::{SenderOptions, Smoothing, Timing};
pub use ping::Ping;
pub use reading::{Basis, Reading, Velocity};
pub use receiver::{FixedReceiver, Receiver, SMOOTH, SmoothReceiver, receiver_bytes};
pub use sender::{FixedSender, Sender, SenderError, sender_bytes};
pub use table::ReceiverStats;
pub use wire::{Beacon, FixedLink, Link, Usot, Wire, link_bytes};
