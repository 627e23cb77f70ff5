//! What the words of a header stand for.

use heck::ToSnakeCase;
use itertools::Itertools;

use super::column::{ANGLES, Column, POSITION, QUATERNION, Role};
use super::error::{Result, quoted, unusable};
use super::number::is_number;
use super::options::{AngleUnit, LengthUnit, TimeUnit};
use super::records::Record;

#[derive(Clone, Default)]
pub(super) struct Heading {
    pub(super) text: String,
    pub(super) role: Option<Role>,
    /// In lower case.
    pub(super) unit: Option<String>,
    /// Whose column it is, where several bodies stand side by side.
    pub(super) body: String,
    /// In snake case, without a unit in brackets.
    name: String,
}

#[derive(Clone)]
pub(super) struct Header(pub(super) Vec<Heading>);

impl Header {
    pub(super) fn parse(cells: impl Iterator<Item = String>, is_by_spaces: bool) -> Self {
        let mut texts = Vec::<String>::new();
        for cell in cells {
            let text = cell.trim_start_matches(['#', '%', ' ']);
            match texts.last_mut() {
                Some(last) if is_by_spaces && text.starts_with(['[', '(']) => *last += text,
                // As in "# format: time x y z".
                _ if is_by_spaces && (cell == "#" || text.ends_with(':')) => texts.clear(),
                _ => texts.push(text.into()),
            }
        }
        let mut header = Self(texts.into_iter().map(Heading::new).collect());
        header.sort_out_letters();
        header
    }

    /// Where a bare `x` comes more than once, its neighbours may tell what each is.
    fn sort_out_letters(&mut self) {
        let fours =
            self.0.windows(4).map(|four| four.iter().map(|it| &it.name).join(" ")).collect_vec();
        let is_quaternion = |four: &String| four == "x y z w" || four == "w x y z";
        let is_clear = fours.iter().filter(|four| is_quaternion(four)).count() == 1;
        let has_position = self.columns(Role::X).count() > 1;
        for (at, four) in fours.iter().enumerate() {
            for heading in &mut self.0[at..at + 4] {
                if four == "linear x y z" || four == "angular x y z" {
                    heading.role = None;
                } else if is_quaternion(four) && is_clear && has_position {
                    heading.role = component(&["q"], &heading.name);
                }
            }
        }
    }

    /// Takes the line below the header for its units, and says whether it is that.
    pub(super) fn take_units(&mut self, line: &Record) -> bool {
        let unit = |at| line.text(at).trim_matches([' ', '[', ']', '(', ')', '-']).to_lowercase();
        let units = (0..line.len()).map(unit).collect_vec();
        let are_units = units.iter().any(|it| meaning(it).is_some()) || units.concat().is_empty();
        if !are_units || line.is_comment() || line.iter().any(is_number) {
            return false;
        }
        for (heading, below) in self.0.iter_mut().zip(units).filter(|(_, it)| !it.is_empty()) {
            heading.unit = Some(match heading.unit.take() {
                Some(own) if meaning(&own) != meaning(&below) => format!("{own} or {below}"),
                _ => below,
            });
        }
        true
    }

    /// Whether it has an x and a y, or a heading that the user has named.
    pub(super) fn is_of_poses(&self, columns: &[Column]) -> bool {
        let mut named = columns.iter().filter(|it| !is_number(it.place.as_bytes()));
        self.roles().contains(&Some(Role::X)) && self.roles().contains(&Some(Role::Y))
            || named.any(|column| self.called(&column.place).next().is_some())
    }

    fn called(&self, text: &str) -> impl Iterator<Item = usize> {
        self.0.iter().positions(|heading| heading.text.eq_ignore_ascii_case(text))
    }

    /// Where a column of the user's is, unless it is `none`.
    pub(super) fn locate(&self, Column { role, place }: &Column) -> Result<(Role, Option<usize>)> {
        let column = match (place.parse::<usize>(), self.called(place).exactly_one()) {
            (Ok(number @ 1..), _) if number <= self.0.len() => number - 1,
            (_, Ok(column)) => column,
            _ if place == "none" => return Ok((*role, None)),
            _ => return unusable(format!("it has no column {}, or more than one", quoted(place))),
        };
        match (role, self.0.len() - column) {
            (Role::Matrix, ..12) | (Role::Quaternion, ..4) => {
                unusable(format!("it has too few columns for a {role} from {place} on"))
            }
            _ => Ok((*role, Some(column))),
        }
    }

    /// Gives these columns their roles, and takes those from the others. Of two with one role the
    /// later counts, but there can be any number of flags.
    pub(super) fn assign(&mut self, roles: &[(Role, Option<usize>)]) {
        for heading in &mut self.0 {
            heading.role.take_if(|role| roles.iter().any(|&(given, _)| role.gives_way_to(given)));
        }
        for (at, &(role, column)) in roles.iter().enumerate() {
            let is_last = roles[at + 1..].iter().all(|later| later.0 != role);
            if let Some(column) = column.filter(|_| is_last || role.is_flag()) {
                self.0[column].role = Some(role);
            }
        }
    }

