//! Followers, levels and relays, on a virtual clock.

mod churn;
mod host;
mod relaying;
mod same_answers;
mod scene;
mod time;
mod trust;
