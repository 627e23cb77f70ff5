//! `Receiver` and `Sender`, through their public API.

mod beacon;
mod build;
mod faults;
mod golden;
mod keys;
mod mishaps;
mod motion;
mod pair;
mod proof;
mod receiving;
mod terms;
mod trust;

fn upstream(path: &str) -> Vec<u8> {
    let folder = std::env::var("USOT_UPSTREAM_DATA").expect("USOT_UPSTREAM_DATA names a folder");
    std::fs::read(format!("{folder}/{path}")).unwrap()
}
