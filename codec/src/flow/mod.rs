//! The queues, late results and budgets of `wired:core`, with time as an argument.

mod backoff;
mod budget;
mod pending;
mod subscription;

pub use backoff::Backoff;
pub use budget::{HeldLimit, RateBudget};
pub use pending::{Pending, Promise, Resolver};
pub use subscription::Subscription;
