//! One source, many consumers.

mod baud;
mod copier;
mod damage;
#[cfg(all(test, feature = "foxglove", feature = "freed", feature = "mavlink"))]
mod doubting;
mod outlet;
mod output;
mod peer;
mod running;
mod view;
#[cfg(feature = "foxglove")]
mod viewers;
mod way_back;
mod writer;

use std::fmt;
use std::sync::mpsc::{Receiver, sync_channel};

use usot_alloc::pose::{CopyOptions, Player, Relay, RelayOptions};

pub use self::damage::Damage;
pub use self::outlet::MAX_CLIENTS;
pub use self::output::Output;
pub use self::running::Running;
pub use self::view::{HubError, HubSummary, Outcome, PeerView, View};

use self::copier::Copier;
use self::outlet::{Content, Outlet, Settings};
use crate::source::{Follower, Notice};
use crate::system::random::fresh_seed;
use crate::transport::local::is_piped;
use crate::transport::{Endpoint, OpenError};

const NOTICES: usize = 1024;

/// Feeds any number of devices, files and recordings from one [`Follower`].
///
/// Add the outputs, then [`start`](Self::start) it. Each peer has its own wire, pace and thread, so
/// one that stalls, dies or is unplugged costs the others nothing.
///
/// ```no_run
/// use usot_std::pose::{Encoding, Follower, Hub, RelayOptions};
///
/// let mut hub = Hub::new(Follower::open(&"udp-listen://:7400".parse()?)?);
/// hub.relay(&"serial:/dev/ttyACM0".parse()?, RelayOptions::new(Encoding::Beacon).with_actors(["head"]))?;
/// hub.record(&"run.mcap".parse()?)?;
/// hub.start().finish(|notice| eprintln!("{notice}"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Hub {
    follower: Follower,
    outlets: Vec<Outlet>,
    /// The actors of all its relays, unless one has every actor.
    chosen: Option<Vec<String>>,
    settings: Settings,
    notices: Receiver<Notice>,
}

impl Hub {
    /// A hub with no output.
    pub fn new(follower: Follower) -> Self {
        let (sender, notices) = sync_channel(NOTICES);
        let persists = follower.options().is_looping;
        let settings = Settings { damage: None, shows_log: false, persists, notices: sender };
        Self { follower, outlets: Vec::new(), chosen: Some(Vec::new()), settings, notices }
    }

    /// Damages what goes to the outputs that are added from now on.
    pub fn set_damage(&mut self, damage: Option<Damage>) {
        self.settings.damage = damage;
    }

    /// Makes a [`Notice::Said`] of each line of text that those outputs send back.
    pub const fn set_device_log(&mut self, shows_log: bool) {
        self.settings.shows_log = shows_log;
    }

    /// Sends a fresh stream, as a [`Relay`] makes it. If the output listens, this gives what its
    /// clients should open.
    ///
    /// A peer that is slower than the source gets the latest poses, and one that has gone is waited
    /// for. A file gets every sample, and so does any output of a file that is not paced.
    ///
    /// With the feature `foxglove`, an [`Endpoint::Foxglove`] gets the export's topics, whatever the
    /// encoding.
    pub fn relay(
        &mut self,
        output: &Output,
        options: RelayOptions,
    ) -> Result<Option<Endpoint>, HubError> {
        let is_pipeline = self.follower.endpoint() == Some(&Endpoint::Standard);
        let is_hurried =
            !self.follower.options().is_live && self.follower.options().speed.is_none();
        let folds =
            output.endpoint.is_live() || is_piped(&output.endpoint) && !is_pipeline && !is_hurried;
        let mut options = self.relay_options(output, options);
        if let Some(setting) = output.useless_setting(options.encoding) {
            return Err(HubError::Useless(output.endpoint.clone(), setting));
        }
        #[cfg(feature = "foxglove")]
        if let Endpoint::Foxglove(address) = &output.endpoint {
            return self.show(output, address, &options);
        }
        options.is_live &= folds && !is_hurried;
        let seed = fresh_seed();
        let relay = Relay::new(options.clone(), seed)?;
        self.follower.level_mut().ignore_relay(seed);
        self.choose(&options.actors);
        let content = if folds {
            Content::Latest { options, seed }
        } else {
            Content::Whole(Copier::to_wire(Player::relaying(relay)))
        };
        self.add(output, content, true)
    }

    #[cfg(feature = "foxglove")]
    fn show(
        &mut self,
        output: &Output,
        address: &str,
        options: &RelayOptions,
    ) -> Result<Option<Endpoint>, HubError> {
        let endpoint = output.endpoint.clone();
        if options.key.is_some() {
            return Err(usot_alloc::pose::SenderError::ForeignKey.into());
        } else if self.settings.damage.is_some() {
            return Err(HubError::Useless(endpoint, "made-up faults"));
        }
        let notices = self.settings.notices.clone();
        let viewers = viewers::Viewers::open(address, output.origin.clone(), options, notices);
        let viewers = viewers.map_err(|error| OpenError { endpoint, error })?;
        self.choose(&options.actors);
        self.add(output, Content::Viewers(Box::new(viewers)), true)
    }

    fn choose(&mut self, actors: &[String]) {
        self.chosen = self.chosen.take().filter(|_| !actors.is_empty());
        if let Some(chosen) = &mut self.chosen {
            chosen.extend(actors.iter().cloned());
        }
    }

    /// Sends the source's own packets, as a [`Player`](crate::pose::Player) gives them, and leaves none out.
    pub fn copy(
        &mut self,
        output: &Output,
        options: CopyOptions,
    ) -> Result<Option<Endpoint>, HubError> {
        let for_beacon = self.relay_options(output, options.relay_options());
        let player = Player::copying(options, Relay::new(for_beacon, fresh_seed())?);
        self.add(output, Content::Whole(Copier::to_wire(player)), false)
    }

    /// Makes a [recording](crate::recording) of every step.
    pub fn record(&mut self, output: &Output) -> Result<Option<Endpoint>, HubError> {
        self.add(output, Content::Whole(Copier::to_recording()), false)
    }

    fn relay_options(&self, output: &Output, options: RelayOptions) -> RelayOptions {
        let mut options = output.adapt(options);
        if let Some(speed) = self.follower.options().speed.filter(|_| output.endpoint.is_live()) {
            options.speed = speed;
        }
        options
    }

    fn add(
        &mut self,
        output: &Output,
        content: Content,
        is_relay: bool,
    ) -> Result<Option<Endpoint>, HubError> {
        if output.key.is_some() && !is_relay {
            return Err(HubError::Unkeyable(output.endpoint.clone()));
        }
        let opened = Outlet::open(output, content, self.settings.clone());
        let mut outlet =
            opened.map_err(|error| OpenError { endpoint: output.endpoint.clone(), error })?;
        outlet.is_relay = is_relay;
        let address = outlet.address();
        self.outlets.push(outlet);
        Ok(address)
    }

    /// Begins to follow the source, and returns at once.
    pub fn start(mut self) -> Running {
        if let Some(chosen) = self.chosen.filter(|chosen| !chosen.is_empty()) {
            self.follower.level_mut().choose(chosen);
        }
        Running::start(self.follower, self.outlets, (self.settings.notices, self.notices))
    }
}

impl fmt::Debug for Hub {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hub").field("outputs", &self.outlets.len()).finish_non_exhaustive()
    }
}
