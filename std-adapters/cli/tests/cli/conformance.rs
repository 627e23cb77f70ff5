//! Against data from the upstream projects, which is not part of this repository. Set
//! `USOT_UPSTREAM_DATA` to its folder, and run with `--ignored`.

use std::path::PathBuf;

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
