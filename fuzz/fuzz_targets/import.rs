//! Any text is refused with a reason, or gives a recording that reads back whole.

#![no_main]

use std::time::SystemTime;

use usot_fuzz::Pieces;
use usot_std::io::Input;
use usot_std::pose::{Level, Step, Timed};
use usot_std::recording::Recorder;
use usot_std::stream::{ReadEvent, Reader};
use usot_std::trajectory::{
    AngleUnit, Axes, BadRow, ImportOptions, Imported, Importer, LengthUnit, QuaternionOrder,
    TimeUnit, Trajectory,
};

fn import(
    text: &[u8],
    piece_len: usize,
    options: &ImportOptions,
) -> Result<(Imported, Vec<BadRow>, Vec<u8>), String> {
    let (mut importer, mut bad_rows) = (Importer::new(), Vec::new());
    let imported = Trajectory::open(Pieces(text, piece_len), options)
        .inspect(|trajectory| assert!(!trajectory.to_string().is_empty()))
        .and_then(|trajectory| importer.add(trajectory, Some("A"), |row| bad_rows.push(row)))
        .map_err(|error| error.to_string())?;
    let mut recorder = Recorder::new(Vec::new()).unwrap();
    importer.write_to(&mut recorder).unwrap();
    Ok((imported, bad_rows, recorder.finish().unwrap()))
}

/// How many poses its packets have.
fn read_back(recording: &[u8]) -> u64 {
    let (mut reader, mut level, mut now) =
        (Reader::new(recording), Level::new(), SystemTime::UNIX_EPOCH);
    while reader.fill().unwrap() == Input::Open {
        while let Some(event) = reader.poll().transpose().unwrap() {
            let step = match event {
                ReadEvent::Packet(packet) => Step::Packet(packet.into(), Default::default()),
                ReadEvent::Catalog(epoch, catalog) => Step::Catalog(epoch, catalog.clone().into()),
                ReadEvent::Stale => Step::Stale,
                _ => Step::Opening,
            };
            level.take(&Timed::new(step, Default::default())).unwrap();
            if let ReadEvent::Arrival(time) = event {
                assert!(std::mem::replace(&mut now, time) <= time);
            }
        }
    }
    level.stats().records
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let mut options = ImportOptions::default();
    options.rate = Some(10.0);
    options.axes = Some(Axes::ROS);
    options.length_unit = Some(LengthUnit::Metres);
    if text.len().is_multiple_of(5) {
        let columns = ["time=1", "x=2", "y=3", "quaternion=4", "valid=5"];
        options.columns = columns.map(|column| column.parse().unwrap()).into();
    }
    if text.len() % 2 == 1 {
        options.quaternion_order = Some(QuaternionOrder::Xyzw);
        (options.angle_unit, options.time_unit) =
            (Some(AngleUnit::Radians), Some(TimeUnit::Seconds));
    }
    let whole = import(text, usize::MAX, &options);
    assert!(whole == import(text, 1 + text.len() % 61, &options));
    if let Ok((imported, bad_rows, recording)) = whole {
        assert_eq!(imported.bad_rows, bad_rows.len() as u64);
        // In a crowd, a newcomer's first poses may wait for its catalog.
        assert!(read_back(&recording) == imported.rows || imported.actors > 256);
    }
});
