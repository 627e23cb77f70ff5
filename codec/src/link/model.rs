//! The table of actors, and the records of a packet in terms of it.
//!
//! Each end expects the actors in the order of the last packet. A *plain* record, of the actor
//! expected, is nothing but its codes. Anything else is announced: by the marker where a code is
//! due, or by a flag while none is due or announcements are frequent.

use zerocopy::IntoBytes;

use super::Cause;
use super::actor::{Actor, FORGOTTEN, Place, TRAINED, VERBATIM, VOUCHED};
use super::grid::{CHANNELS, Grid, Quantiser};
use crate::arith::each;
use crate::frame::bits::{Level, MARKER_LEN, Reader, Writer};
use crate::io::clear;
use crate::stream::{ActorIndex, MAX_ACTORS, Record};

/// An announcement adds this to the surprise, and a plain record takes 1 off.
const SURPRISE: u8 = 4;
const MAX_SURPRISE: u8 = 31;

/// All that the two ends share about records, other than the actors themselves.
pub(super) struct Model {
    /// How many places are taken.
    len: u16,
    /// Whose record began the last packet.
    first: Place,
    /// Whose record came last in this packet.
    previous: Place,
    /// One more than the index that came last in this packet.
    next_index: u16,
    surprise: u8,
    /// The residuals of the last move in this packet.
    neighbours: [i32; CHANNELS],
}

