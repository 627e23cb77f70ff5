//! Poses between samples and beyond the last, and velocities.

use super::clock::Clock;
use super::history::Keyframe;
use super::rules::Rules;
use super::stored::{Form, Stored};
use super::track::Track;
use super::{Basis, Doubt, Reading, Velocity};
use crate::arith::each;
use crate::space::fixed::{LENGTH_BITS, Point};
use crate::space::turn::WAY_BITS;
use crate::time::{Instant, signed};

/// A prediction goes on for at most this many times the span that it was measured over.
const MOST_SPANS: i64 = 8;

/// The stretch of an actor's way that an instant lies on.
struct Stretch<'a> {
    /// Where it set off, unless it is at rest.
    earlier: Option<&'a Keyframe>,
    later: &'a Keyframe,
    /// The instant, or the nearest one that can be answered for.
    time: i64,
    /// Of the sample, or of the instant if that is earlier.
    age: i64,
}

impl Track {
    fn stretch<'a, const N: usize>(
        &self,
        history: &'a [Keyframe; N],
        clock: &Clock,
        rules: &Rules,
        now: i64,
    ) -> Result<Stretch<'a>, Doubt> {
        let at = clock.at(now, rules);
        let mut later = self.ring.entry(history, 0).ok_or(Doubt::Unknown)?;
        // The fastest messages keep a steadier pace than the answers to pings, so they set the instant.
        let wanted = clock.sender_time(now) - i64::from(rules.smoothing.delay);
        let (mut earlier, mut time) = (None, wanted);
        let mut older = (1..N).map_while(|back| self.ring.entry(history, back));
        if wanted >= later.until {
            let lead = (wanted - later.until).min(rules.smoothing.prediction.into());
            // A span that is much shorter than the lead would magnify the noise.
            let mut span = 0;
            for entry in older.take_while(|it| it.jumps == later.jumps && later.from == later.until)
            {
                (earlier, span) = (Some(entry), later.from - entry.until);
                if MOST_SPANS / 2 * span >= lead || entry.from < entry.until {
                    break;
                }
            }
            time = later.until + lead.min(MOST_SPANS * span);
        } else {
            while wanted < later.from && earlier.is_none() {
                match older.next() {
                    Some(entry) if wanted <= entry.until => later = entry,
                    Some(entry) if entry.jumps == later.jumps => earlier = Some(entry),
                    // The jump has not happened yet.
                    Some(entry) if at.young_age(entry.until).is_some() => {
                        (later, time) = (entry, entry.until);
                        break;
                    }
                    _ => {
                        time = later.from;
                        break;
                    }
                }
            }
        }
        let age = at.young_age(time.min(later.until)).ok_or(Doubt::Late)?.into();
        Ok(Stretch { earlier, later, time, age })
    }

    /// The pose at the instant that the smoothing asks for. The latest must be young enough.
    #[inline(always)]
    pub fn smooth<F: Form, const N: usize>(
        &self,
        history: &[Keyframe; N],
        clock: &Clock,
        rules: &Rules,
        now: Instant,
    ) -> Result<Reading, Doubt> {
        let micros = signed(now.as_micros());
        let Stretch { earlier, later, time, age } = self.stretch(history, clock, rules, micros)?;
        let (basis, pose) = match earlier {
            Some(earlier) if time != later.from => {
                let basis = if time < later.from { Basis::Interpolated } else { Basis::Predicted };
                (basis, between::<F>(earlier, later, time))
            }
            _ => (Basis::Sampled, later.pose),
        };
        let behind = (age - (time - later.until).max(0)).max(0) as u64;
        Ok(Reading {
            is_floats: F::IS_FLOATS && basis == Basis::Sampled,
            is_proved: clock.is_proved(),
            basis,
            jumps: later.jumps as u16,
            age_micros: age as u32,
            time: Instant::from_micros(now.as_micros().saturating_sub(behind)),
            sender_time: time,
            pose,
        })
    }

    /// The velocity at that instant.
    pub fn velocity<F: Form, const N: usize>(
        &self,
        history: &[Keyframe; N],
        clock: &Clock,
        rules: &Rules,
        now: Instant,
    ) -> Result<Velocity, Doubt> {
        let stretch = self.stretch(history, clock, rules, signed(now.as_micros()))?;
        let (Some(earlier), later) = (stretch.earlier, stretch.later) else {
            return Ok(Velocity::default());
        };
        let per_second = 1e6 / (later.from - earlier.until).max(1) as f32;
        let (from, to) = (point::<F>(earlier), point::<F>(later));
        let speed =
            |n: usize| to[n].wrapping_sub(from[n]) as f32 / (1 << LENGTH_BITS) as f32 * per_second;
        let turned = earlier.pose.turn(F::IS_FLOATS).degrees_to(later.pose.turn(F::IS_FLOATS));
        Ok(Velocity {
            linear: [speed(0), speed(1), speed(2)],
            angular: turned.map(|degrees| degrees * per_second),
        })
    }
}

/// Both ends of a journey have one.
#[inline(always)]
fn point<F: Form>(entry: &Keyframe) -> Point {
    entry.pose.point(F::IS_FLOATS).unwrap_or_default()
}

fn between<F: Form>(earlier: &Keyframe, later: &Keyframe, time: i64) -> Stored {
    let (mut gone, mut span) = ((time - earlier.until) as u64, (later.from - earlier.until) as u64);
    while (gone | span) >> (u32::BITS - WAY_BITS) != 0 {
        (gone, span) = (gone >> 1, span >> 1);
    }
    let way = ((gone as u32) << WAY_BITS).checked_div(span as u32).unwrap_or(0);
    let (from, to) = (point::<F>(earlier), point::<F>(later));
    let location = each!(|n in 3| {
        from[n].wrapping_add(to[n].wrapping_sub(from[n]).wrapping_mul(way.into()) >> WAY_BITS)
    });
    let turn = |entry: &Keyframe| match F::IS_FLOATS {
        true => entry.pose.turn(true).roughly_unit(),
        false => entry.pose.turn(false),
    };
    let turn = turn(earlier).towards(turn(later), way as i32);
    Stored::of_integers((location, turn))
}
