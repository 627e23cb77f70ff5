//! Prints the header of the crate `usot-c`. Run it from the root of the repository.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let config = cbindgen::Config::from_file("codec/c/cbindgen.toml")?;
    let builder = cbindgen::Builder::new().with_config(config).with_src("codec/c/src/lib.rs");
    let mut header = Vec::new();
    builder.generate()?.write(&mut header);
    // cbindgen has no setting for a prefix other than the type's name.
    print!("{}", String::from_utf8(header)?.replace("USOT_RESULT_", "USOT_"));
    Ok(())
}
