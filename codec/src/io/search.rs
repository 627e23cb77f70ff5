//! Finding a byte, a word at a time where the processor can.

use crate::arith::{IS_SMALL_CORE, each};

/// How many bytes come before the first that is `wanted`, or all.
#[inline]
pub(crate) fn len_to(wanted: u8, bytes: &[u8]) -> usize {
    if IS_SMALL_CORE { by_bytes(wanted, bytes) } else { by_words(wanted, bytes) }
}

#[inline(always)]
fn by_words(wanted: u8, bytes: &[u8]) -> usize {
    const WORD: usize = size_of::<usize>();
    const ONES: usize = usize::MAX / 0xFF;
    let (words, rest) = bytes.as_chunks::<WORD>();
    for (n, word) in words.iter().enumerate() {
        let word = usize::from_le_bytes(*word) ^ (ONES * usize::from(wanted));
        let zeros = word.wrapping_sub(ONES) & !word & ONES << 7;
        if zeros != 0 {
            return n * WORD + zeros.trailing_zeros() as usize / 8;
        }
    }
    words.len() * WORD + rest.iter().take_while(|&&byte| byte != wanted).count()
}

#[inline(never)]
fn by_bytes(wanted: u8, bytes: &[u8]) -> usize {
    let mut len = 0;
    for four in bytes.as_chunks::<4>().0 {
        each!(|n in 4| if four[n] == wanted {
            return len + n;
        });
        len += 4;
    }
    while bytes.get(len).is_some_and(|&byte| byte != wanted) {
        len += 1;
    }
    len
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_first_at_any_place() {
        let bytes = *b"\x01\x81\x80\xFF\x7F\x01\x02\xFEUSOT\x00\x01\x00more";
        for (wanted, len) in (0..=u8::MAX).flat_map(|it| (0..=19).map(move |len| (it, len))) {
            let expected = bytes[..len].iter().position(|&byte| byte == wanted).unwrap_or(len);
            assert_eq!([by_words, by_bytes].map(|find| find(wanted, &bytes[..len])), [expected; 2]);
        }
    }
}
