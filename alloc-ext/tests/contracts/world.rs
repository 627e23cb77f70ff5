use serde_json::{Value, json};
use usot_alloc::world::*;

use crate::mutate::upstream;

const HARBOUR: &str = include_str!("../../../fixtures/world/harbour.json");

pub(crate) fn harbour() -> World {
    World::from_json(HARBOUR).unwrap().unwrap()
}

pub(crate) fn real(name: &str) -> World {
    World::from_json_strict(upstream(&format!("world/{name}.json")).to_string()).unwrap().unwrap()
}

/// JSON in which `1` and `1.0` are equal.
fn loosely(value: Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(loosely).collect(),
        Value::Object(entries) => entries.into_iter().map(|(key, it)| (key, loosely(it))).collect(),
        other => other,
    }
}

fn parse(text: &str) -> Value {
    loosely(text.parse().unwrap())
}

#[test]
fn a_world_reads_from_each_wrapping_and_writes_back() {
    let bare = harbour().to_json();
    assert_eq!(parse(&bare), parse(HARBOUR)["world"]);
    let message =
        format!(r#"{{"ok":true,"type":"runtime_snapshot","snapshot":{{"world":{bare}}}}}"#);
    for text in [bare, message] {
        assert_eq!(World::from_json(text), Ok(Some(harbour())));
    }
    for none in [r#"{"found":false,"world":{}}"#, r#"{"ok":true,"snapshot":{"world":{}}}"#] {
        assert_eq!(World::from_json(none), Ok(None));
    }
}

#[test]
fn an_error_names_the_place_and_nothing_of_the_config() {
    let twins = r#"{"world":{"rooms":[{"id":"a"},{"id":"a"}]}}"#;
    for (text, complaint) in [
        (
            &*HARBOUR.replace("[2, 3, 2]", "[2, 3]"),
            "$.world.entities.crane.placement.scale: expected an array of 3",
        ),
        (&HARBOUR.replace("\"tick\": 7", "\"tick\": 7.5"), "$.world.tick"),
        (twins, "$.world.rooms[1].id"),
        (r#"{"protocol":1}"#, "not a world"),
        (r#"{"ok":false,"error":"secret"}"#, "reports a failure"),
        (r#"{"ok":true,"type":"pong"}"#, "$.type"),
        (r#"{"ok":true,"snapshot":"secret"}"#, "$.snapshot: expected an object"),
        (r#"{"ok":true,"snapshot":{"config":{"secret":secret}}}"#, "not JSON"),
    ] {
        let error = World::from_json(text).unwrap_err().to_string();
        assert!(error.contains(complaint) && !error.contains("secret"), "{error}");
    }
}

#[test]
fn everything_has_a_place_even_if_its_reference_dangles() {
    let mut world = harbour();
    world.npcs.get_mut("pilot").unwrap().room_id = "attic".into();
    let places = world.places().into_iter().map(|(key, place)| format!("{key} {place}"));
    assert!(places.eq([
        "room:room-tar location:quay",
        "player:player location:quay",
        "npc:pilot location:commons",
        "npc:stray location:commons",
        "npc:wright room:room-tar",
        "entity:crane location:quay",
        "entity:net location:quay",
        "entity:oar location:<nil>",
    ]));
    assert!(
        world.dangling().iter().map(|it| it.to.to_string()).eq(["location:<nil>", "room:attic"])
    );
}

#[test]
fn a_follower_sees_edits_within_a_tick_and_each_event_once() {
    let (mut follower, mut world) = (Follower::new(), harbour());
    assert!(follower.update(world.clone()).events.iter().map(|event| &event.id).eq(["a", "b"]));
    world.npcs.get_mut("pilot").unwrap().location_id = "quay".into();
    world.entities.get_mut("net").unwrap().placement = None;
    world.entities.remove("oar");
    let update = follower.update(world);
    assert!(update.events.is_empty());
    assert!(update.changes.iter().map(Change::to_string).eq([
        "npc:pilot moved from location:commons to location:quay",
        "entity:net changed",
        "entity:oar is gone",
    ]));
}

fn edit(id: &str, change: impl FnOnce(&mut EntityEdit)) -> EntityEdit {
    let mut edit = EntityEdit::default();
    edit.id = id.into();
    change(&mut edit);
    edit
}

#[test]
fn a_placement_is_sent_whole_or_not_at_all() {
    let update =
        |change: fn(&mut EntityEdit)| AdminAction::UpdateEntity(edit("net", change)).to_json();
    let moved = update(|edit| edit.placement.get_or_insert_default().offset = [1.0, 0.0, 0.0]);
    let whole = json!({ "action": "world_entity_update", "entity_id": "net",
        "model": "", "scale": [1, 1, 1], "rotation": [0, 0, 0], "offset": [1, 0, 0] });
    assert_eq!(parse(&moved.unwrap()), loosely(whole));
    assert_eq!(update(|_| {}).unwrap(), r#"{"action":"world_entity_update","entity_id":"net"}"#);
    assert_eq!(
        update(|edit| edit.state = harbour().entities["crane"].state.to_map()),
        Err(ActionError::PlacementInState("offset"))
    );
    assert_eq!(
        update(|edit| edit.placement.get_or_insert_default().rotation[0] = f64::NAN),
        Err(ActionError::NotFinite)
    );
    assert_eq!(update(|edit| edit.id = " ".into()), Err(ActionError::Missing("entity_id")));
}

#[test]
#[ignore = "needs upstream data"]
fn conformance_real_snapshots_lose_nothing() {
    let names = ["0-fresh", "1-populated", "2-same-tick-edit", "3-room-closed"]
        .map(|it| format!("world-{it}"));
    for name in &names {
        let sent = upstream(&format!("world/{name}.json"))["world"].take();
        assert_eq!(parse(&real(name).to_json()), loosely(sent), "{name}");
        assert_eq!(real(name).dangling(), []);
    }
    let [fresh, populated, edited, _] = names.map(|name| real(&name));
    assert_eq!((fresh.tick, populated.tick, edited.tick), (0, 2, 2));
    assert_eq!(real("runtime-message"), populated);
    let mut follower = Follower::new();
    follower.update(populated);
    assert_eq!(follower.update(edited).changes, [Change::Edited(Key::new(Kind::Entity, "bench"))]);
}

#[test]
#[ignore = "needs upstream data"]
fn conformance_requests_and_replies_are_those_of_the_real_server() {
    let bench = edit("bench", |edit| {
        edit.placement = real("world-1-populated").entities["bench"].placement.clone();
    });
    let (mut created, mut moved) = (bench.clone(), bench);
    (created.name, created.kind) = ("Bench".into(), "furniture".into());
    (created.location_id, moved.location_id) = ("commons".into(), "square".into());
    let unnamed =
        edit("", |edit| (edit.name, edit.location_id) = ("Old Crate!".into(), "square".into()));
    let mut npc = NewNpc::default();
    (npc.id, npc.name, npc.goals) = ("guard".into(), "Guard".into(), vec!["patrol".into()]);
    npc.home_location = "commons".into();
    let mut quest = real("world-1-populated").quests.remove(0);
    quest.status.clear();

    let exchanges = upstream("world/exchanges.json");
    let find =
        |name: &str| exchanges.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
    let request = |name: &str| parse(find(name)["request_body"].as_str().unwrap());
    npc.persona = request("npc create")["persona"].as_str().unwrap().into();
    for (name, action, id) in [
        ("entity create", AdminAction::CreateEntity(created), "bench"),
        (
            "entity create, no placement, id from name",
            AdminAction::CreateEntity(unnamed),
            "old-crate",
        ),
        ("entity update, full placement", AdminAction::UpdateEntity(moved), "bench"),
        ("npc create", AdminAction::CreateNpc(npc), "guard"),
        ("quest create", AdminAction::CreateQuest(quest), "fix-well"),
    ] {
        let mut expected = request(name);
        // That exchange uses the short forms of two keys.
        if let Some(yaw) = expected.as_object_mut().unwrap().remove("rotation_y") {
            expected["rotation"] = json!([0.0, yaw, 0.0]);
            expected["entity_id"] = expected.as_object_mut().unwrap().remove("id").unwrap();
        }
        assert_eq!(parse(&action.to_json().unwrap()), expected);
        let receipt = Receipt::from_json(find(name)["response_body"].as_str().unwrap()).unwrap();
        assert_eq!((receipt.is_accepted, receipt.id.as_deref()), (true, Some(id)));
    }
    let step = PlayerAction::Move { location_id: "square".into() };
    assert_eq!(parse(&step.to_json().unwrap()), request("player move, documented body"));
}
