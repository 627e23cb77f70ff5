mod device;
mod radio;
mod status;

use std::io::Write;
use std::time::{Duration, Instant};

use usot_std::editor::{
    Actor, Cadence, Catalog, Editor, ObservationOptions, Simulator, SimulatorOptions,
};
use usot_std::pose::{CopyOptions, Damage, Encoding, Follower, Hub, Level, RelayOptions, Running};
use usot_std::stream::Tolerance;

use self::device::Device;
use crate::input::everything;
use crate::interrupt::{PATIENCE, Stop, parse_seconds};
use crate::report::{Report, note};
use crate::serving::finish;
use crate::streams::Stdout;
use crate::{screen, tui};

/// How long the last packets may take to arrive.
const SETTLING: Duration = Duration::from_secs(10);
const LOST: f64 = 0.1;
/// A statue, two walkers and a drone.
const FOLLOWED: usize = 4;
const LINE_PERIOD: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How long to run [default: until you press q on a terminal, and 5 elsewhere]
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let simulator = Simulator::start(SimulatorOptions::default())?;
    note(format_args!("observing a simulated editor at {}", simulator.url()));
    let actors = simulator.catalog().actors.into_iter().take(FOLLOWED);
    let names = Vec::from_iter(actors.map(|actor| actor.display_name));
    let device = Device::start(&names)?;

    let options = ObservationOptions::default().with_cadence(Cadence::MAX);
    let mut hub = Hub::new(Follower::of_editor(Editor::connect(simulator.url())?, options));
    hub.copy(&device.witness.clone().into(), CopyOptions::default())?;
    hub.set_damage(Some(Damage::new(LOST, 0.0, 0.0, 1)));
    hub.relay(
        &device.radio.clone().into(),
        RelayOptions::new(Encoding::Beacon).with_actors(names),
    )?;
    note(format_args!(
        "relaying the beacon to a device at {}, by a radio that loses one frame in ten, and is late now and then",
        device.radio
    ));
    let hub = hub.start();
    if screen::is_possible() {
        tui::run(&hub, Stop::after(args.seconds), Some(&|| device.status.lock().panel()), report)?;
    } else {
        narrate(&hub, &device, Stop::after(args.seconds.or(Some(Duration::from_secs(5)))), report)?;
    }

    simulator.set_moving(false);
    let (truth, stopped) = (simulator.catalog(), Instant::now());
    while !agrees(&hub.view().level, &truth) && stopped.elapsed() < SETTLING && !hub.has_ended() {
        hub.notice(PATIENCE).into_iter().for_each(|notice| report.notice(notice));
    }
    device.stop_asking();
    let follower = finish(hub, report, everything)?.follower;
    let frames = device.status.lock().frames();
    let tally = device.finish();

    let share = 100.0 * tally.poses as f64 / tally.asked.max(1) as f64;
    let age = tally.age.as_secs_f64() * 1e3 / tally.poses.max(1) as f64;
    let verdict = if tally.wrong == 0 {
        "none was wrong".into()
    } else {
        format!("{} were wrong", tally.wrong)
    };
    writeln!(
        Stdout,
        "{frames}. While the radio was prompt, the device had a pose {share:.1}% of the time, {age:.0} ms old on average; {verdict}"
    )?;
    if tally.wrong > 0 {
        report.fault("the device had a pose that the editor never sent for that time");
    }
    if agrees(follower.level(), &truth) {
        writeln!(Stdout, "every pose equals the simulator's")?;
    } else {
        report.fault("the table differs from the simulator's");
    }
    Ok(())
}

/// Prints the story as it happens, and what the device has of its last actor.
fn narrate(hub: &Running, device: &Device, stop: Stop, report: &mut Report) -> std::io::Result<()> {
    let mut shown = Instant::now();
    while !hub.has_ended() && !stop.is_due() {
        hub.notice(PATIENCE / 4).into_iter().for_each(|notice| report.notice(notice));
        let mut status = device.status.lock();
        let mut lines = std::mem::take(&mut status.story);
        if shown.elapsed() >= LINE_PERIOD {
            shown = Instant::now();
            let frames = status.frames();
            lines.extend(status.actors().next_back().map(|actor| format!("  {actor}; {frames}")));
        }
        drop(status);
        lines.iter().try_for_each(|line| writeln!(Stdout, "{line}"))?;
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
