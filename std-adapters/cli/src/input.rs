//! Reading a SOURCE to its end.

use usot_std::io::Input;
use usot_std::stream::{Event, Packet, Reader};
use usot_std::transport::{Endpoint, Source};

use crate::interrupt::{PATIENCE, Stop};
use crate::report::{Report, note};

#[derive(clap::Args)]
pub(crate) struct SourceArgs {
    /// A file, -, tcp://HOST:PORT, tcp-listen://[HOST]:PORT or pipe:NAME
    pub(crate) source: Endpoint,
}

pub(crate) fn open(endpoint: &Endpoint) -> anyhow::Result<Source> {
    let source = Source::open(endpoint)?;
    if source.is_listening() {
        note(format_args!("listening on {}", source.peer_endpoint().as_ref().unwrap_or(endpoint)));
    }
    Ok(source)
}

/// What a command does with a stream.
pub(crate) trait Consumer {
    fn packet(&mut self, packet: &Packet<'_>, report: &mut Report) -> anyhow::Result<()>;

    /// All that has arrived has been given, so this is the time to flush.
    fn caught_up(&mut self) -> anyhow::Result<()> {
        Ok(())
    }
}

/// Gives `consumer` every packet until the input ends, or Ctrl-C ends a live one. Returns how many
/// bytes were discarded.
pub(crate) fn consume(
    mut source: Source,
    consumer: &mut impl Consumer,
    report: &mut Report,
) -> anyhow::Result<u64> {
    let endpoint = source.endpoint().clone();
    let stop = endpoint.is_live().then(|| Stop::after(None));
    source.set_timeout(stop.map(|_| PATIENCE));
    let mut reader = Reader::new(source);
    loop {
        let input = reader.fill().unwrap_or_else(|error| {
            report.fault(format_args!("cannot read on from {endpoint}: {error}"));
            Input::Ended
        });
        while let Some(event) = reader.poll() {
            match event {
                Event::Packet(packet) => consumer.packet(&packet, report)?,
                Event::Fault(fault) => report.fault(fault),
                _ => {}
            }
        }
        consumer.caught_up()?;
        if input == Input::Ended || stop.is_some_and(Stop::is_due) {
            break;
        }
    }
    let discarded = reader.discarded_bytes();
    if discarded > 0 {
        note(format_args!("{discarded} bytes were discarded"));
    }
    Ok(discarded)
}
