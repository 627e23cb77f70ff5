use std::fmt;
use std::io::{self, BufWriter, Write};

use super::csv::{Csv, Frame};
use super::foxglove::Foxglove;
use super::sample::{Moment, Sample};
use super::svg::Svg;

/// What an [`Exporter`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// MCAP in Foxglove's schemas, for viewers.
    Mcap,
    /// A row for each actor and sample.
    Csv(Frame),
    /// A plot of the trails from above.
    Svg,
}

/// Writes an export, in memory that does not grow with its length.
pub struct Exporter<W: Write>(Target<BufWriter<W>>);

enum Target<W: Write> {
    Mcap(Box<Foxglove<W>>),
    Csv(Box<Csv<W>>),
    Svg(Svg<W>),
}

impl<W: Write> Exporter<W> {
    /// Begins an export in `output`, which needs no buffer of its own.
    pub fn new(output: W, kind: Kind) -> io::Result<Self> {
        let output = BufWriter::with_capacity(64 << 10, output);
        Ok(Self(match kind {
            Kind::Mcap => Target::Mcap(Foxglove::new(output)?.into()),
            Kind::Csv(frame) => Target::Csv(Csv::new(output, frame)?.into()),
            Kind::Svg => Target::Svg(Svg::new(output)),
        }))
    }

    /// Adds what has changed at one moment.
    pub fn write<'a>(
        &mut self,
        moment: &Moment,
        samples: impl IntoIterator<Item = Sample<'a>>,
    ) -> io::Result<()> {
        let samples = &mut samples.into_iter();
        match &mut self.0 {
            Target::Mcap(target) => target.write(moment, samples),
            Target::Csv(target) => target.write(moment, samples),
            Target::Svg(target) => target.write(moment, samples),
        }
    }

    /// Ends the file.
    pub fn finish(self) -> io::Result<()> {
        match self.0 {
            Target::Mcap(target) => target.finish(),
            Target::Csv(target) => target.finish(),
            Target::Svg(target) => target.finish(),
        }
    }
}

impl<W: Write> fmt::Debug for Exporter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exporter").finish_non_exhaustive()
    }
}
