//! Makes each Rust example in the manual a test.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/keys.md")]
mod keys {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/link.md")]
mod link {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/relay.md")]
mod relay {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/scenes.md")]
mod scenes {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/poses.md")]
mod poses {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/guides.md")]
mod guides {}
