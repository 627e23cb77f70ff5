//! Usage: `receiver beacon|link NAME...`. Follows those actors in the capture on standard input, and
//! prints the last pose of each as a line of JSON. It fails at any doubt.

use std::error::Error;
use std::io::{Read, stdin};
use std::time::Duration;

use usot_codec::pose::{Beacon, FixedLink, FixedReceiver, Wire};
use usot_codec::time::Instant;

const ACTORS: usize = 64;

fn follow(wire: impl Wire, names: &[String]) -> Result<(), Box<dyn Error>> {
    let mut capture = Vec::new();
    stdin().read_to_end(&mut capture)?;
    let mut receiver = FixedReceiver::<_, ACTORS>::new(wire);
    receiver.choose(names.iter().map(String::as_str), Duration::from_millis(100))?;
    let now = Instant::from_millis(1000);
    receiver.receive(&capture, now);
    for (place, name) in names.iter().enumerate() {
        let reading = receiver.pose(place, now).map_err(|doubt| format!("{name}: {doubt}"))?;
        let location = reading.location();
        let rotation = reading.rotator();
        println!(r#"{{"location":{location:?},"rotation":{rotation:?}}}"#);
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [wire, names @ ..] if wire == "beacon" => follow(Beacon::new(), names),
        [wire, names @ ..] if wire == "link" => follow(FixedLink::<ACTORS>::new(), names),
        _ => Err("the wire is beacon or link".into()),
    }
}
