//! From a file's first lines to its layout: what is known is taken, and the rest is asked at once.

use std::f64::consts::TAU;

use itertools::Itertools;
use strum::IntoEnumIterator;

use super::axes::Axes;
use super::column::{ANGLES, POSITION, QUATERNION, Role};
use super::error::{ImportError, Question, Result, quoted, unusable};
use super::header::{Header, Heading};
use super::known::{Known, MOTIVE, OURS, TABLE};
use super::layout::{Body, Layout};
use super::number::{decimal_mark, number, time_unit};
use super::options::*;
use super::records::SPACES;
use super::shape::Shape;
use super::{motive, recognise};

const UNKNOWN_AXES: &str = "it does not say where its axes point (ros has Z up and Y left, unreal Z \
    up and Y right, unity Y up and Z forward, neutral Y up and Z backward, and ned Z down)";

struct Survey<'a> {
    shape: &'a Shape,
    options: &'a ImportOptions,
    header: Header,
    mark: DecimalMark,
    known: &'static Known,
    questions: Vec<Question>,
}

pub(super) fn layout_of(shape: &Shape, options: &ImportOptions) -> Result<Layout> {
    let blank = Header(vec![Heading::default(); shape.width]);
    let header = shape.header.as_ref().map_or(blank, |(header, _)| header.clone());
    let numeric = header.roles().positions(|role| !matches!(role, Some(Role::Name | Role::Id)));
    let found = decimal_mark(numeric.flat_map(|column| shape.column(column)));
    let mark = options.decimal_mark.unwrap_or(*found.as_ref().unwrap_or(&DecimalMark::Comma));
    let questions = Vec::from_iter(found.err().filter(|_| options.decimal_mark.is_none()));
    let mut survey = Survey { shape, options, header, mark, known: &TABLE, questions };
    survey.find_roles()?;
    let layout = survey.layout()?;
    if survey.questions.is_empty() {
        return Ok(layout);
    }
    // Otherwise this is asked later, since the times may yet come from another file.
    if !layout.bodies[0].has(Role::Time) && options.rate.is_none() {
        survey.questions.push(Question::of_times());
    }
    Err(ImportError::Ambiguous(survey.questions))
}

