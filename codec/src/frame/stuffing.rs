//! COBS in place, for a body of at most 254 bytes behind one spare. The `cobs` crate serves any
//! length a byte at a time, in three times the instructions; a test holds this to it.

use zerocopy::FromBytes;

use crate::arith::{IS_SMALL_CORE, each};
use crate::io::{copy, len_to};

/// Copies up to the first zero or the end of either, and says how many bytes that was.
#[inline(never)]
pub(super) fn copy_to_zero(to: &mut [u8], from: &[u8]) -> usize {
    let len = to.len().min(from.len());
    let (to, from) = (&mut to[..len], &from[..len]);
    if IS_SMALL_CORE {
        return copy_bytes_to_zero(to, from);
    }
    let len = len_to(0, from).min(len);
    copy(&mut to[..len], &from[..len]);
    len
}

#[inline(always)]
fn copy_bytes_to_zero(to: &mut [u8], from: &[u8]) -> usize {
    let mut len = 0;
    for (to, from) in to.as_chunks_mut::<4>().0.iter_mut().zip(from.as_chunks::<4>().0) {
        each!(|n in 4| match from[n] {
            0 => return len + n,
            byte => to[n] = byte,
        });
        len += 4;
    }
    while let (Some(to), Some(&byte @ 1..)) = (to.get_mut(len), from.get(len)) {
        (*to, len) = (byte, len + 1);
    }
    len
}

/// The bytes from the first zero on.
#[inline(always)]
pub(super) fn from_zero(bytes: &[u8]) -> &[u8] {
    match IS_SMALL_CORE {
        true => from_zero_by_aligned_words(bytes),
        false => bytes.get(len_to(0, bytes)..).unwrap_or_default(),
    }
}

#[inline(never)]
fn from_zero_by_aligned_words(mut rest: &[u8]) -> &[u8] {
    const ONES: u32 = u32::MAX / 0xFF;
    let zeros = |word: u32| word.wrapping_sub(ONES) & !word;
    loop {
        if let Ok((pairs, _)) = <[[u32; 2]]>::ref_from_prefix(rest) {
            let is_clean = |[a, b]: &&[u32; 2]| (zeros(*a) | zeros(*b)) & ONES << 7 == 0;
            let clean = pairs.iter().take_while(is_clean).count() * size_of::<[u32; 2]>();
            let Some(after) = rest.get(clean..) else { return rest };
            rest = after;
        }
        let [1..=u8::MAX, after @ ..] = rest else { return rest };
        rest = after;
    }
}

/// Makes the spare, and each zero, the distance to the next zero or the end.
#[cfg_attr(not(target_os = "none"), inline)]
pub(super) fn stuff(mut bytes: &mut [u8]) {
    while let Some((distance, rest)) = bytes.split_first_mut() {
        let len = len_to(0, rest);
        *distance = (len + 1) as u8;
        bytes = rest.get_mut(len..).unwrap_or_default();
    }
}

/// The inverse, from the distance that is `at`. Gives where the distances end, which for a whole frame
/// is where it does.
pub(super) fn unstuff(bytes: &mut [u8], mut at: usize) -> usize {
    while let Some(distance @ 1..) = bytes.get_mut(at) {
        at += usize::from(core::mem::take(distance));
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_cobs_crate_on_sound_and_damaged_bytes() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let (mut body, mut theirs, most) = ([0; 254], [0; 256], rng.u8(1..));
            let ours = &mut body[..rng.usize(2..=254)];
            ours.fill_with(|| rng.u8(..=most));
            let len = ours.iter().position(|&byte| byte == 0).unwrap_or(ours.len());
            assert_eq!(from_zero_by_aligned_words(&ours[1..]), from_zero(&ours[1..]));
            for copy_with in [copy_to_zero, copy_bytes_to_zero] {
                assert_eq!(copy_with(&mut theirs[..ours.len()], ours), len);
                assert_eq!(theirs[..len], ours[..len]);
                theirs.fill(0);
            }

            let len = cobs::encode(&ours[1..], &mut theirs);
            stuff(ours);
            assert_eq!(*ours, theirs[..len]);
            ours[rng.usize(..len)] = rng.u8(1..);
            theirs[..len].copy_from_slice(ours);
            let decoded = cobs::decode_in_place(&mut theirs[..len]).ok().map(|len| &theirs[..len]);
            assert_eq!((unstuff(ours, 0) == len).then_some(&ours[1..]), decoded);
        }
    }
}
