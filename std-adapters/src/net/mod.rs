//! The clients of HTTP and WebSocket that the editor, the feed and the world share.

#[cfg(feature = "_http")]
#[cfg_attr(not(feature = "editor"), allow(dead_code, reason = "the editor uses the rest"))]
pub(crate) mod http;
mod url;
#[cfg(any(feature = "feed", feature = "world"))]
pub(crate) mod websocket;

#[cfg(any(feature = "feed", feature = "world"))]
pub use websocket::ConnectionError;
