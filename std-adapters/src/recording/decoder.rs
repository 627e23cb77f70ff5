//! A recording's bytes, in any pieces, as events.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, SystemTime};

use mcap::records::{Channel, Record, op};
use usot_alloc::stream::{self, Epoch, Packet};

use super::container::{LIBRARY, TRANSFORMS};
use super::message::{Fields, PAYLOAD_AT};
use super::records::{Pause, Records, Writer};
use super::{CHECKSUM_KEY, Cause, TOPICS, Topic, VERSION, VERSION_KEY};
use crate::editor::Catalog;
use crate::error::Fault;
use crate::link::{Deframer, Frame};

/// What a recording holds.
pub(crate) enum Event<'a> {
    /// When the next of the others came.
    Arrival(SystemTime),
    Packet(Packet<'a>),
    Frame(Frame<'a>),
    Catalog(Epoch, &'a Catalog),
    Stale,
    Peers(&'a [u8]),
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
            records: Records::new(),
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
        match self.next_message(input, has_ended) {
            // It is no part of the source, and so has no arrival.
            Ok(_) if matches!(self.announced, Some(Topic::Peers)) => self.decode(input, has_ended),
            Ok(arrival) => Some(Ok(Event::Arrival(arrival))),
            Err(Pause::NeedsInput | Pause::Ended) => None,
            Err(Pause::LeftOut(fault, len)) => {
                self.discard(len);
                Some(Err(fault))
            }
            Err(Pause::Fault(cause)) => {
                let offset = self.records.span.1;
                self.end = Some(cause);
                self.discard(self.records.position() - offset + std::mem::take(input).len() as u64);
                Some(Err(Fault { offset: if cause.is_other_file() { 0 } else { offset }, cause }))
            }
        }
    }

    fn discard(&mut self, len: u64) {
        if !self.end.is_some_and(Cause::is_other_file) {
            self.discarded_bytes += len;
        }
    }

    fn next_message(&mut self, input: &mut &[u8], has_ended: bool) -> Result<SystemTime, Pause> {
        loop {
            let is_wanted = |channel| self.topics.contains_key(&channel);
            match self.records.advance(input, has_ended, is_wanted) {
                Ok(op::MESSAGE) => return Ok(self.announce()?),
                Ok(opcode) => match mcap::parse_record(opcode, self.records.body()) {
                    Ok(record) if self.is_damaged(&record) => self.records.reject(Cause::Damaged),
                    Ok(Record::Header(header)) => self.is_written_by_us = header.library == LIBRARY,
                    Ok(Record::Channel(channel)) => self.add(&channel)?,
                    _ => self.records.reject(Cause::Damaged),
                },
                Err(Pause::Ended) if self.topics.is_empty() => return Err(Cause::NotOurs.into()),
                // Two recordings in one file, as `cat` makes them, are read one after the other.
                Err(Pause::Ended) if self.records.begin_next_file(input) => self.topics.clear(),
                Err(pause) => return Err(pause),
            }
        }
    }

    /// MCAP lets a record be longer than its fields. One of ours that is has swallowed messages.
    fn is_damaged(&self, record: &Record<'_>) -> bool {
        let texts_len =
            |texts: [&String; 2]| texts.iter().map(|text| 4 + text.len()).sum::<usize>();
        let len = self.records.body().len();
        match record {
            Record::Header(it) => {
                it.library == LIBRARY && len != texts_len([&it.profile, &it.library])
            }
            Record::Channel(it) if self.is_written_by_us => {
                let entries: usize = it.metadata.iter().map(|entry| texts_len(entry.into())).sum();
                len != 8 + texts_len([&it.topic, &it.message_encoding]) + entries
                    || it.metadata.values().any(|value| value.contains('\0'))
            }
            _ => false,
        }
    }

    fn add(&mut self, channel: &Channel) -> Result<(), Cause> {
        if channel.topic == TRANSFORMS && self.is_written_by_us && self.topics.is_empty() {
            return Err(Cause::Export);
        }
        let Some(&(topic, ..)) = TOPICS.iter().find(|(_, name, _)| *name == channel.topic) else {
            return Ok(());
        };
        if channel.metadata.get(VERSION_KEY).is_none_or(|version| version != VERSION) {
            return Err(Cause::Version);
        }
        self.topics.insert(channel.id, topic);
        self.records.set_writer(match channel.metadata.contains_key(CHECKSUM_KEY) {
            _ if !self.is_written_by_us => Writer::Other,
            true => Writer::WithChecksums,
            false => Writer::WithoutChecksums,
        });
        Ok(())
    }

    fn announce(&mut self) -> Result<SystemTime, Cause> {
        let Fields { channel, log_time, .. } = Fields::parse(self.records.body())?;
        // Damage may have taken the channel's own record.
        self.announced = if self.records.is_own() {
            Some(TOPICS[usize::from(channel) - 1].0)
        } else {
            self.topics.get(&channel).copied()
        };
        Ok(SystemTime::UNIX_EPOCH + Duration::from_nanos(log_time))
    }

    fn message(&mut self, topic: Topic) -> Result<Event<'_>, Fault<Cause>> {
        let (message, (start, end)) = (&self.records.body()[PAYLOAD_AT..], self.records.span);
        let event = match topic {
            Topic::Stale => Ok(Event::Stale),
            Topic::Peers => Ok(Event::Peers(message)),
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
        f.debug_struct("Decoder")
            .field("position", &self.records.position())
            .finish_non_exhaustive()
    }
}
