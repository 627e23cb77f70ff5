use std::io::Write;
use std::time::{Duration, Instant};

use usot_std::editor::{
    Cadence, Catalog, Editor, Level, ObservationOptions, Observer, Simulator, SimulatorOptions,
};
use usot_std::stream::Tolerance;

use super::watch;
use crate::interrupt::{Stop, parse_seconds};
use crate::live::Live;
use crate::report::{Report, note};
use crate::tui;

/// How long the last packets may take to arrive.
const SETTLING: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How long to run [default: until you press q on a terminal, and 3 elsewhere]
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let simulator = Simulator::start(SimulatorOptions::default())?;
    note(format_args!("observing a simulated editor at {}", simulator.url()));
    let options = ObservationOptions::default().with_cadence(Cadence::MAX);
    let mut live = Live::of_observer(Observer::start(Editor::connect(simulator.url())?, options));
    let seconds = args.seconds.or((!tui::is_possible()).then_some(Duration::from_secs(3)));
    watch::show(&mut live, Stop::after(seconds), false, report)?;

    simulator.set_moving(false);
    let (truth, stopped) = (simulator.catalog(), Instant::now());
    while !agrees(live.level(), &truth)
        && stopped.elapsed() < SETTLING
        && live.advance(report, &mut |_| Ok(()))?
    {}
    watch::table(&live).print(false)?;
    if agrees(live.level(), &truth) {
        writeln!(std::io::stdout(), "every pose equals the simulator's")?;
    } else {
        report.fault("the table differs from the simulator's");
    }
    Ok(())
}

fn agrees(level: &Level, truth: &Catalog) -> bool {
    let has = |actor: &usot_std::editor::Actor| {
        level.pose_of(&actor.path).is_ok_and(|pose| Tolerance::EDITOR.covers(&pose, &actor.pose))
    };
    truth.actors.iter().all(has)
}
