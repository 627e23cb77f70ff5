//! Printing what a device's receiver would give.

use std::io::Write;
use std::time::{Duration, SystemTime};

use anyhow::ensure;
use serde::Serialize;
use usot_std::pose::{Basis, Doubt, Event, Follower, Level, Reading, Smoothing};
use usot_std::time::Instant;
use usot_std::transport::is_output_unread;

use crate::input::{everything, follow};
use crate::interrupt::{Stop, parse_millis};
use crate::output::{print_json, stdout};
use crate::report::Report;
use crate::text::escaped;

/// Ticks that a blocked output has missed by more than this are left out.
const MISSED: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub(super) struct ActorArgs {
    /// Print this actor's pose and age, or the doubt, as a device would have them
    #[arg(long, value_name = "NAME")]
    actor: Vec<String>,
    /// How many times a second
    #[arg(long, value_name = "HZ", default_value = "10", requires = "actor", value_parser = parse_period)]
    rate: Duration,
    /// Play the motion this far behind, between samples [default: the latest pose]
    #[arg(long, value_name = "MS", requires = "actor", value_parser = parse_millis)]
    delay: Option<Duration>,
    /// Carry the motion on for at most this long where no sample has come yet
    #[arg(long, value_name = "MS", requires = "actor", value_parser = parse_millis)]
    predict: Option<Duration>,
    /// Doubt a pose that is older than this [default: 250 more than the delay]
    #[arg(long, value_name = "MS", requires = "actor", value_parser = parse_millis)]
    patience: Option<Duration>,
    /// The source has no names, and keeps each actor at its index through every catalog
    #[arg(long, requires = "actor")]
    stable_indices: bool,
}

fn parse_period(text: &str) -> Result<Duration, &'static str> {
    let rate = text.parse().ok().filter(|rate: &f64| (0.001..=10_000.0).contains(rate));
    rate.map(|rate| Duration::from_secs_f64(1.0 / rate))
        .ok_or("expected a rate up to 10000, such as 30")
}

impl ActorArgs {
    pub(super) fn is_any(&self) -> bool {
        !self.actor.is_empty()
    }

    fn is_smooth(&self) -> bool {
        self.delay.or(self.predict).is_some()
    }

    fn prepare(&self, level: &mut Level) -> anyhow::Result<()> {
        let delay = self.delay.unwrap_or_default();
        let patience = self.patience.unwrap_or(delay + Level::PATIENCE);
        ensure!(delay <= patience, "--delay counts as age, so --patience must be longer");
        level.choose(&self.actor);
        level.set_patience(patience);
        level.set_stable_indices(self.stable_indices);
        if self.is_smooth() {
            level.set_smoothing(
                Smoothing::new()
                    .with_delay(delay)
                    .with_prediction(self.predict.unwrap_or_default()),
            );
        }
        Ok(())
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    time_ms: f64,
    actors: Vec<Answer<'a>>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Answer<'a> {
    Pose {
        name: &'a str,
        location: [f64; 3],
        rotation: [f64; 3],
        age_ms: f64,
        proved: bool,
        sampled_unix_ms: f64,
        basis: Basis,
        jump: bool,
    },
    Doubt {
        name: &'a str,
        doubt: Doubt,
        advice: String,
    },
}

struct Watched<'a> {
    name: &'a str,
    last: Option<Reading>,
    /// Since when it has had no name, unless that has been reported.
    unnamed: Option<Instant>,
    is_reported: bool,
}

impl<'a> Watched<'a> {
    fn answer(
        &mut self,
        reading: Result<Reading, Doubt>,
        now: Instant,
        follower: &Follower,
    ) -> Answer<'a> {
        let name = self.name;
        self.unnamed = (reading.err() == Some(Doubt::Unnamed)).then(|| self.unnamed.unwrap_or(now));
        match reading {
            Err(doubt) => Answer::Doubt { name, doubt, advice: doubt.to_string() },
            Ok(seen) => Answer::Pose {
                name,
                location: seen.location(),
                rotation: seen.rotator().map(f64::from),
                age_ms: f64::from(seen.age_micros()) / 1e3,
                proved: seen.is_proved(),
                sampled_unix_ms: unix_millis(follower.wall_time(seen.time())),
                basis: seen.basis(),
                jump: self.last.replace(seen).is_some_and(|last| last.jumps() != seen.jumps()),
            },
        }
    }
}

