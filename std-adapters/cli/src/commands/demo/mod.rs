mod device;
mod radio;

use std::io::Write;
use std::time::{Duration, Instant};

use usot_std::editor::{
    Actor, Cadence, Catalog, Editor, ObservationOptions, Simulator, SimulatorOptions,
};
use usot_std::pose::{CopyOptions, Damage, Encoding, Follower, Hub, Level, RelayOptions};
use usot_std::stream::Tolerance;

use self::device::Device;
use crate::input::everything;
use crate::interrupt::{PATIENCE, Stop, parse_seconds};
use crate::report::{Report, note};
use crate::screen;
use crate::serving::finish;
use crate::showing::show;
use crate::table::Table;

/// How long the last packets may take to arrive.
const SETTLING: Duration = Duration::from_secs(10);
const LOST: f64 = 0.1;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How long to run [default: until you press q on a terminal, and 5 elsewhere]
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let simulator = Simulator::start(SimulatorOptions::default())?;
    note(format_args!("observing a simulated editor at {}", simulator.url()));
    let names: Vec<_> = simulator.catalog().actors.into_iter().map(|it| it.display_name).collect();
    let device = Device::start(&names)?;

    let options = ObservationOptions::default().with_cadence(Cadence::MAX);
    let mut hub = Hub::new(Follower::of_editor(Editor::connect(simulator.url())?, options));
    hub.copy(&device.witness.clone().into(), CopyOptions::default())?;
    hub.set_damage(Some(Damage::new(LOST, 0.0, 0.0, 1)));
    hub.relay(&device.radio.clone().into(), RelayOptions::new(Encoding::Beacon))?;
    note(format_args!(
        "relaying the beacon to a device at {}, by a radio that loses one frame in ten, and is late for a while",
        device.radio
    ));
    let hub = hub.start();
    let seconds = args.seconds.or((!screen::is_possible()).then_some(Duration::from_secs(5)));
    show(&hub, Stop::after(seconds), false, report)?;

    simulator.set_moving(false);
    let (truth, stopped) = (simulator.catalog(), Instant::now());
    while !agrees(&hub.view().level, &truth) && stopped.elapsed() < SETTLING && !hub.has_ended() {
        hub.notice(PATIENCE).into_iter().for_each(|notice| report.notice(notice));
    }
    device.stop_asking();
    let follower = finish(hub, report, everything)?.follower;
    let (tally, story) = device.finish();

    Table::of_level(follower.level(), follower.discarded_bytes()).print(false)?;
    let share = 100.0 * tally.poses as f64 / tally.asked.max(1) as f64;
    let (mut out, age) =
        (crate::streams::Stdout, tally.age.as_secs_f64() * 1e3 / tally.poses.max(1) as f64);
    let verdict = if tally.wrong == 0 {
        "none was wrong".into()
    } else {
        format!("{} were wrong", tally.wrong)
    };
    story.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    writeln!(
        out,
        "while the radio was prompt, the device asked {} times, and had a pose {share:.1}% of the time, {age:.0} ms old on average; {verdict}",
        tally.asked
    )?;
    if tally.wrong > 0 {
        report.fault("the device had a pose that the editor never sent for that time");
    }
    if agrees(follower.level(), &truth) {
        writeln!(out, "every pose equals the simulator's")?;
    } else {
        report.fault("the table differs from the simulator's");
    }
    Ok(())
}

fn agrees(level: &Level, truth: &Catalog) -> bool {
    let has = |actor: &Actor| {
        let row = level.find(&actor.path).ok().filter(|row| row.is_current());
        row.and_then(|row| row.last_pose())
            .is_some_and(|pose| Tolerance::EDITOR.covers(&pose, &actor.pose))
    };
    truth.actors.iter().all(has)
}
