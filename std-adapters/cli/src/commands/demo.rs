use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::Context;
use usot_std::storage::Heap;
use usot_std::stream::*;
use usot_std::transport::{Sink, Source, drain};

use super::state::Follower;
use crate::input;
use crate::interrupt::{Stop, parse_seconds};
use crate::report::{Report, note};
use crate::table::Table;

const ACTORS: u16 = 16;
const FRAME: Duration = Duration::from_micros(16_667);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How long to run
    #[arg(long, value_name = "N", default_value = "3", value_parser = parse_seconds)]
    seconds: Duration,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let source = Source::open(&"tcp-listen://:0".parse()?)?;
    let endpoint = source.peer_endpoint().context("the socket has no address")?;
    note(format_args!("streaming {ACTORS} simulated actors at 60 Hz through {endpoint}"));
    let (sink, stop) = (Sink::open(&endpoint)?, Stop::after(Some(args.seconds)));
    let level = std::thread::spawn(move || simulate(sink, stop));

    let mut follower = Follower::new()?;
    let discarded = input::consume(source, &mut follower, report)?;
    Table::new(&follower.tracker, discarded).print(false)?;
    if let Ok(Ok(truth)) = level.join() {
        if follower.tracker.actors().map(|record| record.pose()).eq(truth) {
            writeln!(std::io::stdout(), "every pose equals the simulator's")?;
        } else {
            report.fault("the table differs from the simulator's");
        }
    }
    Ok(())
}

/// Every fourth actor stands still, and the others walk in circles.
fn pose(actor: u16, seconds: f64) -> Pose {
    let radius = 200.0 * f64::from(actor + 1);
    let angle =
        f64::from(actor) + if actor.is_multiple_of(4) { 0.0 } else { seconds * 150.0 / radius };
    let yaw = (angle.to_degrees() + 270.0) % 360.0 - 180.0;
    Pose {
        location: [radius * angle.cos(), radius * angle.sin(), 90.0],
        rotation: [0.0, 0.0, yaw as f32],
    }
}

fn simulate(mut sink: Sink, stop: Stop) -> anyhow::Result<Vec<Pose>> {
    let mut producer = Producer::new_in(Heap, ACTORS.into(), ProducerOptions::new())?;
    producer.install(Epoch::default(), (0..ACTORS).map(|actor| pose(actor, 0.0)))?;
    let start = Instant::now();
    loop {
        let seconds = start.elapsed().as_secs_f64();
        for actor in 0..ACTORS {
            producer.set(ActorIndex(actor), pose(actor, seconds))?;
        }
        producer.sample(Clocks { world_seconds: seconds, monotonic_ms: seconds * 1e3 })?;
        drain(&mut producer, &mut sink)?;
        if stop.is_due() {
            return Ok((0..ACTORS).map(|actor| pose(actor, seconds)).collect());
        }
        std::thread::sleep(FRAME);
    }
}
