//! Who and what is where, and what changes.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use usot_std::time::Instant;
use usot_std::world::{Assets, Event, Key, Kind, Room, Stage, Update, World};

use crate::output::{print_json_text, stdout};
use crate::report::note;
use crate::streams::Stdout;
use crate::text::escaped;

const FIRST_EVENTS: usize = 10;

pub(super) struct Printer<'a> {
    out: BufWriter<Stdout>,
    as_json: bool,
    assets: Assets,
    client: &'a str,
}

impl<'a> Printer<'a> {
    pub(super) fn new(as_json: bool, assets: Assets, client: &'a str) -> Self {
        Self { out: stdout(), as_json, assets, client }
    }

    fn line(&mut self, depth: usize, text: impl Display) -> io::Result<()> {
        writeln!(self.out, "{}{}", "  ".repeat(depth), escaped(text).trim_end())
    }

    pub(super) fn overview(
        &mut self,
        update: &Update<'_>,
        stage: &Stage,
        now: Instant,
    ) -> io::Result<()> {
        let world = update.world;
        world.dangling().iter().for_each(note);
        if self.as_json {
            return self.changes(update);
        }
        self.line(0, format_args!("world {} at tick {}", world.id, world.tick))?;
        let locations = world.locations.keys().map(|id| (Key::new(Kind::Location, id), Vec::new()));
        let mut contents: BTreeMap<_, _> = locations.collect();
        for (key, place) in world.places() {
            contents.entry(place).or_default().push(key);
        }
        let rooms = world.rooms.iter().map(|room| (&*room.id, room)).collect();
        let roots = contents.keys().filter(|key| key.kind == Kind::Location);
        let mut pending: Vec<_> = roots.rev().map(|key| (0, *key)).collect();
        while let Some((depth, key)) = pending.pop() {
            let shown = self.appearance(key, stage, now).unwrap_or_default();
            self.line(depth, format_args!("{key}{}{shown}", label(world, &rooms, key)))?;
            pending.extend(
                contents.get(&key).into_iter().flatten().rev().map(|key| (depth + 1, *key)),
            );
        }
        for quest in &world.quests {
            self.line(
                0,
                format_args!("quest:{} \"{}\" ({})", quest.id, quest.title, quest.status),
            )?;
        }
        self.events(&update.events[update.events.len().saturating_sub(FIRST_EVENTS)..])
    }

    fn appearance(&self, key: Key<'_>, stage: &Stage, now: Instant) -> Option<String> {
        let (scene, id) = (stage.scene(), key.record_id());
        let ([x, y, z], resource) =
            (scene.position_of(id)?, scene.resource(scene.record(id)?.resource)?);
        let asset = self.assets.path_of(resource, self.client).map(|path| format!(" = {path}"));
        let animation = stage.animation(id, now).map(|animation| format!(", {animation}"));
        let (asset, animation) = (asset.unwrap_or_default(), animation.unwrap_or_default());
        Some(format!(" at {x:.2}, {y:.2}, {z:.2} m, {resource}{asset}{animation}"))
    }

    pub(super) fn changes(&mut self, update: &Update<'_>) -> io::Result<()> {
        if self.as_json {
            print_json_text(&update.world.to_json())?;
        } else {
            for change in &update.changes {
                self.line(0, format_args!("tick {}: {change}", update.world.tick))?;
            }
            self.events(&update.events)?;
        }
        self.out.flush()
    }

    fn events(&mut self, events: &[&Event]) -> io::Result<()> {
        for Event { tick, kind, actor_id, content, .. } in events {
            let by = if actor_id.is_empty() { "" } else { " by " };
            self.line(0, format_args!("tick {tick}: {kind}{by}{actor_id}: {content}"))?;
        }
        self.out.flush()
    }
}

fn label(world: &World, rooms: &BTreeMap<&str, &Room>, key: Key<'_>) -> String {
    let found = match key.kind {
        Kind::Location => {
            Some(world.locations.get(key.id).map_or(("", "does not exist"), |it| (&it.name, "")))
        }
        Kind::Room => rooms.get(key.id).map(|it| (&*it.name, &*it.status)),
        Kind::Player => Some((&*world.player.name, &*world.player.status)),
        Kind::Npc => world.npcs.get(key.id).map(|it| ("", &*it.status)),
        _ => world.entities.get(key.id).map(|it| (&*it.name, "")),
    };
    match found.unwrap_or_default() {
        ("", "") => String::new(),
        (name, "") => format!(" \"{name}\""),
        ("", status) => format!(" ({status})"),
        (name, status) => format!(" \"{name}\" ({status})"),
    }
}
