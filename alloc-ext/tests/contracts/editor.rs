use serde_json::{Value, json};
use usot_alloc::editor::*;
use usot_alloc::stream::{ActorIndex, Epoch, MAX_ACTORS, Pose, Revision, SessionId};

const START: Request = Request::Start(Cadence::MAX);

fn actor(path: &str, label: &str, x: f64) -> Actor {
    Actor::new(
        path.into(),
        label.into(),
        "Pawn".into(),
        Pose { location: [x, 0.0, 0.0], rotation: [1.0, 2.0, 3.0] },
    )
}

fn catalog(actors: Vec<Actor>) -> Catalog {
    Catalog::new("/Game/Dock".into(), WorldKind::Play, actors)
}

#[test]
fn the_command_table_is_the_editors() {
    use Command::{Pause, Resume, StartPlay, StartSimulate, Stop};
    let routes: [(&[Option<Command>], &str); 5] = [
        (&[], "AASRR"),
        (&[Some(StartPlay)], "SRARR"),
        (&[Some(StartSimulate), None], "RSAAS"),
        (&[Some(StartPlay), None, Some(Pause)], "SRASA"),
        (&[Some(StartPlay), Some(Stop)], "RRSRR"),
    ];
    let id = || PlayId::new("id").unwrap();
    for (route, outcomes) in routes {
        let mut session = PlaySession::default();
        for step in route {
            assert!(match step {
                Some(command) => session.command(*command, id).outcome == Outcome::Accepted,
                None => session.settle(),
            });
        }
        let ends =
            [Phase::Starting, Phase::Starting, Phase::Stopping, Phase::Paused, Phase::Running];
        for ((command, end), expected) in [StartPlay, StartSimulate, Stop, Pause, Resume]
            .into_iter()
            .zip(ends)
            .zip(outcomes.chars())
        {
            let response = session.clone().command(command, id);
            assert_eq!(response.outcome, session.state().outcome_of(command));
            match (expected, &response.outcome) {
                ('A', Outcome::Accepted) => assert_eq!(response.state.phase(), Some(end)),
                ('S', Outcome::AlreadySatisfied)
                | ('R', Outcome::Rejected { code: RejectionCode::InvalidState, .. }) => {
                    assert_eq!(&response.state, session.state());
                }
                _ => panic!("{command} while {}: {response:?}", session.state()),
            }
        }
    }
}

#[test]
fn requests_have_remote_controls_form_and_read_back() {
    let mut manifest = Manifest::complete("Dock".into());
    let body: Value = START.to_json(&manifest).parse().unwrap();
    let expected = json!({
        "objectPath": "/Script/UEShedObservatoryEditor.Default__UEShedObservatoryLibrary",
        "functionName": "StartActorObservation",
        "parameters": { "RequestJson": "{\"cadenceHz\":60}" },
        "generateTransaction": false,
    });
    assert_eq!(body, expected);
    manifest.play_session_path = Some("/Script/Moved".into());
    let focus = Request::Focus { path: "/a\"b".into(), bring_to_front: true };
    for request in [START, focus, Request::Command(Command::Stop), Request::Stop, Request::Manifest]
    {
        assert_eq!(Request::from_json(request.to_json(&manifest), &manifest), Ok(request));
    }
    assert!(Request::PlayState.to_json(&manifest).contains("/Script/Moved"));
    assert!(Manifest::default().check(&START).unwrap_err().recovery.contains("UEShedObservatory"));
}

/// Two actors out of order, the second with the newer fields and one newer still.
fn start_reply() -> Value {
    let xyz = |x: f64| json!({ "x": x, "y": 2, "z": 3 });
    let actor = |index: u8| {
        let path = format!("/Game/UEDPIE_12_Dock.Dock:PersistentLevel.Crane_{index}");
        json!({
            "streamIndex": index, "id": path, "path": path, "displayName": "Kran", "className": "BP_Crane_C",
            "location": xyz(index.into()), "rotation": xyz(0.1), "bounds": { "center": xyz(4.0), "extent": xyz(5.0) },
        })
    };
    let mut newer = actor(0);
    let fields = json!({ "actorGuid": "AB", "folderPath": null, "tags": ["x"], "tagsTruncated": true, "mass": {} });
    newer.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    json!({
        "status": "ready", "capability": "stream", "sessionId": "AB".repeat(16), "catalogRevision": u64::MAX.to_string(),
        "cadenceHz": 30.0, "pipeName": r"\\.\pipe\p", "novelty": 1,
        "catalog": { "actors": [actor(1), newer], "capturedAt": "2026-01-02T03:04:05Z", "mapPath": "/Game/Dock", "worldKind": "pie", "worldSeconds": 1 },
    })
}

