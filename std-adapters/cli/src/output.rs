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

impl OutputArgs {
    /// For bytes that are no text.
    pub(crate) fn open<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a Endpoint>,
    ) -> anyhow::Result<Sink> {
        check_not_terminal(&self.output, self.force)?;
        self.open_for_text(inputs)
    }

    pub(crate) fn open_for_text<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a Endpoint>,
    ) -> anyhow::Result<Sink> {
        check_distinct(inputs, &self.output)?;
        let open = if self.force { Sink::overwrite } else { Sink::open };
        let mut sink = open(&self.output).map_err(open_failure)?;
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
    if inputs.into_iter().any(|input| is_same_file(input, output)) {
        bail!("{output} is the input too, and writing it would destroy it");
    }
    Ok(())
}

fn is_same_file(input: &Endpoint, output: &Endpoint) -> bool {
    let handle = |endpoint: &Endpoint| match endpoint {
        Endpoint::Standard => Handle::stdin().ok(),
        Endpoint::File(path) if path.is_file() => Handle::from_path(path).ok(),
        _ => None,
    };
    matches!(output, Endpoint::File(_))
        && handle(output).is_some_and(|output| handle(input) == Some(output))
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
