//! What only this crate may implement.

use crate::pose::stored::Form;
use crate::pose::table::Table;

pub trait Read {
    type Form: Form;
    const HAS_NAMES: bool;

    /// Takes the next message for the first.
    fn forget(&mut self);

    /// Other actors have been chosen.
    fn forget_claims(&mut self) {}

    fn read<const N: usize>(&mut self, bytes: &[u8], table: &mut Table<'_, N>);
}
