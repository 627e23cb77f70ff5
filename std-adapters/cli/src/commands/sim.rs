use std::io::ErrorKind;
use std::time::Duration;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use usot_std::editor::{Editor, Quirk, Simulator, SimulatorOptions};

use crate::interrupt::{PATIENCE, Stop, parse_seconds};
use crate::output::print_line;
use crate::report::{Report, note};

const QUIRKS: [(&str, Quirk); 21] = [
    ("not-supported", Quirk::NotSupported),
    ("lost-resets", Quirk::LostResets),
    ("early-packets", Quirk::EarlyPackets),
    ("blocking-writes", Quirk::BlockingWrites),
    ("reset-storm", Quirk::ResetStorm),
    ("never-connects", Quirk::NeverConnects),
    ("foreign-pipe", Quirk::ForeignPipe),
    ("damage", Quirk::Damage),
    ("no-plugin", Quirk::NoPlugin),
    ("refused-calls", Quirk::RefusedCalls),
    ("no-core", Quirk::NoCore),
    ("no-observatory", Quirk::NoObservatory),
    ("game", Quirk::Game),
    ("no-map", Quirk::NoMap),
    ("throttled", Quirk::Throttled),
    ("stall", Quirk::Stall),
    ("transient-pawn", Quirk::TransientPawn),
    ("world-partition", Quirk::WorldPartition),
    ("not-a-number", Quirk::NotANumber),
    ("late-actors", Quirk::LateActors),
    ("rescaling", Quirk::Rescaling),
];

fn quirk_parser() -> impl TypedValueParser<Value = Quirk> {
    let find = |text: String| {
        QUIRKS.iter().find(|(name, _)| *name == text).map(|(_, quirk)| *quirk).ok_or("unknown")
    };
    PossibleValuesParser::new(QUIRKS.map(|(name, _)| name)).try_map(find)
}

/// Gives the mean time between two.
fn parse_spawns(text: &str) -> Result<Duration, &'static str> {
    let rate = text.trim().parse().ok().filter(|rate| (0.0..=1000.0).contains(rate));
    let period = |rate: f64| Duration::try_from_secs_f64(rate.recip()).unwrap_or(Duration::MAX);
    rate.map(period).ok_or("expected a number from 0 to 1000, such as 0.5")
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// HOST:PORT, or only PORT for loopback. Port 0 picks a free one [default: 127.0.0.1:30001, or a
    /// free port if that is taken]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// How many actors there are
    #[arg(long, value_name = "N", default_value_t = 24, value_parser = clap::value_parser!(u16).range(..=16_384))]
    actors: u16,
    /// Decides where they are and how they move
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Move every actor. Otherwise every fourth is a statue
    #[arg(long)]
    all_moving: bool,
    /// Misbehave as a real editor can
    #[arg(long, value_parser = quirk_parser())]
    quirk: Vec<Quirk>,
    /// Spawn this many projectiles in a second, at random moments. Each rebuilds the catalog
    #[arg(long, value_name = "N", value_parser = parse_spawns)]
    spawns: Option<Duration>,
    /// How long each call takes. In a real editor, a frame or two
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = clap::value_parser!(u16).range(..=60_000))]
    call_ms: u16,
    /// Stop after this long
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
}

pub(crate) fn run(args: &Args, _: &mut Report) -> anyhow::Result<()> {
    let mut options = SimulatorOptions::default();
    let listen = args.listen.as_deref().unwrap_or(Editor::DEFAULT_URL);
    options.listen = match listen.trim_start_matches(':').parse::<u16>() {
        Ok(port) => format!("127.0.0.1:{port}"),
        Err(_) => listen.trim_start_matches("http://").trim_end_matches('/').into(),
    };
    (options.actors, options.seed, options.has_statues) =
        (args.actors.into(), args.seed, !args.all_moving);
    options.quirks.clone_from(&args.quirk);
    (options.spawn_period, options.call_time) =
        (args.spawns, Duration::from_millis(args.call_ms.into()));
    let stop = Stop::after(args.seconds);
    let mut started = Simulator::start(options.clone());
    if args.listen.is_none()
        && started.as_ref().is_err_and(|error| error.kind() == ErrorKind::AddrInUse)
    {
        note(format_args!(
            "{} is taken, so give other commands --editor and this URL",
            options.listen
        ));
        options.listen = SimulatorOptions::default().listen;
        started = Simulator::start(options.clone());
    }
    let simulator = started.with_context(|| format!("cannot listen on {}", options.listen))?;
    print_line(simulator.url())?;
    while !stop.is_due() {
        std::thread::sleep(PATIENCE);
    }
    Ok(())
}
