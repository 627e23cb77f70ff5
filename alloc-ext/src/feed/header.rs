//! A snapshot's header. `game.rs` has the part about the game.

use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};

use super::bounds::{Protocol, at_least, chars, distinct_kinds, items};
use super::{Game, RewardKind};
use crate::json::object::object;
use crate::json::{self, Document, Reading, names};

object! {
    /// The JSON of one snapshot, which the schema calls `FeedHeader`. The default is that of a
    /// producer that is booting.
    ///
    /// ```
    /// use usot_alloc::feed::Header;
    ///
    /// let newer = Header::default().to_json().replacen('{', r#"{"mood":"calm","#, 1);
    /// assert_eq!(Header::from_json(&newer), Ok(Header::default()));
    /// assert_eq!(Header::from_json_strict(&newer).unwrap_err().path(), "$.mood");
    /// ```
    Header {
        protocol: Protocol = required("protocol"),
        /// 0 during boot, then counting from 1. See [`Follower`](super::Follower).
        pub seq: u64 = required("seq"),
        /// When it was published, in Unix milliseconds.
        pub wall_ms: u64 = required("wallMs"),
        /// What the producer is doing.
        pub status: Status = required("status"),
        /// Simulated time over real time.
        pub realtime_factor: f64 = required("realtimeFactor", at_least::<0>),
        /// The age of the producer's process.
        pub uptime_seconds: f64 = required("uptimeSeconds", at_least::<0>),
        /// The simulation's clock, which survives a restart.
        pub run_seconds: f64 = required("runSeconds", at_least::<0>),
        /// The same clock, in milliseconds.
        pub brain_ms: f64 = required("brainMs", at_least::<0>),
        /// The game's frame counter.
        pub frame: u64 = required("frame"),
        /// The buttons that are down. [`pressed`](Self::pressed) names them.
        pub buttons: u8 = required("buttons"),
        /// Firing rates in Hz, by role.
        pub rates: BTreeMap<String, f64> = required("rates"),
        /// The firing rate over all neurons.
        pub population_rate: f64 = required("populationRate", at_least::<0>),
        /// How many neurons fired, or 0 if this client gets no spikes.
        pub spike_count: u64 = required("spikeCount"),
        /// The state of plasticity.
        pub learning: Learning = required("learning"),
        /// The state of the game.
        pub game: Game = required("game"),
        /// Progress through the game.
        pub milestone: Milestone = required("milestone"),
        /// Rewards from viewers.
        pub sugar: Sugar = required("sugar"),
        /// What has happened since the previous snapshot was published.
        pub events: Vec<Event> = required("events"),
        /// The latest lines, oldest first. `None` if chat is off.
        pub chat: Option<Vec<ChatLine>> = optional("chat", items::<12>),
        /// The names of the payloads that follow, in their order.
        pub attachments: Vec<String> = defaulted("attachments", distinct_kinds),
    }
}

impl Header {
    /// Reads as a consumer should. It ignores unknown keys and the schema's bounds, and takes the
    /// forms of older producers.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Self, json::Error> {
        Self::parse(text.as_ref(), Reading::Lenient)
    }

    /// Reads exactly the documents that the schema allows, to check a producer.
    pub fn from_json_strict(text: impl AsRef<[u8]>) -> Result<Self, json::Error> {
        Self::parse(text.as_ref(), Reading::Strict)
    }

    fn parse(text: &[u8], reading: Reading) -> Result<Self, json::Error> {
        let document = Document::parse(text)?.read_as(reading);
        // Another protocol is the cause to name, ahead of any key that it has added.
        document.root().required::<Protocol>("protocol")?;
        document.root().read()
    }

    /// The header as one line. Bounds are not checked, and a number that is not finite is `null`.
    pub fn to_json(&self) -> String {
        json::write(self)
    }

    /// The names of the buttons that are down.
    pub fn pressed(&self) -> impl Iterator<Item = &'static str> + use<> {
        let (names, buttons) =
            (["up", "down", "left", "right", "A", "B", "start", "select"], self.buttons);
        (0..8).filter(move |bit| (buttons >> bit) & 1 == 1).map(move |bit| names[bit])
    }
}

