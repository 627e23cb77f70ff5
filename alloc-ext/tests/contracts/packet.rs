use usot_alloc::json::{ErrorKind, MAX_DEPTH, MAX_LEN, MAX_OBJECTS};
use usot_alloc::stream::*;

fn awkward() -> PacketBuf {
    let header = Header { sequence: u64::MAX, flags: Flags(0x8003), ..Header::default() };
    let pose = Pose { location: [-0.0, 5e-324, f64::MAX], rotation: [0.1, f32::MIN, 1e-45] };
    PacketBuf::new(&header, &[Record::new(ActorIndex(16_383), pose)]).unwrap()
}

#[test]
fn awkward_values_and_unknown_flags_come_back_bit_for_bit() {
    assert_eq!(PacketBuf::from_json(to_json(&awkward().as_packet())), Ok(awkward()));
}

#[test]
fn a_mistake_is_named_with_its_path() {
    let line = to_json(&awkward().as_packet());
    for (old, new, message) in [
        ("16383", "16384", "$.records[0].index: expected an integer from 0 to 16383, found 16384"),
        ("16383", "1.5", "$.records[0].index: expected an integer from 0 to 16383, found 1.5"),
        ("-0.0,", "", "$.records[0].location: expected an array of 3, found an array of 2"),
        ("-0.0", "\"1\\u001b\"", "$.records[0].location[0]: expected a number, found \"1\\u{1b}\""),
        ("e+38", "e+39", "$.records[0].rotation[1]: expected a number that fits 32 bits"),
        ("true", "null", "$.reset: expected true or false, found null"),
        ("32770", "3", "$.otherFlags: expected an even number"),
        ("\"actorsChanged\":0,", "", "$: the key \"actorsChanged\" is missing"),
        (
            "\"index\"",
            "\"in dex\"",
            "$.records[0][\"in dex\"]: unknown key; expected one of index,",
        ),
        ("\"0000", "\"", "$.sessionId: expected a string of 32 hex digits"),
        (
            "-0.0",
            "NaN",
            "not JSON: expected value at line 1 column 304, under the key \"location\"",
        ),
        ("]}]}", "]}]} {", "not JSON: trailing characters"),
    ] {
        let error = PacketBuf::from_json(line.replacen(old, new, 1)).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn the_limits_are_exact() {
    let kind = |text: String| PacketBuf::from_json(text).unwrap_err().kind();
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(kind(nested(MAX_DEPTH)), ErrorKind::Contract);
    assert_eq!(kind(nested(MAX_DEPTH + 1)), ErrorKind::TooDeep);
    let objects = |count| format!("[{}0]", "{},".repeat(count));
    assert_eq!(kind(objects(MAX_OBJECTS)), ErrorKind::Contract);
    assert_eq!(kind(objects(MAX_OBJECTS + 1)), ErrorKind::TooLong);
    assert_eq!(kind("?".repeat(MAX_LEN)), ErrorKind::Syntax);
    assert_eq!(kind("?".repeat(MAX_LEN + 1)), ErrorKind::TooLong);
}

#[test]
fn a_syntax_error_has_its_place() {
    for (text, place) in [
        ("// saved today\n{}", "line 1 column 1"),
        ("{\r\n  \"a\": 1, /* metres */\r\n}", "line 2 column 11"),
        ("[1, NaN]", "column 5"),
        ("[é]", "column 2"),
        ("[\"é", "column 4"),
    ] {
        let error = PacketBuf::from_json(text).unwrap_err().to_string();
        assert!(error.ends_with(place), "{error}");
    }
}
