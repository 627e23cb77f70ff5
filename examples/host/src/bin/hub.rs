//! Records an editor, and feeds two devices from it at once: `hub URL RECORDING CRANE_OUT SWARM_OUT`.
//! The crane gets two actors over the link, and the swarm gets all of them as a beacon.

use std::error::Error;

use usot_std::editor::{Editor, ObservationOptions};
use usot_std::pose::{Encoding, Follower, Hub, RelayOptions};
use usot_std::text::escaped;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, url, recording, crane, swarm] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give an editor's URL, a file to record to, and two outputs".into());
    };
    let mut hub =
        Hub::new(Follower::of_editor(Editor::connect(url)?, ObservationOptions::default()));
    hub.record(&recording.parse()?)?;
    hub.relay(
        &crane.parse()?,
        RelayOptions::new(Encoding::Link).with_actors(["Walker1", "Drone3"]),
    )?;
    hub.relay(&swarm.parse()?, RelayOptions::new(Encoding::Beacon))?;

    let running = hub.start();
    println!("Press Enter to stop.");
    std::io::stdin().read_line(&mut String::new())?;
    running.stop();

    for output in running.finish(|notice| eprintln!("{}", escaped(notice))).outputs {
        match output.error {
            None => println!("{}: {} packets", output.endpoint, output.stats.packets),
            Some(error) => return Err(format!("{}: {error}", output.endpoint).into()),
        }
    }
    Ok(())
}
