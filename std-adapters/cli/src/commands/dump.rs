use std::io::{BufWriter, Stdout, Write};

use usot_std::stream::{Flags, Packet, to_json};

use crate::input::{self, Consumer, SourceArgs};
use crate::output::stdout;
use crate::report::Report;
use crate::table::Row;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Print one JSON object a line, which `encode` reads
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let mut printer = Printer { out: stdout(), json: args.json };
    input::consume(args.source.open()?, &mut printer, report).map(drop)
}

struct Printer {
    out: BufWriter<Stdout>,
    json: bool,
}

impl Consumer for Printer {
    fn packet(&mut self, packet: &Packet<'_>, _: &mut Report) -> anyhow::Result<()> {
        if self.json {
            return Ok(writeln!(self.out, "{}", to_json(packet))?);
        }
        let header = packet.header();
        let content = match (header.flags, packet.records().len()) {
            (Flags::RESET, 0) => "reset".into(),
            (Flags(0), 0) => "heartbeat".into(),
            (Flags(0), records) => format!("{records} of {} actors", header.actors_sampled),
            (Flags(flags), records) => format!("flags {flags:#06x}, {records} records"),
        };
        writeln!(
            self.out,
            "byte {}: sequence {} at {:.3} s, session {} revision {}: {content}",
            packet.offset(),
            header.sequence,
            header.clocks.world_seconds,
            header.epoch.session,
            header.epoch.revision,
        )?;
        Ok(packet
            .records()
            .iter()
            .try_for_each(|&record| Row::from(record).write(&mut self.out))?)
    }

    fn caught_up(&mut self) -> anyhow::Result<()> {
        Ok(self.out.flush()?)
    }
}
