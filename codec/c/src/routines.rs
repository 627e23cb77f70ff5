//! The routines that compiled code calls to copy and clear memory, which stay private to an archive.
//!
//! Rust's own take up to 1.6 KB, on top of those that a C program has already. Each access here is
//! volatile, or the compiler would turn the loop into a call of the routine itself.

/// Copies `len` bytes, by words for as long as that is possible.
#[inline(never)]
unsafe fn copy(to: *mut u8, from: *const u8, len: usize) {
    let mut done = 0;
    // SAFETY: the caller gives `len` bytes at each, and a word is moved only if both are aligned.
    unsafe {
        if (to.addr() | from.addr()).is_multiple_of(4) {
            while len - done >= 4 {
                let word = from.add(done).cast::<u32>().read_volatile();
                to.add(done).cast::<u32>().write_volatile(word);
                done += 4;
            }
        }
        (done..len).for_each(|at| to.add(at).write_volatile(from.add(at).read_volatile()));
    }
}

#[inline(never)]
unsafe fn clear(to: *mut u8, len: usize) {
    let mut done = 0;
    // SAFETY: as above.
    unsafe {
        while to.addr().is_multiple_of(4) && len - done >= 4 {
            to.add(done).cast::<u32>().write_volatile(0);
            done += 4;
        }
        (done..len).for_each(|at| to.add(at).write_volatile(0));
    }
}

/// Arm has a name for each alignment.
#[cfg(target_os = "none")]
macro_rules! export {
    ($routine:ident $arguments:tt: $($name:ident),+) => { $(export!(@ $routine $name $arguments);)+ };
    (@ $routine:ident $name:ident ($($argument:ident: $kind:ty),+)) => {
        #[unsafe(no_mangle)]
        unsafe extern "aapcs" fn $name($($argument: $kind),+) {
            unsafe { $routine($($argument),+) }
        }
    };
}

#[cfg(target_os = "none")]
export!(copy(to: *mut u8, from: *const u8, len: usize): __aeabi_memcpy, __aeabi_memcpy4, __aeabi_memcpy8);
#[cfg(target_os = "none")]
export!(clear(to: *mut u8, len: usize): __aeabi_memclr, __aeabi_memclr4, __aeabi_memclr8);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_touch_exactly_their_bytes_at_every_alignment() {
        let source: [u8; 32] = core::array::from_fn(|n| n as u8 + 1);
        for case in 0..4 * 4 * 20 {
            let (to, from, len) = (case % 4, case / 4 % 4, case / 16);
            let (mut got, mut expected) = ([99; 32], [99; 32]);
            unsafe { copy(got[to..].as_mut_ptr(), source[from..].as_ptr(), len) };
            expected[to..][..len].copy_from_slice(&source[from..][..len]);
            assert_eq!(got, expected);
            unsafe { clear(got[to..].as_mut_ptr(), len) };
            expected[to..][..len].fill(0);
            assert_eq!(got, expected);
        }
    }
}
