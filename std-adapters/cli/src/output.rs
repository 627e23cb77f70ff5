//! Opening an OUT, and printing results.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};

use anyhow::{anyhow, bail};
use same_file::Handle;
use usot_std::transport::{Endpoint, Sink};

use crate::report::note;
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
    /// Open the input first, so that a mistake there leaves no empty file behind.
    pub(crate) fn open(&self, input: Option<&Endpoint>) -> anyhow::Result<Sink> {
        if self.output == Endpoint::Standard && io::stdout().is_terminal() && !self.force {
            bail!("the output is binary; redirect it, or use --force to write it to the terminal");
        }
        self.open_for_text(input)
    }

    pub(crate) fn open_for_text(&self, input: Option<&Endpoint>) -> anyhow::Result<Sink> {
        check_distinct(input, &self.output)?;
        let opened =
            if self.force { Sink::overwrite(&self.output) } else { Sink::open(&self.output) };
        let sink = opened.map_err(|failure| match failure.error.kind() {
            ErrorKind::AlreadyExists => {
                anyhow!("{} exists; use --force to overwrite it", self.output)
            }
            _ => failure.into(),
        })?;
        if matches!(self.output, Endpoint::TcpListen(_) | Endpoint::Pipe(_)) {
            note(format_args!(
                "serving on {}",
                sink.peer_endpoint().as_ref().unwrap_or(&self.output)
            ));
        }
        Ok(sink)
    }

    pub(crate) fn is_file(&self, input: &Endpoint) -> bool {
        is_same_file(input, &self.output)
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

pub(crate) fn check_distinct(input: Option<&Endpoint>, output: &Endpoint) -> anyhow::Result<()> {
    if input.is_some_and(|input| is_same_file(input, output)) {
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

pub(crate) fn stdout() -> BufWriter<io::Stdout> {
    BufWriter::with_capacity(64 << 10, io::stdout())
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
