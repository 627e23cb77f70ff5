//! How long the parts of a packet are.

/// The most actors in a catalog, and the most records in a packet.
pub const MAX_ACTORS: usize = 16_384;
/// The length of a header, in bytes.
pub const HEADER_LEN: usize = 96;
/// The length of a record, in bytes.
pub const RECORD_LEN: usize = 48;

/// The length of a packet of `records` records, in bytes.
pub const fn packet_len(records: usize) -> usize {
    HEADER_LEN + records * RECORD_LEN
}

/// How many whole records `len` bytes hold, up to [`MAX_ACTORS`]. A Cortex-M0 cannot divide.
#[inline]
pub(super) fn records_in(len: usize) -> usize {
    const THIRD: u32 = (1u32 << 17).div_ceil(3);
    let sixteens = (len.min(MAX_ACTORS * RECORD_LEN) / 16) as u32;
    ((sixteens * THIRD) >> 17) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_counted_as_by_division() {
        for len in (0..=packet_len(MAX_ACTORS)).chain([usize::MAX]) {
            assert_eq!(records_in(len), MAX_ACTORS.min(len / RECORD_LEN));
        }
    }
}
