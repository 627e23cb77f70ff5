//! An instance in the caller's array: a seal, the value, and then whatever that borrows.

use core::mem::MaybeUninit;

use crate::result::Outcome;

/// What an array of the header's units is aligned to.
type Unit = u64;

/// A value that the caller's array begins with.
pub(crate) trait Instance: Sized + 'static {
    /// Tells one kind of instance from another. It is odd, so no seal is zero.
    const TAG: usize;
}

#[repr(C)]
pub(crate) struct Sealed<T> {
    seal: usize,
    value: MaybeUninit<T>,
}

impl<T: Instance> Sealed<T> {
    /// It depends on the address, because a copy would still point into the original.
    fn seal_at(place: *const Self) -> Result<usize, Outcome> {
        if place.is_null() {
            Err(Outcome::ErrorNull)
        } else if !place.cast::<Unit>().is_aligned() {
            Err(Outcome::ErrorMemory)
        } else {
            Ok(place.addr() ^ T::TAG)
        }
    }

    /// Clears `size` bytes, and seals them if `make` succeeds with what the value leaves of them.
    #[inline]
    pub(crate) unsafe fn init(
        place: *mut Self,
        size: usize,
        make: impl FnOnce(&'static mut [u8]) -> Result<T, Outcome>,
    ) -> Result<(), Outcome> {
        let seal = Self::seal_at(place)?;
        // SAFETY: the caller gives these bytes over for as long as it uses the instance.
        let mut free = unsafe {
            place.cast::<u8>().write_bytes(0, size);
            core::slice::from_raw_parts_mut(place.cast(), size)
        };
        let room = take::<Self>(&mut free)?;
        room.write(Self { seal, value: MaybeUninit::new(make(free)?) });
        Ok(())
    }

    #[inline(never)]
    pub(crate) unsafe fn open<'a>(place: *const Self) -> Result<&'a T, Outcome> {
        let seal = Self::seal_at(place)?;
        // SAFETY: the array has at least one unit, and only `init` writes this seal.
        unsafe {
            if place.cast::<usize>().read() != seal {
                return Err(Outcome::ErrorUninitialised);
            }
            Ok((*place).value.assume_init_ref())
        }
    }

    pub(crate) unsafe fn open_mut<'a>(place: *mut Self) -> Result<&'a mut T, Outcome> {
        // SAFETY: as above, and the caller makes no other call on it meanwhile.
        unsafe { Self::open(place).map(|_| (*place).value.assume_init_mut()) }
    }
}

/// Cuts room for a `T` from the front of `free`.
#[inline]
pub(crate) fn take<T>(
    free: &mut &'static mut [u8],
) -> Result<&'static mut MaybeUninit<T>, Outcome> {
    let padding = free.as_ptr().addr().wrapping_neg() % align_of::<T>();
    let bytes = take_bytes(free, padding + size_of::<T>())?;
    // SAFETY: past the padding they are aligned and enough, and nothing else has them.
    Ok(unsafe { &mut *bytes.as_mut_ptr().add(padding).cast() })
}

#[inline]
pub(crate) fn take_bytes(
    free: &mut &'static mut [u8],
    len: usize,
) -> Result<&'static mut [u8], Outcome> {
    free.split_off_mut(..len).ok_or(Outcome::ErrorMemory)
}
