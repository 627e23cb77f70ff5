//! The reader of every format.

use std::io::{self, Read};

use usot_std::io::{Drain, Input};
use usot_std::link::{Framer, Kind};
use usot_std::stream::{Format, Header, PacketBuf, ReadEvent, Reader};

/// A source that serves these inputs in turn, with an end after each.
struct Peers<'a>(Vec<&'a [u8]>);

impl Read for Peers<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.0[0].is_empty() { self.0.remove(0).read(buffer) } else { self.0[0].read(buffer) }
    }
}

/// The format of the next input, how many packets and frames it has, and the offsets of its faults.
fn next_input(reader: &mut Reader<impl Read>) -> (Option<Format>, usize, Vec<u64>) {
    let (mut sound, mut faults, mut input) = (0, Vec::new(), Input::Open);
    while input == Input::Open {
        input = reader.fill().unwrap();
        while let Some(event) = reader.poll() {
            sound += usize::from(matches!(event, Ok(ReadEvent::Packet(_) | ReadEvent::Frame(_))));
            faults.extend(event.err().map(|fault| fault.offset));
        }
    }
    (reader.format(), sound, faults)
}

fn heartbeat() -> Vec<u8> {
    PacketBuf::new(&Header::default(), &[]).unwrap().as_bytes().into()
}

#[test]
fn each_peer_is_read_afresh() {
    let (packet, mut framer) = (heartbeat(), Framer::new());
    framer.push(Kind::USER[0], b"payload").unwrap();
    let peers = vec![&packet[..50], &packet[50..], framer.pending(), &packet];
    let mut reader = Reader::new(Peers(peers));
    assert_eq!(next_input(&mut reader), (Some(Format::Usot), 0, vec![0]));
    assert_eq!(next_input(&mut reader), (None, 0, vec![0]));
    assert_eq!(next_input(&mut reader), (Some(Format::Link), 1, vec![]));
    assert_eq!(next_input(&mut reader), (Some(Format::Usot), 1, vec![]));
    assert_eq!(reader.discarded_bytes(), packet.len() as u64);
}

#[test]
fn a_reader_works_on_a_small_stack() {
    let read = || next_input(&mut Reader::new(&heartbeat()[..]));
    let thread = std::thread::Builder::new().stack_size(64 << 10).spawn(read).unwrap();
    assert_eq!(thread.join().unwrap(), (Some(Format::Usot), 1, vec![]));
}
