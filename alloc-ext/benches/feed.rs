//! Reading a feed header, against `serde_json::Value` on the same bytes.

use std::hint::black_box;

use usot_alloc::feed::Header;
use usot_testing::bench::Bench;

fn main() {
    let usual = include_str!("../../fixtures/feed/header.json");
    let mut full = Header::from_json(usual).unwrap();
    full.chat = full.chat.map(|lines| vec![lines[1].clone(); 12]);
    full.game.palette = full.game.palette.map(|slots| vec![slots[0].clone(); 31]);

    let mut bench = Bench::new();
    let booting = Header::default().to_json();
    for (name, text) in [("booting", &*booting), ("usual", usual), ("full", &full.to_json())] {
        let bytes = || black_box(text.as_bytes());
        let value = bench.time(&format!("value/{name}"), || {
            serde_json::from_slice::<serde_json::Value>(bytes()).unwrap()
        });
        let lenient =
            bench.time(&format!("lenient/{name}"), || Header::from_json(bytes()).unwrap());
        let strict =
            bench.time(&format!("strict/{name}"), || Header::from_json_strict(bytes()).unwrap());
        bench.report(&format!("{name}, {} bytes: lenient", text.len()), lenient / 1e3, "µs");
        bench.report("  that is", lenient / value, "× Value");
        bench.report("  strict", strict / value, "× Value");
    }
}
