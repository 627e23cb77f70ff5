use serde_json::{Value, json};
use usot_alloc::feed::*;

use crate::mutate::{mutants, upstream};

const HEADER: &str = include_str!("../../../fixtures/feed/header.json");

fn header() -> Header {
    Header::from_json_strict(HEADER).unwrap()
}

fn edited(old: &str, new: &str) -> String {
    assert!(HEADER.contains(old), "{old}");
    HEADER.replacen(old, new, 1)
}

#[test]
fn a_header_is_written_as_it_was_read() {
    assert_eq!(header().to_json(), HEADER.trim());
    assert_eq!(Header::from_json(HEADER), Ok(header()));
    assert!(header().pressed().eq(["right", "select"]));
    assert_eq!(Header::from_json_strict(Header::default().to_json()), Ok(Header::default()));
}

#[test]
fn absent_null_and_empty_differ() {
    let mut header = header();
    for (chat, running_macro) in [(None, Some(None)), (Some(vec![]), None)] {
        (header.chat, header.game.running_macro) = (chat, running_macro);
        assert_eq!(Header::from_json_strict(header.to_json()).as_ref(), Ok(&header));
    }
    let null = header.to_json().replace(r#""chat":[]"#, r#""chat":null"#);
    assert_eq!(Header::from_json_strict(null).unwrap_err().path(), "$.chat");
}

#[test]
fn lenient_reading_takes_what_strict_reading_names() {
    let long = "🪰".repeat(26);
    assert!(Header::from_json_strict(edited("helper_bot", &long[4..])).is_ok());
    for (old, new, path) in [
        (r#""slot":17,"#, r#""slot":17,"prior":0.5,"#, "$.game.palette[0].prior"),
        (r#","channel":"MB·ONE""#, "", "$.game.palette[0]"),
        (r#""macros""#, r#""plan""#, "$.game.macroMode"),
        (r#""slot":24"#, r#""slot":31"#, "$.game.palette[1].slot"),
        ("0.97", "null", "$.realtimeFactor"),
        ("44.5", "-1", "$.uptimeSeconds"),
        ("helper_bot", &long, "$.chat[0].by"),
        (r#"["spikes"]"#, r#"["smell"]"#, "$.attachments[0]"),
        (r#","attachments":["spikes"]"#, "", "$"),
    ] {
        assert_eq!(Header::from_json_strict(edited(old, new)).unwrap_err().path(), path);
        assert_eq!(Header::from_json(edited(old, new)).map(|header| header.seq), Ok(70), "{path}");
    }
    let older = Header::from_json(edited(r#""macros""#, r#""palette""#)).unwrap();
    assert_eq!(older.game.macro_mode, Some(MacroMode::Raw));
}

#[test]
fn neither_reading_takes_another_protocol_or_a_wrong_type() {
    for (old, new, message) in [
        (":1,", r#":2,"new":0,"#, "$.protocol: expected 1, found 2"),
        (":70,", ":-1,", "$.seq: expected an integer of 0 or more, found -1"),
        (r#""rank":6,"#, "", r#"$.milestone: the key "rank" is missing"#),
    ] {
        for read in [Header::from_json, Header::from_json_strict] {
            assert_eq!(read(edited(old, new)).unwrap_err().to_string(), message);
        }
    }
}

#[test]
fn a_snapshot_keeps_what_it_does_not_know() {
    let snapshot = |names: &str| {
        let mut json = edited(r#"["spikes"]"#, &format!(r#"{names},"new":"?""#)).into_bytes();
        *json.iter_mut().find(|byte| **byte == b'?').unwrap() = 0xFF;
        let mut bytes = vec![0; json.len() + 14];
        encode(&json, &[b"a", b"b"], &mut bytes).unwrap();
        Snapshot::from_bytes(bytes)
    };
    let thinned = snapshot(r#"["spikes","smell"]"#).unwrap().without(&["spikes"]).unwrap();
    assert_eq!(thinned.header().attachments, ["smell"]);
    assert!(thinned.message().payloads().eq([b"b"]));
    assert_eq!(serde_json::from_slice::<Value>(thinned.message().header()).unwrap()["new"], "�");
    assert!(snapshot(r#"["smell","smell"]"#).unwrap_err().to_string().contains("named twice"));
    assert!(matches!(Snapshot::new(&header(), &[]), Err(SnapshotError::Message(_))));
}

#[test]
fn a_follower_tells_gaps_repeats_and_restarts() {
    use Step::*;
    let (mut follower, mut header) = (Follower::new(), header());
    for (seq, clock, uptime, step) in [
        (0, 1, 1, First),
        (0, 2, 2, Repeat),
        (1, 3, 3, Next),
        (5, 4, 4, Gap(3)),
        (0, 6, 1, Restart),
        (9, 9, 4, Gap(8)),
        (20, 12, 2, Restart),
        (900, 100, 30, Restart),
        (u64::MAX, 101, 31, Gap(u64::MAX - 901)),
    ] {
        (header.seq, header.wall_ms, header.uptime_seconds) = (seq, clock * 1000, uptime.into());
        let update = follower.update(&header);
        let fresh = if step == First { 2 } else { 0 };
        assert_eq!((update.step, update.events.len(), update.chat.len()), (step, fresh, fresh));
    }
    let stats = follower.stats();
    assert_eq!((stats.snapshots, stats.gaps, stats.repeats, stats.restarts), (9, 3, 1, 3));
}

#[test]
fn a_sliding_ring_gives_each_line_once() {
    let (mut follower, mut header, mut given) = (Follower::new(), header(), Vec::new());
    let line = |id| {
        let mut line = ChatLine::default();
        line.id = id;
        line
    };
    for end in (5..=10_000u64).step_by(5) {
        header.chat = Some((end.saturating_sub(12)..end).map(line).collect());
        given.extend(follower.update(&header).chat.iter().map(|line| line.id));
    }
    assert!(given.into_iter().eq(0..10_000));
}

/// Every string in an `enum`, and the values on both sides of every bound.
fn edges(schema: &Value, found: &mut Vec<Value>) {
    let Some(entries) = schema.as_object() else { return };
    for (key, value) in entries {
        let around = value.as_i64().into_iter().flat_map(|n| [n, n + 1]);
        match key.as_str() {
            "enum" => found.extend(value.as_array().unwrap().clone()),
            "maximum" => found.extend(around.map(Value::from)),
            "maxLength" => found.extend(around.map(|n| "🪰".repeat(n as usize).into())),
            _ => edges(value, found),
        }
    }
}

fn pointers(value: &Value, path: &str) -> Vec<String> {
    let below = |key: &dyn std::fmt::Display, value| pointers(value, &format!("{path}/{key}"));
    let mut all = match value {
        Value::Array(items) => items.iter().enumerate().flat_map(|(at, v)| below(&at, v)).collect(),
        Value::Object(entries) => entries.iter().flat_map(|(key, v)| below(key, v)).collect(),
        _ => Vec::new(),
    };
    all.push(path.into());
    all
}

#[test]
#[ignore = "needs upstream data"]
fn conformance_strict_reading_agrees_with_a_schema_validator() {
    let mut schema = upstream("feed/feed-header-v1.schema.json");
    // In a list of types, the validator forgets that 1.0 is an integer. `anyOf` means the same.
    let map = schema["$defs"]["FeedGame"]["properties"]["map"].as_object_mut().unwrap();
    let types = map.remove("type").unwrap();
    map.insert("anyOf".into(), json!([{ "type": types[0] }, { "type": types[1] }]));
    let validator = jsonschema::draft202012::new(&schema).unwrap();
    let mut values =
        vec![json!(u64::MAX), json!(1e30), json!(-1e30), json!(-1e-300), json!(1e-300)];
    edges(&schema, &mut values);
    let mut verdicts = [0, 0];
    let mut compare = |document: &Value| {
        let text = document.to_string();
        let read = Header::from_json_strict(&text);
        assert_eq!(read.is_ok(), validator.is_valid(document), "{text}: {read:?}");
        verdicts[usize::from(read.is_ok())] += 1;
        if let Ok(header) = read {
            assert_eq!(Header::from_json(&text).as_ref(), Ok(&header));
            assert!(validator.is_valid(&header.to_json().parse().unwrap()), "{text}");
        }
    };
    for name in ["booting", "running"] {
        let sample = upstream(&format!("feed/header-{name}.json"));
        let rewritten = Header::from_json_strict(sample.to_string()).unwrap().to_json();
        assert_eq!(rewritten.parse::<Value>().unwrap(), sample);
        mutants(&sample, &["chat", "value", "bot", "prior", "plan"]).iter().for_each(&mut compare);
        for pointer in pointers(&sample, "") {
            let first = sample.pointer(&format!("{pointer}/0"));
            let lists = [2, 12, 13, 31, 32].map(|len| first.map(|item| json!(vec![item; len])));
            for value in values.iter().chain(lists.iter().flatten()) {
                let mut document = sample.clone();
                *document.pointer_mut(&pointer).unwrap() = value.clone();
                compare(&document);
            }
        }
    }
    println!("refused, accepted: {verdicts:?}");
    assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
}
