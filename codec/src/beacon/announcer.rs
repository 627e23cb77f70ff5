//! Keeping a sender's names, and saying them again and again.

use core::fmt;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::layout::TICK_BITS;
use super::names::{CLOCK_LEN, MAX_NAME_LEN, NamePiece, SenderClock};
use super::round_robin::RoundRobin;
use crate::growth::{Grow, move_to};
use crate::io::copy_bytes;
use crate::storage::{Fixed, Reserve, Slot, Storage, StorageError, inline, slot, table_bytes};
use crate::time::Instant;

/// The room for names, for each unit of capacity. One name may take what others leave.
const BYTES_EACH: usize = 32;
/// Up to [`ROUND_NAMES`] names are all said once in this many microseconds. With the time that a
/// sample takes, that is under a second.
const ROUND: u32 = 750_000;
const ROUND_NAMES: usize = 256;
/// So few actors can afford to have their poses repeated as often as their names.
const FEW: usize = 32;

pub(crate) const fn announcer_bytes(actors: usize) -> usize {
    table_bytes::<Name>(actors) + actors * BYTES_EACH
}

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
struct Name {
    /// Where its text starts: the low bits, and above the marks the others.
    start: u16,
    len: u8,
    marks: u8,
}

slot!(Name);

const OWED: u8 = 1;
/// The caller wants to know when it has been said.
const AWAITED: u8 = 2;
/// It is not said.
const SILENT: u8 = 4;

impl Name {
    const fn new(start: usize, len: usize) -> Self {
        Self { start: start as u16, len: len as u8, marks: (start >> 16 << 4) as u8 }
    }

    const fn start(self) -> usize {
        self.start as usize | (self.marks as usize >> 4) << 16
    }
}

/// The names of a [`Sender`](crate::pose::Sender), or of a relay on the link. It is no part of the
/// API that stays.
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Announcer<S: Storage> {
    /// How much of the name at `next` has been said.
    offset: u8,
    /// Every frame begins with the clock, and one is due for its sake.
    says_clock: bool,
    owes_clock: bool,
    answers: bool,
    /// The ticks that the last frame said.
    said_ticks: u32,
    next: usize,
    owed: usize,
    len: usize,
    used: usize,
    round_robin: RoundRobin,
    /// The sender's clock.
    ticks: i64,
    rotated: Instant,
    names: S::Table<Name>,
    text: S::Bytes<BYTES_EACH, 0>,
}

impl<const ACTORS: usize> Announcer<Fixed<ACTORS>> {
    pub(crate) const fn new() -> Self {
        Self::with_tables([Slot::EMPTY; ACTORS], inline::Bytes::EMPTY)
    }
}

impl<S: Reserve> Announcer<S> {
    /// Has no names.
    pub fn new_in(storage: &mut S, capacity: usize) -> Result<Self, StorageError> {
        Ok(Self::with_tables(storage.table(capacity)?, storage.bytes(capacity)?))
    }
}

impl<S: Storage> Announcer<S> {
    const fn with_tables(names: S::Table<Name>, text: S::Bytes<BYTES_EACH, 0>) -> Self {
        let (round_robin, rotated) = (RoundRobin::START, Instant::ZERO);
        Self {
            offset: 0,
            says_clock: false,
            owes_clock: false,
            answers: false,
            ticks: 0,
            said_ticks: 0,
            next: 0,
            owed: 0,
            len: 0,
            used: 0,
            round_robin,
            rotated,
            names,
            text,
        }
    }

    /// For how many actors it has room.
    pub fn capacity(&self) -> usize {
        self.names.as_ref().len()
    }

    /// How many names it has, the empty ones included.
    pub const fn count(&self) -> usize {
        self.len
    }

    /// It is empty if the index has none.
    pub fn name(&self, index: usize) -> &[u8] {
        let Some(name) = self.names.as_ref().get(index) else { return &[] };
        let rest = self.text.as_ref().get(name.start()..).unwrap_or_default();
        rest.get(..name.len.into()).unwrap_or_default()
    }

    /// Names the next index, if there is room. An empty name is never said.
    pub fn add(&mut self, name: &str) -> Option<()> {
        self.set(self.len, name)
    }

    /// Names an index that has had no name, or the next one.
    pub fn set(&mut self, index: usize, name: &str) -> Option<()> {
        // A receiver that looks for this name has passed over the actor's poses so far.
        let is_late = index < self.len && self.rotated > Instant::ZERO;
        let is_free = |it: &&mut Name| index == self.len || index < self.len && it.len == 0;
        let slot = self.names.as_mut().get_mut(index).filter(is_free);
        let slot = slot.filter(|_| name.len() <= MAX_NAME_LEN)?;
        copy_bytes(
            self.text.as_mut().get_mut(self.used..)?.get_mut(..name.len())?,
            name.as_bytes(),
        );
        *slot = Name::new(self.used, name.len());
        (self.len, self.used) = (self.len.max(index + 1), self.used + name.len());
        self.owe(index, is_late);
        Some(())
    }

