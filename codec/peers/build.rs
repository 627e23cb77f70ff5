//! For a device, compiles `src/mavlink.c` against the headers that `run` has generated.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=src/mavlink.c");
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "none") {
        let headers = env::var("MAVLINK_HEADERS").expect("`run` says where the headers are");
        let mut build = cc::Build::new();
        build.file("src/mavlink.c").flag(format!("-isystem{headers}")).pic(false);
        // Jump tables need a routine of libgcc, which a Rust program does not link.
        build.flag("-fno-jump-tables");
        println!("cargo::rerun-if-env-changed=ENTRANT");
        if env::var("ENTRANT").is_ok_and(|entrant| entrant.starts_with("signed")) {
            build.define("SIGNED", None);
        }
        build.warnings_into_errors(true).compile("mavlink");
        println!("cargo::rustc-link-arg=-Tlink.x");
        // The peers make no promise about panics.
        println!("cargo::rustc-link-arg=--defsym=a_panic_is_reachable=Reset");
    }
}
