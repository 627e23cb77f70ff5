//! Follows a clawgo server for ten seconds, and prints what a renderer would draw: give it
//! `http://HOST:PORT`, with the token in `USOT_WORLD_TOKEN`. With no argument, it walks an NPC
//! across a world of its own.

use std::error::Error;
use std::time::Duration;

use usot_std::time::{Clock, Instant};
use usot_std::world::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn draw(stage: &Stage, npc: &str, now: Instant) -> Option<String> {
    let id = Key::new(Kind::Npc, npc).record_id();
    let (at, animation) = (stage.pose(id, now)?.translation, stage.animation(id, now)?);
    Some(format!("{npc} at {:.1}, {:.1}: {animation}", at.x, at.z))
}

fn follow(url: &str) -> Result<()> {
    let mut options = ClientOptions::default();
    options.token = std::env::var("USOT_WORLD_TOKEN").ok().map(|text| text.parse()).transpose()?;
    let (mut client, mut stage) = (Client::new(url, options)?, Stage::new(Layout::new())?);
    let (clock, mut npcs) = (Clock::start(), Vec::new());
    while clock.now() < Instant::from_millis(10_000) {
        let (event, now) = (client.poll(Duration::from_millis(500)), clock.now());
        match event {
            Some(ClientEvent::World(world)) => {
                stage.update(&world, now)?;
                npcs = world.npcs.into_keys().collect();
            }
            Some(other) => eprintln!("{other:?}"),
            None => {}
        }
        npcs.iter().filter_map(|npc| draw(&stage, npc, now)).for_each(|line| println!("{line}"));
    }
    Ok(())
}

fn walk() -> Result<Vec<String>> {
    let layout = Layout::from_json(r#"{"mill": [0, 0, 0], "ford": [10, 0, 0]}"#)?;
    let (mut stage, mut world) = (Stage::new(layout)?, World::default());
    for location in ["mill", "ford"] {
        world.npcs.entry("miller".into()).or_default().location_id = location.into();
        stage.update(&world, Instant::ZERO)?;
    }
    let frames = [0, 1000, 2000].map(Instant::from_millis);
    Ok(frames.into_iter().filter_map(|now| draw(&stage, "miller", now)).collect())
}

fn main() -> Result<()> {
    match std::env::args().nth(1) {
        Some(url) => follow(&url),
        None => walk().map(|lines| println!("{}", lines.join("\n"))),
    }
}

#[test]
fn the_miller_walks_to_the_ford() {
    let frames = ["1.2, 0.0: Walk", "6.2, 0.0: Walk", "11.2, 0.0: Idle"];
    assert_eq!(walk().unwrap(), frames.map(|frame| format!("miller at {frame}")));
}
