//! Names the linker's script. `usot-board` supplies the memory map.

fn main() {
    println!("cargo::rustc-link-arg=-Tlink.x");
}
