//! A complete scene as a file.

use super::message::{BUNDLE, Basis, STREAM};
use super::writer::{DEFAULT_MESSAGE_LEN, Writer};
use super::{Cause, Scene, SceneStorage};

/// Whether `bytes` begin as a scene stream or a bundle does, of any version.
pub fn is_scene(bytes: &[u8]) -> bool {
    [STREAM, BUNDLE].iter().any(|[magic @ .., _version]| bytes.starts_with(magic))
}

impl<S: SceneStorage> Scene<S> {
    /// Writes the scene as a bundle somewhere in `buffer`, and gives those bytes. A
    /// [`Replica`](super::Replica) reads them.
    ///
    /// [`transaction_bytes`](super::transaction_bytes) of the scene's [`usage`](Self::usage) is
    /// always enough room.
    pub fn encode_bundle<'a>(&self, buffer: &'a mut [u8]) -> Result<&'a [u8], Cause> {
        let (mut writer, instance) = (Writer::new(buffer, DEFAULT_MESSAGE_LEN), self.instance());
        writer.contents(self)?;
        let written = writer.finish(Basis::Bundle { tile_size: instance.tile_size }, &instance)?;
        buffer.get(written).ok_or(Cause::BufferTooSmall)
    }
}
