//! The fields before a message's payload, and the checksum that a recorder puts among them.
//!
//! ```text
//! 0 channel   2 sequence, which is our checksum   6 log time   14 publish time   22 payload
//! ```

use crc32fast::Hasher;

use super::chunk::field;
use super::fault::Cause;

pub(super) const PAYLOAD_AT: usize = 22;

pub(super) struct Fields {
    pub(super) channel: u16,
    pub(super) sequence: u32,
    pub(super) log_time: u64,
    pub(super) publish_time: u64,
}

impl Fields {
    pub(super) fn parse(body: &[u8]) -> Result<Self, Cause> {
        Ok(Self {
            channel: u16::from_le_bytes(field(body, 0)?),
            sequence: u32::from_le_bytes(field(body, 2)?),
            log_time: u64::from_le_bytes(field(body, 6)?),
            publish_time: u64::from_le_bytes(field(body, 14)?),
        })
    }
}

pub(super) fn checksum(channel: u16, log_time: u64, payload: &[u8]) -> u32 {
    let mut hasher = Hasher::new();
    hasher.update(&channel.to_le_bytes());
    hasher.update(&log_time.to_le_bytes());
    hasher.update(payload);
    hasher.finalize()
}
