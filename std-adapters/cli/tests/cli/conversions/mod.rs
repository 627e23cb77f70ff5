//! Through any chain of conversions, a file vouches for what its source did, and for nothing else.

mod reading;
mod world;

use std::io::Read;
use std::ops::RangeInclusive;

use fastrand::Rng;

use self::reading::{Claim, Claims, claims_of, is_on_tick, tick_of};
use self::world::{NAMES, TICK, TICKS, World};
use crate::import::Folder;
use crate::run::{Background, usot};

const WORLDS: u64 = 30;
const CONVERSIONS: usize = 5;
/// A device's patience, in ticks.
const PATIENCE: usize = 5;

/// A file, and what is known of it.
struct Link {
    path: String,
    /// The world's tick at its time 0.
    start: usize,
    claims: Claims,
}

struct Chain {
    world: World,
    folder: Folder,
    random: Rng,
    is_lossy: bool,
    /// What has been done, for a failure.
    story: String,
}

impl Chain {
    fn begin(seed: u64) -> (Self, Link) {
        let mut random = Rng::with_seed(seed);
        let (mut world, folder) = (World::new(&mut random), Folder::new());
        let file = match seed % 3 {
            0 => world.imported(),
            1 => world.tracked(&mut random, 0.0),
            _ => world.tracked(&mut random, 0.15),
        };
        let path = folder.save("0", file);
        let story = format!("seed {seed}");
        let chain = Self { world, folder, random, is_lossy: seed % 3 == 2, story };
        let claims = chain.checked(&claims_of(&path), 0);
        (chain, Link { path, start: 0, claims })
    }

    /// The claims of a file that begins at the tick `start`. Each must be true.
    fn checked(&self, all: &[Claim], start: usize) -> Claims {
        let (mut claims, mut latest) = (Claims::new(), [None::<(usize, Claim)>; NAMES.len()]);
        for &claim @ Claim { actor, .. } in all {
            let tick = start + tick_of(claim.time);
            let truth = self.world.xs.get(tick).and_then(|xs| xs[actor]);
            assert_eq!(truth, Some(claim.x), "{claim:?} at {tick}: {}", self.story);
            if let Some((then, last)) = latest[actor].replace((tick, claim)) {
                let may_not_slide =
                    !self.is_lossy && last.x != claim.x && self.world.has_break(actor, then, tick);
                assert!(
                    !may_not_slide || last.journey != claim.journey,
                    "{claim:?}: {}",
                    self.story
                );
            }
            claims.entry((tick, actor)).or_insert(claim);
        }
        claims
    }

    fn run(&mut self, command: &str, input: &str, flags: &str) -> String {
        let output = format!("{input}-");
        self.story += &format!(" | {command} {flags}");
        let args = [command, input, "-o", &output].into_iter().chain(flags.split_whitespace());
        let run = usot(&Vec::from_iter(args), b"");
        // A wire names an actor only once it has come, and a relay says so if that takes long.
        let is_early = command == "replay" && run.stderr.contains("no actor is named");
        assert_eq!(run.status, i32::from(is_early), "{}: {}", self.story, run.stderr);
        output
    }

    /// Flags that choose some of what the file has, with the ticks and the actors that they keep.
    fn choice(&mut self, link: &Link) -> (String, RangeInclusive<usize>, Vec<usize>) {
        let keys = Vec::from_iter(link.claims.keys().copied());
        let is_named = |key: &(usize, usize)| link.claims[key].is_named;
        let (tick, actor) = keys[self.random.usize(..keys.len())];
        let (mut flags, mut ticks) = (String::new(), 0..=TICKS);
        if self.random.usize(..3) == 0 {
            ticks = self.random.usize(link.start..=tick)..=self.random.usize(tick..TICKS);
            let seconds = |tick: usize| (tick - link.start) as f64 * TICK.as_secs_f64();
            let from = (seconds(*ticks.start()) - 0.01).max(0.0);
            flags = format!("--from {from} --to {}", seconds(*ticks.end()) + 0.01);
        }
        let mut actors = Vec::from_iter(0..NAMES.len());
        if is_named(&(tick, actor)) && self.random.usize(..4) == 0 {
            let is_there = |other| {
                keys.iter().any(|key| key.1 == other && is_named(key) && ticks.contains(&key.0))
            };
            actors.retain(|&other| other == actor || self.random.bool() && is_there(other));
            flags.extend(actors.iter().map(|&actor| format!(" --actor {}", NAMES[actor])));
        }
        (flags, ticks, actors)
    }

