//! The consumer's end: bytes in, checked scenes out.

use core::fmt;

use super::intake::{EXTRA, Intake};
use super::{
    Event, Fault, FixedLimits, Limits, ReplicaStats, Revision, Scene, SceneStorage, frame,
    scene_bytes,
};
use crate::io::{Drain, Fill};
use crate::storage::{Fixed, Reserve, Storage, StorageError, check_capacity, inline};

/// The tables and the buffer of a [`Replica`], in bytes.
pub const fn replica_bytes(limits: Limits, message_len: usize) -> usize {
    2 * scene_bytes(limits) + message_len + EXTRA
}

/// A [`Replica`] for messages of up to `MESSAGE_LEN` bytes, with its tables inline.
pub type FixedReplica<
    const RECORDS: usize,
    const TILES: usize,
    const SURFACES: usize,
    const RESOURCES: usize,
    const MESSAGE_LEN: usize,
> = Replica<FixedLimits<RECORDS, TILES, SURFACES, RESOURCES>, Fixed<MESSAGE_LEN>>;

/// Keeps a checked copy of a publisher's scene, or reads a bundle.
///
/// It is fed like a [`Decoder`](crate::stream::Decoder): through [`decode`](Self::decode), or
/// through [`Fill`] and [`poll`](Self::poll). A transaction is staged apart, and readers see all
/// of it or none.
///
/// After a [`Fault`] the scene is withheld, since what was lost may have been an order to forget
/// it. The replica then skips to the next snapshot, and asks for one if that can help. Where there
/// is a way back to the publisher, send it what [`Drain`] gives.
///
/// Call [`Fill::finish`] when a connection ends. The next one starts afresh.
///
/// ```
/// use usot_codec::io::Drain;
/// use usot_codec::scene::*;
/// # let mut publisher = FixedPublisher::<8, 4, 4, 2, 1024>::new(PublisherOptions::new());
/// # publisher.connect(Session(1))?;
/// # publisher.tick(&FixedScene::<8, 4, 4, 2>::new(), &SeesAll, usot_codec::time::Instant::ZERO)?;
/// # let mut snapshot = publisher.pending();
///
/// let mut replica = FixedReplica::<8, 4, 4, 2, 512>::new();
/// assert!(matches!(replica.decode(&mut snapshot), Some(Ok(Event::Commit(_)))));
/// assert!(replica.scene().is_some());
///
/// assert!(matches!(replica.decode(&mut &b"\x05noise"[..]), Some(Err(_))));
/// assert!(replica.scene().is_none());
/// assert!(!replica.pending().is_empty(), "it asks for a snapshot");
/// # Ok::<(), Cause>(())
/// ```
pub struct Replica<S: SceneStorage, B: Storage = S> {
    intake: Intake<S, B, 2>,
}

impl<const R: usize, const T: usize, const S: usize, const N: usize, const M: usize>
    FixedReplica<R, T, S, N, M>
{
    /// A replica with no scene. A limit above the format's does not compile.
    pub const fn new() -> Self {
        const { assert!(M <= frame::MAX_LEN, "a message has at most 1 MiB") };
        Self { intake: Intake::new([Scene::new(), Scene::new()], inline::Bytes::EMPTY) }
    }
}

impl<const R: usize, const T: usize, const S: usize, const N: usize, const M: usize> Default
    for FixedReplica<R, T, S, N, M>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Reserve> Replica<S> {
    /// A replica with no scene, for messages of up to `message_len` bytes. Any message fits
    /// [`frame::MAX_LEN`]. It takes [`replica_bytes`].
    pub fn new_in(
        mut storage: S,
        limits: Limits,
        message_len: usize,
    ) -> Result<Self, StorageError> {
        check_capacity(message_len, frame::MAX_LEN)?;
        let scenes = [Scene::reserve(&mut storage, limits)?, Scene::reserve(&mut storage, limits)?];
        Ok(Self { intake: Intake::new(scenes, storage.bytes(message_len)?) })
    }
}

impl<S: SceneStorage, B: Storage> Replica<S, B> {
    /// The last scene that committed, even if it is withheld. It may show what the viewer is no
    /// longer meant to see.
    pub fn last_committed(&self) -> Option<&Scene<S>> {
        self.intake.last_committed()
    }
}

