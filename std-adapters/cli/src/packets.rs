//! Giving a stream's packets to a command.

use std::time::Duration;

use anyhow::bail;
use usot_std::link::Unpacker;
use usot_std::storage::Heap;
use usot_std::stream::{Format, Packet, ReadEvent, Reader};
use usot_std::transport::Source;

use crate::input::{Reading, Stream};
use crate::progress::Progress;
use crate::report::{Report, note};

const A_SCENE: &str = "holds a scene, and no actors; read it with `usot scene`";

/// How many of the actors in doubt are named.
const NAMED: usize = 10;

/// What a command does with a stream.
pub(crate) trait Consumer {
    fn packet(&mut self, packet: &Packet<'_>, report: &mut Report) -> anyhow::Result<()>;

    /// Takes what a recording has besides packets: arrivals, catalogs and staleness.
    fn recorded(&mut self, _: &ReadEvent<'_>, _: &mut Report) -> anyhow::Result<()> {
        Ok(())
    }

    /// Whether it wants no more input.
    fn is_done(&self) -> bool {
        false
    }

    /// All that has arrived has been given, so this is the time to flush.
    fn caught_up(&mut self) -> anyhow::Result<()> {
        Ok(())
    }

    /// The input is over, and it was a link that had not made good a loss.
    fn left_in_doubt(&mut self) {}
}

/// A stream on its way to a [`Consumer`].
pub(crate) struct Packets {
    reading: Reading,
    reader: Reader<Source>,
    has_scene: bool,
}

impl Packets {
    pub(crate) fn new(stream: Stream) -> Self {
        let (reading, reader) = stream.read();
        Self { reading, reader, has_scene: false }
    }

    /// Never waits for long, and takes one client after another. The caller knows when to stop.
    pub(crate) fn live(stream: Stream) -> Self {
        let mut packets = Self::new(stream);
        packets.reader.get_mut().set_timeout(Some(Duration::ZERO));
        packets.reading.takes_next_client = packets.reader.get_mut().is_listening();
        packets
    }

    pub(crate) fn discarded_bytes(&self) -> u64 {
        self.reader.discarded_bytes()
    }

    /// Reads once, gives `consumer` what came, and says whether to go on.
    pub(crate) fn advance(
        &mut self,
        consumer: &mut impl Consumer,
        report: &mut Report,
    ) -> anyhow::Result<bool> {
        let Self { reading, reader, has_scene } = self;
        if !reading.advance_reader(reader, report) {
            return Ok(false);
        }
        if reader.format() == Some(Format::Scene) {
            bail!("{} {A_SCENE}", reading.endpoint);
        }
        while !consumer.is_done()
            && let Some(event) = reader.poll()
        {
            reading.silence.heard(event.is_ok());
            let Ok(event) = event.map_err(|fault| report.fault(fault)) else { continue };
            match event {
                ReadEvent::Packet(packet) => consumer.packet(&packet, report)?,
                ReadEvent::Arrival(_) | ReadEvent::Catalog(..) | ReadEvent::Stale => {
                    consumer.recorded(&event, report)?
                }
                ReadEvent::Whole => note("every actor is right again"),
                ReadEvent::Scene { .. } => *has_scene = true,
                _ => {}
            }
        }
        consumer.caught_up()?;
        Ok(!consumer.is_done())
    }

    /// Says what the input left unsettled.
    pub(crate) fn finish(&self, consumer: &mut impl Consumer) -> anyhow::Result<()> {
        match self.reader.unpacker().filter(|unpacker| !unpacker.is_whole()) {
            Some(unpacker) if self.has_scene && unpacker.stats() == &Default::default() => {
                bail!("{} {A_SCENE}", self.reading.endpoint)
            }
            Some(unpacker) => {
                explain_doubt(unpacker);
                consumer.left_in_doubt();
            }
            None => {}
        }
        if self.discarded_bytes() > 0 {
            note(format_args!("{} bytes were discarded", self.discarded_bytes()));
        }
        Ok(())
    }
}

/// Gives `consumer` every packet of `stream`, and returns how many bytes were discarded.
pub(crate) fn consume(
    stream: Stream,
    consumer: &mut impl Consumer,
    report: &mut Report,
) -> anyhow::Result<u64> {
    let progress = Progress::of(stream.source.endpoint());
    let mut packets = Packets::new(stream);
    while packets.advance(consumer, report)? {
        progress.advance_to(packets.reader.get_mut().position());
    }
    drop(progress);
    packets.finish(consumer)?;
    Ok(packets.discarded_bytes())
}

fn explain_doubt(unpacker: &Unpacker<Heap>) {
    let (count, stats) = (unpacker.doubted().count(), unpacker.stats());
    if count > 0 {
        let named: Vec<_> = unpacker.doubted().take(NAMED).map(|index| index.to_string()).collect();
        let (named, more) = (named.join(", "), if count > NAMED { ", ..." } else { "" });
        note(format_args!("{count} actors may have moved since their last pose: {named}{more}"));
    }
    if stats.unused_bytes > 0 || stats.withheld > 0 {
        note(
            "the input ends before a refresh has made up for what is missing; see `pack --refresh`",
        );
    }
}
