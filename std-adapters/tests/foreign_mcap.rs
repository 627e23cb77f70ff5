//! Recordings that another tool has saved again.

use std::io::{Cursor, Read};
use std::time::SystemTime;

use mcap::records::MessageHeader;
use mcap::{Attachment, Compression, MessageStream, WriteOptions};
use usot_std::io::Input;
use usot_std::recording::{Cause, Recorder};
use usot_std::stream::{Header, PacketBuf, ReadCause, ReadEvent, Reader};

const PACKETS: u64 = 300;
const LARGE: usize = 70 << 20;

fn recording() -> Vec<u8> {
    let mut recorder = Recorder::new(Vec::new()).unwrap();
    for sequence in 0..PACKETS {
        let packet = PacketBuf::new(&Header { sequence, ..Header::default() }, &[]).unwrap();
        recorder.write_packet(&packet.as_packet(), SystemTime::UNIX_EPOCH).unwrap();
    }
    recorder.finish().unwrap()
}

/// With a message and an attachment of `foreign_len` bytes in the middle.
fn saved_again(options: WriteOptions, foreign_len: usize) -> Vec<u8> {
    let mut writer = options.chunk_size(Some(4096)).create(Cursor::new(Vec::new())).unwrap();
    let data = vec![0; foreign_len];
    for message in MessageStream::new(&recording()).unwrap().map(Result::unwrap) {
        writer.write(&message).unwrap();
        if message.sequence == 100 {
            let channel_id = writer.add_channel(0, "/video", "raw", &[].into()).unwrap();
            let header = MessageHeader { channel_id, sequence: 0, log_time: 0, publish_time: 0 };
            writer.write_to_known_channel(&header, &data).unwrap();
            let (name, media_type, data) = ("map".into(), "raw".into(), data[..].into());
            writer
                .attach(&Attachment { log_time: 0, create_time: 0, name, media_type, data })
                .unwrap();
        }
    }
    writer.finish().unwrap();
    writer.into_inner().into_inner()
}

fn every_way() -> [WriteOptions; 4] {
    let packed = |compression| WriteOptions::new().compression(compression);
    [
        packed(Some(Compression::Zstd)),
        packed(Some(Compression::Lz4)),
        packed(None),
        packed(None).use_chunks(false),
    ]
}

struct Pieces<'a>(&'a [u8], usize);

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.by_ref().take(self.1 as u64).read(buffer)
    }
}

/// How many packets come in order, the faults, and the bytes discarded.
fn read(file: &[u8], piece_len: usize) -> (u64, Vec<ReadCause>, u64) {
    let (mut reader, mut packets, mut faults) =
        (Reader::new(Pieces(file, piece_len)), 0, Vec::new());
    let mut input = Input::Open;
    while input == Input::Open {
        input = reader.fill().unwrap();
        while let Some(event) = reader.poll() {
            match event {
                Ok(ReadEvent::Packet(packet)) if packet.header().sequence == packets => {
                    packets += 1
                }
                Ok(_) => {}
                Err(fault) => faults.push(fault.cause),
            }
        }
    }
    (packets, faults, reader.discarded_bytes())
}

#[test]
fn a_compressed_recording_opens_in_any_pieces_and_says_if_it_is_cut() {
    for file in every_way().map(|options| saved_again(options, 10)) {
        for piece_len in [1, 7, usize::MAX] {
            assert_eq!(read(&file, piece_len), (PACKETS, vec![], 0));
        }
        for len in (8..file.len()).step_by(file.len() / 97) {
            assert_eq!(read(&file[..len], usize::MAX).1, [Cause::Truncated.into()], "{len}");
        }
    }
}

#[test]
fn records_that_are_not_ours_are_passed_over_however_large() {
    for options in every_way() {
        assert_eq!(read(&saved_again(options, LARGE), usize::MAX), (PACKETS, vec![], 0));
    }
}

#[test]
fn a_chunk_is_held_to_its_limit_and_its_checksum() {
    let [zstd, _, plain, _] = every_way().map(|options| saved_again(options, 10));
    let changed = |file: &[u8], at: usize, bytes: &[u8]| {
        let header_len = u64::from_le_bytes(file[9..17].try_into().unwrap()) as usize;
        let (mut file, first_chunk) = (file.to_vec(), 17 + header_len + 9);
        file[first_chunk + at..][..bytes.len()].copy_from_slice(bytes);
        read(&file, usize::MAX).1
    };
    let unpacked = |len: u64| changed(&zstd, 16, &len.to_le_bytes());
    assert_eq!(unpacked(256 << 20), [Cause::Damaged.into()]);
    assert_eq!(unpacked((256 << 20) + 1), [Cause::ChunkTooLarge.into()]);
    assert_eq!(changed(&zstd, 32, b"zzzz"), [Cause::Compressed.into()]);
    for file in [&zstd, &plain] {
        assert_eq!(changed(file, 24, b"1234"), [Cause::Damaged.into()]);
    }
}

#[test]
fn a_damaged_chunk_is_left_out_whole_and_the_others_are_read() {
    let mut file = saved_again(WriteOptions::new().compression(None), 10);
    let packets = Vec::from_iter((0..file.len()).filter(|&at| file[at..].starts_with(b"USOT")));
    let world_seconds = 32;
    file[packets[150] + world_seconds] ^= 1;
    let (mut reader, mut given, mut faults) = (Reader::new(&file[..]), Vec::new(), 0);
    while reader.fill().unwrap() == Input::Open {
        while let Some(event) = reader.poll() {
            faults += usize::from(event.is_err());
            if let Ok(ReadEvent::Packet(packet)) = event {
                given.push(packet.header().sequence);
            }
        }
    }
    // A chunk of 4 KiB holds 33 of these.
    assert!(faults == 1 && !given.contains(&150) && given.len() >= 267, "{given:?}");
    assert_eq!(given.last(), Some(&(PACKETS - 1)));
}

#[test]
fn another_programs_file_is_named_as_one_with_nothing_discarded() {
    for options in every_way() {
        let mut writer = options.create(Cursor::new(Vec::new())).unwrap();
        writer.add_channel(0, "/tf", "cdr", &[].into()).unwrap();
        writer.finish().unwrap();
        let file = writer.into_inner().into_inner();
        assert_eq!(read(&file, 5), (0, vec![Cause::NotOurs.into()], 0));
    }
}
