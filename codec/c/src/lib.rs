//! `usot.h`: the `Receiver` and the `Sender` of [`usot_codec::pose`], for C.
//!
//! This crate checks pointers and converts values, and has no other logic. Its comments become the
//! header's, whose opening is in `cbindgen.toml`.

#![no_std]
#![expect(unsafe_code, reason = "a C boundary")]
#![expect(clippy::missing_safety_doc, reason = "the header states it once, for every function")]

mod memory;
mod pointer;
pub mod receiver;
pub mod result;
/// cbindgen:ignore
#[cfg(any(test, all(target_arch = "arm", target_os = "none")))]
mod routines;
pub mod sender;
pub mod time;
pub mod value;
pub mod wire;

/// The release that this header belongs to. Link the library of the same release.
pub const USOT_VERSION_MAJOR: u32 = 0;
#[expect(missing_docs)]
pub const USOT_VERSION_MINOR: u32 = 2;
#[expect(missing_docs)]
pub const USOT_VERSION_PATCH: u32 = 0;

/// Only the archives are built this way, and CI checks that no firmware reaches this.
#[cfg(panic = "abort")]
#[panic_handler]
#[inline(never)]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::black_box(b"a panic is reachable");
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use super::*;

    #[test]
    fn the_header_has_the_version_of_the_crate() {
        let version =
            std::format!("{USOT_VERSION_MAJOR}.{USOT_VERSION_MINOR}.{USOT_VERSION_PATCH}");
        assert_eq!(version, env!("CARGO_PKG_VERSION"));
    }
}