/// What an unpacker has read.
pub(super) enum Item<'a> {
    Moved(&'a mut Actor),
    Placed { actor: &'a mut Actor, is_new: bool },
    Refreshed { actor: &'a mut Actor, is_forgotten: bool },
    End,
}

#[inline(always)]
fn at(actors: &mut [Actor], place: Place) -> Option<&mut Actor> {
    actors.get_mut(usize::from(place).wrapping_sub(1))
}

fn bucket_of(actors: &[Actor], index: u16) -> usize {
    usize::from(index).checked_rem(actors.len()).unwrap_or(0)
}

impl Model {
    pub(super) const EMPTY: Self = Self {
        len: 0,
        first: 0,
        previous: 0,
        next_index: 0,
        surprise: 0,
        neighbours: [0; CHANNELS],
    };

    pub(super) const fn len(&self) -> u16 {
        self.len
    }

    /// In the order in which they first came.
    pub(super) fn known<'a>(&self, actors: &'a mut [Actor]) -> &'a mut [Actor] {
        actors.get_mut(..self.len.into()).unwrap_or_default()
    }

    pub(super) fn clear(&mut self, actors: &mut [Actor]) {
        while let Some(index) = at(actors, self.len).map(|actor| actor.index) {
            if let Some(owner) = actors.get_mut(bucket_of(actors, index)) {
                owner.bucket = 0;
            }
            self.len -= 1;
        }
    }

    /// For a table that has changed its size.
    pub(super) fn rehash(&self, actors: &mut [Actor]) {
        actors.iter_mut().for_each(|actor| actor.bucket = 0);
        for place in 1..=self.len {
            let Some(index) = at(actors, place).map(|actor| actor.index) else { return };
            let Some(owner) = actors.get_mut(bucket_of(actors, index)) else { return };
            let next = core::mem::replace(&mut owner.bucket, place);
            at(actors, place).into_iter().for_each(|actor| actor.next_in_bucket = next);
        }
    }

    /// Forgets every habit.
    pub(super) fn anchor(&mut self, actors: &mut [Actor]) {
        for actor in self.known(actors) {
            (actor.successor, actor.given_in) = (0, 0);
            actor.marks &= !TRAINED;
        }
        (self.first, self.surprise) = (0, 0);
    }

    pub(super) fn begin_packet(&mut self) {
        (self.previous, self.next_index) = (0, 0);
        clear(self.neighbours.as_mut_bytes());
    }

    pub(super) fn find(actors: &[Actor], index: u16) -> Option<(Place, &Actor)> {
        let mut place = actors.get(bucket_of(actors, index))?.bucket;
        loop {
            let actor = actors.get(usize::from(place).wrapping_sub(1))?;
            if actor.index == index {
                return Some((place, actor));
            }
            place = actor.next_in_bucket;
        }
    }

    /// Says whether that is news.
    pub(super) fn forget(actors: &mut [Actor], index: u16) -> bool {
        let place = Self::find(actors, index).map_or(0, |(place, _)| place);
        let Some(actor) = at(actors, place).filter(|it| !it.is(FORGOTTEN)) else { return false };
        actor.marks |= FORGOTTEN;
        true
    }

    #[inline(never)]
    fn find_or_add(&mut self, actors: &mut [Actor], index: u16) -> Result<Place, Cause> {
        if let Some((place, _)) = Self::find(actors, index) {
            return Ok(place);
        }
        let full = Cause::TooManyActors { index: ActorIndex(index), capacity: self.len };
        let (bucket, place) = (bucket_of(actors, index), self.len + 1);
        let next = actors.get(bucket).ok_or(full)?.bucket;
        let actor = at(actors, place).ok_or(full)?;
        (actor.index, actor.next_in_bucket) = (index, next);
        (actor.successor, actor.marks, actor.given_in) = (0, 0, 0);
        actors.get_mut(bucket).ok_or(full)?.bucket = place;
        self.len = place;
        Ok(place)
    }

    /// Where the actor that is expected next is remembered.
    #[inline(always)]
    fn successor<'a>(&'a mut self, actors: &'a mut [Actor]) -> &'a mut Place {
        at(actors, self.previous).map_or(&mut self.first, |actor| &mut actor.successor)
    }

    #[inline(always)]
    fn uses_flag(&self, expected: Option<&Actor>) -> bool {
        self.surprise > MAX_SURPRISE / 2 || expected.is_none_or(Actor::is_quiet)
    }

    /// Makes `place` the one that came last. An actor with no habits, or one that `is_placed`
    /// anew, takes on those of the record before.
    fn follow_with<'a>(
        &mut self,
        actors: &'a mut [Actor],
        place: Place,
        is_placed: bool,
    ) -> Option<&'a mut Actor> {
        *self.successor(actors) = place;
        // Byte by byte, because a Cortex-M0 would link `memcpy` for these six.
        let before = at(actors, self.previous);
        let levels = each!(|n in 6| before.as_ref().map_or(Level::QUIET, |actor| actor.levels[n]));
        self.previous = place;
        let actor = at(actors, place)?;
        if is_placed || !actor.is(TRAINED) {
            actor.train(levels);
        }
        Some(actor)
    }

    #[inline(always)]
    fn note(&mut self, is_plain: bool) {
        self.surprise = match is_plain {
            true => self.surprise.saturating_sub(1),
            false => (self.surprise + SURPRISE).min(MAX_SURPRISE),
        };
    }

    fn announce(&mut self, uses_flag: bool, writer: &mut Writer<'_>) {
        writer.bits(0, if uses_flag { 1 } else { MARKER_LEN });
        self.note(false);
    }

    fn write_index(&mut self, index: u16, writer: &mut Writer<'_>) {
        writer.signed(i64::from(index) - i64::from(self.next_index));
        self.next_index = index + 1;
    }

    fn read_place(
        &mut self,
        actors: &mut [Actor],
        reader: &mut Reader<'_>,
    ) -> Result<Place, Cause> {
        let index = reader.signed().wrapping_add(self.next_index.into());
        if !reader.is_sound() || !(0..MAX_ACTORS as i64).contains(&index) {
            return Err(Cause::Malformed);
        }
        self.next_index = index as u16 + 1;
        self.find_or_add(actors, index as u16)
    }

    /// After an error nothing has been written or changed.
    #[inline(always)]
    pub(super) fn write_record(
        &mut self,
        actors: &mut [Actor],
        quantiser: &Quantiser,
        record: &Record,
        writer: &mut Writer<'_>,
    ) -> Result<(), Cause> {
        let (index, known) = (record.index().0, self.len);
        let expected = *self.successor(actors);
        let uses_flag = self.uses_flag(at(actors, expected).as_deref());
        let is_expected = at(actors, expected).is_some_and(|actor| actor.index == index);
        let place = if is_expected { expected } else { self.find_or_add(actors, index)? };
        let steps = quantiser.steps(&record.pose());
        let is_on_grid = place <= known && at(actors, place).is_some_and(|it| !it.is(VERBATIM));

        let Some(steps) = steps.filter(|_| is_on_grid) else {
            self.announce(uses_flag, writer);
            writer.bits(0b010 | u64::from(place > known) << 2, 3);
            self.write_index(index, writer);
            let actor = self.follow_with(actors, place, true).ok_or(Cause::Malformed)?;
            actor.marks &= !FORGOTTEN;
            actor.put(steps, &record.pose());
            actor.write_motion(writer);
            return Ok(());
        };
        if !is_expected {
            self.follow_with(actors, place, false);
        }
        let actor = at(actors, place).ok_or(Cause::Malformed)?;
        actor.marks &= !FORGOTTEN;
        let step = actor.move_to(&steps, &quantiser.grid, &mut self.neighbours);
        if is_expected && step.woken == 0 && (uses_flag || !actor.spells_marker(&step)) {
            if uses_flag {
                writer.short(1, 1);
            }
            self.note(true);
        } else {
            self.announce(uses_flag, writer);
            writer.flag(true);
            self.write_index(index, writer);
            if writer.flag(step.woken != 0) {
                writer.bits(step.woken.into(), CHANNELS as u32);
            }
        }
        actor.write_move(&step, writer);
        (self.previous, self.next_index) = (place, index + 1);
        Ok(())
    }

    pub(super) fn write_end(&mut self, actors: &mut [Actor], writer: &mut Writer<'_>) {
        let expected = core::mem::take(self.successor(actors));
        if expected == 0 {
            writer.flag(true);
        } else {
            self.announce(self.uses_flag(at(actors, expected).as_deref()), writer);
            writer.bits(0b00, 2);
        }
        self.next_index = 0;
    }

    #[inline(always)]
    pub(super) fn read_record<'a>(
        &mut self,
        actors: &'a mut [Actor],
        grid: &Grid,
        reader: &mut Reader<'_>,
    ) -> Result<Item<'a>, Cause> {
        let (mut place, mut woken) = (*self.successor(actors), 0);
        let uses_flag = self.uses_flag(at(actors, place).as_deref());
        let is_plain = if uses_flag { reader.flag() } else { !reader.marker() };
        if is_plain && place == 0 {
            self.next_index = 0;
            return Ok(Item::End);
        }
        self.note(is_plain);
        if !is_plain {
            if !reader.flag() {
                return self.read_other(actors, reader);
            }
            place = self.read_place(actors, reader)?;
            self.follow_with(actors, place, false);
            if reader.flag() {
                woken = reader.bits(CHANNELS as u32) as u32;
            }
        }
        let actor = at(actors, place).ok_or(Cause::Malformed)?;
        if actor.marks & (VERBATIM | VOUCHED) == VERBATIM | VOUCHED {
            return Err(Cause::Malformed);
        }
        actor.read_move(woken, grid, &mut self.neighbours, reader);
        (self.previous, self.next_index) = (place, actor.index + 1);
        Ok(Item::Moved(actor))
    }

    fn read_other<'a>(
        &mut self,
        actors: &'a mut [Actor],
        reader: &mut Reader<'_>,
    ) -> Result<Item<'a>, Cause> {
        if !reader.flag() {
            (*self.successor(actors), self.next_index) = (0, 0);
            return Ok(Item::End);
        }
        let is_new = reader.flag();
        let place = self.read_place(actors, reader)?;
        let actor = self.follow_with(actors, place, true).ok_or(Cause::Malformed)?;
        actor.read_motion(reader);
        Ok(Item::Placed { actor, is_new })
    }

    /// One more refreshed actor, or the end of them.
    pub(super) fn write_refresh(&mut self, actor: Option<&Actor>, writer: &mut Writer<'_>) {
        writer.flag(actor.is_some());
        if let Some(actor) = actor {
            self.write_index(actor.index, writer);
            writer.flag(actor.is(FORGOTTEN));
            actor.write_motion(writer);
        }
    }

    pub(super) fn read_refresh<'a>(
        &mut self,
        actors: &'a mut [Actor],
        reader: &mut Reader<'_>,
    ) -> Result<Item<'a>, Cause> {
        if !reader.flag() {
            return Ok(Item::End);
        }
        let place = self.read_place(actors, reader)?;
        let actor = at(actors, place).ok_or(Cause::Malformed)?;
        let is_forgotten = reader.flag();
        actor.read_motion(reader);
        Ok(Item::Refreshed { actor, is_forgotten })
    }
}
