//! USOT: all of [`usot_codec::stream`], packets that own their bytes, and their JSON form.

mod json;
mod owned;

pub use json::to_json;
pub use owned::PacketBuf;
pub use usot_codec::stream::*;
