use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::anyhow;
use usot_std::key;

use crate::output::stdout;
use crate::report::note;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("file").required(true))]
pub(crate) struct Args {
    /// The new key's file, which only its owner can read. One that exists is never replaced
    #[arg(short, long, value_name = "FILE", group = "file")]
    output: Option<PathBuf>,
    /// Make no key, and print this one
    #[arg(long, value_name = "FILE", group = "file", requires = "print")]
    key: Option<PathBuf>,
    /// Print the key for a firmware's source, which is then as secret as the key
    #[arg(long, value_name = "LANGUAGE")]
    print: Option<Language>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    C,
    Rust,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let key = args.key.as_deref().map_or_else(|| Ok(key::generate()), key::read)?;
    if let Some(path) = &args.output {
        key::write(path, &key).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => {
                anyhow!("{} exists, and devices may depend on it: remove it first", path.display())
            }
            _ => anyhow!("cannot write {}: {error}", path.display()),
        })?;
        note(format_args!("wrote a new key to {}", path.display()));
    }
    let bytes = key.expose().map(|byte| format!("{byte:#04x}")).join(", ");
    let mut out = stdout();
    match args.print {
        Some(Language::C) => {
            writeln!(out, "static const uint8_t key[USOT_KEY_BYTES] = {{{bytes}}};")?
        }
        Some(Language::Rust) => writeln!(out, "const KEY: Key = Key::new([{bytes}]);")?,
        None => {}
    }
    Ok(out.flush()?)
}
