//! What both ends remember of one actor.
//!
//! It is two things. The *motion* (steps and velocities) turns residuals into poses, and a loss
//! spoils it until the actor is refreshed. The *habits* (levels, leanings and the successor) turn
//! bits into residuals. They depend on residuals alone and start afresh at each anchor, so an
//! unpacker can read past an actor whose pose it does not know.

use core::hint::select_unpredictable;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::grid::{CHANNELS, Dequantiser, Grid};
use crate::arith::{each, each_or_loop, join};
use crate::frame::bits::{Level, Reader, Writer, unzigzag, zigzag};
use crate::storage::slot;
use crate::stream::{ActorIndex, Pose, Record};

/// One more than a place in the table, or 0 for none.
pub(super) type Place = u16;

/// The pose lies beyond the grid, and the motion holds its bits instead.
pub(super) const VERBATIM: u8 = 1;
/// It has had a record since the last anchor.
pub(super) const TRAINED: u8 = 2;
/// The unpacker's motion is the packer's.
pub(super) const VOUCHED: u8 = 4;
/// It was vouched for in a packet that has not been delivered yet.
pub(super) const UNDELIVERED: u8 = 8;
/// The packer's caller no longer believes the pose, so a refresh does not deliver it.
pub(super) const FORGOTTEN: u8 = 16;

const MAX_LEANING: i32 = 15;
/// The words of a pose that is kept as it is.
const WORDS: usize = 9;

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(crate) struct Channel {
    steps: i32,
    /// The velocity in the top 24 bits and the leaning in the low 8, which keeps an actor within
    /// 64 bytes. The leaning is how often the record before has lately had a like residual, as the
    /// joints of a body and the parts of a vehicle do.
    trend: i32,
}

impl Channel {
    #[inline(always)]
    const fn velocity(self) -> i32 {
        self.trend >> 8
    }

    #[inline(always)]
    const fn leaning(self) -> i32 {
        self.trend & 0xFF
    }

    fn set(&mut self, steps: i32, velocity: i32) {
        *self = Self { steps, trend: velocity << 8 | self.leaning() };
    }

    /// The part of its residual that the one in the record before gives away.
    #[inline(always)]
    fn borrowed(self, neighbour: i32) -> i32 {
        select_unpredictable(self.leaning() > MAX_LEANING / 2, neighbour, 0)
    }

    #[inline(always)]
    fn advance(&mut self, steps: i32, velocity: i32, residual: i32, neighbour: &mut i32) {
        let (alone, together) =
            (residual.unsigned_abs(), residual.wrapping_sub(*neighbour).unsigned_abs());
        let leaning = self.leaning() + i32::from(together < alone) - i32::from(together > alone);
        // This brings -1 and 16 back in range, where `clamp` would be an unpredictable branch.
        *self = Self { steps, trend: velocity << 8 | (leaning - (leaning >> 4)) };
        *neighbour = residual;
    }
}

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(crate) struct Actor {
    pub(super) index: u16,
    /// Whose record followed this actor's last one.
    pub(super) successor: Place,
    /// Not about this actor: the n-th place names the first actor of the n-th hash bucket.
    pub(super) bucket: Place,
    pub(super) next_in_bucket: Place,
    pub(super) levels: [Level; CHANNELS],
    pub(super) marks: u8,
    /// For the unpacker: which packet since the anchor last gave its pose, counted from 1.
    pub(super) given_in: u8,
    channels: [Channel; CHANNELS],
}

slot!(Actor);
const _: () = assert!(size_of::<Actor>() == 64);

/// A record of an actor that moved on the grid, ready to be written.
pub(super) struct Move {
    codes: [u32; CHANNELS],
    /// A bit for each quiet channel whose code is not 0.
    pub(super) woken: u32,
}

impl Actor {
    #[inline(always)]
    pub(super) const fn is(&self, mark: u8) -> bool {
        self.marks & mark != 0
    }

