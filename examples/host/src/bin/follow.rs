//! Starts play, and prints where one actor is until Ctrl-C: `follow URL NAME`.
//! With no arguments it follows a simulated editor's walker for two seconds.

use std::error::Error;
use std::time::Duration;

use usot_std::editor::*;
use usot_std::stream::Status;

fn follow(url: &str, name: &str, samples: u64) -> Result<(), Box<dyn Error>> {
    let editor = Editor::connect(url)?;
    editor.perform(Command::StartPlay, Duration::from_secs(60))?;
    let observer = Observer::start(editor, ObservationOptions::default());
    observer.stop_on_ctrl_c()?;
    for _ in 0..samples {
        let level = observer.wait(Duration::from_secs(10))?;
        match level.status() {
            Status::Live => println!("{:.1}", level.pose_of(name)?),
            _ => println!("{:?}", observer.state()),
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    match &std::env::args().collect::<Vec<_>>()[..] {
        [_, url, name] => follow(url, name, u64::MAX),
        _ => follow(Simulator::start(SimulatorOptions::default())?.url(), "Walker1", 60),
    }
}
