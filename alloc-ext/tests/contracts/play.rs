use serde_json::{Value, json};
use usot_alloc::editor::*;

use crate::mutate::{mutants, upstream};

fn rejection() -> CommandResponse {
    let outcome = Outcome::Rejected {
        code: RejectionCode::Unavailable,
        message: "No \"view\"".into(),
        recovery: String::new(),
    };
    let state = PlayState::Active {
        phase: Phase::Paused,
        mode: Mode::Simulate,
        id: PlayId::new("é").unwrap(),
    };
    CommandResponse::new(Command::Resume, outcome, state)
}

#[test]
fn a_response_reads_back_in_any_spelling_that_the_schema_allows() {
    let text = rejection().to_json();
    for (old, new) in [
        ("", "\r\n\t"),
        (":1,", ":1.0,"),
        (":0}", ":-0e3}"),
        ("\"mode\"", "\"new\":[],\"mode\""),
        ("{", "{\"code\":7,"),
    ] {
        assert_eq!(
            CommandResponse::from_json(text.replacen(old, new, 1)),
            Ok(rejection()),
            "{new}"
        );
    }
}

#[test]
fn an_error_gives_the_path_and_what_was_expected() {
    let text = rejection().to_json();
    for (old, new, message) in [
        (":1,", ":2,", "$.contract.version.major: expected 1, found 2"),
        (
            "\"resume\"",
            "null",
            r#"$.command: expected "start_play", "start_simulate", "stop", "pause" or "resume", found null"#,
        ),
        ("\"é\"", "\"\"", r#"$.state.sessionId: expected a string that is not empty, found """#),
        ("\"recovery\":\"\",", "", r#"$: the key "recovery" is missing"#),
        (
            "rejected",
            "accepted",
            "$.code: unknown key; expected one of contract, command, outcome, state",
        ),
        ("paused", "stopped", "$.state.mode: unknown key; expected one of status"),
        (
            r#"{"major":1,"minor":0}"#,
            "[1,0]",
            "$.contract.version: expected an object, found an array of 2",
        ),
    ] {
        assert_eq!(
            CommandResponse::from_json(text.replace(old, new)).unwrap_err().to_string(),
            message
        );
    }
}

#[test]
#[ignore = "needs upstream data"]
fn conformance_reading_agrees_with_a_schema_validator() {
    let file = |name: &str| upstream(&format!("editor-session/{name}.json"));
    let states = file("state-response.schema");
    let mut commands = file("command-response.schema");
    commands["$defs"] = states["$defs"].clone();
    commands["properties"]["state"] = json!({ "$ref": "#/$defs/state" });
    type Rewrite = fn(&str) -> Option<String>;
    let readers: [(_, Rewrite); 2] = [
        (states, |text| PlayState::from_json(text).ok().map(|state| state.to_json())),
        (commands, |text| CommandResponse::from_json(text).ok().map(|response| response.to_json())),
    ];
    let readers =
        readers.map(|(schema, rewrite)| (jsonschema::draft202012::new(&schema).unwrap(), rewrite));

    let words = [
        "stopped",
        "paused",
        "play",
        "stop",
        "accepted",
        "rejected",
        "unsupported",
        "code",
        "message",
        "recovery",
        "mode",
        "sessionId",
        "state",
        "x",
    ];
    let fixtures = [
        "state-stopped",
        "state-starting",
        "state-running",
        "state-paused",
        "state-stopping",
        "command-accepted",
        "command-already-satisfied",
        "command-rejected",
    ];
    let (mut rng, mut verdicts) = (fastrand::Rng::with_seed(1), [0, 0]);
    for fixture in fixtures.map(file) {
        let rewritten =
            readers.iter().find_map(|(_, rewrite)| rewrite(&fixture.to_string())).unwrap();
        assert_eq!(rewritten.parse::<Value>().unwrap(), fixture);
        let once = mutants(&fixture, &words);
        let twice: Vec<_> =
            (0..8).flat_map(|_| mutants(rng.choice(&once).unwrap(), &words)).collect();
        for document in once.iter().chain(&twice) {
            for (validator, rewrite) in &readers {
                let rewritten = rewrite(&document.to_string());
                assert_eq!(rewritten.is_some(), validator.is_valid(document), "{document}");
                assert!(
                    rewritten
                        .as_ref()
                        .is_none_or(|text| validator.is_valid(&text.parse().unwrap()))
                );
                verdicts[usize::from(rewritten.is_some())] += 1;
            }
        }
    }
    assert!(verdicts[0] > 10_000 && verdicts[1] > 300, "{verdicts:?}");
}