#[test]
fn a_start_reply_keeps_what_it_knows_and_passes_what_it_does_not() {
    let body =
        json!({ "Other": 1, "ResultJson": format!("{:#}", start_reply()).replace('\n', "\r\n\t") })
            .to_string();
    let reply = Reply::from_http(&START, 200, body.as_bytes()).unwrap();
    assert_eq!(Reply::from_http(&START, 200, reply.to_http().as_bytes()).as_ref(), Ok(&reply));
    let Reply::Started(Started { epoch, catalog, .. }) = reply else { panic!() };
    assert_eq!(epoch, Epoch { session: SessionId([0xAB; 16]), revision: Revision(u64::MAX) });
    let first = &catalog.actors[0];
    assert_eq!(first.id.as_str(), "/Game/Dock.Dock:PersistentLevel.Crane_0");
    assert_eq!(first.pose, Pose { location: [0.0, 2.0, 3.0], rotation: [0.1, 2.0, 3.0] });
    assert_eq!(
        (first.guid.as_deref(), &first.tags[..], first.tags_truncated),
        (Some("AB"), &["x".to_owned()][..], true)
    );
}

#[test]
fn a_number_that_is_not_finite_spoils_only_its_actor_and_no_text() {
    let mut reply = start_reply();
    reply["catalog"]["actors"][0]["displayName"] = json!("ñ \\\" nan, inf");
    for pointer in ["/location/x", "/rotation/z", "/bounds/extent/y"] {
        let mut reply = reply.clone();
        *reply["catalog"]["actors"][0].pointer_mut(pointer).unwrap() = json!(777);
        for word in ["nan", "-nan(ind)", "NaN", "inf", "-Infinity", "null"] {
            let text = reply.to_string().replace("777", word);
            assert!(Reply::from_json(&START, &text).is_err());
            let body = json!({ "ResultJson": text }).to_string();
            let Ok(Reply::Started(started)) = Reply::from_http(&START, 200, body.as_bytes()) else {
                panic!("{word}")
            };
            let [sound, spoilt] = &started.catalog.actors[..] else { panic!() };
            assert!(sound.is_finite() && !spoilt.is_finite());
            assert_eq!(spoilt.display_name, "ñ \\\" nan, inf");
        }
    }
}

#[test]
fn a_client_from_another_machine_is_told_about_the_passphrase() {
    let error = Reply::from_http(&Request::Manifest, 401, b"{}").unwrap_err();
    assert!(error.is_forbidden() && error.advice().recovery.contains("AllowlistedClients"));
}

#[test]
fn a_catalog_may_have_16384_actors() {
    let full = catalog(vec![actor("/A", "", 0.0); MAX_ACTORS]).to_json(Epoch::default());
    assert_eq!(Catalog::from_json(full).unwrap().1.actors.len(), MAX_ACTORS);
}

#[test]
fn of_two_equal_counters_the_last_counts() {
    let text = r#"{"status": "stopped", "counters": {"a": 1, "a": null, "b": 2, "b": 3}}"#;
    let Ok(Reply::Status(status)) = Reply::from_json(&Request::Status, text) else { panic!() };
    assert_eq!(status.counters, [("b".into(), 3.0)].into());
}

