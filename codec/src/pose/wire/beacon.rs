//! The beacon: each frame is believed or not by itself.

use super::sealed::{HasGuard, Read};
use crate::beacon::{Contents, Head, Listed, Malformed, Names};
use crate::frame::words::{Fields, PAYLOAD_BIT, Words, kind_and_counter};
use crate::frame::{Frame, Gatherer, Keyed, Kind, Progress, Seal, Unkeyed};
use crate::pose::choice::Choice;
use crate::pose::clock::Last;
use crate::pose::guard::{Gate, Guard, Guarded};
use crate::pose::runs::{Admission, Runs};
use crate::pose::sample::{Sample, Update, Verdict};
use crate::pose::stored::{Integers, Stored};
use crate::pose::table::{State, Table};

/// So many bytes of a frame hold its head, up to the number of its entries if that is below 255.
const HEAD_BYTES: usize = 16;
/// The last frame that spoke for the choice could not vouch for it.
const BEHIND: u8 = 1;

/// The [beacon](crate::beacon), for radios and noise. It needs no room for actors that are not chosen.
#[derive(Debug)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Beacon<K: Guarded = Unkeyed> {
    /// The sender's samples take several frames, so most may be of no use.
    has_long_samples: bool,
    /// Counts the first frames of samples that had no chosen actor.
    skipped_firsts: u8,
    runs: Runs,
    /// Of the latest frame of poses. It is here to spare the stack, and a clearing for each frame.
    contents: Contents,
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
    const NEW: Self = Self {
        has_long_samples: false,
        skipped_firsts: 0,
        runs: Runs::new(),
        contents: Contents::EMPTY,
        gate: K::Gate::NEW,
        gatherer: Gatherer::new(),
    };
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

/// Says whether the run is followed from now on.
#[inline(never)]
fn admit<const N: usize>(
    run: u32,
    claims: bool,
    runs: &mut Runs,
    table: &mut Table<'_, N>,
) -> bool {
    let State { clock, now, rules, .. } = &mut *table.state;
    let admitted = runs.admit(run, claims, clock, *now, rules);
    if admitted == Admission::New {
        table.begin_catalog(false);
        table.forget_names();
    }
    admitted != Admission::Stray
}

#[inline(never)]
fn take_names<const N: usize>(
    payload: &[u8],
    runs: &mut Runs,
    table: &mut Table<'_, N>,
) -> Result<(), Malformed> {
    let names = Names::parse(payload)?;
    let is_ours = runs.run() == Some(names.run());
    table.take_names(&names, is_ours, |table, claims| admit(names.run(), claims, runs, table));
    Ok(())
}

/// The sample of a frame of poses, if it has one.
#[inline(never)]
fn judge<const N: usize>(head: &Head, runs: &mut Runs, table: &mut Table<'_, N>) -> Option<Sample> {
    let state = &mut *table.state;
    let claims = state.has_indices || runs.is_rival(head.run);
    let (verdict, sample) =
        runs.judge_head(head, claims, &mut state.clock, state.now, &state.rules);
    table.take_verdict(verdict);
    if let Verdict::NewStart { is_same_catalog: false, .. } = verdict {
        table.forget_names();
    }
    // It may be our sender after a reboot, whose first names were lost.
    if sample.is_none() && table.state.clock.since(Last::Sample) > table.state.rules.patience {
        table.want_refresh(false);
    }
    sample
}

#[inline(never)]
fn take_poses<const N: usize>(
    contents: &Contents,
    words: &Words,
    sample: &Sample,
    table: &mut Table<'_, N>,
) {
    let (mut is_whole, mut is_new_loss) = (table.state.unnamed == 0, false);
    let mut cursor = contents.cursor(words);
    for (choice, history) in table.choices.iter_mut().zip(&mut *table.histories) {
        if !(contents.head.first()..contents.end).contains(&choice.index.into()) {
            continue;
        }
        let update = match contents.find(choice.index.into(), &mut cursor) {
            Listed::Pose(at) => Update::Given(at),
            Listed::Withdrawn => Update::Withdrawn,
            Listed::AtRest => Update::Still,
            Listed::Skipped => continue,
        };
        let write = |at, to: &mut _| read_pose(contents, words, at, to);
        if choice.track.take_lazily::<Integers, N, _>(
            history,
            update,
            write,
            sample,
            &table.state.rules,
        ) {
            choice.marks = 0;
        } else {
            is_new_loss |= core::mem::replace(&mut choice.marks, BEHIND) != BEHIND;
            is_whole = false;
        }
    }
    if !is_whole {
        table.want_refresh(is_new_loss);
    }
}

