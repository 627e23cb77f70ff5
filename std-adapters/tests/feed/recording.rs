use std::io::{Cursor, Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use usot_std::feed::*;
use usot_testing::feed::{message_holds, record, recording_holds, snapshot};

/// A file as the format's description has it.
fn file(count: u64, messages: &[&[u8]]) -> Vec<u8> {
    let manifest = format!(r#"{{"protocol":1,"snapshotCount":{count},"new":true}}"#);
    let mut file = b"FLYFEED\0\x01\0\0\0".to_vec();
    for part in [manifest.as_bytes()].iter().chain(messages) {
        file.extend((part.len() as u32).to_le_bytes().iter().chain(*part));
    }
    file
}

pub(crate) fn snapshot_of_len(len: usize) -> Snapshot {
    let with_spikes = |len| Snapshot::new(snapshot(1).header(), &[&[], &vec![0; len]]).unwrap();
    with_spikes(len - with_spikes(0).as_bytes().len())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn read(file: impl Read) -> (Vec<u64>, Vec<String>) {
    let (mut seqs, mut errors) = (Vec::new(), Vec::new());
    for item in Reader::new(file).map_or_else(|error| vec![Err(error)], Iterator::collect) {
        match item {
            Ok(snapshot) => seqs.push(snapshot.header().seq),
            Err(error) => errors.push(error.to_string()),
        }
    }
    (seqs, errors)
}

#[test]
fn a_gz_is_one_member_that_holds_the_plain_file() {
    let mut manifest = Manifest::default();
    manifest.recorded_at = Some("2026-01-01T00:00:00Z".into());
    manifest.notes = Some(vec!["longer than one deflate block ".repeat(3000)]);
    let [plain, packed] =
        [false, true].map(|gzip| record(&[1, 2, 3].map(snapshot), manifest.clone(), gzip));
    let mut unpacked = Vec::new();
    GzDecoder::new(&packed[..]).read_to_end(&mut unpacked).unwrap();
    assert!(unpacked == plain);
    let reader = Reader::new(&packed[..]).unwrap();
    let Manifest { snapshot_count, duration_ms, hz, .. } = *reader.manifest();
    assert_eq!((snapshot_count, duration_ms, hz), (3, Some(200), Some(10.0)));
    assert!(reader.map(Result::unwrap).eq([1, 2, 3].map(snapshot)));
}

#[test]
fn a_file_cut_anywhere_gives_its_whole_snapshots_and_says_so() {
    let snapshots = [1, 2].map(snapshot);
    let plain = file(2, &snapshots.each_ref().map(Snapshot::as_bytes));
    let first_end = plain.len() - 4 - snapshots[1].as_bytes().len();
    let packed = gzip(&plain);
    let cuts = (1..plain.len()).map(|len| (&plain[..len], len));
    let packed_cuts = (2..packed.len()).map(|len| {
        let mut inflater = flate2::Decompress::new(false);
        let deflated = packed[..len].get(10..).unwrap_or_default();
        inflater.decompress(deflated, &mut [0; 4096], flate2::FlushDecompress::None).unwrap();
        (&packed[..len], inflater.total_out() as usize)
    });
    for (cut, held) in cuts.chain(packed_cuts) {
        let whole = usize::from(held >= first_end) + usize::from(held == plain.len());
        let (seqs, errors) = read(cut);
        assert_eq!(seqs, [1, 2][..whole], "{}", cut.len());
        assert!(matches!(&errors[..], [error] if error.contains("cut short")), "{errors:?}");
    }
}

#[test]
fn a_recording_that_was_never_finished_loses_nothing() {
    for (gzip, complaint) in [(false, "was not finished"), (true, "cut short")] {
        let (begin, mut file) = (if gzip { Writer::gzip } else { Writer::new }, Vec::new());
        let mut writer = begin(Cursor::new(&mut file), Manifest::default()).unwrap();
        (1..=3).for_each(|seq| writer.write(&snapshot(seq)).unwrap());
        drop(writer);
        let (seqs, errors) = read(&file[..]);
        assert_eq!((seqs, errors.len()), (vec![1, 2, 3], 1));
        assert!(errors[0].contains(complaint), "{errors:?}");
    }
}

#[test]
fn each_fault_is_named() {
    let good = snapshot(7);
    for (file, seqs, complaint) in [
        (b"{}".to_vec(), &[][..], "not a .flyfeed"),
        (gzip(b"text"), &[], "not a .flyfeed"),
        (b"FLYFEED\0\x02\0\0\0".to_vec(), &[], "version 2"),
        (b"FLYFEED\0\x01\0\0\0\x01\0\0\0x".to_vec(), &[], "bad manifest: not JSON"),
        (file(2, &[b"junk", good.as_bytes()]), &[7], "byte 59: the message ends inside its header"),
        (file(0, &[good.as_bytes()]), &[7], "was not finished"),
    ] {
        let (read, errors) = read(&file[..]);
        assert_eq!(read, seqs);
        assert!(matches!(&errors[..], [error] if error.contains(complaint)), "{errors:?}");
    }
}

#[test]
fn a_gzip_bomb_is_refused_unread() {
    let zeros = gzip(&vec![0; 1 << 20]).repeat(512);
    for (declared, complaint) in [(u32::MAX, "limit of 16 MiB"), (0, "16 bad records in a row")] {
        let start = [file(2, &[snapshot(1).as_bytes()]), declared.to_le_bytes().into()].concat();
        let mut bomb = Cursor::new([gzip(&start), zeros.clone()].concat());
        let (seqs, errors) = read(&mut bomb);
        assert_eq!(seqs, [1]);
        assert!(errors.last().unwrap().contains(complaint), "{errors:?}");
        assert!(bomb.position() < zeros.len() as u64 / 10);
    }
}

#[test]
fn a_record_may_have_16_mib_in_writing_and_in_reading() {
    let [largest, above] = [MAX_MESSAGE_LEN, MAX_MESSAGE_LEN + 1].map(snapshot_of_len);
    let mut writer = Writer::new(Cursor::new(Vec::new()), Manifest::default()).unwrap();
    assert!(writer.write(&above).unwrap_err().to_string().contains("limit of 16 MiB"));
    writer.write(&largest).unwrap();
    assert_eq!(read(&writer.finish().unwrap().into_inner()[..]), (vec![1], vec![]));
    let (seqs, errors) = read(&file(2, &[snapshot(7).as_bytes(), above.as_bytes()])[..]);
    assert!(seqs == [7] && errors[0].contains("limit of 16 MiB"), "{errors:?}");
}

#[test]
fn reading_outlasts_15_bad_records_in_a_row_and_not_16() {
    let good = snapshot(7);
    for (bad, seqs) in [(15, &[7][..]), (16, &[])] {
        let records = [vec![&b"junk"[..]; bad], vec![good.as_bytes()]].concat();
        assert_eq!(read(&file(records.len() as u64, &records)[..]).0, seqs);
    }
}

#[test]
fn the_policy_thins_payloads_and_their_names() {
    let mut manifest = Manifest::default();
    let policy = [("audio", Retention::new(2, None)), ("spikes", Retention::new(1, Some(0.15)))];
    manifest.attachment_policy = Some(policy.map(|(kind, kept)| (kind.into(), kept)).into());
    let file = record(&[1, 2, 3, 4].map(snapshot), manifest, false);
    let kept =
        Reader::new(&file[..]).unwrap().map(|item| item.unwrap().header().attachments.join("+"));
    assert!(kept.eq(["audio+spikes", "spikes", "audio", ""]));
}

#[test]
fn the_laws_hold_for_seeded_damage() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let input: Vec<u8> = (0..rng.usize(..12)).map(|_| rng.u8(..)).collect();
        message_holds(&input);
        recording_holds(&input);
    }
}
