//! What only this crate may implement.

use crate::pose::choice::Choice;
use crate::pose::guard::{Gate, Guard};
use crate::pose::stored::Form;
use crate::pose::table::Table;
use crate::storage::Slot;

pub trait Read {
    type Form: Form;
    type Gate: Gate;
    /// What it keeps beside each choice.
    type Beside: Slot;
    const HAS_NAMES: bool;

    fn gate(&self) -> &Self::Gate;

    /// Takes the next message for the first.
    fn forget(&mut self);

    /// Other actors have been chosen.
    fn choose(&mut self, _: &[Choice], _: &mut [Self::Beside]) {}

    fn read<const N: usize>(
        &mut self,
        bytes: &[u8],
        table: &mut Table<'_, N>,
        beside: &mut [Self::Beside],
    );
}

/// A wire that takes a key.
pub trait HasGuard: Read<Gate = Guard> {
    fn guard(&mut self) -> &mut Guard;
}