    fn convert(&mut self, link: &Link) -> Link {
        let (flags, ticks, actors) = self.choice(link);
        let input = &link.path;
        let path = match self.random.usize(..8) {
            0 | 1 => self.run("record", input, &flags),
            2 => self.run("replay", input, &format!("{flags} --speed 0 --as beacon --mtu 48")),
            3 => self.run("replay", input, &format!("{flags} --speed 0 --as link")),
            4 => self.run("replay", input, &format!("{flags} --speed 0")),
            _ => {
                let frame = ["unreal", "neutral", "ros"][self.random.usize(..3)];
                let table = self.run("export", input, &format!("{flags} --as csv --frame {frame}"));
                self.run("import", &table, "")
            }
        };
        let is_kept =
            |&(tick, actor): &(usize, usize)| ticks.contains(&tick) && actors.contains(&actor);
        // A wire may give an actor's first pose before its name, and then it cannot be chosen yet.
        let found = link.claims.iter().filter(|(_, it)| it.is_named || !flags.contains("--actor"));
        let kept = Vec::from_iter(found.map(|(&key, _)| key).filter(is_kept));
        let all = claims_of(&path);
        let start = self.start_of(&all, link, *ticks.start());
        let claims = self.checked(&all, start);
        for key in claims.keys() {
            assert!(link.claims.contains_key(key), "{key:?} was made up: {}", self.story);
        }
        for (tick, actor) in kept.into_iter().filter(|_| !self.is_lossy) {
            let x = self.world.xs[tick][actor];
            let has = |then| claims.get(&(then, actor)).is_some_and(|claim| Some(claim.x) == x);
            let is_kept = (tick.saturating_sub(PATIENCE - 1)..=tick).any(has);
            assert!(is_kept, "{:?} was dropped: {}", (tick, actor), self.story);
        }
        Link { path, start, claims }
    }

    /// A file counts its time from its own beginning. That is the tick which fits most claims, and
    /// of several the one that puts the first claim nearest to `from`.
    fn start_of(&self, all: &[Claim], source: &Link, from: usize) -> usize {
        let misfits = |&start: &usize| {
            let fits = |claim: &&Claim| {
                let key = (start + tick_of(claim.time), claim.actor);
                source.claims.get(&key).is_some_and(|it| it.x == claim.x)
            };
            let first = all.first().map_or(0, |claim| start + tick_of(claim.time));
            (all.len() - all.iter().filter(fits).count(), first.abs_diff(from))
        };
        (source.start..TICKS).min_by_key(misfits).unwrap()
    }

    /// Each of three laps must hold what one pass does.
    fn check_laps(&mut self, link: &Link) {
        let wire = ["beacon", "link", "usot"][self.random.usize(..3)];
        let once = self.run("replay", &link.path, &format!("--speed 0 --as {wire}"));
        let mut replay = Background::start(&[
            "replay", &link.path, "-o", "-", "--speed", "0", "--as", wire, "--loop",
        ]);
        let mut bytes = vec![0; 5 * std::fs::read(&once).unwrap().len()];
        replay.child.stdout.as_mut().unwrap().read_exact(&mut bytes).unwrap();

        let story = |claims: &[Claim]| {
            let began = claims[0].time;
            let told = claims.iter().map(|it| (tick_of(it.time - began), it.actor, it.x));
            std::collections::BTreeSet::from_iter(told)
        };
        // The pause between two laps is no multiple of a tick.
        let looped = claims_of(&self.folder.save("looped", bytes));
        let laps = Vec::from_iter(looped.chunk_by(|a, b| is_on_tick(b.time - a.time)));
        assert!(laps.len() > 3, "{}", self.story);
        for lap in &laps[..3] {
            assert_eq!(story(lap), story(&claims_of(&once)), "{}", self.story);
        }
        for pair in laps.windows(2) {
            let last = |actor| pair[0].iter().rfind(|claim| claim.actor == actor);
            let first = |actor| pair[1].iter().find(|claim| claim.actor == actor);
            for (last, first) in (0..NAMES.len()).filter_map(|it| last(it).zip(first(it))) {
                assert!(last.x == first.x || last.journey != first.journey, "{}", self.story);
            }
        }
    }
}

#[test]
fn no_chain_of_conversions_makes_up_a_pose_or_drops_one_in_any_lap() {
    for seed in 0..WORLDS {
        let (mut chain, mut link) = Chain::begin(seed);
        for _ in 0..CONVERSIONS {
            link = chain.convert(&link);
        }
        chain.check_laps(&link);
    }
}