    /// The one unit that these headings state, if any does.
    pub(super) fn unit<U: PartialEq>(
        &self,
        of: &[usize],
        parse: fn(&str) -> Option<U>,
    ) -> Result<Option<U>> {
        let words =
            of.iter().filter_map(|&at| self.0.get(at)?.unit.as_deref()).dedup().collect_vec();
        match words.iter().map(|word| parse(word)).dedup().at_most_one() {
            Ok(unit @ (None | Some(Some(_)))) => Ok(unit.flatten()),
            _ => unusable(format!("{} is not one known unit", quoted(words.join(" and ")))),
        }
    }

    pub(super) fn roles(&self) -> impl Iterator<Item = Option<Role>> {
        self.0.iter().map(|heading| heading.role)
    }

    pub(super) fn begins_with(&self, roles: &[Role]) -> bool {
        self.roles().take(roles.len()).eq(roles.iter().copied().map(Some))
    }

    pub(super) fn columns(&self, role: Role) -> impl Iterator<Item = usize> {
        self.roles().positions(move |found| found == Some(role))
    }

    /// The first heading whose words spell `name`, in lower case and with nothing between them. A
    /// `*` at the start stands for any words.
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|heading| match name.strip_prefix('*') {
            Some(end) => format!("_{}", heading.name).ends_with(&format!("_{end}")),
            None => heading.name.replace('_', "") == name,
        })
    }
}

impl Heading {
    pub(super) fn new(text: String) -> Self {
        let (name, bracketed) = text.split_once(['[', '(']).unwrap_or((&text, ""));
        let name = name.replace('°', " deg").to_snake_case();
        let bracketed = bracketed.trim_matches([' ', ']', ')']).to_lowercase();
        let mut words = name.split('_').collect_vec();
        let is_one_word = words.len() == 1;
        let suffix = words.pop_if(|word| !is_one_word && meaning(word).is_some());
        let implied = TimeUnit::from_word(&name).map(TimeUnit::word);
        let unit =
            Some(bracketed).filter(|it| !it.is_empty()).or(suffix.or(implied).map(String::from));
        Self { role: role(&words), unit, body: String::new(), name, text }
    }
}

/// The full name of a unit of any kind.
fn meaning(word: &str) -> Option<&'static str> {
    let length = LengthUnit::from_word(word).map(LengthUnit::word);
    let angle = AngleUnit::from_word(word).map(AngleUnit::word);
    length.or(angle).or(TimeUnit::from_word(word).map(TimeUnit::word))
}

fn role(words: &[&str]) -> Option<Role> {
    const RATES: [&str; 10] =
        ["v", "d", "vel", "velocity", "rate", "gyro", "std", "sigma", "var", "err"];
    Some(match words {
        ["world", "time"] => return None,
        [
            "t" | "ts" | "elapsed" | "seconds" | "secs" | "sec" | "millis" | "ms" | "micros" | "ns",
        ]
        | [.., "time" | "times" | "timestamp" | "timestamps" | "stamp" | "datetime"] => Role::Time,
        ["nsec"] => Role::Nanoseconds,
        ["frame"] | ["frame", "number" | "index"] => Role::Frame,
        ["name" | "actor" | "label" | "object" | "body" | "entity" | "subject" | "agent"]
        | ["actor" | "object" | "body" | "display" | "entity" | "vehicle", "name"]
        | ["vehiclename"]
        | ["rigid", "body"] => Role::Name,
        ["id" | "track"] | ["track" | "actor" | "object" | "body" | "agent", "id"] => Role::Id,
        [.., "child", "frame", "id"] => Role::Id,
        [.., "valid" | "validity"] | ["tracked" | "visible"] | ["is", "tracked"] => Role::Valid,
        ["lost"] | [.., "occluded" | "invalid"] => Role::Lost,
        [before @ .., _] if before.iter().any(|word| RATES.contains(word)) => return None,
        [before @ .., last] => {
            return last.parse().ok().filter(|it| ANGLES.contains(it)).or(component(before, last));
        }
        [] => return None,
    })
}

/// For `x`, `tx`, `pos_x`, `p_RS_R_x`, `pose.orientation.w` and `q0`.
fn component(before: &[&str], last: &str) -> Option<Role> {
    let (joined, letter) = last.split_at_checked(last.len().checked_sub(1)?)?;
    let kind = match (before, joined) {
        ([kind @ ("p" | "q"), _, ..] | [.., kind], "") => kind,
        _ => joined,
    };
    let axis = "xyzw".find(letter);
    match kind {
        "" | "p" | "t" | "pos" | "position" | "loc" | "location" | "trans" | "translation" => {
            POSITION.get(axis?).copied()
        }
        "q" | "quat" | "quaternion" | "orientation" | "ori" | "rot" | "rotation" => {
            axis.map(|at| QUATERNION[at]).or("01234".contains(letter).then_some(Role::Quaternion))
        }
        _ => None,
    }
}
