//! One row for each actor and sample.

use std::io::{self, Write};

use super::frame::{Frame, Turning, ros, ros_rotation};
use super::moment::Moment;
use crate::info::members::{Identity, Move, entry};
use crate::space::UnrealFrame;
use crate::text::to_cell;

pub(super) struct Csv<W: Write> {
    rows: csv::Writer<W>,
    frame: Frame,
    turnings: Vec<Turning>,
}

impl<W: Write> Csv<W> {
    pub(super) fn new(out: W, frame: Frame) -> io::Result<Self> {
        let pose: &[&str] = match frame {
            Frame::Unreal => &["x_cm", "y_cm", "z_cm", "roll_deg", "pitch_deg", "yaw_deg"],
            Frame::Neutral | Frame::Ros => &["x_m", "y_m", "z_m", "qx", "qy", "qz", "qw"],
        };
        // An import tells the two frames in metres apart by this heading.
        let id = if frame == Frame::Ros { "child_frame_id" } else { "id" };
        let mut rows = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        rows.write_record(["time_s", "world_time_s", "index", id, "name"].iter().chain(pose))
            .map_err(cause)?;
        Ok(Self { rows, frame, turnings: Vec::new() })
    }

    pub(super) fn write(&mut self, moment: &Moment, identities: &[Identity]) -> io::Result<()> {
        for &Move { member, index, pose, .. } in &moment.samples {
            let Identity { key, name, .. } = &identities[member];
            let (id, name) = name.as_ref().map_or(("", ""), |name| (key, name));
            let seconds = moment.time.as_secs_f64();
            let who = (seconds, moment.world_seconds, index.0, to_cell(id), to_cell(name));
            let position = || UnrealFrame::default().position(pose.location);
            let mut rotation = || entry(&mut self.turnings, member).next(pose.rotation);
            let written = match self.frame {
                Frame::Unreal => self.rows.serialize((who, pose.location, pose.rotation)),
                Frame::Neutral => self.rows.serialize((who, position(), rotation())),
                Frame::Ros => self.rows.serialize((who, ros(position()), ros_rotation(rotation()))),
            };
            written.map_err(cause)?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.rows.flush()
    }
}

fn cause(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
