//! Where a type keeps the tables whose size follows a limit.
//!
//! Every such type takes a [`Storage`] as its parameter and has one implementation for all three:
//!
//! | Storage | Limit set | Built with | Suits |
//! | --- | --- | --- | --- |
//! | [`Fixed<N>`] | in the type | `const fn new()` | a `static`, which lands in `.bss` |
//! | [`Borrowed`] | at run time | `new_in(Borrowed::new(bytes), n)` | an arena, external RAM |
//! | `usot_alloc::storage::Heap` | at run time | `new_in(Heap, n)` | a host |
//!
//! Only [`Fixed`] holds its tables inline, so only it can overflow a stack when it is moved.
//!
//! ```
//! use usot_codec::storage::Borrowed;
//! use usot_codec::stream::{FixedTracker, Tracker, tracker_bytes};
//!
//! let inline = FixedTracker::<64>::new();
//!
//! let mut memory = [0; tracker_bytes(64)];
//! let borrowed = Tracker::new_in(Borrowed::new(&mut memory), 64)?;
//! assert_eq!(inline.capacity(), borrowed.capacity());
//! # Ok::<(), usot_codec::storage::StorageError>(())
//! ```

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::error::{Error, Limit};

/// A family of tables. See the [module](self) for the three that exist.
pub trait Storage {
    /// One `T` for each unit of capacity.
    type Table<T: Slot>: AsRef<[T]> + AsMut<[T]>;
    /// `EACH` bytes for each unit of capacity, and `EXTRA` more.
    type Bytes<const EACH: usize, const EXTRA: usize>: AsRef<[u8]> + AsMut<[u8]>;
}

/// A [`Storage`] whose capacity is chosen at run time.
pub trait Reserve: Storage {
    /// Sets aside a table of `capacity` empty slots.
    fn table<T: Slot>(&mut self, capacity: usize) -> Result<Self::Table<T>, StorageError>;

    /// Sets aside `capacity * EACH + EXTRA` zero bytes.
    fn bytes<const EACH: usize, const EXTRA: usize>(
        &mut self,
        capacity: usize,
    ) -> Result<Self::Bytes<EACH, EXTRA>, StorageError>;
}

/// An element of a table. Only this crate implements it.
pub trait Slot: sealed::Plain {
    /// The slot whose bytes are all zero.
    const EMPTY: Self;
}

mod sealed {
    use super::{FromBytes, Immutable, IntoBytes, KnownLayout};

    pub trait Plain: Copy + FromBytes + IntoBytes + KnownLayout + Immutable + 'static {}
}
pub(crate) use sealed::Plain;

/// Makes a plain-old-data type a [`Slot`].
macro_rules! slot {
    ($($slot:ty),+) => {$(
        impl $crate::storage::Plain for $slot {}
        impl $crate::storage::Slot for $slot {
            const EMPTY: Self = zerocopy::transmute!([0u8; size_of::<$slot>()]);
        }
    )+};
}
pub(crate) use slot;

slot!(u8);

impl<T: Slot, const N: usize> Plain for [T; N] {}
impl<T: Slot, const N: usize> Slot for [T; N] {
    const EMPTY: Self = [T::EMPTY; N];
}

/// Why tables could not be set aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum StorageError {
    /// The format has no use for that much.
    #[error("the capacity is above the format's limit of {limit}")]
    AboveLimit {
        /// The highest capacity allowed.
        limit: usize,
    },
    /// The borrowed slice is too short, or the heap is full. Each type has a `const fn` that gives
    /// the length needed.
    #[error("there is too little memory for this capacity")]
    TooSmall,
}

impl From<StorageError> for Error {
    fn from(error: StorageError) -> Self {
        match error {
            StorageError::AboveLimit { .. } => {
                Self::InvalidArgument("the capacity is above the limit")
            }
            StorageError::TooSmall => Self::LimitReached(Limit::Memory),
        }
    }
}

