//! Usage: `usot-api-lister library RUSTDOC.json`, or `usot-api-lister command PROGRAM`.

mod command;
mod library;

use std::collections::BTreeSet;

type Lines = BTreeSet<String>;
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let lines = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [kind, json] if kind == "library" => library::list(json)?,
        [kind, program] if kind == "command" => command::list(program, &[])?,
        _ => return Err("give 'library RUSTDOC.json' or 'command PROGRAM'".into()),
    };
    lines.iter().for_each(|line| println!("{line}"));
    Ok(())
}
