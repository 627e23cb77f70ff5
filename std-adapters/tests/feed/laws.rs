//! What holds for any input. The fuzz targets run these too.

use std::io::Cursor;

use usot_std::feed::*;

pub(crate) fn snapshot(seq: u64) -> Snapshot {
    let mut header = Header::default();
    (header.seq, header.wall_ms) = (seq, seq * 100);
    header.attachments = vec!["audio".into(), "spikes".into()];
    Snapshot::new(&header, &[&[0; 16], &seq.to_le_bytes()]).unwrap()
}

pub(crate) fn record(snapshots: &[Snapshot], manifest: Manifest, gzip: bool) -> Vec<u8> {
    let begin = if gzip { Writer::gzip } else { Writer::new };
    let mut writer = begin(Cursor::new(Vec::new()), manifest).unwrap();
    snapshots.iter().for_each(|snapshot| writer.write(snapshot).unwrap());
    writer.finish().unwrap().into_inner()
}

/// Takes `input` as a list of edits, since random bytes seldom get past a header.
fn damaged(mut bytes: Vec<u8>, input: &[u8]) -> Vec<u8> {
    for edit in input.chunks_exact(4) {
        let at = usize::from(u16::from_le_bytes([edit[0], edit[1]])) % (bytes.len() + 1);
        match (edit[2] % 4, bytes.get_mut(at)) {
            (0, _) => bytes.truncate(at),
            (1, Some(_)) => _ = bytes.remove(at),
            (2, Some(byte)) => *byte = edit[3],
            _ => bytes.insert(at, edit[3]),
        }
    }
    bytes
}

/// A message is taken only if its parts make up exactly its bytes.
pub(crate) fn message_holds(input: &[u8]) {
    for bytes in [input.to_vec(), damaged(snapshot(1).as_bytes().to_vec(), input)] {
        let Ok(message) = Message::parse(&bytes) else { continue };
        let payloads: Vec<_> = message.payloads().collect();
        let mut again = vec![0; bytes.len()];
        let len = encode(message.header(), &payloads, &mut again).unwrap();
        assert_eq!(again[..len], bytes[..len]);
        let named = message.attachments(payloads.iter().map(|_| "other"));
        assert_eq!(named.is_ok(), len == bytes.len());
        if let Ok(snapshot) = Snapshot::from_bytes(bytes.clone()) {
            assert_eq!((len, snapshot.header().attachments.len()), (bytes.len(), payloads.len()));
            assert_eq!(
                Snapshot::new(snapshot.header(), &payloads).unwrap().header(),
                snapshot.header()
            );
            let spikes = snapshot.attachments().spikes().unwrap_or(Spikes::new(&[]));
            assert_eq!(spikes.fired().count(), spikes.count());
        }
    }
}

/// A recording is clean only if it is complete, and what it gives can be recorded again.
pub(crate) fn recording_holds(input: &[u8]) {
    let mut manifest = Manifest::default();
    manifest.recorded_at = Some("2026-01-01T00:00:00Z".into());
    let sound = |gzip| record(&[snapshot(1), snapshot(2)], manifest.clone(), gzip);
    for file in [input.to_vec(), damaged(sound(false), input), damaged(sound(true), input)] {
        let Ok(reader) = Reader::new(&file[..]) else { continue };
        let declared = reader.manifest().snapshot_count;
        let items: Vec<_> = reader.collect();
        let is_clean = items.iter().all(Result::is_ok);
        assert!(!is_clean || items.len() as u64 == declared);
        let snapshots: Vec<_> = items.into_iter().flatten().collect();
        let again = record(&snapshots, manifest.clone(), false);
        assert!(Reader::new(&again[..]).unwrap().map(Result::unwrap).eq(snapshots));
    }
}
