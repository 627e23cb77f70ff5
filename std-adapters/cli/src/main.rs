//! The `usot` command: arguments and printing.

mod bar_terminal;
mod commands;
mod editor_args;
mod examples;
mod input;
mod interrupt;
mod json_lines;
mod keying;
mod live;
mod output;
mod peers;
mod progress;
mod range;
mod report;
mod screen;
mod serving;
mod showing;
mod streams;
mod table;
mod tui;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use commands::{
    check, completions, demo, dump, editor, encode, feed, keygen, pack, record, relay, replay,
    scene, sim, state, watch, world,
};
use usot_std::text;

const AFTER_HELP: &str = "\
A SOURCE or OUT is a file, - for a standard stream, tcp://HOST:PORT, tcp-listen://[HOST]:PORT
(loopback unless a host is named), udp://HOST:PORT (an OUT), udp-listen://[HOST]:PORT (a SOURCE),
pipe:NAME (a named pipe or Unix socket that usot serves), or
serial:PORT[?baud=N] (8N1 with no flow control, at 115200 baud unless a speed is named).
A live one takes ?key=FILE, and a multicast group ?interface=ADDRESS, the address of a network adapter.

Exit status: 0 clean; 1 the input had faults, and all that was sound was delivered;
2 wrong usage, or a file or peer could not be opened; 130 a signal cut the job short.";

/// Inspect, convert and follow live 3D scene streams.
#[derive(Parser)]
#[command(name = "usot", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the whole way: a simulated editor, a relay, a lossy radio and a device
    Demo(demo::Args),
    /// Follow an editor or a stream, or some actors as a device would
    Watch(watch::Args),
    /// Check the editor's set-up, list its actors, control play, or focus an actor
    Editor(editor::Args),
    /// Feed devices with chosen actors, each at the speed of its wire
    Relay(relay::Args),
    /// Record an editor or a stream as MCAP
    Record(record::Args),
    /// Send a recording or a stream at its real pace, with faults if asked
    Replay(replay::Args),
    /// Convert a recording or a stream for a viewer, a spreadsheet or a picture
    Export(commands::export::Args),
    /// Turn TUM, EuRoC, KITTI or CSV trajectories into a recording
    Import(commands::import::Args),
    /// Make a key, so that devices obey only their own sender
    Keygen(keygen::Args),
    /// Run a simulated editor, and print its URL
    Sim(sim::Args),
    /// Validate a JSON document strictly
    Check(check::Args),
    /// Print every sound packet
    Dump(dump::Args),
    /// Turn the lines of `dump --json` into raw USOT
    Encode(encode::Args),
    /// Pack a stream as the link or the beacon
    Pack(pack::PackArgs),
    /// Turn a packed stream back into USOT
    Unpack(pack::UnpackArgs),
    /// Say what a source holds: its length, its actors, and where it is not whole
    Info(commands::info::Args),
    /// Print where every actor is at the end of a stream
    State(state::Args),
    /// Print the last committed scene of a transaction stream or a bundle
    Scene(scene::Args),
    /// Show or record a flybrain feed
    Feed(feed::Args),
    /// Show or follow a clawgo world, turn it into a scene stream, or send it an action
    World(Box<world::Args>),
    /// Print a script that completes usot's commands and flags in a shell
    Completions(completions::Args),
}

fn main() -> ExitCode {
    interrupt::survive_size_limit();
    let mut report = report::Report::default();
    let matches = examples::with_examples(Cli::command(), "usot").get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let result = match cli.command {
        Command::Demo(args) => demo::run(&args, &mut report),
        Command::Watch(args) => watch::run(&args, &mut report),
        Command::Editor(args) => editor::run(&args, &mut report),
        Command::Relay(args) => relay::run(&args, &mut report),
        Command::Record(args) => record::run(&args, &mut report),
        Command::Replay(args) => replay::run(&args, &mut report),
        Command::Export(args) => commands::export::run(&args, &mut report),
        Command::Import(args) => commands::import::run(&args, &mut report),
        Command::Keygen(args) => keygen::run(&args),
        Command::Sim(args) => sim::run(&args, &mut report),
        Command::Check(args) => check::run(&args, &mut report),
        Command::Dump(args) => dump::run(&args, &mut report),
        Command::Encode(args) => encode::run(&args, &mut report),
        Command::Feed(args) => feed::run(&args, &mut report),
        Command::Pack(args) => pack::pack(&args, &mut report),
        Command::Unpack(args) => pack::unpack(&args, &mut report),
        Command::Scene(args) => scene::run(&args, &mut report),
        Command::Info(args) => commands::info::run(&args, &mut report),
        Command::State(args) => state::run(&args, &mut report),
        Command::World(args) => world::run(&args, &mut report),
        Command::Completions(args) => completions::run(&args, Cli::command()),
    };
    usot_std::transport::discard_staged();
    report.finish(result)
}
