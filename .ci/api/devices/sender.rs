//! Usage: `sender CAPTURE`. Writes the beacon of a tracker to that file: one actor moves, one comes
//! to rest, and one is withdrawn and comes back. It prints the last pose of each as a line of JSON.

use std::error::Error;

use usot_codec::io::Drain;
use usot_codec::pose::{FixedSender, SenderOptions};
use usot_codec::stream::Pose;
use usot_codec::time::Instant;

const LAST_TICK: u16 = 100;
const HALF_WAY: u16 = LAST_TICK / 2;
const RETURN: u16 = HALF_WAY + 20;

fn pose_at(tick: u16) -> Pose {
    let along = f64::from(tick);
    let turn = f32::from(tick);
    Pose { location: [3.7 * along, -1.3 * along, 150.0], rotation: [0.2 * turn, -0.4 * turn, turn] }
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name the file to write")?;
    let mut sender = FixedSender::<3>::new(SenderOptions::new());
    let moving = sender.add("Moving")?;
    let resting = sender.add("Resting")?;
    let returning = sender.add("Returning")?;
    sender.set(returning, &pose_at(0))?;

    let mut capture = Vec::new();
    for tick in 0..=LAST_TICK {
        sender.set(moving, &pose_at(tick))?;
        sender.set(resting, &pose_at(tick.min(HALF_WAY)))?;
        if tick == HALF_WAY {
            sender.withdraw(returning)?;
        } else if tick >= RETURN {
            sender.set(returning, &pose_at(RETURN))?;
        }
        sender.sample(Instant::from_millis(20 * u64::from(tick)));
        while let bytes @ [_, ..] = sender.pending() {
            capture.extend_from_slice(bytes);
            let len = bytes.len();
            sender.drained(len);
        }
    }
    std::fs::write(path, capture)?;

    for (name, tick) in [("Moving", LAST_TICK), ("Resting", HALF_WAY), ("Returning", RETURN)] {
        let Pose { location, rotation } = pose_at(tick);
        println!(r#"{{"displayName":"{name}","location":{location:?},"rotation":{rotation:?}}}"#);
    }
    Ok(())
}
