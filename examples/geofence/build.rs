//! Gives the linker the micro:bit's memory map.

use std::{env, fs, path::PathBuf};

fn main() {
    let map = "../dongle/firmware/src/board/microbit.x";
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    fs::copy(map, out.join("memory.x")).unwrap();
    println!("cargo::rerun-if-changed={map}");
    println!("cargo::rustc-link-search={}", out.display());
    println!("cargo::rustc-link-arg=-Tlink.x");
}
