//! From C's pointers to references, and back.

use core::ffi::{CStr, c_char};
use core::mem::MaybeUninit;

use usot_codec::frame::Key;
use usot_codec::io::Drain;

use crate::result::Outcome;

/// Where a result goes.
pub(crate) fn output<T>(
    place: Option<&mut MaybeUninit<T>>,
) -> Result<&mut MaybeUninit<T>, Outcome> {
    place.ok_or(Outcome::ErrorNull)
}

/// No items need no pointer.
pub(crate) unsafe fn items<'a, T>(first: *const T, len: usize) -> Result<&'a [T], Outcome> {
    match (len, first.is_null()) {
        (0, _) => Ok(&[]),
        (_, true) => Err(Outcome::ErrorNull),
        // SAFETY: the caller says that there are so many.
        _ => Ok(unsafe { core::slice::from_raw_parts(first, len) }),
    }
}

pub(crate) unsafe fn name<'a>(text: *const c_char) -> Result<&'a str, Outcome> {
    if text.is_null() {
        return Err(Outcome::ErrorNull);
    }
    // SAFETY: the caller says that it is a C string.
    let bytes = unsafe { CStr::from_ptr(text) }.to_bytes();
    // SAFETY: they have just been checked.
    is_utf8(bytes).then(|| unsafe { str::from_utf8_unchecked(bytes) }).ok_or(Outcome::ErrorName)
}

/// `str::from_utf8` takes 500 bytes more of flash, which a program in Rust does not pay.
fn is_utf8(bytes: &[u8]) -> bool {
    let (mut owed, mut least, mut point) = (0, 0, 0);
    for byte in bytes.iter().map(|&byte| u32::from(byte)) {
        (owed, least, point) = match (owed, byte) {
            (0, ..0x80) => continue,
            (0, 0xC0..0xE0) => (1, 0x80, byte - 0xC0),
            (0, 0xE0..0xF0) => (2, 0x800, byte - 0xE0),
            (0, 0xF0..) => (3, 0x1_0000, byte - 0xF0),
            (1.., 0x80..0xC0) => (owed - 1u8, least, point << 6 | (byte - 0x80)),
            _ => return false,
        };
        if owed == 0 && (point < least || char::from_u32(point).is_none()) {
            return false;
        }
    }
    owed == 0
}

pub(crate) unsafe fn key(bytes: *const u8) -> Result<Key, Outcome> {
    // SAFETY: the caller says that there are so many.
    unsafe { bytes.cast::<[u8; Key::LEN]>().as_ref() }
        .map(|&it| Key::new(it))
        .ok_or(Outcome::ErrorNull)
}

/// Moves what is pending to `buffer`, whole or not at all.
pub(crate) unsafe fn take_frame(
    source: &mut impl Drain,
    buffer: *mut u8,
    capacity: usize,
    len: Option<&mut MaybeUninit<usize>>,
) -> Result<(), Outcome> {
    let len = output(len)?;
    if buffer.is_null() {
        return Err(Outcome::ErrorNull);
    }
    let frame = source.pending();
    if frame.is_empty() {
        return Err(Outcome::Empty);
    } else if frame.len() > capacity {
        return Err(Outcome::ErrorBuffer);
    }
    // SAFETY: the caller says that `buffer` has that capacity.
    unsafe { buffer.copy_from_nonoverlapping(frame.as_ptr(), frame.len()) };
    let len = *len.write(frame.len());
    source.drained(len);
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn utf8_is_what_core_takes_for_it() {
        let edges =
            b"\0\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0\xC1\xC2\xDF\xE0\xED\xEF\xF0\xF4\xF5\xF8\xFF";
        for n in 0..edges.len().pow(4) {
            let bytes = [0, 1, 2, 3].map(|place| edges[n / edges.len().pow(place) % edges.len()]);
            assert_eq!(super::is_utf8(&bytes), str::from_utf8(&bytes).is_ok(), "{bytes:x?}");
        }
    }
}
