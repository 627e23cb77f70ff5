//! What only this crate may implement.

use crate::pose::ledger::Ledger;
use crate::pose::stored::Form;

pub trait Report {
    type Form: Form;
    const HAS_NAMES: bool;

    fn report<const N: usize>(&mut self, bytes: &[u8], ledger: &mut Ledger<'_, N>);
}
