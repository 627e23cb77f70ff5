//! Arithmetic that the smallest processors have no instruction for, and for which the compiler's
//! routines take three times as long. The results are the same on every target.
//!
//! No table here has 16 or 32 bytes. All such constants share a section, which C would link whole.

/// A Cortex-M0 or a small RISC-V: it counts no leading zeros, and reads no word at an odd address.
/// Stable Rust cannot ask for those, but such cores have no atomics either.
pub(crate) const IS_SMALL_CORE: bool = cfg!(not(target_has_atomic = "32"));

/// Whether `f32` is done by the processor.
pub(crate) const HAS_FLOATS: bool = cfg!(any(not(target_os = "none"), target_abi = "eabihf"));

/// Without vector registers, a filter in lanes is slower than the rule, and only costs flash.
pub(crate) const HAS_VECTORS: bool =
    cfg!(any(target_feature = "sse2", target_feature = "neon", target_feature = "simd128"));

/// A bijection that spreads each bit over all.
#[inline(never)]
pub(crate) const fn mix(number: u32) -> u32 {
    let number = (number ^ number >> 16).wrapping_mul(0x7FEB_352D);
    let number = (number ^ number >> 15).wrapping_mul(0x846C_A68B);
    number ^ number >> 16
}

/// `n / 1000`, exactly. A routine for division takes 400 bytes on a Cortex-M0.
#[inline(never)]
pub(crate) const fn thousandth(n: u32) -> u32 {
    ((n as u64 * (1u64 << 38).div_ceil(1000)) >> 38) as u32
}

/// How many bits `n` needs.
#[cfg_attr(target_has_atomic = "32", inline(always))]
#[cfg_attr(not(target_has_atomic = "32"), inline(never))]
pub(crate) const fn bit_len(n: u32) -> u32 {
    bit_len_inline(n)
}

#[inline(always)]
pub(crate) const fn bit_len_inline(n: u32) -> u32 {
    if IS_SMALL_CORE { bit_len_by_table(n) } else { u32::BITS - n.leading_zeros() }
}

#[inline(always)]
const fn bit_len_by_table(mut n: u32) -> u32 {
    static LENS: [u8; 17] = [0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4, 5];
    let mut len = 0;
    while n >= 16 {
        (n, len) = (n >> 4, len + 4);
    }
    len + LENS[n as usize] as u32
}

/// Of `n`, which must not be 0.
#[inline(always)]
pub(crate) const fn few_trailing_zeros(mut n: u32) -> u32 {
    if !IS_SMALL_CORE {
        return n.trailing_zeros();
    }
    let mut zeros = 0;
    while n & 1 == 0 {
        (n, zeros) = (n >> 1, zeros + 1);
    }
    zeros
}

/// `n`, which must not be 0, shifted up until its top bit is set, and how many leading zeros it had. It is fastest for few.
#[inline(always)]
pub(crate) const fn normalise_word(n: u32) -> (u32, u32) {
    if IS_SMALL_CORE {
        normalise_by_table(n)
    } else {
        (n.wrapping_shl(n.leading_zeros()), n.leading_zeros())
    }
}

#[inline(always)]
const fn normalise_by_table(mut n: u32) -> (u32, u32) {
    static ZEROS: [u8; 33] = {
        let (mut zeros, mut top) = ([0; 33], 1);
        while top < 32 {
            (zeros[top], top) = ((top as u8).leading_zeros() as u8 - 3, top + 1);
        }
        zeros
    };
    let mut zeros = 0;
    while n >> 27 == 0 {
        (n, zeros) = (n << 5, zeros + 5);
    }
    let more = ZEROS[(n >> 27) as usize] as u32;
    (n.wrapping_shl(more), zeros + more)
}

/// `n` shifted up until its top bit is set, and how many bits it had.
#[cfg_attr(target_has_atomic = "32", inline(always))]
pub(crate) const fn normalise(n: u64) -> (u64, u32) {
    if size_of::<usize>() == size_of::<u64>() {
        return (n.wrapping_shl(n.leading_zeros()), u64::BITS - n.leading_zeros());
    }
    normalise_by_halves(n)
}

#[inline(always)]
const fn normalise_by_halves(n: u64) -> (u64, u32) {
    let (high, low, len) = match (n >> 32) as u32 {
        0 if n == 0 => return (0, 0),
        0 => (n as u32, 0, 32),
        high => (high, n as u32, 64),
    };
    let (high, up) = normalise_word(high);
    (join(high | (low >> 1).wrapping_shr(31 - up), low.wrapping_shl(up)), len - up)
}

#[inline(always)]
pub(crate) const fn join(high: u32, low: u32) -> u64 {
    (high as u64) << 32 | low as u64
}

