//! Names the linker's scripts. `usot-board` supplies the memory map.

fn main() {
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tdefmt.x");
    println!("cargo::rustc-env=DEFMT_LOG=info");
}
