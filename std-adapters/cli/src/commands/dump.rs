use std::io::{BufWriter, IsTerminal, Write};

use usot_std::beacon::{Entry, Names, Poses, TICK};
use usot_std::pose::{Event, FollowOptions, Step, Timed};
use usot_std::stream::{Flags, Header, Packet, PacketBuf, Record, to_json};

use crate::input::{SourceArgs, follow, of_the_bytes, stop_of};
use crate::output::stdout;
use crate::report::Report;
use crate::streams::Stdout;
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
    let mut follower = args.source.open(FollowOptions::default())?;
    let stop = stop_of(&follower);
    follow(&mut follower, stop, report, of_the_bytes, |event, _| match event {
        Event::Step(timed) => printer.step(timed),
        _ => Ok(printer.out.flush()?),
    })
}

struct Printer {
    out: BufWriter<Stdout>,
    json: bool,
}

impl Printer {
    fn step(&mut self, timed: &Timed) -> anyhow::Result<()> {
        match &timed.step {
            Step::Packet(packet, _) => {
                self.packet(&packet.as_packet().with_offset(timed.offset))?
            }
            Step::Poses(payload) => self.frame(&Poses::parse(payload)?, timed)?,
            Step::Names(payload) if !self.json => {
                for piece in Names::parse(payload).iter().flat_map(Names::pieces) {
                    let name = escaped(String::from_utf8_lossy(piece.bytes));
                    writeln!(
                        self.out,
                        "byte {}: actor {} is named {name}",
                        timed.offset, piece.index
                    )?;
                }
            }
            Step::Catalog(epoch, catalog) if !self.json => {
                let (actors, map) = (catalog.actors.len(), escaped(&catalog.map_path));
                let (session, revision) = (epoch.session, epoch.revision);
                writeln!(
                    self.out,
                    "catalog of {actors} actors in {map}, session {session} revision {revision}"
                )?;
            }
            _ => {}
        }
        Ok(())
    }

    /// A frame is printed in the form of a packet, whose sequence number is its clock in ticks.
    fn frame(&mut self, poses: &Poses<'_>, timed: &Timed) -> anyhow::Result<()> {
        let given = |(index, entry)| match entry {
            Entry::Pose(pose) => Some(Record::new(index, pose)),
            _ => None,
        };
        let records: Vec<_> = poses.entries().filter_map(given).collect();
        let mut header = Header::default();
        header.epoch.session.0[..4].copy_from_slice(&poses.run().to_le_bytes());
        header.sequence = timed.reading as u64 / TICK.as_micros() as u64;
        header.clocks.monotonic_ms = timed.reading as f64 / 1e3;
        header.actors_sampled = poses.range().end.into();
        header.actors_changed = records.len() as u32;
        self.packet(&PacketBuf::new(&header, &records)?.as_packet().with_offset(timed.offset))?;
        for (index, _) in poses.entries().filter(|(_, it)| !self.json && *it == Entry::Withdrawn) {
            writeln!(self.out, "{:>5}  withdrawn", index.0)?;
        }
        Ok(())
    }

    fn packet(&mut self, packet: &Packet<'_>) -> anyhow::Result<()> {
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
}
