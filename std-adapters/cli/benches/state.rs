//! `usot state` on a 400 MB file, beside `cat`. It needs GNU `time` for the memory figure.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use usot_std::stream::*;
use usot_testing::bench::Bench;

const FILE_LEN: usize = 400_000_000;

fn write_stream(path: &Path, actors: u16) {
    let mut file = BufWriter::new(std::fs::File::create(path).unwrap());
    for sequence in 0..(FILE_LEN / packet_len(actors.into())) as u64 {
        let record = |index: u16| {
            let x = f64::from(index) * 31.7 + sequence as f64 / 3.0;
            Record::new(
                ActorIndex(index),
                Pose { location: [x, -x, 90.0], rotation: [0.0, 0.0, x as f32] },
            )
        };
        let records: Vec<_> = (0..actors).map(record).collect();
        let packet = PacketBuf::new(&Header { sequence, ..Header::default() }, &records).unwrap();
        file.write_all(packet.as_bytes()).unwrap();
    }
    file.into_inner().unwrap().sync_all().unwrap();
}

fn main() {
    let mut bench = Bench::new();
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    let state = [env!("CARGO_BIN_EXE_usot"), "state", path];
    let run = |words: &[&str]| {
        let output =
            Command::new(words[0]).args(&words[1..]).stdout(Stdio::null()).output().unwrap();
        assert!(output.status.success());
        output.stderr
    };
    for actors in [32, 1000, 16_384] {
        write_stream(file.path(), actors);
        let cat = bench.time(&format!("cat/{actors}"), || run(&["cat", path]));
        let ours = bench.time(&format!("state/{actors}"), || run(&state));
        bench.report(&format!("usot state, packets of {actors}"), ours / cat, "× cat");
        let kib = String::from_utf8(run(&[&["time", "-f", "%M"], &state[..]].concat())).unwrap();
        bench.report("  peak memory", kib.trim().parse::<f64>().unwrap() * 1024e-6, "MB");
    }
}
