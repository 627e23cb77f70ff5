//! A recording's bytes, in any pieces, as events.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, SystemTime};

use mcap::records::{Channel, Record, op};
use usot_alloc::stream::{self, Epoch, Packet};

use super::chunk::field;
use super::container::{LIBRARY, TRANSFORMS};
use super::records::{Pause, Records};
use super::{CATALOG, Cause, FRAMES, PACKETS, STALE, VERSION, VERSION_KEY};
use crate::editor::Catalog;
use crate::error::Fault;
use crate::link::{Deframer, Frame};

/// In a message, after its channel and its sequence number.
const LOG_TIME_AT: usize = 6;
const PAYLOAD_AT: usize = 22;

#[derive(Clone, Copy)]
enum Topic {
    Packets,
    Catalog,
    Stale,
    Frames,
}

/// What a recording holds.
pub(crate) enum Event<'a> {
    /// When the next of the others came.
    Arrival(SystemTime),
    Packet(Packet<'a>),
    Frame(Frame<'a>),
    Catalog(Epoch, &'a Catalog),
    Stale,
}

pub(crate) struct Decoder {
    records: Records,
    /// Why nothing more can be read.
    end: Option<Cause>,
    is_written_by_us: bool,
    topics: BTreeMap<u16, Topic>,
    /// The message whose arrival has been announced.
    announced: Option<Topic>,
    frames: Deframer,
    catalog: Option<Catalog>,
    pub(crate) discarded_bytes: u64,
}

impl Decoder {
    pub(crate) fn new() -> Self {
        Self {
            records: Records::new(0),
            end: None,
            is_written_by_us: false,
            topics: BTreeMap::new(),
            announced: None,
            frames: Deframer::new(),
            catalog: None,
            discarded_bytes: 0,
        }
    }

    /// The next event, taking bytes off the front of `input` as needed.
    pub(crate) fn decode(
        &mut self,
        input: &mut &[u8],
        has_ended: bool,
    ) -> Option<Result<Event<'_>, Fault<Cause>>> {
        if let Some(topic) = self.announced.take() {
            return Some(self.message(topic));
        }
        if self.end.is_some() {
            self.discard(std::mem::take(input).len() as u64);
            return None;
        }
        let arrival = self.next_message(input, has_ended).transpose()?;
        Some(arrival.map(Event::Arrival).map_err(|cause| {
            let offset = self.records.span.1;
            self.end = Some(cause);
            self.discard(self.records.position - offset + std::mem::take(input).len() as u64);
            Fault { offset: if cause.is_other_file() { 0 } else { offset }, cause }
        }))
    }

    fn discard(&mut self, len: u64) {
        if !self.end.is_some_and(Cause::is_other_file) {
            self.discarded_bytes += len;
        }
    }

    fn next_message(
        &mut self,
        input: &mut &[u8],
        has_ended: bool,
    ) -> Result<Option<SystemTime>, Cause> {
        loop {
            match self.records.advance(input, |channel| self.topics.contains_key(&channel)) {
                Ok(op::MESSAGE) => return self.announce().map(Some),
                Ok(opcode) => match mcap::parse_record(opcode, self.records.body()) {
                    Ok(Record::Header(header)) => self.is_written_by_us = header.library == LIBRARY,
                    Ok(Record::Channel(channel)) => self.add(&channel)?,
                    _ => return Err(Cause::Damaged),
                },
                Err(Pause::Fault(cause)) => return Err(cause),
                Err(Pause::NeedsInput) if has_ended => return Err(Cause::Truncated),
                Err(Pause::Ended) if self.topics.is_empty() => return Err(Cause::NotOurs),
                // Two recordings in one file, as `cat` makes them, are read one after the other.
                Err(Pause::Ended) if !input.is_empty() => {
                    self.records = Records::new(self.records.position);
                    self.topics.clear();
                }
                Err(Pause::NeedsInput | Pause::Ended) => return Ok(None),
            }
        }
    }

    fn add(&mut self, channel: &Channel) -> Result<(), Cause> {
        let topic = match channel.topic.as_str() {
            PACKETS => Topic::Packets,
            CATALOG => Topic::Catalog,
            STALE => Topic::Stale,
            FRAMES => Topic::Frames,
            TRANSFORMS if self.is_written_by_us && self.topics.is_empty() => {
                return Err(Cause::Export);
            }
            _ => return Ok(()),
        };
        if channel.metadata.get(VERSION_KEY).is_none_or(|version| version != VERSION) {
            return Err(Cause::Version);
        }
        self.topics.insert(channel.id, topic);
        Ok(())
    }

    fn announce(&mut self) -> Result<SystemTime, Cause> {
        let body = self.records.body();
        let header: [u8; PAYLOAD_AT] = field(body, 0)?;
        let nanos = u64::from_le_bytes(field(&header, LOG_TIME_AT)?);
        self.announced = self.topics.get(&u16::from_le_bytes(field(&header, 0)?)).copied();
        Ok(SystemTime::UNIX_EPOCH + Duration::from_nanos(nanos))
    }

    fn message(&mut self, topic: Topic) -> Result<Event<'_>, Fault<Cause>> {
        let (message, (start, end)) = (&self.records.body()[PAYLOAD_AT..], self.records.span);
        let event = match topic {
            Topic::Stale => Ok(Event::Stale),
            Topic::Packets => match Packet::parse(message) {
                Ok(packet) if packet.as_bytes().len() == message.len() => {
                    let offset = end.saturating_sub(message.len() as u64).max(start);
                    Ok(Event::Packet(packet.with_offset(offset)))
                }
                other => Err(Cause::Packet(other.err().unwrap_or(stream::Cause::Magic))),
            },
            Topic::Frames => {
                self.frames = Deframer::new();
                let mut frame = self.frames.decode(&mut &message[..]).and_then(Result::ok);
                frame.iter_mut().for_each(|frame| frame.offset = start);
                frame.map(Event::Frame).ok_or(Cause::Checksum)
            }
            Topic::Catalog => {
                self.catalog = None;
                let read = Catalog::from_json(message).map_err(|_| Cause::Catalog);
                read.map(|(epoch, catalog)| Event::Catalog(epoch, self.catalog.insert(catalog)))
            }
        };
        event.map_err(|cause| {
            self.discarded_bytes += message.len() as u64;
            Fault { offset: start, cause }
        })
    }
}

impl fmt::Debug for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder").field("position", &self.records.position).finish_non_exhaustive()
    }
}
