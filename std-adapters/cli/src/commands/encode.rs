use std::io::Write;

use anyhow::Context;
use usot_std::stream::PacketBuf;
use usot_std::transport::Endpoint;

use crate::input;
use crate::interrupt::abort_on_signal;
use crate::json_lines::JsonLines;
use crate::output::{Growth, OutputArgs};
use crate::report::Report;

/// After this many bad lines at the very start, the file is something else altogether.
const HOPELESS: u64 = 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// JSON Lines in UTF-8 or UTF-16, or - for standard input
    file: Endpoint,
    #[command(flatten)]
    output: OutputArgs,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let mut lines = JsonLines::new(input::open_text(&args.file)?);
    abort_on_signal();
    let mut sink = args.output.open([&args.file], Growth::of_conversion(&args.file))?;
    let (mut bad_lines, mut any_good) = (0, false);
    while lines
        .advance()
        .with_context(|| format!("cannot read line {} of {}", lines.number(), args.file))?
    {
        match PacketBuf::from_json(lines.line()) {
            Ok(packet) => {
                any_good = true;
                let written = sink.write_all(packet.as_bytes()).and_then(|()| sink.flush());
                written.map_err(|error| args.output.failure(error))?;
            }
            Err(error) => {
                bad_lines += 1;
                if any_good || bad_lines < HOPELESS {
                    let hint = hint(lines.line());
                    report.fault(format_args!("line {}: {error}{hint}", lines.number()));
                } else if bad_lines == HOPELESS {
                    report.fault("further bad lines are skipped in silence until a good one comes");
                }
            }
        }
    }
    if any_good {
        sink.commit().map_err(|error| args.output.failure(error))?;
    } else if bad_lines == 0 {
        report.fault(format_args!("{} is empty, so nothing was written", args.file));
    }
    Ok(())
}

fn hint(line: &[u8]) -> &'static str {
    match line.trim_ascii() {
        [b'U', b'S', b'O', b'T', ..] => " (this is a stream already; `usot dump --json` prints it)",
        [b'[', ..] | [b'{'] => " (expected JSON Lines: one whole object on each line)",
        _ => "",
    }
}
