//! The beacon: each frame is believed or not by itself.

use super::sealed::Report;
use crate::beacon::{Listed, Malformed, Names, Poses, TICK_BITS};
use crate::frame::{Gatherer, Kind};
use crate::pose::ledger::Ledger;
use crate::pose::runs::{Runs, Standing};
use crate::pose::stored::{Integers, Stored};
use crate::pose::track::Moment;

/// The frame lists the choice.
const LISTED: u8 = 1;
/// The last frame that spoke for the choice could not vouch for it.
const BEHIND: u8 = 2;

/// The [beacon](crate::beacon), for radios and noise. It needs no room for actors that are not chosen.
#[derive(Debug, Default)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Beacon {
    state: State,
    gatherer: Gatherer,
}

#[derive(Debug, Default)]
struct State {
    jumps: u8,
    /// The run of the poses and the names that are known.
    run: u32,
    /// Of the latest sample.
    order: i64,
    runs: Runs,
}

impl Beacon {
    /// Has read nothing.
    pub const fn new() -> Self {
        Self {
            state: State { jumps: 0, run: 0, order: 0, runs: Runs::new() },
            gatherer: Gatherer::new(),
        }
    }
}

impl State {
    fn begin_run<const N: usize>(&mut self, run: u32, ledger: &mut Ledger<'_, N>) {
        let is_same = core::mem::replace(&mut self.run, run) == run;
        ledger.begin_catalog(is_same);
        if !is_same {
            ledger.forget_names();
        }
    }

    fn take_names<const N: usize>(&mut self, names: &Names<'_>, ledger: &mut Ledger<'_, N>) {
        match self.runs.judge_names(names.run(), ledger.now) {
            Standing::Stray => return,
            Standing::First => self.begin_run(names.run(), ledger),
            Standing::Newer | Standing::Older => {}
        }
        ledger.learn_names(names);
    }

    /// The frame's moment, if it is to be believed.
    fn judge<const N: usize>(
        &mut self,
        poses: &Poses<'_>,
        ledger: &mut Ledger<'_, N>,
    ) -> Option<Moment> {
        let (standing, order) = self.runs.judge(poses, ledger.now);
        let has_jumped = poses.head.jumps != self.jumps;
        let is_stray = standing == Standing::Stray || standing == Standing::Older && has_jumped;
        ledger.note_message(!is_stray);
        let time = match standing {
            Standing::First => {
                self.begin_run(poses.run(), ledger);
                ledger.state.clock.restart(order << TICK_BITS, ledger.now)
            }
            Standing::Newer => ledger.state.clock.sample(order << TICK_BITS, ledger.now),
            _ if is_stray => return None,
            _ => {
                let time = ledger.state.clock.latest() - ((self.order - order) << TICK_BITS);
                return Some(Moment { order, time });
            }
        };
        if has_jumped {
            ledger.choices.iter_mut().for_each(|choice| choice.track.jump());
        }
        (self.order, self.jumps) = (order, poses.head.jumps);
        Some(Moment { order, time })
    }

    #[inline(never)]
    fn take_poses<const N: usize>(&mut self, poses: &Poses<'_>, ledger: &mut Ledger<'_, N>) {
        let Some(at) = self.judge(poses, ledger) else { return };
        let Ledger { state, choices, histories, .. } = ledger;
        let marks = if poses.head.rest.is_some() { LISTED } else { 0 };
        let (mut next_listed, buckets, rules) = (poses.listed(), state.buckets, state.rules);
        for _ in 0..poses.head.entries {
            let (index, listed) = next_listed();
            buckets.each(choices, index, |place, choice| {
                choice.marks = marks;
                match (listed, histories.get_mut(place)) {
                    (Listed::Pose(bit), Some(history)) => {
                        let pose = Stored::of_steps::<N>(poses.read_pose(bit));
                        choice.track.place::<Integers, N>(history, &pose, at, &rules);
                    }
                    (Listed::Withdrawn, _) => choice.track.withdraw(at),
                    _ => {}
                }
            });
        }

        let (mut is_whole, mut is_new_loss) = (state.unnamed == 0, false);
        if let Some(rest) = poses.head.rest {
            let (range, since) = (poses.range(), at.order - i64::from(rest));
            let spoken_for = choices.iter_mut().zip(&mut **histories);
            for (choice, history) in spoken_for.filter(|(it, _)| range.contains(&it.index)) {
                let is_current = choice.marks == LISTED || choice.track.hold(history, since, at);
                is_new_loss |= !is_current && choice.marks != BEHIND;
                is_whole &= is_current;
                choice.marks = if is_current { 0 } else { BEHIND };
            }
        }
        if !is_whole {
            ledger.want_refresh(is_new_loss);
        }
    }
}

impl Report for Beacon {
    type Form = Integers;
    const HAS_NAMES: bool = true;

    fn report<const N: usize>(&mut self, mut bytes: &[u8], ledger: &mut Ledger<'_, N>) {
        while let Some(frame) = self.gatherer.decode(&mut bytes) {
            let taken = frame.or(Err(Malformed)).and_then(|frame| match frame.kind {
                Kind::POSES => {
                    Poses::parse(frame.payload).map(|it| self.state.take_poses(&it, ledger))
                }
                Kind::NAMES => {
                    Names::parse(frame.payload).map(|it| self.state.take_names(&it, ledger))
                }
                _ => Ok(()),
            });
            if taken.is_err() {
                ledger.note_fault();
            }
        }
    }
}
