//! Slow and obvious versions of the decoder and the tracker, and the checks that compare the real
//! ones with them. The fuzz targets run the same checks.

use std::collections::{BTreeMap, BTreeSet};

use arbitrary::{Result, Unstructured};
use usot_codec::io::Fill;
use usot_codec::storage::Borrowed;
use usot_codec::stream::*;

use crate::build::{SIGNATURE, at, epoch, header, moving, packet, record};

/// A packet's offset and bytes, or a fault.
pub(crate) type Outcome = std::result::Result<(u64, Vec<u8>), Fault>;

fn own(item: std::result::Result<Packet<'_>, Fault>) -> Outcome {
    item.map(|packet| (packet.offset(), packet.as_bytes().to_vec()))
}

/// Decodes `input` in pieces of the given sizes, by both ways of feeding in turn, and checks after
/// each piece that every byte is accounted for.
pub(crate) fn decode(input: &[u8], capacity: usize, sizes: &[usize]) -> Vec<Outcome> {
    let mut memory = vec![0xAA; decoder_bytes(capacity)];
    let mut decoder = Decoder::new_in(Borrowed::new(&mut memory), capacity).unwrap();
    let (mut outcomes, mut rest) = (Vec::new(), input);
    for (turn, &size) in sizes.iter().cycle().enumerate() {
        let mut piece = rest.split_off(..size.min(rest.len())).unwrap();
        while turn % 3 == 2 && !piece.is_empty() {
            decoder.fill_from(&mut piece).unwrap();
            while let Some(item) = decoder.poll() {
                outcomes.push(own(item));
            }
        }
        while let Some(item) = decoder.decode(&mut piece) {
            outcomes.push(own(item));
        }
        assert!(piece.is_empty());
        let stats = decoder.stats();
        let accounted = stats.delivered_bytes + stats.discarded_bytes + decoder.held() as u64;
        assert_eq!(accounted, (input.len() - rest.len()) as u64);
        if rest.is_empty() {
            break;
        }
    }
    decoder.finish();
    while let Some(item) = decoder.poll() {
        outcomes.push(own(item));
    }
    let stats = decoder.stats();
    let delivered: usize = outcomes.iter().flatten().map(|(_, bytes)| bytes.len()).sum();
    assert_eq!(stats.delivered_bytes, delivered as u64);
    assert_eq!(stats.discarded_bytes, (input.len() - delivered) as u64);
    assert_eq!(stats.packets + stats.faults, outcomes.len() as u64);
    if stats.too_large == 0 {
        let headers_and_records = |(_, bytes): (u64, Vec<u8>)| {
            let packet = Packet::parse(&bytes).unwrap();
            (packet.header(), packet.records().to_vec())
        };
        let expected: Vec<_> =
            outcomes.iter().map(|item| item.clone().map(headers_and_records)).collect();
        assert_eq!(decode_by_records(input, sizes), expected);
    }
    outcomes
}

/// The same through a [`RecordDecoder`], which so runs in every test of the whole-packet decoder.
fn decode_by_records(
    input: &[u8],
    sizes: &[usize],
) -> Vec<std::result::Result<(Header, Vec<Record>), Fault>> {
    let (mut decoder, mut open, mut outcomes) = (RecordDecoder::new(), None, Vec::new());
    let mut note = |part: Part<'_>| match part {
        Part::Header(header) => open = Some((header, Vec::new())),
        Part::Record(record) => open.as_mut().unwrap().1.push(*record),
        Part::End => outcomes.push(Ok(open.take().unwrap())),
        Part::Fault(fault) => outcomes.push(Err(fault)),
    };
    let mut rest = input;
    for (turn, &size) in sizes.iter().cycle().enumerate() {
        let mut piece = rest.split_off(..size.min(rest.len())).unwrap();
        if turn % 3 == 2 && !piece.is_empty() {
            decoder.fill_from(&mut piece).unwrap();
        }
        while let Some(part) = decoder.decode(&mut piece) {
            note(part);
        }
        let stats = decoder.stats();
        let accounted = stats.delivered_bytes + stats.discarded_bytes + decoder.held() as u64;
        assert_eq!(accounted, (input.len() - rest.len()) as u64);
        if rest.is_empty() {
            break;
        }
    }
    decoder.finish();
    while let Some(part) = decoder.poll() {
        note(part);
    }
    assert_eq!(decoder.held(), 0);
    outcomes
}

