//! A relay for a caller that has no clock.

use usot_alloc::editor::{Level, LookupError};
use usot_alloc::pose::{Encoding, RelayNote, RelayOptions};
use usot_alloc::stream::{ProducerOptions, ProducerStats, Tolerance};

use crate::io::Drain;
use crate::link::PackerOptions;
use crate::system::random::fresh_seed;

/// Turns a [`Level`] into a USOT stream whose indices hold still.
///
/// This is a [`pose::Relay`](crate::pose::Relay) that knows no time, so it cannot hold back a late
/// sample or wait for a catalog. Prefer a `pose::Hub`.
///
/// Show it the level whenever that may have changed, and give the transport what it takes through
/// [`Drain`]. While the transport is behind, the latest poses win.
///
/// The n-th name is index n through every catalog. Each catalog begins with every pose, since the
/// editor never sends an actor that stands still. While the level is stale, the device has had a
/// reset and gets nothing; while it is silent, so is the relay.
///
/// ```
/// use usot_std::editor::*;
/// use usot_std::io::Drain;
/// use usot_std::stream::{ActorIndex, Epoch, Packet, Pose, ProducerOptions};
///
/// let actor = |name: &str| Actor::new(format!("/Town.{name}"), name.into(), "Pawn".into(), Pose::default());
/// let mut level = Level::new();
/// level.install(Epoch::default(), Catalog::new("/Town".into(), WorldKind::Editor, vec![actor("Cart"), actor("Horse")]))?;
///
/// let mut relay = Relay::new(vec!["Dog".into(), "Cart".into()], ProducerOptions::new());
/// assert_eq!(relay.update(&level), [LookupError::NotFound("Dog".into())]);
/// assert_eq!(Packet::parse(relay.pending())?.records()[0].index(), ActorIndex(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Relay {
    relay: usot_alloc::pose::Relay,
}

impl Relay {
    /// Relays the actors with these names, as [`Level::index_of`] finds them. With no names it
    /// relays all. Names beyond [`MAX_ACTORS`](crate::stream::MAX_ACTORS) are never found.
    pub fn new(names: Vec<String>, options: ProducerOptions) -> Self {
        Self::of(names, Encoding::Usot, options.tolerance, options.refresh_packets)
    }

    /// Like [`new`](Self::new), but what it gives is the [`link`](crate::link).
    pub fn packed(names: Vec<String>, options: PackerOptions) -> Self {
        Self::of(names, Encoding::Link, options.tolerance(), options.refresh_packets())
    }

    fn of(names: Vec<String>, encoding: Encoding, tolerance: Tolerance, refresh: u16) -> Self {
        let mut options = RelayOptions::new(encoding).with_actors(names);
        (options.tolerance, options.refresh) = (Some(tolerance), Some(refresh));
        let relay = usot_alloc::pose::Relay::new(options, fresh_seed());
        Self { relay: relay.expect("only the beacon refuses options") }
    }

    /// Takes what is new in `level`. At each new catalog, it says which names give no actor there.
    /// Their indices stay empty until a later one.
    pub fn update(&mut self, level: &Level) -> Vec<LookupError> {
        let missing = |note| if let RelayNote::Missing(error) = note { Some(error) } else { None };
        self.relay.update_untimed(level).into_iter().filter_map(missing).collect()
    }

    /// Starts again on a new connection. The next update sends every pose.
    pub fn reconnect(&mut self) {
        self.relay.reconnect();
    }

    /// What has been sent.
    pub fn stats(&self) -> &ProducerStats {
        self.relay.producer_stats().expect("this is no beacon")
    }
}

impl Drain for Relay {
    fn pending(&mut self) -> &[u8] {
        self.relay.pending()
    }

    fn drained(&mut self, len: usize) {
        self.relay.drained(len);
    }
}
