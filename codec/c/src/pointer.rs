//! From C's pointers to references, and back.

use core::ffi::c_char;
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
    // SAFETY: the caller says that it is a C string, and no byte behind its zero is asked for.
    let bytes = (0..).map(|at| unsafe { text.cast::<u8>().add(at).read() });
    let len = utf8_len(bytes).ok_or(Outcome::ErrorName)?;
    // SAFETY: so many bytes have just been checked.
    Ok(unsafe { str::from_utf8_unchecked(core::slice::from_raw_parts(text.cast(), len)) })
}

/// How many bytes come before the first zero, if they are UTF-8. `strlen` and `str::from_utf8` take
/// 600 bytes more of flash, which a program in Rust does not pay.
fn utf8_len(bytes: impl Iterator<Item = u8>) -> Option<usize> {
    let (mut owed, mut allowed) = (0, (0, 0));
    for (len, byte) in bytes.enumerate() {
        if owed > 0 {
            (allowed.0..=allowed.1).contains(&byte).then_some(())?;
            (owed, allowed) = (owed - 1, (0x80, 0xBF));
        } else if byte == 0 {
            return Some(len);
        } else if byte >= 0x80 {
            (0xC2..=0xF4).contains(&byte).then_some(())?;
            owed = 1 + u32::from(byte >= 0xE0) + u32::from(byte >= 0xF0);
            // These rule out overlong forms, surrogates, and all above U+10FFFF.
            allowed = (0x80, 0xBF);
            allowed.0 += u8::from(byte == 0xE0) * 0x20 + u8::from(byte == 0xF0) * 0x10;
            allowed.1 -= u8::from(byte == 0xED) * 0x20 + u8::from(byte == 0xF4) * 0x30;
        }
    }
    None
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
            b"\0\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0\xC1\xC2\xDF\xE0\xE1\xED\xEF\xF0\xF4\xF5\xF8\xFF";
        for n in 0..edges.len().pow(4) {
            let bytes = [0, 1, 2, 3].map(|place| edges[n / edges.len().pow(place) % edges.len()]);
            let text = bytes.split(|&byte| byte == 0).next().unwrap();
            let ours = super::utf8_len(bytes.into_iter().chain([0]));
            assert_eq!(ours, str::from_utf8(text).map(str::len).ok(), "{bytes:x?}");
        }
    }
}
