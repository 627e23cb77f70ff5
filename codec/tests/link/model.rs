//! A packer and an unpacker beside a plain table of the truth.

#![allow(dead_code, reason = "the fuzz target uses a part")]

use std::collections::BTreeMap;

use arbitrary::{Result, Unstructured};
use usot_codec::io::{Drain, Fill};
use usot_codec::link::{Event, Fault, FixedPacker, FixedUnpacker, Framer, Kind, PackerOptions};
use usot_codec::stream::*;

use crate::build::{is_within, packet, pieces};

type Table = BTreeMap<ActorIndex, Pose>;

/// Checks each packet that comes out against the one that went in with its sequence number.
pub(crate) struct Link<const N: usize> {
    pub(crate) packer: Box<FixedPacker<N>>,
    pub(crate) unpacker: Box<FixedUnpacker<N>>,
    pub(crate) faults: Vec<Fault>,
    pub(crate) delivered: Vec<u64>,
    pub(crate) times_whole: usize,
    options: PackerOptions,
    sent: BTreeMap<u64, (Header, Vec<Record>, Table)>,
    truth: (Epoch, Table),
    copy: (Header, Table),
    received_len: u64,
}

impl<const N: usize> Link<N> {
    pub(crate) fn new(options: PackerOptions) -> Self {
        Self {
            packer: Box::new(FixedPacker::new(options)),
            unpacker: Box::default(),
            faults: Vec::new(),
            delivered: Vec::new(),
            times_whole: 0,
            options,
            sent: BTreeMap::new(),
            truth: Default::default(),
            copy: Default::default(),
            received_len: 0,
        }
    }

    /// Gives the frames of a packet, whose sequence number must be new.
    pub(crate) fn send(&mut self, raw: &[u8]) -> Vec<Vec<u8>> {
        let packet = Packet::parse(raw).unwrap();
        let (header, (epoch, truth)) = (packet.header(), &mut self.truth);
        if std::mem::replace(epoch, header.epoch) != header.epoch {
            truth.clear();
        }
        let mut records = Vec::new();
        for record in packet.records() {
            if truth.len() < N || truth.contains_key(&record.index()) {
                truth.insert(record.index(), record.pose());
                records.push(*record);
            }
        }
        assert!(self.sent.insert(header.sequence, (header, records, truth.clone())).is_none());
        pieces(self.packer.pack(&packet))
    }

    pub(crate) fn receive(&mut self, mut wire: &[u8]) {
        self.received_len += wire.len() as u64;
        loop {
            let was_whole = self.unpacker.is_whole();
            match self.unpacker.decode(&mut wire) {
                None => break,
                Some(Ok(Event::Packet(packet))) => {
                    assert!(Packet::parse(packet.as_bytes()).is_ok());
                    let (header, records) = (packet.header(), packet.records().to_vec());
                    self.check_packet(header, &records, was_whole);
                }
                Some(Ok(Event::Whole)) => {
                    assert!(self.unpacker.is_whole());
                    self.times_whole += 1;
                }
                Some(Ok(_)) => {}
                Some(Err(fault)) => self.faults.push(fault),
            }
        }
        self.check_claims();
        let (stats, held) = (self.unpacker.frame_stats(), self.unpacker.held() as u64);
        assert_eq!(stats.delivered_bytes + stats.discarded_bytes + held, self.received_len);
    }

    pub(crate) fn pass(&mut self, raw: &[u8]) {
        let wire = self.send(raw).concat();
        self.receive(&wire);
    }

    fn check_packet(&mut self, header: Header, records: &[Record], was_whole: bool) {
        let (sent, sent_records, truth) = &self.sent[&header.sequence];
        assert_eq!(Header { clocks: sent.clocks, ..header }, *sent);
        assert!((header.clocks.world_seconds - sent.clocks.world_seconds).abs() <= 1e-6);
        assert!((header.clocks.monotonic_ms - sent.clocks.monotonic_ms).abs() <= 1e-3);

        let is_like = |a: &Record, b: &Record| {
            a.index() == b.index() && is_within(self.options.tolerance(), &a.pose(), &b.pose())
        };
        for record in records {
            let latest = Record::new(record.index(), truth[&record.index()]);
            let mut candidates = sent_records.iter().chain([&latest]);
            assert!(candidates.any(|sent| is_like(record, sent)), "{record:?}, not {latest:?}");
        }
        if was_whole && self.unpacker.stats().losses == 0 {
            assert!(records.len() >= sent_records.len());
            assert!(records.iter().zip(sent_records).all(|(a, b)| is_like(a, b)));
        }
        if std::mem::replace(&mut self.copy.0, header).epoch != header.epoch {
            self.copy.1.clear();
        }
        self.copy.1.extend(records.iter().map(|record| (record.index(), record.pose())));
        self.delivered.push(header.sequence);
    }

    /// Whatever is vouched for is right as of the last packet, and a whole table has every actor.
    fn check_claims(&self) {
        let Some((_, _, truth)) = self.delivered.last().map(|last| &self.sent[last]) else {
            return;
        };
        for (&index, pose) in truth {
            if self.unpacker.vouches_for(index) {
                assert!(is_within(self.options.tolerance(), pose, &self.copy.1[&index]));
            }
        }
        assert!(self.unpacker.doubted().all(|index| !self.unpacker.vouches_for(index)));
    }

    /// Whether the last packet sent has arrived, and every actor is vouched for.
    pub(crate) fn is_right(&self) -> bool {
        let is_current = self.delivered.last() == self.sent.keys().next_back();
        let is_complete = self.truth.1.keys().all(|&index| self.unpacker.vouches_for(index));
        assert!(!(is_current && self.unpacker.is_whole()) || is_complete);
        is_current && self.unpacker.is_whole()
    }
}