pub(crate) const fn check_capacity(capacity: usize, limit: usize) -> Result<(), StorageError> {
    if capacity > limit {
        return Err(StorageError::AboveLimit { limit });
    }
    Ok(())
}

/// Tables held inline, with a capacity of `N`.
#[derive(Clone, Copy, Debug)]
pub struct Fixed<const N: usize>;

impl<const N: usize> Storage for Fixed<N> {
    type Table<T: Slot> = [T; N];
    type Bytes<const EACH: usize, const EXTRA: usize> = inline::Bytes<N, EACH, EXTRA>;
}

pub(crate) mod inline {
    use super::{FromBytes, Immutable, IntoBytes};

    /// `[u8; N * EACH + EXTRA]`, which stable Rust cannot spell. It is aligned so that small
    /// processors copy it by words.
    #[derive(Debug)]
    #[repr(align(8))]
    pub struct Bytes<const N: usize, const EACH: usize, const EXTRA: usize>(Parts<N, EACH, EXTRA>);

    #[derive(Debug, FromBytes, IntoBytes, Immutable)]
    #[repr(C)]
    struct Parts<const N: usize, const EACH: usize, const EXTRA: usize>(
        [[u8; EACH]; N],
        [u8; EXTRA],
    );

    impl<const N: usize, const EACH: usize, const EXTRA: usize> Bytes<N, EACH, EXTRA> {
        pub(crate) const EMPTY: Self = Self(Parts([[0; EACH]; N], [0; EXTRA]));
    }

    impl<const N: usize, const EACH: usize, const EXTRA: usize> AsRef<[u8]> for Bytes<N, EACH, EXTRA> {
        fn as_ref(&self) -> &[u8] {
            self.0.as_bytes()
        }
    }

    impl<const N: usize, const EACH: usize, const EXTRA: usize> AsMut<[u8]> for Bytes<N, EACH, EXTRA> {
        fn as_mut(&mut self) -> &mut [u8] {
            self.0.as_mut_bytes()
        }
    }
}

/// Tables cut from a slice that the caller owns. The slice may have any alignment and content.
#[derive(Debug)]
pub struct Borrowed<'a> {
    free: &'a mut [u8],
}

impl<'a> Borrowed<'a> {
    /// Lends `memory` to one type.
    pub const fn new(memory: &'a mut [u8]) -> Self {
        Self { free: memory }
    }
}

/// The most that [`Borrowed`] takes for a table, padding included.
pub(crate) const fn table_bytes<T>(capacity: usize) -> usize {
    capacity * size_of::<T>() + align_of::<T>() - 1
}

impl<'a> Storage for Borrowed<'a> {
    type Table<T: Slot> = &'a mut [T];
    type Bytes<const EACH: usize, const EXTRA: usize> = &'a mut [u8];
}

impl<'a> Reserve for Borrowed<'a> {
    fn table<T: Slot>(&mut self, capacity: usize) -> Result<&'a mut [T], StorageError> {
        let free = core::mem::take(&mut self.free);
        let padding = free.as_ptr().addr().wrapping_neg() % align_of::<T>();
        let aligned = free.get_mut(padding..).ok_or(StorageError::TooSmall)?;
        let (table, rest) = <[T]>::mut_from_prefix_with_elems(aligned, capacity)
            .map_err(|_| StorageError::TooSmall)?;
        self.free = rest;
        // Counted, since `fill` finds its length by a division, which a Cortex-M0 has to link.
        table.iter_mut().zip(0..capacity).for_each(|(slot, _)| *slot = T::EMPTY);
        Ok(table)
    }

    fn bytes<const EACH: usize, const EXTRA: usize>(
        &mut self,
        capacity: usize,
    ) -> Result<&'a mut [u8], StorageError> {
        self.table(capacity.saturating_mul(EACH).saturating_add(EXTRA))
    }
}
