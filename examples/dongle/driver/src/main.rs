//! What `examples/dongle/run` starts, once it has built the firmware.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use usot_dongle_driver::{Checked, Dongle, bridge, check, script};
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
            show(&board, &dongle, &check(&dongle, &script(dongle.choice(), full_packet))?);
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
    let Checked { packets, resets, withheld, actors, unused_ram } = checked;
    println!("   in  out  location, cm");
    for actor in actors {
        let (index, location) = (actor.index(), actor.pose().location);
        println!("{:5} {index:4}  {location:8.1?}", dongle.choice()[usize::from(index)]);
    }
    println!(
        "{board} agrees with the host: {packets} packets and {resets} resets sent, \
         {withheld} poses in doubt held back, {unused_ram} bytes of RAM unused"
    );
}
