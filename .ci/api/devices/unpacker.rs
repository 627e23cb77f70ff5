//! A device as a release lets one write it: the link on standard input, and USOT on standard output.
//! It fails at any fault, refusal or doubt.

use std::io::{Read, Write, stdin, stdout};

use usot_codec::link::{Event, FixedUnpacker};
use usot_codec::stream::FixedTracker;

const ACTORS: usize = 64;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut bytes = Vec::new();
    stdin().read_to_end(&mut bytes)?;
    let (mut unpacker, mut tracker) =
        (FixedUnpacker::<ACTORS>::new(), FixedTracker::<ACTORS>::new());
    tracker.follow();
    let (mut wire, mut other_frames) = (&bytes[..], 0);
    while let Some(event) = unpacker.decode(&mut wire) {
        match event? {
            Event::Packet(packet) => {
                tracker.apply(&packet)?;
                stdout().write_all(packet.as_bytes())?;
            }
            Event::Frame(_) => other_frames += 1,
            _ => {}
        }
    }
    assert!(unpacker.is_whole() && unpacker.held() == 0);
    assert!(other_frames > 0, "the link had no names to pass over");
    Ok(())
}
