use std::io::{self, BufRead, Read, Write};

use anyhow::bail;
use usot_std::json::MAX_LEN;
use usot_std::stream::PacketBuf;
use usot_std::transport::Endpoint;

use crate::output::OutputArgs;
use crate::report::Report;
use crate::{input, progress, text};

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
    let mut lines = text::as_utf8(progress::Shown::from(input::open(&args.file)?));
    let mut sink = args.output.open(Some(&args.file))?;
    let (mut line, mut bad_lines, mut any_good) = (Vec::new(), 0, false);
    for number in 1u64.. {
        match read_line(&mut lines, &mut line) {
            Ok(0) => break,
            Ok(_) if line.len() <= MAX_LEN && line.trim_ascii().is_empty() => continue,
            Ok(_) => {}
            Err(error) => bail!("cannot read line {number} of {}: {error}", args.file),
        }
        match PacketBuf::from_json(&line) {
            Ok(packet) => {
                any_good = true;
                let written = sink.write_all(packet.as_bytes()).and_then(|()| sink.flush());
                written.map_err(|error| args.output.failure(error))?;
            }
            Err(error) => {
                bad_lines += 1;
                if any_good || bad_lines < HOPELESS {
                    let error = error.to_string().replace(" at line 1 column ", " at column ");
                    report.fault(format_args!("line {number}: {error}{}", hint(&line)));
                } else if bad_lines == HOPELESS {
                    report.fault("further bad lines are skipped in silence until a good one comes");
                }
            }
        }
    }
    Ok(())
}

/// Reads one line without its end, and gives how many bytes that took. Of a line above the limit,
/// it keeps one byte too many.
fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<usize> {
    line.clear();
    let len = input.by_ref().take(MAX_LEN as u64 + 1).read_until(b'\n', line)?;
    if line.pop_if(|byte| *byte == b'\n').is_none() && len > MAX_LEN {
        input.skip_until(b'\n')?;
    }
    Ok(len)
}

fn hint(line: &[u8]) -> &'static str {
    match line.trim_ascii() {
        [b'U', b'S', b'O', b'T', ..] => " (this is a stream already; `usot dump --json` prints it)",
        [b'{', 0, ..] | [0, b'{', ..] => " (UTF-16 needs its byte-order mark)",
        [b'[', ..] | [b'{'] => " (expected JSON Lines: one whole object on each line)",
        inner if inner.contains(&b'\r') => " (a line must end in LF or CRLF, not in CR alone)",
        _ => "",
    }
}
