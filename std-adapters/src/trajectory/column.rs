//! What a column can hold, and the user's way to say so.

use std::str::FromStr;

use strum::{Display, EnumIter, EnumString};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, EnumString)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Role {
    Time,
    /// To be added to the time.
    Nanoseconds,
    /// A count that becomes a time with a rate.
    Frame,
    /// Unreal's, in our own CSV.
    WorldTime,
    Name,
    Id,
    /// An actor's place in its catalog, in our own CSV.
    Index,
    /// A row counts only if this is true.
    Valid,
    /// A row counts only if this is false.
    Lost,
    X,
    Y,
    Z,
    Qx,
    Qy,
    Qz,
    Qw,
    /// The first of four columns, whose order is not said.
    Quaternion,
    Roll,
    Pitch,
    Yaw,
    /// The first of twelve columns: a rotation beside a position, by rows.
    Matrix,
}

pub(super) const POSITION: [Role; 3] = [Role::X, Role::Y, Role::Z];
pub(super) const QUATERNION: [Role; 4] = [Role::Qx, Role::Qy, Role::Qz, Role::Qw];
pub(super) const ANGLES: [Role; 3] = [Role::Roll, Role::Pitch, Role::Yaw];

impl Role {
    pub(super) fn is_flag(self) -> bool {
        matches!(self, Self::Valid | Self::Lost)
    }

    /// Whether a heading loses this role once another column is said to hold `given`.
    pub(super) fn gives_way_to(self, given: Self) -> bool {
        match (self, given) {
            (Self::Id, Self::Name) | (Self::Nanoseconds, Self::Time) => true,
            (Self::Quaternion, _) if QUATERNION.contains(&given) => true,
            _ if self == Self::Quaternion || QUATERNION.contains(&self) => {
                self == given || given == Self::Quaternion || ANGLES.contains(&given)
            }
            _ => self == given,
        }
    }
}

/// Says which column holds something, whatever the header says. The text form is `ROLE=COLUMN`,
/// with a heading, a number counted from 1, or `none`. `docs/import.md` lists the roles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub(super) role: Role,
    pub(super) place: String,
}

impl FromStr for Column {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (role, place) = text.split_once('=').ok_or("expected ROLE=COLUMN, such as x=2")?;
        let role = role.to_lowercase().parse().map_err(|_| "there is no such role")?;
        Ok(Self { role, place: place.trim().into() })
    }
}
