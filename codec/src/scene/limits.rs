//! How large a scene may be.

use crate::storage::{Fixed, Reserve, Storage, StorageError, check_capacity};

/// The most records in one tile, and the most surfaces.
pub const MAX_IN_TILE: usize = 256;

/// The capacity of a scene. Every limit is exact: that many fit, and one more is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Limits {
    /// Records, over all tiles.
    pub records: usize,
    /// Tiles that hold anything.
    pub tiles: usize,
    /// Surfaces, over all tiles.
    pub surfaces: usize,
    /// Resource names.
    pub resources: usize,
}

impl Limits {
    /// The format's own limits.
    pub const MAX: Self = Self::new(65_536, 512 * 512, 512 * 512, 16_384);

    /// Limits in the order of the fields.
    pub const fn new(records: usize, tiles: usize, surfaces: usize, resources: usize) -> Self {
        Self { records, tiles, surfaces, resources }
    }

    pub(super) const fn check(self) -> Result<(), StorageError> {
        match (
            check_capacity(self.records, Self::MAX.records),
            check_capacity(self.tiles, Self::MAX.tiles),
            check_capacity(self.surfaces, Self::MAX.surfaces),
            check_capacity(self.resources, Self::MAX.resources),
        ) {
            (Err(error), ..) | (_, Err(error), ..) | (.., Err(error), _) | (.., Err(error)) => {
                Err(error)
            }
            _ => Ok(()),
        }
    }
}

/// A [`Storage`] for each of a scene's four limits: [`FixedLimits`], or any storage whose capacity
/// is chosen at run time.
pub trait SceneStorage {
    /// For [`Limits::records`].
    type Records: Storage;
    /// For [`Limits::tiles`].
    type Tiles: Storage;
    /// For [`Limits::surfaces`].
    type Surfaces: Storage;
    /// For [`Limits::resources`].
    type Resources: Storage;
}

impl<S: Reserve> SceneStorage for S {
    type Records = S;
    type Tiles = S;
    type Surfaces = S;
    type Resources = S;
}

/// Tables held inline, with the limits in the type.
#[derive(Clone, Copy, Debug)]
pub struct FixedLimits<
    const RECORDS: usize,
    const TILES: usize,
    const SURFACES: usize,
    const RESOURCES: usize,
>;

impl<const R: usize, const T: usize, const S: usize, const N: usize> FixedLimits<R, T, S, N> {
    /// The limits as a value. One above [`Limits::MAX`] does not compile.
    pub const LIMITS: Limits = {
        let limits = Limits::new(R, T, S, N);
        assert!(limits.check().is_ok(), "a limit is above that of the scene format");
        limits
    };
}

impl<const R: usize, const T: usize, const S: usize, const N: usize> SceneStorage
    for FixedLimits<R, T, S, N>
{
    type Records = Fixed<R>;
    type Tiles = Fixed<T>;
    type Surfaces = Fixed<S>;
    type Resources = Fixed<N>;
}
