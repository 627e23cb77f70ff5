//! The writer against the files of an independent producer. Each file's entries go through the
//! checked value types, and must come out as the same bytes: chunks, counts, digests and all.

extern crate std;

use std::{fs, path::Path, vec, vec::Vec};

use super::cursor::take;
use super::message::{DIGEST_LEN, Head, Message};
use super::wire::{Placed, WireEntry, WireRecord, WireSurface};
use super::writer::Writer;
use super::{frame, is_scene};

fn rewrite_transaction(head: Head, mut entries: &[u8], message_len: usize) -> Vec<u8> {
    let mut buffer = vec![0; 2 * entries.len() + 1000];
    let mut writer = Writer::new(&mut buffer, message_len);
    while !entries.is_empty() {
        let mut entry = take(&mut entries).unwrap();
        if let WireEntry::Add(Placed { record, .. }) | WireEntry::Update(Placed { record, .. }) =
            &mut entry
        {
            *record = record.value().unwrap().into();
        }
        let (surfaces, records) = if let WireEntry::Tile { surfaces, records, .. } = entry {
            (surfaces, records)
        } else {
            (0, 0)
        };
        let surfaces: Vec<_> =
            (0..surfaces).map(|_| take::<WireSurface>(&mut entries).unwrap().value()).collect();
        let records: Vec<_> = (0..records)
            .map(|_| take::<WireRecord>(&mut entries).unwrap().value().unwrap())
            .collect();
        let mut contents = |writer: &mut Writer<'_>| {
            surfaces.iter().try_for_each(|&surface| writer.append(&WireSurface::from(surface)))?;
            records.iter().try_for_each(|&record| writer.append(&WireRecord::from(record)))
        };
        writer.entry_with(&entry, &mut contents).unwrap();
    }
    let written = writer.finish(head.basis, &head.instance.instance(head.generation, 0.0)).unwrap();
    buffer[written].to_vec()
}

fn rewrite(mut file: &[u8], message_len: usize) -> Vec<u8> {
    let (mut rewritten, mut open, mut entries) = (Vec::new(), None, Vec::new());
    while !file.is_empty() {
        let is_preamble = is_scene(file);
        let (mut body, rest) = frame::parse(file, frame::MAX_LEN).unwrap();
        file = rest;
        match if is_preamble { continue } else { take(&mut body).unwrap() } {
            Message::Whole(head) => rewritten.extend(rewrite_transaction(
                head,
                &body[..body.len() - DIGEST_LEN],
                message_len,
            )),
            Message::Begin(head) => (open, entries) = (Some(head), Vec::new()),
            Message::Chunk => entries.extend(body),
            _ => rewritten.extend(rewrite_transaction(open.unwrap(), &entries, message_len)),
        }
    }
    rewritten
}

#[test]
fn the_writer_gives_every_valid_fixture_byte_for_byte() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/scene/valid");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = paths.filter(|path| path.extension().unwrap() == "bin").collect();
    assert!(files.len() >= 11);
    for path in files {
        let expected: serde_json::Value =
            serde_json::from_slice(&fs::read(path.with_extension("json")).unwrap()).unwrap();
        let bytes = fs::read(&path).unwrap();
        let message_len = expected["messageLen"].as_u64().unwrap() as usize;
        assert!(rewrite(&bytes, message_len) == bytes, "{}", path.display());
    }
}
