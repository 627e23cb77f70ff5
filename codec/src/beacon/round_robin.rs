//! Whose turn it is to be repeated.

/// Goes round all actors once in a period, an equal share at a time, and never divides.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RoundRobin {
    next: usize,
    credit: u32,
}

impl RoundRobin {
    pub(crate) const START: Self = Self { next: 0, credit: 0 };

    /// The actors, out of `len`, whose turns `credit` buys at `price` each.
    pub(crate) fn turns(
        &mut self,
        len: usize,
        credit: u32,
        price: u32,
    ) -> impl Iterator<Item = usize> {
        self.credit = self.credit.saturating_add(credit);
        (0..len).map_while(move |_| {
            self.credit = self.credit.checked_sub(price)?;
            let turn = if self.next < len { self.next } else { 0 };
            self.next = turn + 1;
            Some(turn)
        })
    }
}