impl Survey<'_> {
    fn ask(&mut self, setting: &'static str, doubt: &str, guess: &str) {
        self.questions.push(Question::new(setting, doubt, guess));
    }

    /// The largest magnitude in the first rows of these columns.
    fn largest(&self, columns: impl IntoIterator<Item = usize>) -> f64 {
        let cells = columns.into_iter().flat_map(|column| self.shape.column(column));
        cells.filter_map(|cell| number(cell, self.mark)).map(f64::abs).fold(0.0, f64::max)
    }

    fn find_roles(&mut self) -> Result<()> {
        let Self { shape, options, .. } = *self;
        let is_motive = motive::join_rows(&mut self.header, &shape.titles)?;
        let given: Vec<_> =
            options.columns.iter().map(|it| self.header.locate(it)).try_collect()?;
        if is_motive {
            self.known = &MOTIVE;
        } else if let Some((_, line)) = &shape.header {
            self.known = recognise::by_header(&mut self.header, line.is_comment());
        } else if !given.iter().any(|it| matches!(it.0, Role::X | Role::Matrix)) {
            let (known, mut roles) = recognise::by_numbers(shape, self.mark);
            self.known = known.unwrap_or(&TABLE);
            roles.retain(|(role, _)| !given.iter().any(|it| role.gives_way_to(it.0)));
            for (role, column) in roles {
                self.header.0[column].role = Some(role);
                if known.is_none() {
                    let guess = format!("{role}={}", column + 1);
                    self.ask("column", "no header says which column is which", &guess);
                }
            }
        }
        self.header.assign(&given);
        Ok(())
    }

    fn layout(&mut self) -> Result<Layout> {
        let Self { shape, options, known, .. } = *self;
        let placed = self.header.columns(Role::X).chain(self.header.columns(Role::Matrix));
        let names = placed.map(|at| self.header.0[at].body.clone()).unique().collect_vec();
        let bodies: Vec<_> = names.into_iter().map(|name| self.body(name)).try_collect()?;
        if bodies.is_empty() || !bodies.iter().all(|body| body.has(Role::Y)) {
            return unusable("no header names an x and a y; say which they are with --column");
        }
        let body = &bodies[0];
        let axes = options.axes.or(known.axes).unwrap_or_else(|| {
            self.ask("axes", UNKNOWN_AXES, "AXES");
            Axes::ROS
        });
        let body_axes = options.body_axes.unwrap_or(axes);
        let is_mirrored = body_axes.is_right_handed() != axes.is_right_handed();
        if is_mirrored || body_axes != axes && !body.has(Role::Qw) && !body.has(Role::Matrix) {
            return unusable("body axes need a quaternion or matrix, and the world's handedness");
        }
        // TUM's header may name too few columns, and between spaces no cell can be empty.
        let most_cells = if known.name == "TUM" { shape.width } else { self.header.0.len() };
        let usual_cells = shape.width.min(most_cells);
        let cells =
            if shape.separator == SPACES { usual_cells..=usual_cells } else { 0..=most_cells };
        let flags = |role| self.header.columns(role).map(move |at| (at, role == Role::Valid));
        let unread = self.header.0.iter().filter(|it| it.role.is_none() && it.body.is_empty());
        Ok(Layout {
            name: known.name,
            is_ours: known.name == OURS,
            flags: flags(Role::Valid).chain(flags(Role::Lost)).collect(),
            unread: unread.map(|it| it.text.clone()).filter(|text| !text.is_empty()).collect(),
            cells,
            mark: self.mark,
            time_unit: options.time_unit.map_or_else(|| self.time_unit(body), Ok)?,
            length_unit: options.length_unit.map_or_else(|| self.length_unit(body), Ok)?,
            angle_unit: options.angle_unit.map_or_else(|| self.angle_unit(body), Ok)?,
            axes,
            body_axes,
            bodies,
        })
    }

    fn body(&mut self, name: String) -> Result<Body> {
        let mut body = Body::default();
        for role in Role::iter().filter(|role| !role.is_flag()) {
            let is_its = |&at: &usize| ["", &name].contains(&&*self.header.0[at].body);
            let found = self.header.columns(role).filter(is_its).collect_vec();
            if found.len() > if role == Role::Quaternion { 4 } else { 1 } {
                let headings = found.iter().map(|&at| quoted(&self.header.0[at].text)).join(" or ");
                let guess = format!("{role}={}", found[0] + 1);
                self.ask("column", &format!("its {role} may be {headings}"), &guess);
            }
            body.set(role, found.first().copied());
        }
        if let Some(first) = body.column(Role::Matrix) {
            (0..3).for_each(|axis| body.set(POSITION[axis], Some(first + 4 * axis + 3)));
        }
        let stamps = body.columns(&[Role::Id, Role::Time, Role::Frame]);
        let id_counts_rows = stamps.into_iter().all(|at| self.shape.column(at).all_unique());
        let is_given = self.options.columns.iter().any(|it| it.role == Role::Id);
        if id_counts_rows && self.shape.rows.len() > 1 && !is_given && self.known.name != OURS {
            body.set(Role::Id, None);
        }
        self.order_quaternion(&mut body)?;
        body.name = name;
        Ok(body)
    }

    fn order_quaternion(&mut self, body: &mut Body) -> Result<()> {
        let mut parts = body.columns(&QUATERNION);
        // Some tools write EuRoC's order into a file that is otherwise TUM.
        let start = (1..8).map(|column| number(self.shape.rows[0].get(column), self.mark));
        let is_bare_tum = self.known.name == "TUM" && self.shape.header.is_none();
        let is_suspect = is_bare_tum && start.eq([0., 0., 0., 1., 0., 0., 0.].map(Some));
        let is_ordered = parts.len() == 4 && !is_suspect;
        match body.column(Role::Quaternion) {
            _ if parts.len() == 4 => {}
            _ if !body.columns(&ANGLES).is_empty() => parts.clear(),
            Some(first) => parts = (first..first + 4).collect(),
            None if parts.is_empty() => {}
            None => {
                return unusable("it names only a part of a quaternion; give --column for each");
            }
        }
        if let (Some(order), 4) = (self.options.quaternion_order, parts.len()) {
            parts.sort_unstable();
            parts.rotate_left(usize::from(order == QuaternionOrder::Wxyz));
        } else if let (&[first, .., last], false) = (&parts[..], is_ordered) {
            let guess = if self.largest([first]) > self.largest([last]) { "wxyz" } else { "xyzw" };
            self.ask("quaternion", "nothing says which part of the quaternion is w", guess);
        }
        (0..4).for_each(|part| body.set(QUATERNION[part], parts.get(part).copied()));
        Ok(())
    }

    fn length_unit(&mut self, body: &Body) -> Result<LengthUnit> {
        let columns = body.columns(&POSITION);
        let found = self.header.unit(&columns, LengthUnit::from_word)?.or(self.known.length_unit);
        if found.is_none() {
            // A room in millimetres is likelier than a field of this size. A map's are larger.
            let guess = if (200.0..1e5).contains(&self.largest(columns)) { "mm" } else { "m" };
            self.ask("units", "it states no unit of length", guess);
        }
        Ok(found.unwrap_or(LengthUnit::Metres))
    }

    fn angle_unit(&mut self, body: &Body) -> Result<AngleUnit> {
        let columns = if body.has(Role::Qw) { Vec::new() } else { body.columns(&ANGLES) };
        let found = self.header.unit(&columns, AngleUnit::from_word)?;
        let is_its_own = self.known.columns.iter().any(|it| it.0 == Role::Yaw);
        if found.is_none() && !columns.is_empty() && !is_its_own {
            let guess = if self.largest(columns) > TAU { "deg" } else { "rad" };
            self.ask("angles", "its angles may be in degrees or in radians", guess);
        }
        Ok(found.unwrap_or(AngleUnit::Radians))
    }

    fn time_unit(&mut self, body: &Body) -> Result<TimeUnit> {
        let columns = body.columns(&[Role::Time]);
        let cells = columns.iter().flat_map(|&column| self.shape.column(column));
        let found = time_unit(cells, self.mark, self.known.time_unit);
        let found = self.header.unit(&columns, TimeUnit::from_word)?.map_or(found, Ok);
        self.questions.extend(found.clone().err());
        Ok(found.unwrap_or(TimeUnit::Seconds))
    }
}