names! {
    /// What a producer is doing.
    #[derive(Default)]
    Status {
        /// Starting.
        #[default]
        Booting = "booting",
        /// Simulating.
        Running = "running",
        /// Halted for now.
        Paused = "paused",
        /// Rolling back to a checkpoint.
        Recovering = "recovering",
        /// Failed.
        Error = "error",
    }
}

object! {
    /// The state of plasticity.
    Learning {
        /// Whether synapses may change.
        pub enabled: bool = required("enabled"),
        /// How many updates there have been.
        pub updates: u64 = required("updates"),
        /// How many synapses have changed.
        pub changed: u64 = required("changed"),
        /// How many can.
        pub synapses: u64 = required("synapses"),
        /// The teaching signal.
        pub signal: f64 = required("signal"),
    }
}

object! {
    /// Progress up the game's ladder of milestones.
    Milestone {
        /// The rung reached, from 0.
        pub rank: u64 = required("rank"),
        /// Its name.
        pub label: String = required("label"),
        /// The lowest rung not yet earned, which may be below this one.
        pub next: String = required("next"),
        /// Time spent on this rung.
        pub since_seconds: f64 = required("sinceSeconds", at_least::<0>),
        /// Tries at the next.
        pub attempts: u64 = required("attempts"),
        /// The number of rungs.
        pub total: Option<u64> = optional("total", at_least::<1>),
    }
}

object! {
    /// The reward pulse that viewers can give.
    Sugar {
        /// Whether one is on.
        pub active: bool = required("active"),
        /// What is left of it.
        pub remaining_ms: f64 = required("remainingMs", at_least::<0>),
        /// The wait until the next.
        pub cooldown_ms: f64 = required("cooldownMs", at_least::<0>),
        /// Who gave the last.
        pub last_by: Option<String> = required("lastBy"),
        /// How many there have been today.
        pub today_count: u64 = required("todayCount"),
    }
}

object! {
    /// Something that happened.
    Event {
        /// It rises, also across restarts.
        pub id: u64 = required("id"),
        /// When, in Unix milliseconds.
        pub wall_ms: u64 = required("wallMs"),
        /// When, on the simulation's clock.
        pub brain_ms: f64 = required("brainMs", at_least::<0>),
        /// What kind.
        pub kind: EventKind = required("kind"),
        /// For a person.
        pub label: String = required("label"),
        /// A number whose meaning follows the kind.
        pub value: Option<f64> = optional("value"),
        /// What a reward was for.
        pub reward_kind: Option<RewardKind> = optional("rewardKind"),
        /// The viewer who caused it.
        pub by: Option<String> = optional("by"),
    }
}

names! {
    /// The kinds of [`Event`].
    #[derive(Default)]
    EventKind {
        /// The value is the amount.
        Reward = "reward",
        /// The value is the pulse's length in milliseconds.
        Sugar = "sugar",
        /// The value is the rank.
        Milestone = "milestone",
        /// A rollback.
        Recovery = "recovery",
        /// The value is the generation.
        Checkpoint = "checkpoint",
        /// A viewer did something, such as chat.
        Viewer = "viewer",
        /// A notice from the producer.
        #[default]
        System = "system",
        /// A macro began or ended. The value is its slot.
        Macro = "macro",
    }
}

object! {
    /// A line of chat, as the producer sent it. Escape it before it is shown.
    ChatLine {
        /// Shared with the line's [`EventKind::Viewer`] event.
        pub id: u64 = required("id"),
        /// When, in Unix milliseconds.
        pub wall_ms: u64 = required("wallMs"),
        /// Who.
        pub by: String = required("by", chars::<25>),
        /// What.
        pub text: String = required("text", chars::<200>),
        /// Whether a program wrote it.
        pub bot: Option<bool> = optional("bot"),
    }
}
