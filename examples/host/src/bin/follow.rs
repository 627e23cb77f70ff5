//! Starts play, and prints one actor's pose and its age until Ctrl-C: `follow URL NAME`.
//! With no arguments it follows a simulated editor's walker for two seconds.

use std::error::Error;
use std::time::Duration;

use usot_std::editor::{Command, Editor, ObservationOptions, Simulator, SimulatorOptions};
use usot_std::pose::{Event, Follower};

fn follow(url: &str, name: &str, mut samples: u64) -> Result<(), Box<dyn Error>> {
    let editor = Editor::connect(url)?;
    editor.perform(Command::StartPlay, Duration::from_secs(60))?;
    let mut follower = Follower::of_editor(editor, ObservationOptions::default());
    follower.observer().expect("the source is an editor").stop_on_ctrl_c()?;
    while samples > 0 {
        match follower.advance()?.ok_or("the editor is gone")? {
            Event::Step(_) => {
                samples -= 1;
                match follower.level().pose(name, follower.now()) {
                    Ok(seen) => println!("{:.1}, {:.0?} old", seen.pose(), seen.age()),
                    Err(doubt) => println!("{doubt}"),
                }
            }
            Event::Notice(notice) => eprintln!("{notice}"),
            _ => {}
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
