//! One row for each pose, and one with no pose where an actor is lost.
//!
//! Between its rows an actor rests. So any row vouches for every actor that is not lost, and one that
//! a sample does not vouch for is written as lost at once.

use std::borrow::Cow;
use std::io::{self, Write};
use std::time::Duration;

use super::frame::{Frame, Turning, ros, ros_rotation};
use super::moment::Moment;
use crate::info::members::{Identity, Move, entry};
use crate::space::UnrealFrame;
use crate::stream::Pose;
use crate::text::to_cell;

/// While all rest, a row is repeated this often, or a rest could not be told from a silence.
const HEARTBEAT: Duration = Duration::from_millis(100);
/// A pose that was lost at its own instant would never have held.
const JUST_AFTER: Duration = Duration::from_micros(1);

#[derive(Clone, Copy, PartialEq)]
struct Shown {
    index: u16,
    has_name: bool,
    pose: Pose,
}

/// What has been written of one member.
#[derive(Default)]
struct Subject {
    turning: Turning,
    /// Its latest pose, until the source loses it.
    sample: Option<Move>,
    /// Its latest row, if that had a pose.
    shown: Option<Shown>,
    /// The time of its latest row.
    written: Duration,
    is_lagging: bool,
}

pub(super) struct Csv<W: Write> {
    rows: csv::Writer<W>,
    frame: Frame,
    subjects: Vec<Subject>,
    /// Those of the latest moment.
    time: Duration,
    world_seconds: f64,
    /// Of the latest row.
    written: Duration,
    /// There are rows of a sample whose last frame has not come.
    is_unsettled: bool,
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
        Ok(Self {
            rows,
            frame,
            subjects: Vec::new(),
            time: Duration::ZERO,
            world_seconds: 0.0,
            written: Duration::ZERO,
            is_unsettled: false,
        })
    }

    pub(super) fn write(&mut self, moment: &Moment, identities: &[Identity]) -> io::Result<()> {
        let everyone = 0..self.subjects.len();
        if moment.time > self.time {
            self.settle(identities)?;
        }
        if moment.follows_blackout {
            self.lose(everyone.clone(), identities)?;
        }
        self.time = moment.time;
        self.world_seconds = moment.world_seconds;
        if moment.has_jumped {
            self.lose(everyone, identities)?;
        }
        // To a reader, an actor that has come by its name is another.
        let gone = moment.lost.iter().chain(&moment.lagging).chain(&moment.named);
        self.lose(gone.copied(), identities)?;
        for &member in &moment.lost {
            entry(&mut self.subjects, member).sample = None;
        }
        for &member in &moment.lagging {
            entry(&mut self.subjects, member).is_lagging = true;
        }
        for sample in &moment.samples {
            entry(&mut self.subjects, sample.member).sample = Some(*sample);
            self.show(sample.member, identities)?;
        }
        moment.named.iter().try_for_each(|&member| self.show(member, identities))?;
        if moment.is_whole {
            self.show_the_resting(identities)?;
        }
        self.is_unsettled = !moment.is_whole && (self.is_unsettled || !moment.samples.is_empty());
        moment.lagging.iter().for_each(|&member| self.subjects[member].is_lagging = false);
        Ok(())
    }

    /// Those that are vouched for again, and one more if a heartbeat is due.
    fn show_the_resting(&mut self, identities: &[Identity]) -> io::Result<()> {
        for member in 0..self.subjects.len() {
            if self.subjects[member].shown.is_none() {
                self.show(member, identities)?;
            }
        }
        match self.subjects.iter().position(|subject| subject.shown.is_some()) {
            Some(member) if self.time >= self.written + HEARTBEAT => self.show(member, identities),
            _ => Ok(()),
        }
    }

    /// A sample that has lost its last frame vouches only for those that it has given.
    fn settle(&mut self, identities: &[Identity]) -> io::Result<()> {
        if !std::mem::take(&mut self.is_unsettled) {
            return Ok(());
        }
        let is_left_out = |&member: &usize| self.subjects[member].written < self.time;
        let left_out = Vec::from_iter((0..self.subjects.len()).filter(is_left_out));
        self.lose(left_out.into_iter(), identities)
    }

    fn show(&mut self, member: usize, identities: &[Identity]) -> io::Result<()> {
        let (subject, identity) = (entry(&mut self.subjects, member), &identities[member]);
        let Some(Move { index, pose, .. }) = subject.sample.filter(|_| !subject.is_lagging) else {
            return Ok(());
        };
        let shown = Shown { index: index.0, has_name: identity.name.is_some(), pose };
        if subject.shown.replace(shown) == Some(shown) && subject.written == self.time {
            return Ok(());
        }
        subject.written = subject.written.max(self.time);
        self.written = subject.written;
        let who = who(self.written, self.world_seconds, shown, identity);
        let position = || UnrealFrame::default().position(pose.location);
        let mut rotation = || subject.turning.next(pose.rotation);
        let written = match self.frame {
            Frame::Unreal => self.rows.serialize((who, pose.location, pose.rotation)),
            Frame::Neutral => self.rows.serialize((who, position(), rotation())),
            Frame::Ros => self.rows.serialize((who, ros(position()), ros_rotation(rotation()))),
        };
        written.map_err(cause)
    }

    fn lose(
        &mut self,
        members: impl Iterator<Item = usize> + Clone,
        identities: &[Identity],
    ) -> io::Result<()> {
        let subjects = members.clone().filter_map(|member| self.subjects.get(member));
        let shown = subjects.filter(|subject| subject.shown.is_some());
        let time = shown.map(|subject| subject.written + JUST_AFTER).fold(self.time, Duration::max);
        let blanks = &[""; 7][usize::from(self.frame == Frame::Unreal)..];
        for member in members {
            let subject = entry(&mut self.subjects, member);
            let Some(shown) = subject.shown.take() else { continue };
            subject.written = time;
            self.written = time;
            let who = who(time, self.world_seconds, shown, &identities[member]);
            self.rows.serialize((who, blanks)).map_err(cause)?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self, identities: &[Identity]) -> io::Result<()> {
        self.settle(identities)?;
        self.rows.flush()
    }
}

/// The cells before a pose.
fn who(
    time: Duration,
    world_seconds: f64,
    shown: Shown,
    Identity { key, name, .. }: &Identity,
) -> (f64, f64, u16, Cow<'_, str>, Cow<'_, str>) {
    let (id, name) = name.as_ref().filter(|_| shown.has_name).map_or(("", ""), |name| (key, name));
    (time.as_secs_f64(), world_seconds, shown.index, to_cell(id), to_cell(name))
}

fn cause(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
