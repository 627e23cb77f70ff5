//! The dongle's work, over any `embedded-io` port.

use embedded_io::{Read, ReadReady, Write, WriteReady};
use usot_codec::io::{Drain, Fill};
use usot_codec::stream::{Header, Part};
use usot_codec::time::Instant;

use crate::forward::Forwarder;
use crate::input::{self, Input};

pub struct Dongle<'a> {
    input: &'a mut Input,
    forwarder: &'a mut Forwarder,
    header: Header,
}

impl<'a> Dongle<'a> {
    pub fn new(input: &'a mut Input, forwarder: &'a mut Forwarder) -> Self {
        Self { input, forwarder, header: Header::default() }
    }

    /// Does what can be done without waiting. An output that is slower than the input gets fewer
    /// packets, with the latest poses.
    pub fn poll<P>(&mut self, port: &mut P, now: Instant) -> Result<(), P::Error>
    where
        P: Read + ReadReady + Write + WriteReady,
    {
        self.forwarder.watch(now);
        if port.read_ready()? {
            self.input.fill_from(port)?;
        }
        loop {
            send(&mut self.forwarder.output(), port)?;
            let apply = |part: &Part<'_>| {
                if let Part::Header(header) = part {
                    self.header = *header;
                }
                self.forwarder.apply(part, &self.header, now);
            };
            if !input::step(self.input, apply) {
                return Ok(());
            }
        }
    }

    pub fn has_output(&mut self) -> bool {
        !self.forwarder.output().pending().is_empty()
    }

    pub fn bytes_read(&self) -> u64 {
        input::counts(self.input).read
    }

    pub fn log_counters(&self, unused_ram: usize) {
        let (input, (table, producer)) = (input::counts(self.input), self.forwarder.stats());
        defmt::info!(
            "bytes={} discarded={} damage={} packets={} records={} rejected={} resets={} sent={} unused_ram={}",
            input.read,
            input.discarded,
            input.damage,
            table.packets,
            table.records,
            table.rejected(),
            table.resets,
            producer.packets,
            unused_ram,
        );
    }
}

fn send<P: Write + WriteReady>(output: &mut impl Drain, port: &mut P) -> Result<(), P::Error> {
    while port.write_ready()?
        && let bytes @ [_, ..] = output.pending()
    {
        let len = port.write(bytes)?;
        output.drained(len);
    }
    Ok(())
}
