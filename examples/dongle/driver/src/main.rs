//! What `examples/dongle/run` starts, once it has built the firmware.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use usot_dongle_driver::{Checked, Dongle, bridge, check, pack_badly, script};
use usot_std::transport::{Endpoint, Sink, Source};

/// Runs the dongle's firmware under QEMU. Its log goes to standard error.
#[derive(Parser)]
struct Cli {
    /// QEMU's name for the board
    board: String,
    /// The firmware, as an ELF file
    firmware: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Feed it a damaged stream, and compare its answers with the host's
    Check {
        /// Include a packet of 16,384 records
        #[arg(long)]
        full_packet: bool,
    },
    /// Feed it from SOURCE and write its answers to OUT, both as for the usot command
    Bridge { source: Endpoint, out: Endpoint },
}

fn main() -> anyhow::Result<()> {
    let Cli { board, firmware, command } = Cli::parse();
    let dongle = Dongle::start(&board, &firmware)?;
    match command {
        Command::Check { full_packet } => {
            let raw = script(dongle.choice(), full_packet, dongle.reads_packed());
            let stream = if dongle.reads_packed() { pack_badly(&raw)? } else { raw };
            show(&board, &dongle, &check(&dongle, &stream)?);
            Ok(())
        }
        Command::Bridge { source, out } => {
            let (source, out) = (Source::open(&source)?, Sink::open(&out)?);
            if let Some(endpoint) = source.peer_endpoint() {
                eprintln!("listening on {endpoint}");
            }
            if let Some(endpoint) = out.peer_endpoint() {
                eprintln!("serving on {endpoint}");
            }
            bridge(&dongle, source, out)
        }
    }
}

fn show(board: &str, dongle: &Dongle, checked: &Checked) {
    let Checked { packets, resets, withheld, actors, unused_ram, packed_bytes } = checked;
    println!("   in  out  location, cm");
    for actor in actors {
        let (index, location) = (actor.index(), actor.pose().location);
        println!("{:5} {index:4}  {location:8.1?}", dongle.choice()[usize::from(index)]);
    }
    let same =
        packed_bytes.map(|len| format!(" in the same {len} packed bytes")).unwrap_or_default();
    println!(
        "{board} agrees with the host: {packets} packets and {resets} resets sent{same}, \
         {withheld} poses in doubt held back, {unused_ram} bytes of RAM unused"
    );
}
