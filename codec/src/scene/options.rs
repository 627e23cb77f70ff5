//! What a publisher is told, and what it tells.

use core::time::Duration;

use super::writer::{DEFAULT_MESSAGE_LEN, Writer};
use crate::error::Rate;
use crate::flow::RateBudget;

/// How a [`Publisher`](super::Publisher) paces itself. In each field, zero is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PublisherOptions {
    /// The most bytes to send in one tick. A transaction that is longer takes several. By default
    /// there is no limit.
    pub tick_budget: usize,
    /// The longest message, which by default is 16 KiB. A tile is never split, so one that is longer
    /// than this makes a longer message.
    pub message_len: usize,
    /// Send a snapshot this often, for a one-way link. By default, never.
    pub repeat: Duration,
    /// After a burst of two, grant one request for a snapshot in this time: by default, a second.
    pub request_interval: Duration,
}

impl PublisherOptions {
    /// The default, for a `const` context.
    pub const fn new() -> Self {
        Self {
            tick_budget: 0,
            message_len: 0,
            repeat: Duration::ZERO,
            request_interval: Duration::ZERO,
        }
    }

    /// Sets [`tick_budget`](Self::tick_budget).
    #[must_use]
    pub const fn with_tick_budget(self, tick_budget: usize) -> Self {
        Self { tick_budget, ..self }
    }

    /// Sets [`message_len`](Self::message_len).
    #[must_use]
    pub const fn with_message_len(self, message_len: usize) -> Self {
        Self { message_len, ..self }
    }

    /// Sets [`repeat`](Self::repeat).
    #[must_use]
    pub const fn with_repeat(self, repeat: Duration) -> Self {
        Self { repeat, ..self }
    }

    /// Sets [`request_interval`](Self::request_interval).
    #[must_use]
    pub const fn with_request_interval(self, request_interval: Duration) -> Self {
        Self { request_interval, ..self }
    }

    pub(super) fn budget(&self) -> usize {
        if self.tick_budget == 0 { usize::MAX } else { self.tick_budget }
    }

    pub(super) fn writer<'a>(&self, buffer: &'a mut [u8]) -> Writer<'a> {
        Writer::new(
            buffer,
            if self.message_len == 0 { DEFAULT_MESSAGE_LEN } else { self.message_len },
        )
    }

    pub(super) fn request_budget(&self) -> RateBudget {
        let interval = if self.request_interval.is_zero() {
            Duration::from_secs(1)
        } else {
            self.request_interval
        };
        RateBudget::new(Rate::Upload, 2, interval)
    }
}

/// What a [`Publisher`](super::Publisher) has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PublisherStats {
    /// Snapshots built.
    pub snapshots: u64,
    /// Deltas built.
    pub deltas: u64,
    /// Bytes that the transport has taken.
    pub bytes: u64,
    /// Requests for a snapshot.
    pub requests: u64,
    /// Those of them that had to wait.
    pub refusals: u64,
    /// Bytes from the viewer that were no request.
    pub discarded_bytes: u64,
}
