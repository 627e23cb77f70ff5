//! The beacon: each frame is believed or not by itself.

use super::sealed::{HasGuard, Read};
use crate::beacon::{Listed, Names, Poses};
use crate::frame::{Gatherer, Keyed, Kind, Unkeyed};
use crate::pose::guard::{Gate, Guard, Guarded};
use crate::pose::runs::Runs;
use crate::pose::sample::{Update, Verdict};
use crate::pose::stored::{Integers, Stored};
use crate::pose::table::Table;

/// The frame lists the choice.
const LISTED: u8 = 1;
/// The last frame that spoke for the choice could not vouch for it.
const BEHIND: u8 = 2;

/// The [beacon](crate::beacon), for radios and noise. It needs no room for actors that are not chosen.
#[derive(Debug)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Beacon<K: Guarded = Unkeyed> {
    runs: Runs,
    gate: K::Gate,
    gatherer: Gatherer,
}

impl Beacon {
    /// Has read nothing.
    pub const fn new() -> Self {
        Self::NEW
    }
}

impl Beacon<Keyed> {
    /// The same for keyed frames. Nothing counts until the receiver has
    /// [its key](crate::pose::Receiver::set_key).
    pub const fn keyed() -> Self {
        Self::NEW
    }
}

impl<K: Guarded> Beacon<K> {
    const NEW: Self = Self { runs: Runs::new(), gate: K::Gate::NEW, gatherer: Gatherer::new() };
}

impl Default for Beacon {
    fn default() -> Self {
        Self::new()
    }
}

impl HasGuard for Beacon<Keyed> {
    fn guard(&mut self) -> &mut Guard {
        &mut self.gate
    }
}

fn take_names<const N: usize>(names: &Names<'_>, runs: &mut Runs, table: &mut Table<'_, N>) {
    table.take_names(names, runs.run() == Some(names.run()), |table, claims| {
        let verdict = runs.admit(names.run(), claims, &mut table.state.clock, table.now);
        if verdict.voids_poses() {
            table.begin_catalog(false);
            table.forget_names();
        }
        !matches!(verdict, Verdict::Stray { .. })
    });
}

#[inline(never)]
fn take_poses<const N: usize>(
    poses: &Poses<'_>,
    counter: u8,
    runs: &mut Runs,
    table: &mut Table<'_, N>,
) {
    let state = &mut *table.state;
    let claims = state.has_indices || runs.is_rival(poses.run());
    let (verdict, sample) = runs.judge(poses, claims, &mut state.clock, table.now, &state.rules);
    table.take_verdict(verdict);
    if let Verdict::NewStart { is_same_catalog: false, .. } = verdict {
        table.forget_names();
    }
    let Some(sample) = sample else {
        // It may be our sender after a reboot, whose first names were lost.
        if table.now - table.state.clock.heard > table.state.rules.patience() {
            table.want_refresh(false);
        }
        return;
    };
    table.note_counter(counter);

    let Table { state, choices, histories, .. } = table;
    let marks = if poses.head.rest.is_some() { LISTED } else { 0 };
    let (buckets, rules) = (state.buckets, &state.rules);
    let mut next_listed = poses.listed();
    for _ in 0..poses.head.entries {
        let (index, listed) = next_listed();
        buckets.each(choices, index, |place, choice| {
            choice.marks = marks;
            match (listed, histories.get_mut(place)) {
                (Listed::Pose(bit), Some(history)) => {
                    let pose = Stored::of_steps::<N>(poses.read_pose(bit));
                    choice.track.take::<Integers, N>(history, Update::Given(&pose), sample, rules);
                }
                (Listed::Withdrawn, Some(history)) => {
                    choice.track.take::<Integers, N>(history, Update::Withdrawn, sample, rules);
                }
                _ => {}
            }
        });
    }

    let mut is_whole = state.unnamed == 0;
    let mut is_new_loss = false;
    if poses.head.rest.is_some() {
        let range = poses.range();
        let spoken_for = choices.iter_mut().zip(&mut **histories);
        for (choice, history) in spoken_for.filter(|(it, _)| range.contains(&it.index)) {
            let is_current = choice.marks == LISTED
                || choice.track.take::<Integers, N>(history, Update::Still, sample, rules);
            is_new_loss |= !is_current && choice.marks != BEHIND;
            is_whole &= is_current;
            choice.marks = if is_current { 0 } else { BEHIND };
        }
    }
    if !is_whole {
        table.want_refresh(is_new_loss);
    }
}

impl<K: Guarded> Read for Beacon<K> {
    type Form = Integers;
    type Gate = K::Gate;
    const HAS_NAMES: bool = true;

    fn gate(&self) -> &K::Gate {
        &self.gate
    }

    fn forget(&mut self) {
        self.runs.forget();
    }

    fn forget_claims(&mut self) {
        self.runs.forget_claims();
    }

    fn read<const N: usize>(&mut self, mut bytes: &[u8], table: &mut Table<'_, N>) {
        while let Some(body) = self.gatherer.decode(&mut bytes) {
            let Some(frame) = table.open::<false>(&mut self.gate, body) else { continue };
            let taken = match frame.kind {
                Kind::POSES => Poses::parse(frame.payload)
                    .map(|it| take_poses(&it, frame.counter, &mut self.runs, table)),
                Kind::NAMES => {
                    Names::parse(frame.payload).map(|it| take_names(&it, &mut self.runs, table))
                }
                Kind::ANSWER => {
                    table.take_answer(frame.payload, self.runs.run().unwrap_or(0));
                    Ok(())
                }
                _ => Ok(()),
            };
            if taken.is_err() {
                table.note_fault();
            }
        }
    }
}