#[cfg_attr(target_os = "none", inline(never))]
fn read_pose(contents: &Contents, words: &Words, at: u32, to: &mut Stored) {
    let turn = contents.pose(words, at, |axis, length| to.set_length(axis, length));
    to.set_turn(turn);
}

impl<K: Guarded> Beacon<K> {
    /// Passes over a frame if its head names no chosen actor. Nothing has
    /// been checked yet, but a head that is damaged can only lose a frame that was lost anyway.
    #[inline(never)]
    fn look_at_head<const N: usize>(&mut self, table: &mut Table<'_, N>) {
        let (words, head) = (self.gatherer.words(), &mut self.contents.head);
        let (kind, counter) = kind_and_counter(words);
        head.read(&mut Fields { words, at: PAYLOAD_BIT });
        let len = if head.has_rest() { u32::from(u16::MAX) - head.first() } else { head.entries };
        let is_wanted = |choice: &Choice| u32::from(choice.index).wrapping_sub(head.first()) < len;
        let state = &table.state;
        let is_recent =
            (state.now as u32).wrapping_sub(state.clock.sampled_at()) < state.rules.patience / 2;
        if kind != Kind::POSES
            || self.runs.run() != Some(head.run)
            || !is_recent
            || table.choices.iter().any(is_wanted)
        {
            return;
        }
        // A sample's first frame has waited least, so the clock needs one now and then.
        self.skipped_firsts = self.skipped_firsts.wrapping_add((head.first() == 0).into());
        if head.first() > 0 || !self.skipped_firsts.is_multiple_of(8) {
            table.note_counter(counter);
            self.gatherer.skip();
        }
    }

    #[inline(never)]
    fn take_frame<const N: usize>(&mut self, table: &mut Table<'_, N>) {
        let Some(Frame { kind, counter, payload, .. }) =
            table.open::<false>(&mut self.gate, self.gatherer.body_mut())
        else {
            return;
        };
        let taken = match kind {
            Kind::POSES => {
                let (len, words) = (payload.len(), self.gatherer.words());
                self.contents.read(words, len).map(|()| {
                    if let Some(sample) = &judge(&self.contents.head, &mut self.runs, table) {
                        take_poses(&self.contents, words, sample, table);
                        let head = &self.contents.head;
                        self.has_long_samples = !head.is_last() || head.first() > 0;
                        table.note_counter(counter);
                    }
                })
            }
            Kind::NAMES => take_names(payload, &mut self.runs, table),
            Kind::ANSWER => return table.take_answer(payload, self.runs.run().unwrap_or(0)),
            _ => return,
        };
        if taken.is_err() {
            table.note_fault();
        }
    }
}

impl<K: Guarded> Read for Beacon<K> {
    type Form = Integers;
    type Gate = K::Gate;
    type Beside = [u8; 0];
    const HAS_NAMES: bool = true;

    fn gate(&self) -> &K::Gate {
        &self.gate
    }

    fn forget(&mut self) {
        self.runs.forget();
    }

    fn choose(&mut self, _: &[Choice], _: &mut [[u8; 0]]) {
        self.runs.forget_claims();
    }

    #[inline(always)]
    fn read<const N: usize>(
        &mut self,
        mut bytes: &[u8],
        table: &mut Table<'_, N>,
        _: &mut [[u8; 0]],
    ) {
        loop {
            // With a key, a frame that lacks it must not even move the count of losses.
            let may_skip = self.has_long_samples && !self.gate.seal().is_keyed();
            match self.gatherer.gather(&mut bytes, may_skip.then_some(1 + 2 + HEAD_BYTES)) {
                Progress::Open => return,
                Progress::Paused => self.look_at_head(table),
                Progress::Ended => self.take_frame(table),
            }
        }
    }
}