#[test]
fn indices_must_be_dense_and_unique_and_few_enough() {
    let too_many = json!(vec![json!({}); MAX_ACTORS + 1]);
    for (pointer, value, message) in [
        (
            "/catalog/actors/0/streamIndex",
            json!(2),
            "$.catalog.actors[0].streamIndex: expected an integer from 0 to 1, found 2",
        ),
        (
            "/catalog/actors/0/streamIndex",
            json!(0),
            "$.catalog.actors[1].streamIndex: expected an index that no other actor has, found 0",
        ),
        (
            "/catalog/actors",
            too_many,
            "$.catalog.actors: expected at most 16384 actors, found an array of 16385",
        ),
        (
            "/catalogRevision",
            json!(1),
            "$.catalogRevision: expected a 64-bit number as a decimal string, found 1",
        ),
        (
            "/catalog/actors/1/bounds",
            json!({}),
            "$.catalog.actors[1].bounds: the key \"center\" is missing",
        ),
        (
            "/status",
            json!("live"),
            "$.status: expected a status that StartActorObservation can give, found \"live\"",
        ),
    ] {
        let mut reply = start_reply();
        *reply.pointer_mut(pointer).unwrap() = value;
        assert_eq!(Reply::from_json(&START, reply.to_string()).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_name_finds_one_actor_or_lists_the_candidates() {
    let catalog = catalog(vec![
        actor("/Game/UEDPIE_0_Dock.Dock:PersistentLevel.Lamp_1", "Lamp", 0.0),
        actor("/Game/UEDPIE_0_Pier.Pier:PersistentLevel.Lamp_1", "Lamp", 0.0),
        actor("/Game/UEDPIE_0_Pier.Pier:PersistentLevel.UEDPIE_1_Boat", "Ferry", 0.0),
    ]);
    for (name, index) in [
        ("/Game/Pier.Pier:PersistentLevel.Lamp_1", 1),
        ("/Game/UEDPIE_3_Dock.Dock:PersistentLevel.Lamp_1", 0),
        ("Ferry", 2),
        ("UEDPIE_1_Boat", 2),
    ] {
        assert_eq!(catalog.find(name).unwrap().0, ActorIndex(index));
    }
    for name in ["Lamp", "Lamp_1"] {
        let message = catalog.find(name).unwrap_err().to_string();
        assert!(message.ends_with(r#""/Game/Dock.Dock:PersistentLevel.Lamp_1" "/Game/Pier.Pier:PersistentLevel.Lamp_1""#), "{message}");
    }
    assert_eq!(catalog.find("0"), Err(LookupError::NotFound("0".into())));
    assert_eq!(
        ActorId::from_path("/UEDPIE_1_a/UEDPIE__Map.M").as_str(),
        "/UEDPIE_1_a/UEDPIE__Map.M"
    );
}

#[test]
fn a_name_that_matches_nothing_gets_the_nearest_and_why_actors_are_left_out() {
    let labels = ["Boat", "Crate", "Crane", "Crane", "BP_Harbour_Crane_Large", "Gull", ""];
    let actors =
        labels.iter().zip(0..).map(|(label, n)| actor(&format!("/D.D:L.A_{n}"), label, 0.0));
    let catalog = catalog(actors.collect());
    let advice = |name| catalog.advise(catalog.find(name).unwrap_err()).to_string();
    for (name, nearest) in [
        ("crane ", r#""Crane", "BP_Harbour_Crane_Large", "Crate" ("#),
        ("Bot", r#""Boat", "#),
        ("a_6", r#""A_6", "#),
        ("/D.D:X.A_5", r#""/D.D:L.A_5", "#),
    ] {
        assert!(
            advice(name).contains(&format!("{name:?}; the nearest: {nearest}")),
            "{}",
            advice(name)
        );
    }
    assert!(["transient", "hidden", "bounds", "16,384"].iter().all(|it| advice("é").contains(it)));
    assert!(advice("Crane").contains("ambiguous"));
}

#[test]
fn an_actor_keeps_its_id_in_a_cell_of_world_partition() {
    let paths = [
        "/Memory/UEDPIE_0_Dock_MainGrid_L0_X1_Y2.Dock:PersistentLevel.Crane_1",
        "/Memory/UEDPIE_0_Hut_77.Hut:PersistentLevel.Crane_1",
        "/Game/Maps/UEDPIE_0_Pier.Pier:PersistentLevel.Crane_1",
    ];
    let actors = paths.map(|path| actor(path, "Crane", 0.0)).into();
    let playing = Catalog::new("/Game/Maps/UEDPIE_0_Dock".into(), WorldKind::Play, actors);
    let text = playing.to_json(Epoch::default());
    assert!(text.contains(&format!(r#""id":"{}""#, paths[0])));
    for catalog in [Catalog::from_json(text).unwrap().1, playing] {
        assert!(catalog.actors.iter().map(|actor| actor.id.as_str()).eq([
            "/Game/Maps/Dock.Dock:PersistentLevel.Crane_1",
            "/Memory/Hut_77.Hut:PersistentLevel.Crane_1",
            "/Game/Maps/Pier.Pier:PersistentLevel.Crane_1",
        ]));
        let in_another_cell = "/Memory/UEDPIE_0_Dock_Far.Dock:PersistentLevel.Crane_1";
        for name in ["/Game/Maps/Dock.Dock:PersistentLevel.Crane_1", paths[0], in_another_cell] {
            assert_eq!(catalog.find(name).unwrap().0, ActorIndex(0));
        }
    }
}
