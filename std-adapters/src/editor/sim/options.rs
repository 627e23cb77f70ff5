//! What a simulator is like.

use std::time::Duration;

/// Something that a real editor can do to its host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Quirk {
    /// It cannot stream, like any editor that is not on Windows.
    NotSupported,
    /// Resets vanish, and only a higher revision tells of them.
    LostResets,
    /// A session's first packets come well before its catalog.
    EarlyPackets,
    /// Starting and stopping wait for a write to the pipe, so a host that does not read hangs it.
    BlockingWrites,
    /// It rebuilds its catalog at every sample, like a level that spawns projectiles.
    ResetStorm,
    /// It never connects to the pipe, like an editor on another machine.
    NeverConnects,
    /// Its pipe is of another system's kind, like a Windows editor seen from WSL.
    ForeignPipe,
    /// One packet in a hundred is cut short.
    Damage,
    /// The plugin is missing, and Remote Control refuses every call.
    NoPlugin,
    /// No call is on the list of those allowed, as in a new project of Unreal 5.8.
    RefusedCalls,
    /// `UEShedCore` is missing, so there is no manifest and no play control.
    NoCore,
    /// `UEShedObservatory` is missing.
    NoObservatory,
    /// It runs with `-game`, and is no editor.
    Game,
    /// No map is open, so there is nothing to observe or to play.
    NoMap,
    /// It is in the background, and takes calls and samples at 3 frames a second.
    Throttled,
    /// It stalls for 3.2 s right after it has answered the first start.
    Stall,
    /// Play spawns the pawn `Player_0`, which rebuilds the catalog once more and is not in it.
    TransientPawn,
    /// In play, its actors are in the cells of World Partition.
    WorldPartition,
    /// The location of `Walker2` is `nan`.
    NotANumber,
    /// A second after the first start, `Latecomer` is loaded or shown, and `Walker1` gets the label
    /// `Relabelled`. Neither rebuilds the catalog.
    LateActors,
    /// Its first actor keeps changing its scale, and each sample that finds it so rebuilds the catalog.
    Rescaling,
}

/// How a [`Simulator`](super::Simulator) starts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SimulatorOptions {
    /// Where to serve Remote Control, as `HOST:PORT`. By default, a free port on loopback.
    pub listen: String,
    /// How many actors there are, up to [`MAX_ACTORS`](crate::stream::MAX_ACTORS). By default, 24.
    pub actors: usize,
    /// Decides where they are and how they move.
    pub seed: u64,
    /// Whether every fourth stands still, as by default. Otherwise all move.
    pub has_statues: bool,
    /// The quirks that it has from the start. By default, none.
    pub quirks: Vec<Quirk>,
    /// The mean time between two spawns, which come at random. Each adds a `Projectile`, deletes an
    /// old one, and so rebuilds the catalog. By default, nothing spawns.
    pub spawn_period: Option<Duration>,
    /// How long a call takes. A real one takes a frame or two, and by default these take no time.
    pub call_time: Duration,
}

impl Default for SimulatorOptions {
    fn default() -> Self {
        Self {
            listen: "127.0.0.1:0".into(),
            actors: 24,
            seed: 1,
            has_statues: true,
            quirks: Vec::new(),
            spawn_period: None,
            call_time: Duration::ZERO,
        }
    }
}

impl SimulatorOptions {
    /// Sets [`listen`](Self::listen).
    #[must_use]
    pub fn with_listen(self, listen: impl Into<String>) -> Self {
        Self { listen: listen.into(), ..self }
    }

    /// Sets [`actors`](Self::actors).
    #[must_use]
    pub fn with_actors(self, actors: usize) -> Self {
        Self { actors, ..self }
    }

    /// Sets [`seed`](Self::seed).
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets [`has_statues`](Self::has_statues).
    #[must_use]
    pub fn with_statues(self, has_statues: bool) -> Self {
        Self { has_statues, ..self }
    }

    /// Sets [`quirks`](Self::quirks).
    #[must_use]
    pub fn with_quirks(self, quirks: &[Quirk]) -> Self {
        Self { quirks: quirks.to_vec(), ..self }
    }

    /// Sets [`spawn_period`](Self::spawn_period).
    #[must_use]
    pub fn with_spawn_period(self, spawn_period: Duration) -> Self {
        Self { spawn_period: Some(spawn_period), ..self }
    }

    /// Sets [`call_time`](Self::call_time).
    #[must_use]
    pub fn with_call_time(self, call_time: Duration) -> Self {
        Self { call_time, ..self }
    }
}
