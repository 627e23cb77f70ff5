//! A packet's header, as its difference from the one before.

use zerocopy::{FromBytes, IntoBytes, transmute};

use super::grid::{Grid, Scale};
use crate::frame::bits::{Level, Reader, Writer, unzigzag, zigzag};
use crate::stream::{Clocks, Epoch, Flags, Header, Revision, SessionId};

/// What every packet up to the next anchor takes for granted.
pub(super) struct Anchor {
    pub(super) epoch: Epoch,
    pub(super) grid: Grid,
    /// In the packer's table, before this packet.
    pub(super) actors: u16,
}

impl Anchor {
    pub(super) fn write(&self, writer: &mut Writer<'_>) {
        self.epoch.session.0.iter().for_each(|&byte| writer.bits(byte.into(), 8));
        writer.number(self.epoch.revision.0);
        self.grid.write(writer);
        writer.number(self.actors.into());
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Self {
        let session = SessionId(core::array::from_fn(|_| reader.bits(8) as u8));
        let epoch = Epoch { session, revision: Revision(reader.number()) };
        Self { epoch, grid: Grid::read(reader), actors: reader.number() }
    }
}

/// Microseconds in the unit of each clock.
const MICROS: [u32; 2] = [1_000_000, 1000];
const SCALES: [Scale; 2] = [Scale::new(MICROS[0], 1, 0), Scale::new(MICROS[1], 1, 0)];

#[derive(Clone, Copy, FromBytes, IntoBytes)]
#[repr(C)]
struct Clock {
    micros: i64,
    interval: i64,
    /// Those of the last reading, if that was too large to count in microseconds.
    bits: u64,
    is_bits: u8,
    level: Level,
    padding: [u8; 6],
}

#[derive(Clone, Copy)]
enum Reading {
    /// How far it is from where the last interval would put it.
    Predicted(i32),
    Micros(i64),
    /// Too large to count in microseconds.
    Bits(u64),
}

impl Clock {
    fn reading(&self, value: f64, scale: &Scale, is_anchor: bool) -> Reading {
        let Some(micros) = scale.nearest_wide(value) else { return Reading::Bits(value.to_bits()) };
        match i32::try_from(micros.wrapping_sub(self.micros).wrapping_sub(self.interval)) {
            Ok(residual) if !is_anchor => Reading::Predicted(residual),
            _ => Reading::Micros(micros),
        }
    }

    fn advance(&mut self, reading: Reading) {
        match reading {
            Reading::Predicted(residual) => {
                self.interval = self.interval.wrapping_add(residual.into());
                self.micros = self.micros.wrapping_add(self.interval);
            }
            Reading::Micros(micros) => (self.micros, self.interval) = (micros, 0),
            Reading::Bits(bits) => self.bits = bits,
        }
        self.is_bits = matches!(reading, Reading::Bits(_)).into();
    }

    fn write(&mut self, reading: Reading, is_usual: bool, writer: &mut Writer<'_>) {
        if !is_usual && writer.flag(!matches!(reading, Reading::Predicted(_))) {
            writer.flag(matches!(reading, Reading::Bits(_)));
        }
        match reading {
            Reading::Predicted(residual) => write_residual(residual, &mut self.level, writer),
            Reading::Micros(micros) => writer.signed(micros),
            Reading::Bits(bits) => writer.bits(bits, 64),
        }
        self.advance(reading);
    }

    fn read(&mut self, is_usual: bool, reader: &mut Reader<'_>) {
        let reading = if is_usual || !reader.flag() {
            Reading::Predicted(read_residual(&mut self.level, reader))
        } else if reader.flag() {
            Reading::Bits(reader.bits(64))
        } else {
            Reading::Micros(reader.signed())
        };
        self.advance(reading);
    }

