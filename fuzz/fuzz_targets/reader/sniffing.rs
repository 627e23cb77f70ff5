//! The reader finds the same in any pieces, and the same as when it is told the format.

use std::io;
use std::time::SystemTime;

use usot_fuzz::Pieces;
use usot_std::editor::Catalog;
use usot_std::io::{Drain, Input};
use usot_std::link::{Framer, Kind};
use usot_std::recording::Recorder;
use usot_std::stream::{Epoch, Format, PacketBuf, Packets, ReadEvent, Reader};

#[derive(Debug, PartialEq)]
enum Item {
    Packet(PacketBuf),
    Catalog(Epoch, Catalog),
    Stale,
    Frame(Kind, Vec<u8>),
}

/// The faults themselves are left out: noise before a link is called raw USOT's or the link's, by
/// how much of it has come when the reader stops waiting.
#[derive(Debug, Default, PartialEq)]
struct Reading {
    format: Option<Format>,
    /// Each with the latest arrival.
    items: Vec<(Option<SystemTime>, Item)>,
    scene: Vec<u8>,
    has_fault: bool,
    discarded_bytes: u64,
}

fn read(input: &[u8], piece_len: usize, format: Option<Format>) -> Reading {
    let mut reader = Reader::new(Pieces(input, piece_len)).with_format(format);
    let (mut reading, mut arrival, mut state) = (Reading::default(), None, Input::Open);
    while state == Input::Open {
        state = reader.fill().unwrap();
        while let Some(event) = reader.poll() {
            let Ok(event) = event else {
                reading.has_fault = true;
                continue;
            };
            let mut add = |item| reading.items.push((arrival, item));
            match event {
                ReadEvent::Packet(packet) => add(Item::Packet(packet.into())),
                ReadEvent::Catalog(epoch, catalog) => add(Item::Catalog(epoch, catalog.clone())),
                ReadEvent::Stale => add(Item::Stale),
                ReadEvent::Frame(frame) => add(Item::Frame(frame.kind, frame.payload.into())),
                ReadEvent::Arrival(time) => arrival = Some(time),
                ReadEvent::Scene { bytes, .. } => reading.scene.extend(bytes),
                _ => {}
            }
        }
    }
    Reading { format: reader.format(), discarded_bytes: reader.discarded_bytes(), ..reading }
}

fn record(items: &[(Option<SystemTime>, Item)]) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut recorder = Recorder::new(&mut file)?;
    for (arrival, item) in items {
        let arrival = arrival.expect("every message has one");
        match item {
            Item::Packet(packet) => recorder.write_packet(&packet.as_packet(), arrival)?,
            Item::Catalog(epoch, catalog) => recorder.write_catalog(*epoch, catalog, arrival)?,
            Item::Stale => recorder.write_stale(arrival)?,
            Item::Frame(kind, payload) => {
                let mut framer = Framer::new();
                framer.push(*kind, payload).expect("it came in a frame");
                recorder.write_frame(framer.pending(), arrival)?;
            }
        }
    }
    recorder.finish()?;
    Ok(file)
}

/// The file's records in one MCAP chunk with no checksum, as another tool may write them.
fn chunked(file: &[u8]) -> Option<Vec<u8>> {
    let (magic, records) = file.split_first_chunk::<8>()?;
    let [len, with_head] = [0, 40].map(|head| (records.len() as u64 + head).to_le_bytes());
    Some([&magic[..], &[6], &with_head, &[0; 16], &len, &[0; 8], &len, records].concat())
}

pub(crate) fn holds(input: &[u8], piece_len: usize) {
    let reading = read(input, piece_len, None);
    let told = read(input, usize::MAX, reading.format);
    assert_eq!(reading, told);
    assert!(reading.has_fault || reading.discarded_bytes == 0 || told.format == Some(Format::Link));
    match reading.format {
        None | Some(Format::Usot) => {
            let packets: Vec<_> = Packets::new(input).flatten().collect();
            let delivered: usize = packets.iter().map(|packet| packet.as_bytes().len()).sum();
            assert_eq!(reading.discarded_bytes, (input.len() - delivered) as u64);
            assert!(
                packets.into_iter().map(|it| (None, Item::Packet(it.into()))).eq(reading.items)
            );
        }
        Some(Format::Scene) => assert_eq!(reading.scene, input),
        Some(Format::Recording) => {
            let again = read(&record(&reading.items).unwrap(), usize::MAX, None);
            assert!(!again.has_fault && again.items == reading.items);
            let cut = read(&input[..input.len() * piece_len / 62], usize::MAX, reading.format);
            // With no checksums, a damaged length swallows messages unless it reaches beyond the end.
            // Each channel says for itself whether it has them.
            let count = |key: &[u8]| input.windows(key.len()).filter(|it| *it == key).count();
            let has_checksums = count(b"usot.checksum") >= count(b"usot.version").max(1);
            assert!(reading.items.starts_with(&cut.items) || reading.has_fault && !has_checksums);
            if let Some(file) = chunked(input) {
                assert_eq!(read(&file, piece_len, None).items, read(&file, usize::MAX, None).items);
            }
        }
        Some(_) => {}
    }
}
