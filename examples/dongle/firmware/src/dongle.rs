//! The dongle's work, over any `embedded-io` port.

use embedded_io::{Read, ReadReady, Write, WriteReady};
use usot_codec::io::{Drain, Fill};
use usot_codec::stream::{Header, Part, RecordDecoder};
use usot_codec::time::Instant;

use crate::forward::Forwarder;

pub struct Dongle<'a> {
    decoder: &'a mut RecordDecoder,
    forwarder: &'a mut Forwarder,
    header: Header,
}

impl<'a> Dongle<'a> {
    pub fn new(decoder: &'a mut RecordDecoder, forwarder: &'a mut Forwarder) -> Self {
        Self { decoder, forwarder, header: Header::default() }
    }

    /// Does what can be done without waiting. An output that is slower than the input gets fewer
    /// packets, with the latest poses.
    pub fn poll<P>(&mut self, port: &mut P, now: Instant) -> Result<(), P::Error>
    where
        P: Read + ReadReady + Write + WriteReady,
    {
        self.forwarder.watch(now);
        if port.read_ready()? {
            self.decoder.fill_from(port)?;
        }
        loop {
            send(self.forwarder.output(), port)?;
            let Some(part) = self.decoder.poll() else { return Ok(()) };
            match part {
                Part::Header(header) => self.header = header,
                Part::Fault(fault) => defmt::warn!("{}", fault),
                Part::Record(_) | Part::End => {}
            }
            self.forwarder.apply(&part, &self.header, now);
        }
    }

    pub fn has_output(&mut self) -> bool {
        !self.forwarder.output().pending().is_empty()
    }

    pub fn bytes_read(&self) -> u64 {
        let stats = self.decoder.stats();
        stats.delivered_bytes + stats.discarded_bytes + self.decoder.held() as u64
    }

    pub fn log_counters(&self, unused_ram: usize) {
        let (decoder, (table, producer)) = (self.decoder.stats(), self.forwarder.stats());
        defmt::info!(
            "bytes={} discarded={} damage={} packets={} records={} rejected={} resets={} sent={} unused_ram={}",
            self.bytes_read(),
            decoder.discarded_bytes,
            decoder.damage,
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
