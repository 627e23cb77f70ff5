use std::io::{BufWriter, Write};
use std::time::Duration;

use usot_std::link::{Packer, PackerOptions};
use usot_std::storage::Heap;
use usot_std::stream::{MAX_ACTORS, Packet, Tolerance};
use usot_std::transport::{Endpoint, Sink, drain};

use crate::input::SourceArgs;
use crate::output::OutputArgs;
use crate::player::{Audience, Player};
use crate::report::Report;
use crate::timeline::TimeRange;

/// A second at the editor's usual rate.
pub(crate) const LIVE_REFRESH: u16 = 60;

#[derive(clap::Args)]
pub(crate) struct PackingArgs {
    /// How far a coordinate and an angle may be off; 0,0 keeps every bit
    #[arg(long, value_name = "CM,DEG", default_value = "0.01,0.01")]
    #[arg(value_parser = parse_tolerance, allow_hyphen_values = true)]
    tolerance: Tolerance,
    /// Send every actor afresh once in this many packets; 0 is never [default: 0 if OUT is a file
    /// or -, else 60]
    #[arg(long, value_name = "PACKETS")]
    refresh: Option<u16>,
}

impl PackingArgs {
    pub(crate) fn options(&self, output: &Endpoint) -> PackerOptions {
        let refresh = self.refresh.unwrap_or(if output.is_live() { LIVE_REFRESH } else { 0 });
        PackerOptions::new().with_tolerance(self.tolerance).with_refresh_packets(refresh)
    }
}

pub(crate) fn parse_tolerance(text: &str) -> Result<Tolerance, &'static str> {
    let size = |text: &str| text.trim().parse().ok().filter(|n: &f64| n.is_finite() && *n >= 0.0);
    match text.split_once(',').map(|(length, angle)| (size(length), size(angle))) {
        Some((Some(centimetres), Some(degrees))) => Ok(Tolerance { centimetres, degrees }),
        _ => Err("expected centimetres and degrees, neither below 0, such as 0.1,0.05"),
    }
}

#[derive(clap::Args)]
pub(crate) struct PackArgs {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    packing: PackingArgs,
}

#[derive(clap::Args)]
pub(crate) struct UnpackArgs {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub(crate) fn pack(args: &PackArgs, report: &mut Report) -> anyhow::Result<()> {
    let packer = Packer::new_in(Heap, MAX_ACTORS, args.packing.options(&args.output.output))?;
    convert(&args.source, &args.output, Some(packer), report)
}

pub(crate) fn unpack(args: &UnpackArgs, report: &mut Report) -> anyhow::Result<()> {
    convert(&args.source, &args.output, None, report)
}

fn convert(
    source: &SourceArgs,
    output: &OutputArgs,
    packer: Option<Packer<Heap>>,
    report: &mut Report,
) -> anyhow::Result<()> {
    let stream = source.open()?;
    let sink = BufWriter::with_capacity(64 << 10, output.open(Some(&source.source))?);
    Player::new(Converter { packer, sink, output }, TimeRange::default())
        .play(stream, report)
        .map(drop)
}

struct Converter<'a> {
    /// With none, packets go out as raw USOT.
    packer: Option<Packer<Heap>>,
    sink: BufWriter<Sink>,
    output: &'a OutputArgs,
}

impl Audience for Converter<'_> {
    fn packet(&mut self, packet: &Packet<'_>, _: Duration) -> anyhow::Result<()> {
        let written = match &mut self.packer {
            Some(packer) => drain(&mut packer.pack(packet), &mut self.sink),
            None => self.sink.write_all(packet.as_bytes()),
        };
        written.map_err(|error| self.output.failure(error))
    }

    fn caught_up(&mut self) -> anyhow::Result<()> {
        self.sink.flush().map_err(|error| self.output.failure(error))
    }
}
