//! CRC-32C. Bare metal takes the `crc` crate's table through a loop of half the instructions.

use crc::{CRC_32_ISCSI, Crc, Table};
use zerocopy::FromBytes;

use crate::arith::{IS_SMALL_CORE, each};

/// Sixteen tables are several times faster, and take 16 KiB.
const TABLES: usize = if cfg!(target_os = "none") { 1 } else { 16 };
static CRC: Crc<u32, Table<TABLES>> = Crc::<u32, Table<TABLES>>::new(&CRC_32_ISCSI);

/// For six bits at a time, which saves 768 bytes of flash for two more instructions a byte.
static SMALL_TABLE: [u32; 64] = {
    let (mut table, mut n) = ([0; 64], 0);
    while n < 64 {
        (table[n], n) = (CRC.table()[0][n << 2], n + 1);
    }
    table
};

pub(super) fn crc(bytes: &[u8]) -> u32 {
    if IS_SMALL_CORE {
        by_words(&SMALL_TABLE, bytes)
    } else if cfg!(target_os = "none") {
        by_words(&CRC.table()[0], bytes)
    } else {
        CRC.checksum(bytes)
    }
}

/// It is fastest if `bytes` begin on a word.
#[inline(never)]
fn by_words<const LEN: usize>(table: &[u32; LEN], bytes: &[u8]) -> u32 {
    let (words, rest) = <[u32]>::ref_from_prefix(bytes).unwrap_or((&[], bytes));
    let crc = words.iter().fold(!0, |crc, word| divide::<LEN, 32>(table, crc ^ word.to_le()));
    !rest.iter().fold(crc, |crc, &byte| divide::<LEN, 8>(table, crc ^ u32::from(byte)))
}

/// Shifts `BITS` bits out of `crc`, as many at a time as index the table.
#[inline(always)]
fn divide<const LEN: usize, const BITS: u32>(table: &[u32; LEN], mut crc: u32) -> u32 {
    let most = LEN.ilog2();
    each!(|n in 6| {
        let bits = BITS.saturating_sub(n as u32 * most).min(most);
        if bits > 0 {
            crc = table[(crc << (most - bits)) as usize % LEN] ^ crc >> bits;
        }
    });
    crc
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_tables_give_the_crates_checksum_at_any_alignment() {
        let bytes: [u8; 40] = core::array::from_fn(|n| (n * n * 7) as u8);
        for part in (0..4).flat_map(|start| (start..40).map(move |end| start..end)) {
            let bytes = &bytes[part];
            let ours = [by_words(&SMALL_TABLE, bytes), by_words(&CRC.table()[0], bytes)];
            assert_eq!(ours, [CRC.checksum(bytes); 2]);
        }
    }
}
