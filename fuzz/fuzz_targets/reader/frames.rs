//! The deframer against a plain one, which splits its input at the zeros.

use crc::{CRC_32_ISCSI, Crc};
use usot_std::io::Fill;
use usot_std::link::{Deframer, MAX_FRAME_LEN};

const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISCSI);

/// An offset, with a frame's counter and payload, or with nothing for a fault.
type Found = (u64, Option<(u8, Vec<u8>)>);

fn plain_frame(stuffed: &[u8]) -> Option<(u8, Vec<u8>)> {
    let (mut rest, mut body) = (stuffed.strip_suffix(&[0])?, Vec::new());
    while let Some((&code, after)) = rest.split_first() {
        let run;
        (run, rest) = after.split_at_checked(usize::from(code) - 1)?;
        body.extend(run.iter().chain(&[0]));
    }
    body.pop();
    let (checked @ [head, counter, payload @ ..], checksum) = body.split_last_chunk()? else {
        return None;
    };
    let is_sound =
        matches!(head, 0x10..=0x1F) && CRC.checksum(checked) == u32::from_le_bytes(*checksum);
    (is_sound && stuffed.len() < MAX_FRAME_LEN).then(|| (*counter, payload.to_vec()))
}

fn plain_deframe(input: &[u8]) -> Vec<Found> {
    let (mut found, mut offset) = (Vec::<Found>::new(), 0);
    for stuffed in input.split_inclusive(|&byte| byte == 0) {
        let (frame, is_in_damage) = (plain_frame(stuffed), matches!(found.last(), Some((_, None))));
        if frame.is_some() || (stuffed != [0] && !is_in_damage) {
            found.push((offset, frame));
        }
        offset += stuffed.len() as u64;
    }
    found
}

pub(crate) fn holds(input: &[u8], piece_len: usize) {
    let (mut deframer, mut found, mut given) = (Deframer::new(), Vec::new(), 0);
    for mut piece in input.chunks(piece_len).chain([&[][..]]) {
        given += piece.len() as u64;
        if piece.is_empty() {
            deframer.finish();
        }
        while let Some(item) = deframer.decode(&mut piece) {
            found.push(match item {
                Ok(frame) => (frame.offset, Some((frame.counter, frame.payload.to_vec()))),
                Err(fault) => (fault.offset, None),
            });
        }
        let stats = deframer.stats();
        assert_eq!(stats.delivered_bytes + stats.discarded_bytes + deframer.held() as u64, given);
    }
    assert_eq!(found, plain_deframe(input));
}
