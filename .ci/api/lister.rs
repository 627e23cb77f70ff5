//! Usage: `lister PROGRAM`. Prints its commands, arguments and flags, read from clap's help.

use std::collections::BTreeSet;
use std::process::Command;

type Lines = BTreeSet<String>;
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let program = std::env::args().nth(1).ok_or("name the program")?;
    for line in list(&program, &[])? {
        println!("{line}");
    }
    Ok(())
}

fn list(program: &str, words: &[&str]) -> Result<Lines> {
    let output = Command::new(program).env_clear().arg("help").args(words).output()?;
    let help = String::from_utf8(output.stdout)?;
    let name = [&["usot"], words].concat().join(" ");
    let usage = help.lines().find_map(|line| line.strip_prefix("Usage: "));
    let usage = usage.ok_or_else(|| format!("{name} has no help"))?;

    let mut lines = Lines::from([format!("{name}: usage {}", usage.replace(" [OPTIONS]", ""))]);
    for (head, text) in entries(&help) {
        if head.starts_with(['-', '<', '[']) {
            lines.extend(facts(head, &text).map(|fact| format!("{name}: {fact}")));
        } else if head != "help" {
            lines.extend(list(program, &[words, &[head]].concat())?);
        }
    }
    Ok(lines)
}

/// Each command, argument or flag, with the lines that describe it.
fn entries(help: &str) -> Vec<(&str, Vec<&str>)> {
    let mut entries: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in
        help.lines().take_while(|line| *line != "Examples:").filter(|line| line.starts_with("  "))
    {
        let text = line.trim();
        match entries.last_mut() {
            Some((_, described)) if line.starts_with("       ") => described.push(text),
            _ => {
                let (head, described) = text.split_once("  ").unwrap_or((text, ""));
                entries.push((head, vec![described.trim()]));
            }
        }
    }
    entries
}

fn facts(head: &str, text: &[&str]) -> impl Iterator<Item = String> {
    let (short, long) =
        head.split_once(", ").map_or((None, head), |(short, long)| (Some(short), long));
    let name = long.split(' ').next().unwrap_or(long);
    let mut facts = vec![long.to_owned()];
    facts.extend(short.map(|short| format!("{name} is also {short}")));

    let notes = text.iter().flat_map(|line| line.split('[').skip(1));
    for (key, value) in notes.filter_map(|note| note.split_once(']')?.0.split_once(": ")) {
        match key {
            "default" => facts.push(format!("{name} defaults to {value}")),
            "env" => facts.push(format!("{name} is also ${}", value.trim_end_matches('='))),
            "alias" | "aliases" => {
                facts.extend(value.split(", ").map(|v| format!("{name} is also {v}")))
            }
            "possible values" => {
                facts.extend(value.split(", ").map(|v| format!("{name} takes {v}")))
            }
            _ => {}
        }
    }
    let described_values =
        text.iter().filter_map(|line| line.strip_prefix("- ")?.split(':').next());
    facts.extend(described_values.map(|value| format!("{name} takes {value}")));
    facts.into_iter()
}
