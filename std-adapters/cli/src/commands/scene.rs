use std::io::{self, Write};

use usot_std::io::Fill;
use usot_std::scene::{Event, Limits, Replica, Scene, frame, to_json};
use usot_std::storage::Heap;
use usot_std::transport::fill;

use crate::input::{self, Reading, SourceArgs};
use crate::output::stdout;
use crate::report::{Report, note};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let mut source = input::open(&args.source.source)?;
    let mut replica = Replica::new_in(Heap, Limits::MAX, frame::MAX_LEN)?;
    let mut reading = Reading::new(&mut source);
    while reading
        .advance(report, || fill(&mut replica, &mut source).inspect_err(|_| replica.finish()))
    {
        while let Some(event) = replica.poll() {
            reading.silence.heard(event.is_ok());
            match event {
                Ok(Event::Duplicate) => note("a transaction came twice, and was ignored"),
                Ok(_) => {}
                Err(fault) => report.fault(fault),
            }
        }
    }
    let Some(scene) = replica.last_committed() else {
        report.fault("no scene was committed");
        return Ok(());
    };
    if replica.scene().is_none() {
        note("this is the last scene committed before that fault; a viewer would withhold it");
    }
    Ok(print(scene, args.json)?)
}

pub(crate) fn print(scene: &Scene<Heap>, as_json: bool) -> io::Result<()> {
    let mut out = stdout();
    if as_json {
        writeln!(out, "{}", to_json(scene))?;
        return out.flush();
    }
    let mut tiles: Vec<_> = scene.tiles().collect();
    tiles.sort_unstable();
    for tile in tiles {
        writeln!(out, "tile {}, {} on level {}", tile.x, tile.y, tile.level)?;
        for surface in scene.surfaces(tile) {
            writeln!(out, "  surface {} at {} m", surface.id.0, surface.elevation)?;
        }
        for record in scene.records(tile) {
            if let (Some(resource), Some([x, y, z])) =
                (scene.resource(record.resource), scene.position_of(record.id))
            {
                let (id, role) = (record.id, record.role.name());
                writeln!(
                    out,
                    "  {role} {}.{} {resource} at {x:.2}, {y:.2}, {z:.2} m",
                    id.value, id.generation
                )?;
            }
        }
    }
    let (instance, usage) = (scene.instance(), scene.usage());
    writeln!(
        out,
        "instance {} generation {}: {} records in {} tiles of {} m",
        instance.id, instance.generation, usage.records, usage.tiles, instance.tile_size
    )?;
    out.flush()
}
