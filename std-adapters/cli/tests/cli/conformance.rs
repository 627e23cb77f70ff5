//! Against data from the upstream projects, which is not part of this repository. Set
//! `USOT_UPSTREAM_DATA` to its folder, and run with `--ignored`.

use std::path::PathBuf;

use serde_json::{Value, json};
use usot_std::scene::frame;
use usot_std::space::{UnrealFrame, Vec3};

use crate::run::{arg, read_json, usot};
use crate::stream::fixtures_decode_as_expected;

pub(crate) fn upstream(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("USOT_UPSTREAM_DATA").expect("USOT_UPSTREAM_DATA")).join(name)
}

#[test]
#[ignore = "needs upstream data"]
fn ue_shed_fixtures_decode_as_in_ue_shed() {
    fixtures_decode_as_expected(&upstream("usot"));
}

#[test]
#[ignore = "needs upstream data"]
fn real_motion_ends_as_in_ue_shed_and_survives_json() {
    for name in ["corridor", "skeleton"] {
        let stream = upstream(&format!("motion/{name}.usot"));
        let expected = read_json(stream.with_extension("final.json"));
        let state = usot(&["state", arg(&stream), "--json"], b"").exits(0, "").json();
        for key in ["packets", "records", "actors"] {
            assert_eq!(state[key], expected[key], "{name}: {key}");
        }
        let lines = usot(&["dump", arg(&stream), "--json"], b"").exits(0, "").stdout;
        let bytes = usot(&["encode", "-", "-o", "-"], &lines).exits(0, "").stdout;
        assert!(bytes == std::fs::read(&stream).unwrap(), "{name}");
    }
}

#[test]
#[ignore = "needs upstream data"]
fn frames_are_those_of_atrinik() {
    let cases = read_json(upstream("scene/framing.json"));
    let bytes = |hex: &Value| -> Vec<u8> {
        let hex = hex.as_str().unwrap();
        (0..hex.len())
            .step_by(2)
            .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
            .collect()
    };
    for case in cases["golden"].as_array().unwrap() {
        let (message, framed, mut buffer) =
            (bytes(&case["protobuf_hex"]), bytes(&case["frame_hex"]), [0; 64]);
        assert_eq!(frame::parse(&framed, frame::MAX_LEN), Ok((&message[..], &[][..])));
        let len = frame::encode(&message, &mut buffer).unwrap();
        assert_eq!(buffer[..len], framed);
    }
    for case in cases["negative"].as_array().unwrap() {
        let cause = frame::parse(&bytes(&case["frame_hex"]), frame::MAX_LEN).unwrap_err();
        assert_eq!(json!(cause), case["error"]);
    }
}

#[test]
#[ignore = "needs upstream data"]
fn rotators_convert_as_in_the_wired_vectors() {
    fn floats<const N: usize>(array: &Value) -> [f32; N] {
        std::array::from_fn(|at| array[at].as_f64().unwrap() as f32)
    }
    let angles =
        |rotator: &Value| ["roll", "pitch", "yaw"].map(|key| rotator[key].as_f64().unwrap() as f32);
    let near = |a: &[f32], b: &[f32], by: f32| {
        assert!(a.iter().zip(b).all(|(a, b)| (a - b).abs() < by), "{a:?} {b:?}")
    };
    let cases = read_json(upstream("wired/rotation-vectors.json"));
    assert_eq!(cases["cases"].as_array().unwrap().len(), 8);
    for case in cases["cases"].as_array().unwrap() {
        let rotation = UnrealFrame::rotation(angles(&case["rotator"])).unwrap();
        near(&<[f32; 4]>::from(rotation), &floats::<4>(&case["wired_quat"]), 1e-6);
        for (name, axis) in [("forward", Vec3::FORWARD), ("right", Vec3::RIGHT), ("up", Vec3::UP)] {
            near(
                &<[f32; 3]>::from(rotation * axis),
                &floats::<3>(&case[format!("wired_{name}")]),
                1e-6,
            );
            near(
                &UnrealFrame::unreal_direction(rotation * axis),
                &floats::<3>(&case[format!("unreal_{name}")]),
                1e-6,
            );
        }
        near(&UnrealFrame::rotator(rotation), &angles(&case["recovered_rotator"]), 1e-4);
    }
}