    fn value(&self, unit: u32) -> f64 {
        if self.is_bits != 0 {
            f64::from_bits(self.bits)
        } else {
            self.micros as f64 / f64::from(unit)
        }
    }
}

#[cfg_attr(not(target_os = "none"), inline(never))]
fn write_residual(residual: i32, level: &mut Level, writer: &mut Writer<'_>) {
    writer.rice(zigzag(residual), level);
}

#[cfg_attr(not(target_os = "none"), inline(never))]
fn read_residual(level: &mut Level, reader: &mut Reader<'_>) -> i32 {
    unzigzag(reader.rice(level))
}

/// A count that wanders from packet to packet.
#[derive(Clone, Copy, FromBytes, IntoBytes)]
#[repr(C)]
struct Gauge {
    value: u32,
    level: Level,
    padding: [u8; 3],
}

impl Gauge {
    fn write(&mut self, value: u32, writer: &mut Writer<'_>) {
        write_residual(value.wrapping_sub(self.value) as i32, &mut self.level, writer);
        self.value = value;
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> u32 {
        self.value = self.value.wrapping_add_signed(read_residual(&mut self.level, reader));
        self.value
    }
}

/// What both ends remember of the headers since the last anchor.
#[derive(FromBytes, IntoBytes)]
#[repr(C)]
pub(super) struct Headers {
    sequence: u64,
    sampled: u32,
    replacements: u32,
    changed: Gauge,
    sampling: Gauge,
    clocks: [Clock; 2],
}

impl Headers {
    pub(super) const NONE: Self = transmute!([0u8; size_of::<Self>()]);

    pub(super) fn write(&mut self, header: &Header, is_anchor: bool, writer: &mut Writer<'_>) {
        let Clocks { world_seconds, monotonic_ms } = header.clocks;
        let readings = [
            self.clocks[0].reading(world_seconds, &SCALES[0], is_anchor),
            self.clocks[1].reading(monotonic_ms, &SCALES[1], is_anchor),
        ];
        let skipped = header.sequence.wrapping_sub(self.sequence).wrapping_sub(1);
        let replaced = header.replacements.wrapping_sub(self.replacements);
        let is_usual = (header.flags.0, skipped, replaced) == (0, 0, 0)
            && header.actors_sampled == self.sampled
            && matches!(readings, [Reading::Predicted(_), Reading::Predicted(_)]);
        if !writer.flag(is_usual) {
            writer.number(header.flags.0.into());
            writer.signed(skipped as i64);
            writer.number(replaced.into());
            writer.number(header.actors_sampled.into());
        }
        (self.sequence, self.replacements) = (header.sequence, header.replacements);
        self.sampled = header.actors_sampled;
        for (clock, reading) in self.clocks.iter_mut().zip(readings) {
            clock.write(reading, is_usual, writer);
        }
        self.changed.write(header.actors_changed, writer);
        self.sampling.write(header.sampling_micros, writer);
    }

    /// Of the header that was read last. A device that has no use for them links no `f64`.
    pub(super) fn clocks(&self) -> Clocks {
        let [world, monotonic] = &self.clocks;
        Clocks { world_seconds: world.value(MICROS[0]), monotonic_ms: monotonic.value(MICROS[1]) }
    }

    /// One that is beyond 71 years stands still at 0.
    pub(super) const fn monotonic_micros(&self) -> i64 {
        let Clock { micros, is_bits, .. } = self.clocks[1];
        if is_bits != 0 || micros.unsigned_abs() >> 51 != 0 { 0 } else { micros }
    }

    /// Leaves the epoch and the [`clocks`](Self::clocks) of `header` alone.
    pub(super) fn read(&mut self, header: &mut Header, reader: &mut Reader<'_>) {
        let is_usual = reader.flag();
        header.flags = Flags(if is_usual { 0 } else { reader.number() });
        if !is_usual {
            self.sequence = self.sequence.wrapping_add_signed(reader.signed());
            self.replacements = self.replacements.wrapping_add(reader.number());
            self.sampled = reader.number();
        }
        self.sequence = self.sequence.wrapping_add(1);
        self.clocks.iter_mut().for_each(|clock| clock.read(is_usual, reader));
        header.sequence = self.sequence;
        header.actors_sampled = self.sampled;
        header.actors_changed = self.changed.read(reader);
        header.replacements = self.replacements;
        header.sampling_micros = self.sampling.read(reader);
    }
}