    #[inline(always)]
    pub(super) fn is_quiet(&self) -> bool {
        self.levels.as_bytes() == [0; CHANNELS]
    }

    pub(super) fn train(&mut self, levels: [Level; CHANNELS]) {
        self.channels.iter_mut().for_each(|channel| channel.trend &= !0xFF);
        self.levels = each!(|n in 6| levels[n]);
        self.marks |= TRAINED;
    }

    #[inline(always)]
    pub(super) fn move_to(
        &mut self,
        steps: &[i32; CHANNELS],
        grid: &Grid,
        neighbours: &mut [i32; CHANNELS],
    ) -> Move {
        let (mut woken, mut codes) = (0, each!(|n in 6| steps[n] as u32));
        each_or_loop!(|n in 6| {
            let channel = &mut self.channels[n];
            let steps = codes[n] as i32;
            let velocity = grid.wrap(n, steps.wrapping_sub(channel.steps));
            let residual = velocity.wrapping_sub(channel.velocity());
            let code = zigzag(residual.wrapping_sub(channel.borrowed(neighbours[n])));
            channel.advance(steps, velocity, residual, &mut neighbours[n]);
            if self.levels[n] == Level::QUIET && code != 0 {
                woken |= 1 << n;
            }
            codes[n] = code;
        });
        Move { codes, woken }
    }

    /// Whether the first code of a move that wakes nothing could be taken for the marker.
    #[inline(always)]
    pub(super) fn spells_marker(&self, step: &Move) -> bool {
        let mut codes = self.levels.iter().zip(&step.codes);
        let first = codes.find(|(level, _)| **level != Level::QUIET);
        first.is_some_and(|(level, &code)| level.spells_marker(code))
    }

    #[inline(never)]
    pub(super) fn write_move(&mut self, step: &Move, writer: &mut Writer<'_>) {
        writer.aside(|writer| self.write_codes(step, writer));
    }

    #[inline(always)]
    fn write_codes(&mut self, step: &Move, writer: &mut Writer<'_>) {
        each_or_loop!(|n in 6| {
            let (level, code) = (&mut self.levels[n], step.codes[n]);
            if *level != Level::QUIET {
                writer.rice(code, level);
            } else if code != 0 {
                writer.aside(|writer| writer.number(code.into()));
                *level = Level::of(code);
            }
        });
    }

    #[inline(never)]
    pub(super) fn read_move(
        &mut self,
        woken: u32,
        grid: &Grid,
        neighbours: &mut [i32; CHANNELS],
        reader: &mut Reader<'_>,
    ) {
        reader.aside(|reader| self.read_codes(woken, grid, neighbours, reader));
    }

    #[inline(always)]
    fn read_codes(
        &mut self,
        woken: u32,
        grid: &Grid,
        neighbours: &mut [i32; CHANNELS],
        reader: &mut Reader<'_>,
    ) {
        each_or_loop!(|n in 6| {
            let (channel, level) = (&mut self.channels[n], &mut self.levels[n]);
            let mut code = 0;
            if *level != Level::QUIET {
                code = reader.rice(level);
            } else if woken >> n & 1 != 0 {
                code = reader.aside(Reader::number);
                *level = Level::of(code);
            }
            let residual = unzigzag(code).wrapping_add(channel.borrowed(neighbours[n]));
            let velocity = channel.velocity().wrapping_add(residual);
            let steps = grid.wrap(n, channel.steps.wrapping_add(velocity));
            channel.advance(steps, velocity, residual, &mut neighbours[n]);
        });
    }

    /// Puts the actor at rest: at `steps`, or beyond the grid at `pose`.
    pub(super) fn put(&mut self, steps: Option<[i32; CHANNELS]>, pose: &Pose) {
        let Some(steps) = steps else {
            let ([x, y, z], angles) = (pose.location.map(f64::to_bits), pose.rotation);
            let [roll, pitch, yaw] = angles.map(|angle| u64::from(angle.to_bits()));
            let words = [x, x >> 32, y, y >> 32, z, z >> 32, roll, pitch, yaw];
            return self.set_words(words.map(|word| word as u32));
        };
        self.channels.iter_mut().zip(steps).for_each(|(channel, steps)| channel.set(steps, 0));
        self.marks &= !VERBATIM;
    }

