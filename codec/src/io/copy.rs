//! Copies that suit bare metal, where `memcpy` spends longer preparing for a record than copying
//! it, and `memmove` takes 1.3 KiB of flash.

use core::cell::Cell;
use core::hint::black_box;

use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::arith::IS_SMALL_CORE;

/// Copies `from` to `to`, which must be as long. If it is not, its content is unspecified.
#[inline(always)]
pub(crate) fn copy(to: &mut [u8], from: &[u8]) {
    if cfg!(target_os = "none") {
        copy_by_words(to, from);
    } else if to.len() == from.len() {
        to.copy_from_slice(from);
    }
}

/// [`copy`] for a few bytes, in the least flash.
#[inline(always)]
pub(crate) fn copy_bytes(to: &mut [u8], from: &[u8]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = *from;
        stay_a_loop();
    }
}

/// Makes every byte zero. On bare metal `memclr` takes 158 bytes of flash for each alignment.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(crate) fn clear(bytes: &mut [u8]) {
    for byte in bytes {
        *byte = 0;
        if cfg!(target_os = "none") {
            stay_a_loop();
        }
    }
}

/// [`copy`], out of line on bare metal. `to` may be longer.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(crate) fn copy_apart(to: &mut [u8], from: &[u8]) {
    if let Some(to) = to.get_mut(..from.len()) {
        copy(to, from);
    }
}

/// [`copy_apart`], and faster for four or eight words. That is what buffers of 16, 32 or
/// 64 bytes cut a record into.
#[inline(always)]
pub(crate) fn copy_blocks(to: &mut [u8], from: &[u8]) {
    if !(cfg!(target_os = "none") && (copy_as::<4>(to, from) || copy_as::<8>(to, from))) {
        copy_apart(to, from);
    }
}

/// Says whether `from` was `WORDS` aligned words, and `to` took them.
#[inline(always)]
fn copy_as<const WORDS: usize>(to: &mut [u8], from: &[u8]) -> bool {
    let Ok(from) = <[u32; WORDS]>::ref_from_bytes(from) else { return false };
    <[u32; WORDS]>::mut_from_prefix(to).map(|(to, _)| assign(to, from)).is_ok()
}

/// As arguments the two cannot overlap, so this is no `memmove`.
#[inline]
fn assign<T: Copy>(to: &mut T, from: &T) {
    *to = *from;
}

#[repr(align(4))]
pub(crate) struct Aligned<T>(pub(crate) T);

/// A copy that lies on a word. A small core takes ten instructions to read one that may not.
#[inline(always)]
pub(crate) fn aligned<T: FromBytes + IntoBytes + Immutable + Copy>(value: &T) -> Aligned<T> {
    if !IS_SMALL_CORE {
        return Aligned(*value);
    }
    let mut aligned = Aligned(T::new_zeroed());
    copy_apart(aligned.0.as_mut_bytes(), value.as_bytes());
    aligned
}

/// Moves all but the first `by` bytes to the front.
#[inline(never)]
pub(super) fn shift_down(bytes: &mut [u8], by: usize) {
    if cfg!(target_os = "none") {
        shift_by_bytes(bytes, by);
    } else if by <= bytes.len() {
        bytes.copy_within(by.., 0);
    }
}

fn shift_by_bytes(bytes: &mut [u8], by: usize) {
    let bytes = Cell::from_mut(bytes).as_slice_of_cells();
    for (to, from) in bytes.iter().zip(bytes.get(by..).unwrap_or_default()) {
        to.set(from.get());
        stay_a_loop();
    }
}

#[inline(always)]
fn copy_by_words(to: &mut [u8], from: &[u8]) {
    let Some(to) = to.get_mut(..from.len()) else { return };
    let done = match copy_units::<u32>(to, from) {
        0 => copy_units::<[u8; 4]>(to, from),
        done => done,
    };
    if let (Some(to), Some(from)) = (to.get_mut(done..), from.get(done..)) {
        copy_units::<u8>(to, from);
    }
}

/// Gives how many bytes it copied, which is 0 unless both sides are aligned for `T`.
#[inline(always)]
fn copy_units<T: Copy + FromBytes + IntoBytes + Immutable>(to: &mut [u8], from: &[u8]) -> usize {
    let (Ok((to, _)), Ok((from, _))) = (<[T]>::mut_from_prefix(to), <[T]>::ref_from_prefix(from))
    else {
        return 0;
    };
    for (to, from) in to.iter_mut().zip(from) {
        *to = *from;
        stay_a_loop();
    }
    size_of_val(from)
}

/// Keeps the compiler from turning a loop back into the library call. It takes no instruction.
#[inline(always)]
fn stay_a_loop() {
    black_box(());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shifts_by_any_distance() {
        for by in 0..=8 {
            let mut bytes = *b"abcdefgh";
            shift_by_bytes(&mut bytes, by);
            assert_eq!(bytes[..8 - by], b"abcdefgh"[by..]);
        }
    }

    #[test]
    fn copies_any_length_between_any_alignments() {
        let from: [u8; 24] = core::array::from_fn(|n| n as u8 + 1);
        for (source, target) in (0..4).flat_map(|source| (0..4).map(move |target| (source, target)))
        {
            for len in 0..20 {
                let (mut to, mut expected) = ([0; 24], [0; 24]);
                copy_by_words(&mut to[target..][..len], &from[source..][..len]);
                expected[target..][..len].copy_from_slice(&from[source..][..len]);
                assert_eq!(to, expected);
            }
        }
    }
}
