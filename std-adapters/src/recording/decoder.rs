//! A recording's bytes, in any pieces, as the events of a stream.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, SystemTime};

use mcap::McapError;
use mcap::records::{Record, op};
use mcap::sans_io::{LinearReadEvent, LinearReader, LinearReaderOptions};

use super::{CATALOG, Cause, PACKETS, STALE, VERSION, VERSION_KEY};
use crate::editor::Catalog;
use crate::error::Fault;
use crate::json;
use crate::stream::{self, Packet, ReadEvent};

/// The largest catalog, and room for the fields around it.
const MAX_RECORD: usize = json::MAX_LEN + 1024;
/// A record's opcode and length.
const RECORD_START: u64 = 9;

#[derive(Clone, Copy)]
enum Topic {
    Packets,
    Catalog,
    Stale,
}

pub(crate) struct Decoder {
    /// `None` once nothing more can be read.
    mcap: Option<LinearReader>,
    topics: BTreeMap<u16, Topic>,
    /// How many bytes the MCAP reader has been given. It asks for none beyond a record.
    position: u64,
    /// Where the latest record began, and where it ended.
    record: (u64, u64),
    /// The message whose arrival has been announced.
    announced: Option<Topic>,
    message: Vec<u8>,
    catalog: Option<Catalog>,
    pub(crate) discarded_bytes: u64,
}

impl Decoder {
    pub(crate) fn new() -> Self {
        let options = LinearReaderOptions::default()
            .with_record_length_limit(MAX_RECORD)
            .with_validate_chunk_crcs(true)
            .with_validate_data_section_crc(true);
        Self {
            mcap: Some(LinearReader::new_with_options(options)),
            topics: BTreeMap::new(),
            position: 0,
            record: (0, 0),
            announced: None,
            message: Vec::new(),
            catalog: None,
            discarded_bytes: 0,
        }
    }

    /// The next event, taking bytes off the front of `input` as needed.
    pub(crate) fn decode(
        &mut self,
        input: &mut &[u8],
        has_ended: bool,
    ) -> Option<Result<ReadEvent<'_>, Fault<Cause>>> {
        if let Some(topic) = self.announced.take() {
            return Some(self.message(topic));
        }
        let next = self.next_message(input, has_ended);
        if next.is_err() {
            self.mcap = None;
            self.discarded_bytes += self.position - self.record.1;
        }
        if self.mcap.is_none() {
            self.discarded_bytes += std::mem::take(input).len() as u64;
        }
        let arrival = next.map_err(|cause| Fault { offset: self.record.1, cause }).transpose()?;
        Some(arrival.map(ReadEvent::Arrival))
    }

    fn next_message(
        &mut self,
        input: &mut &[u8],
        has_ended: bool,
    ) -> Result<Option<SystemTime>, Cause> {
        while let Some(mcap) = &mut self.mcap {
            let (opcode, data) = match mcap.next_event().transpose().map_err(cause)? {
                Some(LinearReadEvent::Record { opcode, data }) => (opcode, data),
                Some(LinearReadEvent::ReadRequest(_)) if input.is_empty() => {
                    return if has_ended { Err(Cause::Truncated) } else { Ok(None) };
                }
                Some(LinearReadEvent::ReadRequest(wanted)) => {
                    let bytes = input.split_off(..wanted.min(input.len())).unwrap_or_default();
                    mcap.insert(bytes.len()).copy_from_slice(bytes);
                    mcap.notify_read(bytes.len());
                    self.position += bytes.len() as u64;
                    continue;
                }
                None if self.topics.is_empty() => return Err(Cause::NotOurs),
                None if input.is_empty() => return Ok(None),
                // Two recordings in one file, as `cat` makes them, are read one after the other.
                None => {
                    *self = Self {
                        position: self.position,
                        record: (self.position, self.position),
                        discarded_bytes: self.discarded_bytes,
                        ..Self::new()
                    };
                    continue;
                }
            };
            self.record =
                (self.position.saturating_sub(data.len() as u64 + RECORD_START), self.position);
            if opcode != op::CHANNEL && opcode != op::MESSAGE {
                continue;
            }
            match mcap::parse_record(opcode, data).map_err(cause)? {
                Record::Channel(channel) => {
                    let topics = [
                        (PACKETS, Topic::Packets),
                        (CATALOG, Topic::Catalog),
                        (STALE, Topic::Stale),
                    ];
                    if let Some((_, topic)) =
                        topics.into_iter().find(|(name, _)| *name == channel.topic)
                    {
                        if channel
                            .metadata
                            .get(VERSION_KEY)
                            .is_none_or(|version| version != VERSION)
                        {
                            return Err(Cause::Version);
                        }
                        self.topics.insert(channel.id, topic);
                    }
                }
                Record::Message { header, data }
                    if self.topics.contains_key(&header.channel_id) =>
                {
                    self.announced = self.topics.get(&header.channel_id).copied();
                    (*data).clone_into(&mut self.message);
                    return Ok(Some(
                        SystemTime::UNIX_EPOCH + Duration::from_nanos(header.log_time),
                    ));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    fn message(&mut self, topic: Topic) -> Result<ReadEvent<'_>, Fault<Cause>> {
        let event = match topic {
            Topic::Stale => Ok(ReadEvent::Stale),
            Topic::Packets => match Packet::parse(&self.message) {
                Ok(packet) if packet.as_bytes().len() == self.message.len() => {
                    let offset = self.record.1.saturating_sub(self.message.len() as u64);
                    Ok(ReadEvent::Packet(packet.with_offset(offset)))
                }
                other => Err(Cause::Packet(other.err().unwrap_or(stream::Cause::Magic))),
            },
            Topic::Catalog => {
                self.catalog = None;
                let read = Catalog::from_json(&self.message).map_err(|_| Cause::Catalog);
                read.map(|(epoch, catalog)| ReadEvent::Catalog(epoch, self.catalog.insert(catalog)))
            }
        };
        event.map_err(|cause| {
            self.discarded_bytes += self.message.len() as u64;
            Fault { offset: self.record.0, cause }
        })
    }
}

fn cause(error: McapError) -> Cause {
    match error {
        McapError::UnsupportedCompression(_) => Cause::Compressed,
        McapError::BadChunkCrc { .. } | McapError::BadDataCrc { .. } => Cause::Checksum,
        McapError::RecordTooLarge { .. } => Cause::TooLarge,
        _ => Cause::Damaged,
    }
}

impl fmt::Debug for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder").field("position", &self.position).finish_non_exhaustive()
    }
}
