//! What only this crate may implement.

use crate::pose::stored::Form;
use crate::pose::table::Table;

pub trait Read {
    type Form: Form;
    const HAS_NAMES: bool;

    fn read<const N: usize>(&mut self, bytes: &[u8], table: &mut Table<'_, N>);
}