fn unix_millis(time: SystemTime) -> f64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_micros() as f64 / 1e3
}

impl Line<'_> {
    fn print(&self) -> std::io::Result<()> {
        let mut out = stdout();
        for answer in &self.actors {
            write!(out, "{:>9.3} s  ", self.time_ms / 1e3)?;
            match answer {
                Answer::Doubt { name, advice, .. } => writeln!(out, "{}: {advice}", escaped(name))?,
                Answer::Pose {
                    name,
                    location: [x, y, z],
                    rotation: [roll, pitch, yaw],
                    age_ms,
                    proved,
                    basis,
                    jump,
                    ..
                } => {
                    let proof = if *proved { " at most" } else { "" };
                    let how = match (jump, basis) {
                        (true, _) => ", after a jump",
                        (_, Basis::Sampled) => "",
                        (_, Basis::Interpolated) => ", interpolated",
                        (_, Basis::Predicted) => ", predicted",
                    };
                    write!(out, "{}: x {x:.2}, y {y:.2}, z {z:.2} cm, ", escaped(name))?;
                    writeln!(
                        out,
                        "roll {roll:.2}, pitch {pitch:.2}, yaw {yaw:.2}°, {age_ms:.0} ms old{proof}{how}"
                    )?;
                }
            }
        }
        out.flush()
    }
}

pub(super) fn watch(
    mut follower: Follower,
    args: &ActorArgs,
    stop: Stop,
    as_json: bool,
    report: &mut Report,
) -> anyhow::Result<()> {
    crate::progress::disable();
    args.prepare(follower.level_mut())?;
    let new = |name| Watched { name, last: None, unnamed: None, is_reported: false };
    let mut watched: Vec<_> = args.actor.iter().map(String::as_str).map(new).collect();
    let mut print = |follower: &Follower, tick: Instant| {
        let level = follower.level();
        let ask = |name| {
            if args.is_smooth() { level.smooth_pose(name, tick) } else { level.pose(name, tick) }
        };
        let actors = watched.iter_mut().map(|it| it.answer(ask(it.name), tick, follower)).collect();
        let line = Line { time_ms: tick.as_micros() as f64 / 1e3, actors };
        for actor in watched
            .iter_mut()
            .filter(|it| it.unnamed.is_some_and(|since| since + Level::NAMING < tick))
        {
            if !std::mem::replace(&mut actor.is_reported, true) {
                level.advice_on(actor.name).into_iter().for_each(crate::report::note);
            }
        }
        if as_json { print_json(&line) } else { line.print() }
    };

    let (mut tick, mut has_printed) = (follower.now() + args.rate.min(MISSED), false);
    let mut is_reader_behind = false;
    follow(&mut follower, Some(stop), report, everything, |event, follower| {
        let now = follower.now();
        if now + args.rate + MISSED < tick || tick + MISSED < now {
            tick = now;
        }
        if !matches!(event, Event::Idle) || now < tick {
            return Ok(());
        }
        // A line that waited for a slow reader would be older than it says.
        let is_behind = is_output_unread();
        let was_behind = std::mem::replace(&mut is_reader_behind, is_behind);
        while tick <= now {
            let is_latest = now < tick + args.rate;
            if !is_behind && (is_latest || !was_behind) {
                print(follower, tick)?;
                has_printed = true;
            }
            tick = tick + args.rate;
        }
        Ok(())
    })?;
    if !has_printed {
        print(&follower, follower.now())?;
    }
    for actor in watched.iter().filter(|actor| actor.last.is_none()) {
        match follower.level().advice_on(actor.name) {
            Some(advice) if !actor.is_reported => report.fault(advice),
            Some(_) => report.count_fault(),
            None => {}
        }
    }
    Ok(())
}
