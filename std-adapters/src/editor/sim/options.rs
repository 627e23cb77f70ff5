//! What a simulator is like.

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
}

impl Default for SimulatorOptions {
    fn default() -> Self {
        Self {
            listen: "127.0.0.1:0".into(),
            actors: 24,
            seed: 1,
            has_statues: true,
            quirks: Vec::new(),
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
}
