use std::io::{BufWriter, IsTerminal, Stdout, Write};

use usot_std::stream::{Flags, Packet, ReadEvent, to_json};

use crate::input::SourceArgs;
use crate::output::stdout;
use crate::packets::{Consumer, consume};
use crate::report::Report;
use crate::table::Row;
use crate::text::escaped;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Print one JSON object a line, which `encode` reads
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    if std::io::stdout().is_terminal() {
        crate::progress::disable();
    }
    let mut printer = Printer { out: stdout(), json: args.json };
    consume(args.source.open()?, &mut printer, report).map(drop)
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

    fn recorded(&mut self, event: &ReadEvent<'_>, _: &mut Report) -> anyhow::Result<()> {
        if let ReadEvent::Catalog(epoch, catalog) = event
            && !self.json
        {
            let (actors, map) = (catalog.actors.len(), escaped(&catalog.map_path));
            writeln!(
                self.out,
                "catalog of {actors} actors in {map}, session {} revision {}",
                epoch.session, epoch.revision
            )?;
        }

        Ok(())
    }

    fn caught_up(&mut self) -> anyhow::Result<()> {
        Ok(self.out.flush()?)
    }
}