    /// The coordinates take the room of the steps, and the angles that of the velocities.
    fn set_words(&mut self, words: [u32; WORDS]) {
        for (n, channel) in self.channels.iter_mut().enumerate() {
            let half = (words[CHANNELS + n / 2] >> (n % 2 * 16)) as u16;
            channel.set(words[n] as i32, half.into());
        }
        self.marks |= VERBATIM;
    }

    #[cold]
    fn words(&self) -> [u32; WORDS] {
        let half = |n: usize| u32::from(self.channels[n].velocity() as u16);
        let [x, x_top, y, y_top, z, z_top] = each!(|n in 6| self.channels[n].steps as u32);
        let [roll, pitch, yaw] = each!(|n in 3| half(2 * n) | half(2 * n + 1) << 16);
        [x, x_top, y, y_top, z, z_top, roll, pitch, yaw]
    }

    /// Writes the whole of the motion.
    pub(super) fn write_motion(&self, writer: &mut Writer<'_>) {
        if writer.flag(self.is(VERBATIM)) {
            return self.words().iter().for_each(|&word| writer.bits(word.into(), 32));
        }
        for channel in &self.channels {
            writer.number(zigzag(channel.steps).into());
            match zigzag(channel.velocity()) {
                // The code of 0, which every new actor has six of.
                0 => writer.short(1, 1),
                code => writer.number(code.into()),
            }
        }
    }

    pub(super) fn read_motion(&mut self, reader: &mut Reader<'_>) {
        if reader.flag() {
            return self.set_words(core::array::from_fn(|_| reader.bits(32) as u32));
        }
        for channel in &mut self.channels {
            channel.set(unzigzag(reader.number()), unzigzag(reader.number()));
        }
        self.marks &= !VERBATIM;
    }

    /// The pose, in a form that takes no arithmetic to make.
    #[inline]
    pub(super) fn unconverted(&self, dequantiser: &Dequantiser) -> Unconverted {
        if self.is(VERBATIM) {
            return Unconverted { words: self.words(), is_steps: 0 };
        }
        let [x, y, z, roll, pitch, yaw] = each!(|n in 6| self.channels[n].steps as u32);
        let [a, b, c] = dequantiser.words();
        Unconverted { words: [x, y, z, roll, pitch, yaw, a, b, c], is_steps: 1 }
    }

    #[inline(always)]
    pub(super) fn record(&self, dequantiser: &Dequantiser) -> Record {
        let pose = match self.is(VERBATIM) {
            true => verbatim_pose(self.words()),
            false => dequantiser.pose(each!(|n in 6| self.channels[n].steps)),
        };
        Record::new(ActorIndex(self.index), pose)
    }
}

/// Steps and their sizes, or the bits of a pose that lies beyond the grid.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub(crate) struct Unconverted {
    words: [u32; WORDS],
    is_steps: u32,
}

impl Unconverted {
    pub(crate) fn pose(&self) -> Pose {
        let [.., a, b, c] = self.words;
        match self.is_steps {
            0 => verbatim_pose(self.words),
            _ => Dequantiser::from_words([a, b, c]).pose(each!(|n in 6| self.words[n] as i32)),
        }
    }
}

#[inline]
fn verbatim_pose([x, x_top, y, y_top, z, z_top, roll, pitch, yaw]: [u32; WORDS]) -> Pose {
    let wide = |low, top| f64::from_bits(join(top, low));
    let location = [wide(x, x_top), wide(y, y_top), wide(z, z_top)];
    Pose { location, rotation: [f32::from_bits(roll), f32::from_bits(pitch), f32::from_bits(yaw)] }
}