fn number(bytes: &[u8], at: usize, len: usize) -> u64 {
    bytes[at..at + len].iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

/// The length of the packet that a valid header at the front of `bytes` declares.
fn declared_len(bytes: &[u8]) -> Option<usize> {
    let header = bytes.get(..96).filter(|header| header.starts_with(SIGNATURE))?;
    let count = number(header, 12, 4);
    let valid = count <= 16_384
        && number(header, 16, 4) == count * 48
        && number(header, 20, 4) | number(header, 88, 8) == 0
        && [32, 40].iter().all(|&at| f64::from_bits(number(header, at, 8)).is_finite());
    valid.then_some(96 + count as usize * 48)
}

fn is_valid_record(record: &[u8]) -> bool {
    number(record, 0, 8) < 16_384
        && number(record, 44, 4) == 0
        && [8, 16, 24].iter().all(|&at| f64::from_bits(number(record, at, 8)).is_finite())
        && [32, 36, 40].iter().all(|&at| f32::from_bits(number(record, at, 4) as u32).is_finite())
}

/// The length of the packet at the front of `bytes`, if it is to be delivered.
fn sound_len(bytes: &[u8]) -> Option<usize> {
    let len = declared_len(bytes)?;
    let (packet, rest) = bytes.split_at_checked(len)?;
    let next_begins = rest.iter().zip(b"USOT").all(|(a, b)| a == b);
    let is_cut_at = |at: usize| {
        let is_stump = at + 96 > len && packet[at..].starts_with(SIGNATURE) && !next_begins;
        is_stump || declared_len(&bytes[at..]).is_some()
    };
    (packet[96..].chunks(48).all(is_valid_record) && !(1..len).any(is_cut_at)).then_some(len)
}

fn plain_decode(input: &[u8], capacity: usize) -> Vec<(u64, Vec<u8>)> {
    let (mut packets, mut at) = (Vec::new(), 0);
    while at < input.len() {
        let len = sound_len(&input[at..]).filter(|&len| len <= packet_len(capacity));
        packets.extend(len.map(|len| (at as u64, input[at..at + len].to_vec())));
        at += len.unwrap_or(1);
    }
    packets
}

/// Packets, stumps of packets, packets with parts of others pasted in, and noise.
pub(crate) fn damaged_stream(u: &mut Unstructured<'_>) -> Result<Vec<u8>> {
    let mut stream = Vec::new();
    while !u.is_empty() && stream.len() < 8000 {
        let mut bytes = moving(u.int_in_range(0..=9)?, u.int_in_range(0..=5)?);
        let at = u.choose_index(bytes.len())?;
        match u.int_in_range(0..=7)? {
            0 => bytes.truncate(at),
            1 => bytes[at] = u.arbitrary()?,
            2 => bytes = u.bytes(at.min(u.len()))?.to_vec(),
            3 | 4 => {
                let paste = moving(0, u.int_in_range(0..=1)?);
                let paste = &paste[..*u.choose(&[4, 10, 14, 16, 24, 96])?];
                bytes[at..].iter_mut().zip(paste).for_each(|(to, from)| *to = *from);
            }
            _ => {}
        }
        stream.extend(bytes);
    }
    Ok(stream)
}

pub(crate) fn decoder_agrees(mut u: Unstructured<'_>) -> Result<()> {
    let capacity = *u.choose(&[0, 3, 64])?;
    let sizes = [u.int_in_range(1..=20)?, u.int_in_range(0..=255)?, u.int_in_range(0..=255)?];
    decoder_agrees_on(&damaged_stream(&mut u)?, capacity, &sizes);
    Ok(())
}

pub(crate) fn decoder_agrees_on(input: &[u8], capacity: usize, sizes: &[usize]) {
    let outcomes = decode(input, capacity, &[usize::MAX]);
    assert_eq!(decode(input, capacity, sizes), outcomes);
    let in_place: Vec<_> = Packets::new(input).map(own).collect();
    assert_eq!(in_place.into_iter().flatten().collect::<Vec<_>>(), plain_decode(input, MAX_ACTORS));
    assert_eq!(outcomes.into_iter().flatten().collect::<Vec<_>>(), plain_decode(input, capacity));
}

pub(crate) const ACTORS: usize = 200;

#[derive(Default)]
pub(crate) struct PlainTracker {
    pub(crate) passive: bool,
    pub(crate) status: Status,
    epoch: Option<Epoch>,
    sequence: Option<u64>,
    catalog_len: usize,
    pub(crate) poses: BTreeMap<ActorIndex, Pose>,
    changed: BTreeSet<ActorIndex>,
}

impl PlainTracker {
    fn install(&mut self, epoch: Epoch, poses: &[Option<Pose>]) {
        let known = (0..).zip(poses).filter_map(|(n, pose)| Some((ActorIndex(n), (*pose)?)));
        self.poses = known.collect();
        self.changed = self.poses.keys().copied().collect();
        self.sequence = self.sequence.filter(|_| self.epoch == Some(epoch));
        (self.passive, self.status) = (false, Status::Live);
        (self.epoch, self.catalog_len) = (Some(epoch), poses.len());
    }

    pub(crate) fn apply(
        &mut self,
        header: &Header,
        records: &[Record],
    ) -> std::result::Result<Applied, Refusal> {
        let ours = self.epoch.filter(|ours| ours.session == header.epoch.session);
        let found = header.epoch.revision;
        let is_newer = ours.is_none_or(|ours| found > ours.revision);
        match (self.passive, self.epoch, ours) {
            (false, None, _) => return Err(Refusal::NoCatalog),
            (false, _, None) => return Err(Refusal::WrongSession),
            (_, Some(_), _) if is_newer || header.flags.is_reset() => self.status = Status::Stale,
            _ => {}
        }
        if header.flags.is_reset() {
            return Ok(Applied::Reset);
        }
        let applied = match (ours, self.sequence) {
            _ if self.passive && is_newer => Applied::NewTable,
            (Some(Epoch { revision: expected, .. }), _) if expected != found => {
                return Err(Refusal::WrongRevision { expected, found });
            }
            _ if self.status == Status::Stale => return Err(Refusal::NoCatalog),
            (_, Some(last)) if header.sequence <= last => {
                return Err(Refusal::OldSequence { last, found: header.sequence });
            }
            (_, last) => {
                Applied::Update { missed: last.map_or(0, |last| header.sequence - last - 1) }
            }
        };
        let mut seen = BTreeSet::new();
        for index in records.iter().map(Record::index) {
            if usize::from(index) >= if self.passive { ACTORS } else { self.catalog_len } {
                return Err(Refusal::IndexOutOfRange(index));
            }
            if !seen.insert(index) {
                return Err(Refusal::IndexTwice(index));
            }
        }
        if applied == Applied::NewTable {
            (self.poses, self.changed) = Default::default();
        }
        self.poses.extend(records.iter().map(|record| (record.index(), record.pose())));
        self.changed.extend(seen);
        (self.status, self.epoch) = (Status::Live, Some(header.epoch));
        self.sequence = Some(header.sequence);
        Ok(applied)
    }

    /// Mostly a header that this table would take.
    pub(crate) fn likely_header(&self, u: &mut Unstructured<'_>) -> Result<Header> {
        let epoch = match self.epoch {
            Some(current) if u.ratio(9, 10)? => current,
            _ => epoch(u.int_in_range(1..=2)?, u.int_in_range(1..=3)?),
        };
        let sequence =
            (self.sequence.unwrap_or(1) + *u.choose(&[2, 2, 2, 2, 2, 5, 1, 0])?).max(1) - 1;
        Ok(Header { flags: Flags(u.ratio(1, 20)?.into()), ..header(epoch, sequence) })
    }
}

/// Long runs, scattered indices, and now and then one out of order.
pub(crate) fn some_records(u: &mut Unstructured<'_>) -> Result<Vec<Record>> {
    let (mut indices, mut next) = (Vec::new(), 0);
    for _ in 0..u.int_in_range(0..=3)? {
        next += u.int_in_range(0..=9)?;
        let run = *u.choose(&[1, 1, 2, 3, 63, 64, 65, 130])?;
        indices.extend(next..next + run);
        next += run;
    }
    if u.ratio(1, 6)? {
        indices.push(u.int_in_range(0..=20)?);
    }
    let x = f64::from(u.arbitrary::<u8>()?);
    Ok(indices.into_iter().map(|index| record(index, x + f64::from(index))).collect())
}

pub(crate) fn tracker_agrees(mut u: Unstructured<'_>) -> Result<()> {
    let (mut real, mut plain) = (FixedTracker::<ACTORS>::new(), PlainTracker::default());
    let mut offered = 0;
    while !u.is_empty() {
        match u.int_in_range(0..=15)? {
            0 => {
                let epoch = plain.likely_header(&mut u)?.epoch;
                let pose = |n| (n % 5 != 0).then(|| at(n as f64));
                let poses: Vec<_> = (0..u.int_in_range(0..=ACTORS)?).map(pose).collect();
                real.install(epoch, poses.iter().copied()).unwrap();
                plain.install(epoch, &poses);
            }
            1 => {
                real.follow();
                plain.passive = true;
            }
            2 => {
                let most = u.int_in_range(0..=ACTORS)?;
                let expected = std::iter::from_fn(|| plain.changed.pop_first()).take(most);
                assert!(real.take_changes().take(most).map(|record| record.index()).eq(expected));
            }
            _ => {
                let (header, records) = (plain.likely_header(&mut u)?, some_records(&mut u)?);
                let bytes = packet(header, &records);
                assert_eq!(
                    real.apply(&Packet::parse(&bytes).unwrap()),
                    plain.apply(&header, &records)
                );
                offered += 1;
            }
        }
        assert_eq!((real.status(), real.epoch()), (plain.status, plain.epoch));
        assert!(
            real.actors().eq(plain.poses.iter().map(|(&index, &pose)| Record::new(index, pose)))
        );
        assert_eq!(real.stats().packets + real.stats().resets + real.stats().rejected(), offered);
    }
    Ok(())
}
