//! Gives the linker the board's memory map.

use std::{env, fs, path::PathBuf};

fn main() {
    let board = ["microbit", "mps2_an386"]
        .into_iter()
        .find(|board| env::var_os(format!("CARGO_FEATURE_{}", board.to_uppercase())).is_some())
        .expect("enable the feature of a board");
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let map = format!("{board}.x");
    fs::copy(&map, out.join("memory.x")).unwrap();
    println!("cargo::rerun-if-changed={map}");
    println!("cargo::rustc-link-search={}", out.display());
}
