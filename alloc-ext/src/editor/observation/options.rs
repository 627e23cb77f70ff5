use core::time::Duration;

use crate::editor::Cadence;

/// How an [`Observation`](super::Observation) behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObservationOptions {
    /// How often the editor samples.
    pub cadence: Cadence,
    /// How many failures in a row to retry, waiting 200 ms doubled up to 5 s. The default is 5.
    pub retries: u32,
    /// How long the pipe may be silent. The default is 3 s, which is three samples at the slowest
    /// cadence. A closed pipe gets a third of it, since the editor reconnects every 100 ms. A
    /// snapshot may be this late, too.
    pub patience: Duration,
    /// Whether one [`Event::Churn`](crate::editor::Event::Churn) stands for all the events of
    /// catalogs that are rebuilt within one world, which suits events that a person reads. The
    /// journal and the counters still have each. By default, no.
    pub folds_churn: bool,
}

impl ObservationOptions {
    /// Sets [`cadence`](Self::cadence).
    #[must_use]
    pub const fn with_cadence(self, cadence: Cadence) -> Self {
        Self { cadence, ..self }
    }

    /// Sets [`retries`](Self::retries).
    #[must_use]
    pub const fn with_retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// Sets [`patience`](Self::patience).
    #[must_use]
    pub const fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Sets [`folds_churn`](Self::folds_churn).
    #[must_use]
    pub const fn with_folded_churn(self, folds_churn: bool) -> Self {
        Self { folds_churn, ..self }
    }
}

impl Default for ObservationOptions {
    fn default() -> Self {
        Self {
            cadence: Cadence::default(),
            retries: 5,
            patience: Duration::from_secs(3),
            folds_churn: false,
        }
    }
}
