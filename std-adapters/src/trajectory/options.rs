use std::time::Duration;

use super::axes::Axes;
use super::column::Column;

/// Declares units, each with its size and the words for it in a header. The first word is shown.
macro_rules! units {
    ($(#[$doc:meta])* $name:ident: $size:ty { $($unit:ident = $value:expr, $words:expr;)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "the names say it")]
        pub enum $name { $($unit),+ }

        impl $name {
            /// The unit that a word such as a header's stands for, in lower case.
            pub fn from_word(word: &str) -> Option<Self> {
                $(if $words.contains(&word) { return Some(Self::$unit); })+
                None
            }

            pub(super) fn size(self) -> $size {
                match self { $(Self::$unit => $value),+ }
            }

            pub(super) fn word(self) -> &'static str {
                match self { $(Self::$unit => $words[0]),+ }
            }
        }
    };
}

units! {
    /// The unit of a position.
    LengthUnit: f64 {
        Millimetres = 0.1, ["millimetres", "mm", "millimeters"];
        Centimetres = 1.0, ["centimetres", "cm", "centimeters"];
        Metres = 100.0, ["metres", "m", "meters", "metre", "meter"];
        Kilometres = 1e5, ["kilometres", "km", "kilometers"];
        Inches = 2.54, ["inches", "in", "inch"];
        Feet = 30.48, ["feet", "ft"];
    }
}

units! {
    /// The unit of roll, pitch and yaw.
    AngleUnit: f64 {
        Degrees = 1.0, ["degrees", "deg", "degree", "°"];
        Radians = 1f64.to_degrees(), ["radians", "rad", "radian"];
    }
}

units! {
    /// The unit of a time.
    TimeUnit: u32 {
        Seconds = 9, ["seconds", "s", "secs", "sec"];
        Milliseconds = 6, ["milliseconds", "ms", "millis", "msec"];
        Microseconds = 3, ["microseconds", "us", "micros", "usec", "µs", "μs"];
        Nanoseconds = 0, ["nanoseconds", "ns", "nanos", "nsec"];
    }
}

/// The order of a quaternion's four columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum QuaternionOrder {
    /// As in TUM files and ROS.
    Xyzw,
    /// As in EuRoC files.
    Wxyz,
}

/// What stands before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecimalMark {
    /// `1.25`
    Point,
    /// `1,25`
    Comma,
}

/// What a file does not say about itself. Whatever is set here overrules the file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The unit of positions.
    pub length_unit: Option<LengthUnit>,
    /// The unit of roll, pitch and yaw.
    pub angle_unit: Option<AngleUnit>,
    /// The unit of times.
    pub time_unit: Option<TimeUnit>,
    /// Where X, Y and Z point.
    pub axes: Option<Axes>,
    /// Where they point on each actor's own body, if not as in the world.
    pub body_axes: Option<Axes>,
    /// Which column holds what.
    pub columns: Vec<Column>,
    /// The order of the quaternion's columns.
    pub quaternion_order: Option<QuaternionOrder>,
    /// The decimal mark.
    pub decimal_mark: Option<DecimalMark>,
    /// For a file with no times, how many rows each actor has in a second.
    pub rate: Option<f64>,
    /// The longest step between an actor's rows that is not a gap. The default is five of the
    /// file's usual steps, and at least a second.
    pub longest_step: Option<Duration>,
}
