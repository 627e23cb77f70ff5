//! What the words of a header stand for.

use super::cells::Cells;
use super::number::is_number;
use super::options::{AngleUnit, LengthUnit, TimeUnit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Time,
    /// A count that becomes a time with a rate.
    Frame,
    /// Unreal's, in our own CSV.
    WorldTime,
    Name,
    Id,
    /// The id in our own CSV, if its frame is that of ROS.
    FrameId,
    Index,
    /// X, Y or Z.
    Position(usize),
    /// X, Y, Z or W.
    Quaternion(usize),
    /// A part of a quaternion that only has a number.
    Numbered,
    /// Roll, pitch or yaw.
    Angle(usize),
}

pub(super) struct Heading {
    pub(super) text: String,
    pub(super) role: Option<Role>,
    /// In lower case.
    pub(super) unit: Option<String>,
}

pub(super) struct Header(pub(super) Vec<Heading>);

impl Header {
    /// `None` unless the line names at least an x and a y.
    pub(super) fn parse(line: &[u8], cells: &mut Cells) -> Option<Self> {
        let marks = line.iter().take_while(|byte| b"#% ".contains(byte)).count();
        let (mut texts, is_by_spaces) = (Vec::<String>::new(), cells.is_by_spaces());
        for cell in cells.split(&line[marks..]).iter() {
            let text = String::from_utf8_lossy(cell);
            match texts.last_mut().filter(|_| is_by_spaces) {
                Some(last) if text.starts_with(['[', '(']) => *last += &text,
                // As in "# format: time x y z".
                _ if is_by_spaces && text.ends_with(':') => texts.clear(),
                _ => texts.push(text.into()),
            }
        }
        let header = Self(texts.into_iter().map(Heading::new).collect());
        header.column(Role::Position(0)).and(header.column(Role::Position(1))).and(Some(header))
    }

    /// Takes the line below the header for its units, and says whether it is that.
    pub(super) fn take_units(&mut self, cells: &Cells) -> bool {
        let unit = |cell| {
            String::from_utf8_lossy(cell)
                .trim_matches([' ', '[', ']', '(', ')', '-'])
                .to_lowercase()
        };
        let units: Vec<_> = cells.iter().map(unit).collect();
        let are_units = units.iter().any(|it| meaning(it).is_some()) || units.concat().is_empty();
        if !are_units || cells.iter().any(is_number) {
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

    pub(super) fn columns(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(move |&column| self.0[column].role == Some(role))
    }

    pub(super) fn column(&self, role: Role) -> Option<usize> {
        self.columns(role).next()
    }
}

impl Heading {
    fn new(text: String) -> Self {
        let (name, bracketed) = text.split_once(['[', '(']).unwrap_or((&text, ""));
        let (mut words, bracketed) = (words(name), bracketed.trim_matches([' ', ']', ')']));
        let suffix =
            (words.len() > 1).then(|| words.pop_if(|word| meaning(word).is_some())).flatten();
        let unit = (!bracketed.is_empty()).then(|| bracketed.to_lowercase()).or(suffix);
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let role = role(&words);
        let implied = matches!(words[..], [word] if TimeUnit::from_word(word).is_some());
        Self { role, unit: unit.or(implied.then(|| words[0].into())), text }
    }
}

/// The full name of a unit of any kind.
fn meaning(word: &str) -> Option<&'static str> {
    let length = LengthUnit::from_word(word).map(LengthUnit::word);
    let angle = AngleUnit::from_word(word).map(AngleUnit::word);
    length.or(angle).or(TimeUnit::from_word(word).map(TimeUnit::word))
}

/// In lower case, split at punctuation and where a capital follows a small letter.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_small) = (String::new(), false);
    for c in name.chars() {
        if follows_small && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase());
        follows_small = c.is_lowercase();
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric() && c != '°');
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

fn role(words: &[&str]) -> Option<Role> {
    Some(match words {
        ["world", "time"] => Role::WorldTime,
        [
            "t" | "ts" | "elapsed" | "seconds" | "secs" | "sec" | "millis" | "ms" | "micros" | "ns",
        ]
        | [.., "time" | "times" | "timestamp" | "timestamps" | "stamp" | "datetime"] => Role::Time,
        ["frame"] | ["frame", "number" | "index"] => Role::Frame,
        [.., "child", "frame", "id"] => Role::FrameId,
        ["name" | "actor" | "label" | "object" | "body" | "entity" | "subject" | "agent"]
        | ["actor" | "object" | "body" | "display" | "entity", "name"]
        | ["rigid", "body"] => Role::Name,
        ["id" | "track"] | ["track" | "actor" | "object" | "body" | "agent", "id"] => Role::Id,
        ["index"] => Role::Index,
        [before @ .., angle @ ("roll" | "pitch" | "yaw")] if !before.iter().any(is_rate) => {
            Role::Angle(["roll", "pitch", "yaw"].iter().position(|word| word == angle)?)
        }
        [before @ .., last] => return component(before, last),
        [] => return None,
    })
}

fn is_rate(word: &&str) -> bool {
    ["v", "d", "vel", "velocity", "rate", "gyro", "std", "sigma", "var", "err"].contains(word)
}

/// For `x`, `tx`, `pos_x`, `p_RS_R_x`, `pose.orientation.w` and `q0`.
fn component(before: &[&str], last: &str) -> Option<Role> {
    let (joined, letter) = last.split_at_checked(last.len() - 1)?;
    let kind = match (before, joined) {
        ([kind @ ("p" | "q"), _, ..] | [.., kind], "") => kind,
        _ => joined,
    };
    let axis = "xyzw".find(letter);
    match kind {
        "" | "p" | "t" | "pos" | "position" | "loc" | "location" | "trans" | "translation" => {
            axis.filter(|&axis| axis < 3).map(Role::Position)
        }
        "q" | "quat" | "quaternion" | "orientation" | "ori" | "rot" | "rotation" => {
            axis.map(Role::Quaternion).or("01234".contains(letter).then_some(Role::Numbered))
        }
        _ => None,
    }
}
