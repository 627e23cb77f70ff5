//! One row for each actor and sample.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::space::UnrealFrame;

use super::sample::{Moment, Sample};
use crate::text::escaped;

/// The units and axes of a CSV file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Frame {
    /// Centimetres and degrees, with X forward, Y right and Z up.
    Unreal,
    /// Metres and quaternions, with X right, Y up and Z backward.
    Neutral,
}

pub(super) struct Csv<W: Write> {
    rows: csv::Writer<W>,
    frame: Frame,
}

impl<W: Write> Csv<W> {
    pub(super) fn new(out: W, frame: Frame) -> io::Result<Self> {
        let pose: &[&str] = match frame {
            Frame::Unreal => &["x_cm", "y_cm", "z_cm", "roll_deg", "pitch_deg", "yaw_deg"],
            Frame::Neutral => &["x_m", "y_m", "z_m", "qx", "qy", "qz", "qw"],
        };
        let mut rows = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        rows.write_record(["time_s", "world_time_s", "index", "id", "name"].iter().chain(pose))
            .map_err(cause)?;
        Ok(Self { rows, frame })
    }
}

fn cause(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// Text that a spreadsheet will not run. Where `;` separates cells, one can begin after it too.
fn as_text(text: &str) -> Cow<'_, str> {
    let is_formula = |cell: &str| {
        cell.trim_start_matches([' ', '"'])
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    if text.is_ascii()
        && !text.bytes().any(|byte| byte.is_ascii_control() || byte == b';')
        && !is_formula(text)
    {
        return text.into();
    }
    let guarded = |cell: &str| format!("{}{cell}", if is_formula(cell) { "'" } else { "" });
    escaped(text).split_inclusive(';').map(guarded).collect()
}

impl<W: Write> Csv<W> {
    pub(super) fn write(
        &mut self,
        moment: &Moment,
        samples: &mut dyn Iterator<Item = Sample<'_>>,
    ) -> io::Result<()> {
        for Sample { index, actor, pose } in samples {
            let (id, name) =
                actor.map_or(("", ""), |actor| (actor.id.as_str(), &actor.display_name));
            let who = (
                moment.time.as_secs_f64(),
                moment.world_seconds,
                index.0,
                as_text(id),
                as_text(name),
            );
            let written = match self.frame {
                Frame::Unreal => self.rows.serialize((who, pose.location, pose.rotation)),
                Frame::Neutral => {
                    let rotation: [f32; 4] =
                        UnrealFrame::rotation(pose.rotation).map_err(io::Error::other)?.into();
                    self.rows.serialize((
                        who,
                        UnrealFrame::default().position(pose.location),
                        rotation,
                    ))
                }
            };
            written.map_err(cause)?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.rows.flush()
    }
}
