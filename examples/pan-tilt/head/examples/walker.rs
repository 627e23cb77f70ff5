//! A `Sender` of `Walker1` for the emulated Pico, whose clock it takes.
//!
//! Each line of input is `MICROSECONDS;X Y Z;BYTES`: the time, the place to sample or nothing, and
//! what the head has sent back. Each line of output has the bytes to give the head.

use std::error::Error;
use std::str::FromStr;

use usot_codec::io::Drain;
use usot_codec::pose::{FixedSender, SenderOptions};
use usot_codec::stream::Pose;
use usot_codec::time::Instant;

fn numbers<T: FromStr>(text: &str) -> Result<Vec<T>, T::Err> {
    text.split_whitespace().map(str::parse).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut sender = FixedSender::<1>::new(SenderOptions::new().with_run(7));
    let walker = sender.add("Walker1")?;
    for line in std::io::stdin().lines() {
        let line = line?;
        let [micros, place, back] = line.split(';').collect::<Vec<_>>()[..] else {
            return Err("expected MICROSECONDS;X Y Z;BYTES".into());
        };
        let now = Instant::from_micros(micros.parse()?);
        sender.receive(&numbers(back)?, now);
        if let [x, y, z] = numbers(place)?[..] {
            sender.set(walker, &Pose { location: [x, y, z], ..Pose::default() })?;
            sender.sample(now);
        }
        let mut bytes = Vec::<u8>::new();
        while let frame @ [_, ..] = sender.pending() {
            let len = frame.len();
            bytes.extend(frame);
            sender.drained(len);
        }
        println!("{bytes:?}");
    }
    Ok(())
}