    /// Stops or starts saying a name, for an actor that has left or come back.
    pub fn set_silent(&mut self, index: usize, is_silent: bool) {
        let Some(name) = self.names.as_mut().get_mut(index) else { return };
        let was_silent = name.marks & SILENT != 0;
        name.marks = name.marks & !SILENT | if is_silent { SILENT } else { 0 };
        if was_silent {
            self.owe(index, false);
        }
    }

    /// Has a name said soon. `false` if it is empty or silent.
    pub fn owe(&mut self, index: usize, is_awaited: bool) -> bool {
        let name = self.names.as_mut().get_mut(index);
        let Some(name) = name.filter(|name| name.len > 0 && name.marks & SILENT == 0) else {
            return false;
        };
        self.owed += usize::from(name.marks & OWED == 0);
        name.marks |= if is_awaited { OWED | AWAITED } else { OWED };
        true
    }

    /// Owes the names whose turn has come by `now`.
    pub fn rotate(&mut self, now: Instant) {
        self.rotate_among(now, self.len, |turn| turn);
    }

    /// The same for `len` of the names, each at the `index` of its turn.
    #[inline(always)]
    pub fn rotate_among(&mut self, now: Instant, len: usize, index: impl Fn(usize) -> usize) {
        let before = core::mem::replace(&mut self.rotated, now);
        let elapsed = now.as_micros().saturating_sub(before.as_micros()).min(ROUND.into()) as u32;
        let mut round_robin = self.round_robin;
        for turn in round_robin.turns(len, elapsed * len.min(ROUND_NAMES) as u32, ROUND) {
            self.owe(index(turn), len <= FEW);
        }
        self.round_robin = round_robin;
    }

    /// Spares [`write`](Self::write) the search for the next name that is owed, if that is at one
    /// of these rising indices.
    pub fn look_among(&mut self, indices: &[u16]) {
        if self.offset == 0 && self.owed > 0 {
            let (before, from) =
                indices.split_at(indices.partition_point(|&it| usize::from(it) < self.next));
            let is_owed = |&index: &usize| {
                self.names.as_ref().get(index).is_some_and(|it| it.marks & OWED != 0)
            };
            let found = from.iter().chain(before).map(|&it| usize::from(it)).find(is_owed);
            self.next = found.unwrap_or(self.next);
        }
    }

    /// Has every frame from now on say the sender's clock, and whether it answers pings. That goes
    /// round twice as often as the names, even if there are none.
    pub fn set_clock(&mut self, now: Instant, answers: bool) {
        self.ticks = (now.as_micros() >> TICK_BITS) as i64;
        let ticks = self.ticks as u32;
        self.owes_clock |=
            !self.says_clock || ticks.wrapping_sub(self.said_ticks) > (ROUND / 2) >> TICK_BITS;
        self.says_clock = true;
        self.answers = answers;
    }

    /// That clock.
    pub const fn ticks(&self) -> i64 {
        self.ticks
    }

    /// Whether there is something to [`write`](Self::write).
    pub const fn is_owing(&self) -> bool {
        self.owed > 0 || self.owes_clock
    }

    /// Fills `payload` with owed names, gives its length, and tells `said` of those awaited.
    #[inline(never)]
    pub fn write(&mut self, run: u32, payload: &mut [u8], mut said: impl FnMut(usize)) -> usize {
        let whole = payload.len();
        let Some((head, mut room)) = payload.split_first_chunk_mut() else { return 0 };
        *head = run.to_le_bytes();
        if self.says_clock
            && let Some(clock) = room.split_off_mut(..CLOCK_LEN).and_then(<[u8]>::first_chunk_mut)
        {
            *clock = SenderClock { ticks: self.ticks as u32, answers: self.answers }.to_bytes();
        }
        self.owes_clock = false;
        self.said_ticks = self.ticks as u32;
        let empty_room = room.len();
        while self.owed > 0 {
            let index = if self.next < self.len { self.next } else { 0 };
            let Some(marks) = self.names.as_ref().get(index).map(|name| name.marks) else { break };
            let name = self.name(index);
            if marks & OWED != 0 && name.len() > self.offset.into() {
                // A name is cut only if it would not fit a frame of its own.
                if room.len() < name.len() + 3 && room.len() < empty_room {
                    break;
                }
                let Some(len) = NamePiece::write(index as u16, name, self.offset, &mut room) else {
                    break;
                };
                if usize::from(self.offset) + usize::from(len) < name.len() {
                    (self.next, self.offset) = (index, self.offset + len);
                    break;
                }
            }
            if marks & AWAITED != 0 {
                said(index);
            }
            self.names
                .as_mut()
                .get_mut(index)
                .into_iter()
                .for_each(|name| name.marks &= !(OWED | AWAITED));
            (self.next, self.offset) = (index + 1, 0);
            self.owed -= usize::from(marks & OWED);
        }
        whole - room.len()
    }
}

#[doc(hidden)]
impl<S: Reserve> Grow<S> for Announcer<S> {
    fn grow_in(&mut self, storage: &mut S, capacity: usize) -> Result<(), StorageError> {
        move_to(&mut self.text, storage.bytes(capacity)?);
        move_to(&mut self.names, storage.table(capacity)?);
        Ok(())
    }
}

impl<S: Storage> fmt::Debug for Announcer<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Announcer").field("names", &self.len).finish_non_exhaustive()
    }
}