/// `n << by`, for `by` from 1 to 31.
#[inline(always)]
pub(crate) const fn shift_up(n: i64, by: u32) -> i64 {
    if IS_SMALL_CORE { up_by_halves(n, by) } else { n << (by % 32) }
}

#[inline(always)]
const fn up_by_halves(n: i64, by: u32) -> i64 {
    let (high, low) = ((n >> 32) as u32, n as u32);
    join(high.wrapping_shl(by) | low.wrapping_shr(32 - by), low.wrapping_shl(by)) as i64
}

/// `n >> by`, for `by` from 1 to 31.
#[inline(always)]
pub(crate) const fn shift_down(n: i64, by: u32) -> i64 {
    if IS_SMALL_CORE { down_by_halves(n, by) } else { n >> (by % 32) }
}

#[inline(always)]
const fn down_by_halves(n: i64, by: u32) -> i64 {
    let (high, low) = ((n >> 32) as i32, n as u32);
    join(high.wrapping_shr(by) as u32, low.wrapping_shr(by) | (high as u32).wrapping_shl(32 - by))
        as i64
}

/// `a * b / 2^32`, up to 2 too low.
#[inline(always)]
pub(crate) const fn rough_product(a: u32, b: u32) -> u32 {
    let (a1, a0, b1, b0) = (a >> 16, a & 0xFFFF, b >> 16, b & 0xFFFF);
    a1 * b1 + ((a1 * b0) >> 16) + ((a0 * b1) >> 16)
}

/// `a * b / 2^32`, rounded down.
#[inline(always)]
pub(crate) const fn product(a: i32, b: i32) -> i32 {
    if IS_SMALL_CORE { product_by_halves(a, b) } else { ((a as i64 * b as i64) >> 32) as i32 }
}

#[inline(never)]
const fn product_by_halves(a: i32, b: i32) -> i32 {
    let (a1, a0, b1, b0) = (a >> 16, a & 0xFFFF, b >> 16, b & 0xFFFF);
    let first = a1 * b0 + ((a0 as u32 * b0 as u32) >> 16) as i32;
    let second = a0 * b1 + (first & 0xFFFF);
    a1 * b1 + (first >> 16) + (second >> 16)
}

/// `work` for each of an array's items. Firmware is built for size, where `map` stays a loop.
macro_rules! each {
    (|$n:ident in 2| $work:expr) => { each!(@ $n, $work, 0 1) };
    (|$n:ident in 3| $work:expr) => { each!(@ $n, $work, 0 1 2) };
    (|$n:ident in 4| $work:expr) => { each!(@ $n, $work, 0 1 2 3) };
    (|$n:ident in 5| $work:expr) => { each!(@ $n, $work, 0 1 2 3 4) };
    (|$n:ident in 6| $work:expr) => { each!(@ $n, $work, 0 1 2 3 4 5) };
    (|$n:ident in 7| $work:expr) => { each!(@ $n, $work, 0 1 2 3 4 5 6) };
    (@ $n:ident, $work:expr, $($item:literal)+) => {
        [$({
            let $n: usize = $item;
            $work
        }),+]
    };
}
pub(crate) use each;

/// The same for long work, which gives nothing: a device has no flash for six copies of it.
macro_rules! each_or_loop {
    (|$n:ident in 6| $work:expr) => {
        if cfg!(target_os = "none") {
            for $n in 0..6 {
                $work;
            }
        } else {
            $crate::arith::each!(|$n in 6| $work);
        }
    };
}
pub(crate) use each_or_loop;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ways_of_a_small_core_give_what_the_instructions_do() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let wide = rng.u64(..).unbounded_shr(rng.u32(..=64));
            let edge = rng.choice([0, -1, i32::MIN, i32::MAX, wide as i32, rng.clone().i32(..)]);
            let (a, b) = (edge.unwrap(), rng.i32(..) >> rng.u32(..32));
            assert_eq!(bit_len_by_table(b as u32), 32 - b.leading_zeros());
            assert_eq!(normalise_by_table((b as u32).max(1)), normalise_word((b as u32).max(1)));
            assert_eq!(normalise_by_halves(wide), normalise(wide));
            assert_eq!(thousandth(a as u32), a as u32 / 1000);
            assert_eq!(product_by_halves(a, b), product(a, b));
            assert_eq!(product_by_halves(a, a), product(a, a));
            let (long, by) = (rng.i64(..), rng.u32(1..32));
            assert_eq!(
                (up_by_halves(long, by), down_by_halves(long, by)),
                (long << by, long >> by)
            );
            let exact = ((u64::from(a as u32) * u64::from(b as u32)) >> 32) as u32;
            assert!(exact - rough_product(a as u32, b as u32) <= 2);
        }
    }
}
