//! Scenes, from edits through a publisher to a replica.

mod editing;
mod publishing;
mod receiving;
