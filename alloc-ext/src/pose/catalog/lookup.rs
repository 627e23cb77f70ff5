//! Finding an actor by its name.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::{Actor, ActorId, Catalog};
use crate::stream::ActorIndex;

const NEAREST: usize = 3;

/// Why a name gives no actor.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LookupError {
    /// No actor has this name, or no catalog is known.
    NotFound(String),
    /// Several have this name. These are their ids.
    Ambiguous(String, Vec<ActorId>),
    /// [`NotFound`](Self::NotFound) with advice for a person, as [`among`](Self::among) and
    /// [`Catalog::advise`] make it.
    #[non_exhaustive]
    NotAmong {
        /// What was asked for.
        name: String,
        /// Up to three names that there are, the most alike first.
        nearest: Vec<String>,
        /// They are an editor's, whose plugin leaves some actors out.
        is_of_catalog: bool,
    },
    /// An earlier catalog had an actor of this name, or said that one is to come.
    Absent(String),
    /// It is an index of a source with no names, whose new catalog may have given it to another actor.
    Reindexed(String),
}

impl LookupError {
    /// Why an actor that is in the level may be in no catalog.
    pub const WHY_LEFT_OUT: &'static str = "Unreal's plugin leaves out actors that are transient, \
        as a pawn that the game mode spawns is, or hidden in the editor, or without a root or \
        bounds, or past the 16,384th";

    /// Adds advice to a [`NotFound`](Self::NotFound): the nearest of `names`. Any other error stays as it is.
    #[must_use]
    pub fn among<'a>(self, names: impl IntoIterator<Item = &'a str>) -> Self {
        let Self::NotFound(name) = self else { return self };
        let wanted = folded(&name);
        let mut ranked: Vec<_> =
            names.into_iter().map(|other| (unlikeness(&wanted, &folded(other)), other)).collect();
        ranked.sort_unstable();
        ranked.dedup();
        let nearest = ranked.iter().take(NEAREST).map(|&(_, other)| other.into()).collect();
        Self::NotAmong { name, nearest, is_of_catalog: false }
    }
}

/// Comparing takes the product of two lengths, so only the end of a long name counts.
fn folded(name: &str) -> String {
    let start = name.char_indices().nth_back(47).map_or(0, |(at, _)| at);
    name[start..].trim().to_lowercase()
}

/// A name that holds the wanted one comes before any that only resembles it.
fn unlikeness(wanted: &str, other: &str) -> (bool, usize) {
    (!other.contains(wanted), textdistance::str::levenshtein(wanted, other))
}

impl fmt::Display for LookupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LISTED: usize = 10;
        match self {
            Self::NotFound(name) => write!(f, "no actor is named {name:?}"),
            Self::NotAmong { name, nearest, is_of_catalog } => {
                write!(f, "no actor is named {name:?}")?;
                for (at, near) in nearest.iter().enumerate() {
                    write!(f, "{} {near:?}", if at == 0 { "; the nearest:" } else { "," })?;
                }
                if *is_of_catalog { write!(f, " ({})", Self::WHY_LEFT_OUT) } else { Ok(()) }
            }
            Self::Reindexed(index) => write!(
                f,
                "the source has a new catalog, in which {index} may be another actor (if not, give --stable-indices)"
            ),
            Self::Absent(name) => write!(f, "the source has lost {name:?} for now"),
            Self::Ambiguous(name, ids) => {
                write!(
                    f,
                    "{name:?} is ambiguous: {} actors have that name. Use one of their ids:",
                    ids.len()
                )?;
                ids.iter().take(LISTED).try_for_each(|id| write!(f, " {:?}", id.as_str()))?;
                if ids.len() > LISTED { f.write_str(" …") } else { Ok(()) }
            }
        }
    }
}

impl core::error::Error for LookupError {}

impl From<LookupError> for crate::error::Error {
    fn from(error: LookupError) -> Self {
        match error {
            LookupError::NotFound(_) | LookupError::NotAmong { .. } | LookupError::Absent(_) => {
                Self::NotFound
            }
            LookupError::Ambiguous(..) => Self::InvalidArgument("several actors have that name"),
            LookupError::Reindexed(_) => Self::InvalidArgument("the index may be another actor's"),
        }
    }
}

impl Catalog {
    /// Finds an actor by its path, else by its durable id, else by its label, else by the last part
    /// of its path. The first of these that any actor matches must match only one.
    pub fn find(&self, name: &str) -> Result<(ActorIndex, &Actor), LookupError> {
        let id = ActorId::in_map(name, &self.map_path);
        let rules: [&dyn Fn(&Actor) -> bool; 4] = [
            &|actor| actor.path == name,
            &|actor| actor.id == id,
            &|actor| actor.display_name == name,
            &|actor| actor.id.object_name() == name,
        ];
        for rule in rules {
            let indexed = (0..=u16::MAX).map(ActorIndex).zip(&self.actors);
            match indexed.filter(|(_, actor)| rule(actor)).collect::<Vec<_>>()[..] {
                [] => {}
                [only] => return Ok(only),
                ref many => {
                    let ids = many.iter().map(|(_, actor)| actor.id.clone()).collect();
                    return Err(LookupError::Ambiguous(name.into(), ids));
                }
            }
        }
        Err(LookupError::NotFound(name.into()))
    }

    /// Adds this catalog's nearest names to an error, as [`LookupError::among`] does. They are ids
    /// if a path was asked for, and otherwise labels.
    ///
    /// ```
    /// use usot_alloc::pose::*;
    ///
    /// let crane = Actor::new("/Dock.Dock:L.A_1".into(), "Crane".into(), "A".into(), Default::default());
    /// let catalog = Catalog::new("/Dock".into(), WorldKind::Editor, vec![crane]);
    /// let error = catalog.find("Crain").map_err(|error| catalog.advise(error)).unwrap_err();
    /// assert!(error.to_string().starts_with(r#"no actor is named "Crain"; the nearest: "Crane""#));
    /// ```
    pub fn advise(&self, error: LookupError) -> LookupError {
        let is_path = matches!(&error, LookupError::NotFound(name) if name.starts_with('/'));
        let names = self.actors.iter().map(|it| if is_path { it.id.as_str() } else { it.label() });
        let mut advice = error.among(names);
        if let LookupError::NotAmong { is_of_catalog, .. } = &mut advice {
            *is_of_catalog = true;
        }
        advice
    }
}
