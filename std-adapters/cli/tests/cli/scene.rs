use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use usot_std::io::Fill;
use usot_std::scene::*;
use usot_std::storage::Heap;

use crate::run::{arg, fixture, read_json, usot};

fn cases(folder: &str) -> Vec<(PathBuf, Value)> {
    let paths = fs::read_dir(fixture(folder)).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| path.extension().unwrap() == "bin");
    let cases: Vec<_> =
        files.map(|path| (path.clone(), read_json(path.with_extension("json")))).collect();
    assert!(cases.len() >= 11);
    cases
}

/// The replica after `bytes`, and the reasons of its faults.
fn read(mut bytes: &[u8]) -> (Replica<Heap>, Vec<Value>) {
    let (mut replica, mut reasons) =
        (Replica::new_in(Heap, Limits::MAX, frame::MAX_LEN).unwrap(), Vec::new());
    for _ in 0..2 {
        while let Some(event) = replica.decode(&mut bytes) {
            reasons.extend(event.err().map(|fault| json!(fault.cause)));
        }
        replica.finish();
    }
    (replica, reasons)
}

#[test]
fn valid_fixtures_give_their_scene_and_survive_as_bundles() {
    for (path, expected) in cases("scene/valid") {
        let run = usot(&["scene", arg(&path), "--json"], b"").exits(0, "");
        assert_eq!(run.json(), expected["scene"], "{}", path.display());

        let bytes = fs::read(&path).unwrap();
        let (replica, _) = read(&bytes);
        assert_eq!(replica.stats().commits, expected["commits"]);
        let bundle = to_bundle(replica.scene().unwrap());
        assert_eq!(read(&bundle).0.scene(), replica.scene());
        assert_eq!(bundle == bytes, path.ends_with("bundle.bin"));
    }
}

#[test]
fn invalid_fixtures_give_their_reason_and_keep_the_last_scene() {
    for (path, expected) in cases("scene/invalid") {
        let (replica, reasons) = read(&fs::read(&path).unwrap());
        assert_eq!(reasons, [expected["reason"].clone()], "{}", path.display());
        let run = usot(&["scene", arg(&path), "--json"], b"").exits(1, "usot: byte ");
        assert_eq!(run.json(), expected["scene"], "{}", path.display());
        assert_eq!(replica.scene().is_none(), run.stderr.contains("would withhold"));
    }
}

#[test]
fn the_plain_form_shows_where_records_are() {
    let mut scene = Scene::new_in(Heap, Limits::new(1, 1, 0, 1)).unwrap();
    let record = Record::new(
        RecordId::new(7),
        Role::Item,
        scene.intern("inn:cup".try_into().unwrap()).unwrap(),
    );
    scene.put(Tile::new(2, -3, 1), record.with_support(Support::Free(0.5))).unwrap();
    let run = usot(&["scene", "-"], &to_bundle(&scene)).exits(0, "");
    assert!(
        run.text()
            .starts_with("tile 2, -3 on level 1\n  item 7.1 inn:cup at 2.00, 0.50, -3.00 m\n")
    );
}

#[test]
fn other_input_gives_no_scene() {
    assert_eq!(usot(&["scene", "-", "--json"], b"").exits(1, "no scene was committed").text(), "");
    usot(&["scene", arg(&fixture("stream/reset.usot"))], b"")
        .exits(1, "byte 0: no scene stream or bundle");
}