fn any_pose(input: &mut Unstructured<'_>, last: Pose) -> Result<Pose> {
    let mut pose = last;
    for axis in 0..3 {
        let (length, angle) = (&mut pose.location[axis], &mut pose.rotation[axis]);
        match input.int_in_range(0..=40)? {
            0..20 => {}
            20..30 => *length += f64::from(input.arbitrary::<i8>()?) / 50.0,
            30..36 => *angle += f32::from(input.arbitrary::<i16>()?) / 70.0,
            36..39 => (*length, *angle) = (f64::from(input.arbitrary::<i32>()?) / 97.0, 180.0),
            39 => *length = input.arbitrary()?,
            _ => *angle = input.arbitrary()?,
        }
    }
    Ok(pose)
}

fn any_header(input: &mut Unstructured<'_>, last: Header) -> Result<Header> {
    let mut header = Header { sequence: last.sequence + 1, flags: Flags(0), ..last };
    header.clocks.monotonic_ms += f64::from(input.arbitrary::<u8>()?) / 7.0;
    match input.int_in_range(0..=60)? {
        1 => header.epoch.revision.0 += 1,
        2 => header.sequence += input.int_in_range(0..=1 << 50)?,
        3 => header.flags = Flags(input.arbitrary()?),
        4 => header.clocks.world_seconds = input.arbitrary()?,
        5 => header.clocks.monotonic_ms = input.arbitrary::<i64>()? as f64 / 1e6,
        6 => (header.actors_sampled, header.actors_changed) = input.arbitrary()?,
        7 => (header.replacements, header.sampling_micros) = input.arbitrary()?,
        _ => {}
    }
    Ok(header)
}

/// Any packets over any bad wire give no wrong pose, and a clean one heals in two periods.
pub(crate) fn never_wrong(mut input: Unstructured<'_>) -> Result<()> {
    let sizes = [0.01, 0.01, 0.0, 1e-7, 0.0003, 0.25, 1000.0];
    let tolerance =
        Tolerance { centimetres: *input.choose(&sizes)?, degrees: *input.choose(&sizes)? };
    let period = *input.choose(&[0, 1, 3, 20])?;
    let options = PackerOptions::new().with_tolerance(tolerance).with_refresh_packets(period);
    let (mut link, mut header) = (Link::<12>::new(options), Header::default());
    let (mut poses, is_clean) = ([Pose::default(); 14], input.ratio(1, 3)?);
    while !input.is_empty() {
        let (next, mut records) = (any_header(&mut input, header)?, Vec::new());
        for n in 0..poses.len() {
            let n = if input.ratio(1, 20)? { input.choose_index(poses.len())? } else { n };
            if records.len() < 12 && input.ratio(3, 4)? && !records.contains(&n) {
                records.push(n);
            }
        }
        let mut moved = poses;
        let record = |n: usize| {
            moved[n] = any_pose(&mut input, poses[n])?;
            Ok(Record::new(ActorIndex((n * n * 96) as u16), moved[n]))
        };
        let records = records.into_iter().map(record).collect::<Result<Vec<_>>>()?;
        let mut raw = vec![0; packet_len(records.len())];
        if encode(&next, &records, &mut raw).is_err() {
            continue;
        }
        (header, poses) = (next, moved);
        for mut frame in link.send(&raw) {
            let at = input.choose_index(frame.len())?;
            match if is_clean { 0 } else { input.int_in_range(0..=40)? } {
                1 => frame[at] ^= input.arbitrary::<u8>()?,
                2 => frame.truncate(at),
                3 => frame.insert(at, input.arbitrary()?),
                4 => link.packer.refresh(),
                _ => {}
            }
            frame.chunks(at + 1).for_each(|chunk| link.receive(chunk));
        }
        assert!(link.is_right() && link.faults.is_empty() || !is_clean);
    }
    if period == 0 {
        link.packer.refresh();
    }
    for _ in 0..(2 * period).max(1) {
        header = Header { sequence: header.sequence + 1, flags: Flags(0), ..header };
        link.pass(&packet(header, &[]));
    }
    assert!(link.is_right());
    Ok(())
}

/// Any bytes, and sound frames of any payload in a sound chain, give only valid packets.
pub(crate) fn survives(input: &[u8]) {
    let mut unpacker = FixedUnpacker::<12>::new();
    let mut feed = |mut wire: &[u8]| {
        while let Some(event) = unpacker.decode(&mut wire) {
            if let Ok(Event::Packet(packet)) = event {
                assert_eq!(Packet::parse(packet.as_bytes()).unwrap().header(), packet.header());
            }
        }
        assert!(wire.is_empty() && unpacker.doubted().count() <= 12);
    };
    feed(input);
    let (mut framer, mut chain, mut rest) = (Framer::new(), 0, input);
    while let Some((&[flags, len], after)) = rest.split_first_chunk() {
        let packed;
        (packed, rest) = after.split_at(after.len().min(usize::from(len.min(244))));
        let prefix = (chain << 2 | u32::from(flags & 3)).to_le_bytes();
        framer.push(Kind::MOTION, &[&prefix[..3], packed].concat()).unwrap();
        let frame = framer.pending().to_vec();
        framer.drained(frame.len());
        chain = u32::from_le_bytes(*unstuffed(&frame).last_chunk().unwrap());
        feed(&frame);
    }
    unpacker.finish();
    while unpacker.poll().is_some() {}
    assert_eq!(unpacker.held(), 0);
}

/// The body of a frame.
pub(crate) fn unstuffed(frame: &[u8]) -> Vec<u8> {
    let mut body = frame[1..frame.len() - 1].to_vec();
    let mut at = 0;
    while at < body.len() {
        at += usize::from(std::mem::take(&mut body[at]));
    }
    body.split_off(1)
}