/// A [`FixedReplica`] in half the RAM, for a device that can do without the scene for a moment.
///
/// It makes the same checks, and it too shows all of a transaction or none. But it holds one scene
/// and not two, so:
///
/// - [`scene`](Self::scene) is `None` while a transaction of several messages is arriving.
/// - A fault leaves no last scene to look at.
/// - A commit's changes are always [`Change::Everything`](super::Change::Everything).
///
/// ```
/// use usot_codec::scene::*;
///
/// assert!(size_of::<CompactReplica<64, 8, 8, 2, 512>>() < 8 << 10);
/// ```
pub struct CompactReplica<
    const RECORDS: usize,
    const TILES: usize,
    const SURFACES: usize,
    const RESOURCES: usize,
    const MESSAGE_LEN: usize,
> {
    intake: Intake<FixedLimits<RECORDS, TILES, SURFACES, RESOURCES>, Fixed<MESSAGE_LEN>, 1>,
}

impl<const R: usize, const T: usize, const S: usize, const N: usize, const M: usize>
    CompactReplica<R, T, S, N, M>
{
    /// A replica with no scene. A limit above the format's does not compile.
    pub const fn new() -> Self {
        const { assert!(M <= frame::MAX_LEN, "a message has at most 1 MiB") };
        Self { intake: Intake::new([Scene::new()], inline::Bytes::EMPTY) }
    }
}

impl<const R: usize, const T: usize, const S: usize, const N: usize, const M: usize> Default
    for CompactReplica<R, T, S, N, M>
{
    fn default() -> Self {
        Self::new()
    }
}

macro_rules! in_common {
    ([$($generics:tt)*], $replica:ty, $storage:ty) => {
        impl<$($generics)*> $replica {
            /// The scene, unless there is none yet or it is withheld.
            pub fn scene(&self) -> Option<&Scene<$storage>> {
                self.intake.scene()
            }

            /// The revision of that scene, if it came over the current connection.
            pub fn revision(&self) -> Option<Revision> {
                self.intake.revision()
            }

            /// What has become of the input so far.
            pub const fn stats(&self) -> &ReplicaStats {
                self.intake.stats()
            }

            /// How many bytes of input are neither delivered nor discarded yet.
            pub const fn held(&self) -> usize {
                self.intake.held()
            }

            /// Withholds the scene and asks for a snapshot, because the transport knows that it has lost
            /// bytes. Poll for all that came before the loss first.
            pub fn invalidate(&mut self) {
                self.intake.invalidate();
            }

            /// Asks for a snapshot, unless a request is still waiting to be drained.
            pub fn request_snapshot(&mut self) {
                self.intake.request_snapshot();
            }

            /// The next event or fault among the bytes held. `None` asks for more input.
            pub fn poll(&mut self) -> Option<Result<Event<'_, $storage>, Fault>> {
                self.decode(&mut &[][..])
            }

            /// The next event or fault, taking bytes off the front of `input` as needed. `None` means that
            /// all of `input` has been taken.
            pub fn decode(
                &mut self,
                input: &mut &[u8],
            ) -> Option<Result<Event<'_, $storage>, Fault>> {
                self.intake.decode(input)
            }
        }

        impl<$($generics)*> Fill for $replica {
            fn space(&mut self) -> &mut [u8] {
                self.intake.space()
            }

            fn filled(&mut self, len: usize) {
                self.intake.filled(len);
            }

            fn finish(&mut self) {
                self.intake.finish();
            }
        }

        /// Requests for a snapshot.
        impl<$($generics)*> Drain for $replica {
            fn pending(&mut self) -> &[u8] {
                self.intake.pending()
            }

            fn drained(&mut self, len: usize) {
                self.intake.drained(len);
            }
        }

        impl<$($generics)*> fmt::Debug for $replica {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct("Replica")
                    .field("scene", &self.scene())
                    .field("stats", self.stats())
                    .finish_non_exhaustive()
            }
        }
    };
}

in_common!([S: SceneStorage, B: Storage], Replica<S, B>, S);
in_common!(
    [const R: usize, const T: usize, const S: usize, const N: usize, const M: usize],
    CompactReplica<R, T, S, N, M>,
    FixedLimits<R, T, S, N>
);
