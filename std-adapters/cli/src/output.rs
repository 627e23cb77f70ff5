//! Opening an OUT, and printing results.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};

use anyhow::{anyhow, bail};
use same_file::Handle;
use usot_std::transport::{Endpoint, OpenError, Sink};

use crate::report::note;
use crate::streams::{self, Stdout};
use crate::text::steers_terminal;

#[derive(clap::Args)]
pub(crate) struct OutputArgs {
    /// A file, -, tcp://HOST:PORT, tcp-listen://[HOST]:PORT, pipe:NAME or serial:PORT[?baud=N]
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: Endpoint,
    /// Overwrite the file if it exists
    #[arg(long)]
    pub(crate) force: bool,
}

/// How a file comes about.
#[derive(Clone, Copy)]
pub(crate) enum Growth {
    /// It holds all that has come so far, whatever becomes of the command.
    InPlace,
    /// It appears whole, when its sink is committed.
    Staged,
}

impl Growth {
    /// What a live source gives cannot be had again.
    pub(crate) fn of_conversion(source: &Endpoint) -> Self {
        if source.is_live() { Self::InPlace } else { Self::Staged }
    }
}

impl OutputArgs {
    /// For bytes that are no text.
    pub(crate) fn open<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a Endpoint>,
        growth: Growth,
    ) -> anyhow::Result<Sink> {
        check_not_terminal(&self.output, self.force)?;
        self.open_for_text(inputs, growth)
    }

    pub(crate) fn open_for_text<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a Endpoint>,
        growth: Growth,
    ) -> anyhow::Result<Sink> {
        check_distinct(inputs, &self.output)?;
        let sink = match growth {
            Growth::Staged => Sink::staged(&self.output, self.force),
            Growth::InPlace if self.force => Sink::overwrite(&self.output),
            Growth::InPlace => Sink::open(&self.output),
        };
        let mut sink = sink.map_err(open_failure)?;
        streams::limit(&mut sink);
        if matches!(self.output, Endpoint::TcpListen(_) | Endpoint::Pipe(_)) {
            let address = sink.peer_endpoint().unwrap_or(self.output.clone());
            note(format_args!("serving on {address}"));
        }
        Ok(sink)
    }

    pub(crate) fn failure(&self, error: io::Error) -> anyhow::Error {
        write_failure(&self.output, error)
    }
}

/// Names the output in a failure to write. A closed standard output stays a quiet end.
pub(crate) fn write_failure(output: &Endpoint, error: io::Error) -> anyhow::Error {
    match (output, error.kind()) {
        (Endpoint::Standard, ErrorKind::BrokenPipe) => error.into(),
        (output, _) => anyhow!("cannot write to {output}: {error}"),
    }
}

pub(crate) fn open_failure(failure: OpenError) -> anyhow::Error {
    match failure.error.kind() {
        ErrorKind::AlreadyExists => {
            anyhow!("{} exists; use --force to overwrite it", failure.endpoint)
        }
        _ => failure.into(),
    }
}

pub(crate) fn check_not_terminal(output: &Endpoint, force: bool) -> anyhow::Result<()> {
    if *output == Endpoint::Standard && io::stdout().is_terminal() && !force {
        bail!("the output is binary; redirect it, or use --force to write it to the terminal");
    }
    Ok(())
}

pub(crate) fn check_distinct<'a>(
    inputs: impl IntoIterator<Item = &'a Endpoint>,
    output: &Endpoint,
) -> anyhow::Result<()> {
    let written = handle(output, Handle::stdout);
    if written.is_some() && inputs.into_iter().any(|it| handle(it, Handle::stdin) == written) {
        bail!("{output} is the input too, and writing it would destroy it");
    }
    Ok(())
}

/// Refuses two outputs that are one file, however they are spelt and whether or not it exists.
pub(crate) fn check_apart(outputs: &[&Endpoint]) -> anyhow::Result<()> {
    for (at, &one) in outputs.iter().enumerate().filter(|(_, it)| !it.is_live()) {
        let (written, destination) = (handle(one, Handle::stdout), one.destination());
        let is_same = |other: &&&Endpoint| {
            one == **other
                || written.is_some() && written == handle(other, Handle::stdout)
                || destination.is_some() && destination == other.destination()
        };
        if let Some(other) = outputs[..at].iter().find(is_same) {
            bail!("two outputs are the same file: {other} and {one}");
        }
    }
    Ok(())
}

/// That of a regular file. `standard` gives the stream that `-` stands for.
fn handle(endpoint: &Endpoint, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    let handle = match endpoint {
        Endpoint::Standard => standard().ok(),
        Endpoint::File(path) if path.is_file() => Handle::from_path(path).ok(),
        _ => None,
    };
    handle.filter(|handle| handle.as_file().metadata().is_ok_and(|found| found.is_file()))
}

pub(crate) fn stdout() -> BufWriter<Stdout> {
    BufWriter::with_capacity(64 << 10, Stdout)
}

pub(crate) fn print_line(line: impl std::fmt::Display) -> io::Result<()> {
    Stdout.write_all(format!("{line}\n").as_bytes())
}

pub(crate) fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    print_json_text(&serde_json::to_string(value)?)
}

/// JSON escapes only the controls below 0x20, and a terminal obeys more than those.
pub(crate) fn print_json_text(json: &str) -> io::Result<()> {
    let mut out = stdout();
    for piece in json.split_inclusive(steers_terminal) {
        match piece.char_indices().next_back().filter(|&(_, last)| steers_terminal(last)) {
            Some((end, last)) => write!(out, "{}\\u{:04x}", &piece[..end], u32::from(last))?,
            None => out.write_all(piece.as_bytes())?,
        }
    }
    writeln!(out)?;
    out.flush()
}
