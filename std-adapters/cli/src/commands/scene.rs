use std::io::{self, Write};

use usot_std::io::Fill;
use usot_std::io::Input;
use usot_std::scene::{Cause, Event, Limits, Replica, Scene, frame, to_json};
use usot_std::storage::Heap;
use usot_std::stream::{self, Format, Reader};
use usot_std::transport::Silence;

use crate::input::{self, SourceArgs};
use crate::interrupt::{PATIENCE, Stop};
use crate::keying::Keying;
use crate::output::stdout;
use crate::report::{Report, note};

const ACTORS: &str = "the input holds actors; read it with `usot state`";

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let (endpoint, mut source) = (args.source.endpoint(), input::open(args.source.endpoint())?);
    let stop = endpoint.is_live().then(|| Stop::after(None));
    source.set_timeout(stop.map(|_| PATIENCE));
    let mut reader =
        Reader::new(source).with_format(args.source.format()).with_fallback(Format::Scene);
    args.source.key(Keying::Source)?.iter().for_each(|key| reader.set_key(key));
    let mut replica = Replica::new_in(Heap, Limits::MAX, frame::MAX_LEN)?;
    let (mut silence, mut has_actors, mut is_over) = (Silence::new(), false, false);
    while !is_over {
        let lost = |error: &io::Error| {
            report.fault(format_args!("cannot read on from {endpoint}: {error}"))
        };
        let has_ended = !reader.fill().inspect_err(lost).is_ok_and(|input| input == Input::Open);
        is_over = has_ended || stop.is_some_and(Stop::is_due);
        if is_over {
            reader.release();
        } else if reader.is_undecided() {
            silence.heard(false);
        }
        silence.advice(endpoint).into_iter().for_each(note);
        if reader.format() == Some(Format::Usot) {
            report.fault(format_args!("byte 0: {}; {ACTORS}", Cause::NotAScene));
            return Ok(());
        }
        while let Some(event) = reader.poll() {
            silence.heard(event.is_ok());
            match event {
                Ok(stream::ReadEvent::Scene { bytes, follows_loss, .. }) => {
                    if follows_loss {
                        report.fault("frames of the scene are missing");
                        replica.invalidate();
                    }
                    feed(&mut replica, bytes, report);
                }
                Ok(stream::ReadEvent::Packet(_)) => has_actors = true,
                Ok(_) => {}
                Err(fault) => report.fault(fault),
            }
        }
        if has_ended {
            replica.finish();
            feed(&mut replica, &[], report);
        }
    }
    let Some(scene) = replica.last_committed() else {
        report.fault(if has_actors { ACTORS } else { "no scene was committed" });
        return Ok(());
    };
    if replica.scene().is_none() {
        note("this is the last scene committed before that fault; a viewer would withhold it");
    }
    Ok(print(scene, args.json)?)
}

fn feed(replica: &mut Replica<Heap>, mut bytes: &[u8], report: &mut Report) {
    while let Some(event) = replica.decode(&mut bytes) {
        match event {
            Ok(Event::Duplicate) => note("a transaction came twice, and was ignored"),
            Ok(_) => {}
            Err(fault) => report.fault(fault),
        }
    }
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
