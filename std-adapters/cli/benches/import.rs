//! Importing one and ten million rows. It needs GNU `time`.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use usot_testing::bench::{Bench, run_once};

const USOT: &str = env!("CARGO_BIN_EXE_usot");

type WriteRow = fn(&mut dyn Write, u64, [f64; 7]) -> io::Result<()>;

const KINDS: [(&str, &str, WriteRow); 3] = [
    ("TUM with 19 digits", "# time x y z qx qy qz qw", |out, row, pose| {
        write!(out, "{:.18e}", 1.7e9 + row as f64 / 200.0)?;
        pose.iter().try_for_each(|number| write!(out, " {number:.18e}"))
    }),
    ("EuRoC", "#timestamp,px,py,pz,qw,qx,qy,qz", |out, row, pose| {
        write!(out, "{}", 1_700_000_000_000_000_000 + row * 5_000_000)?;
        pose.iter().try_for_each(|number| write!(out, ",{number:.6}"))
    }),
    ("CSV of 20 actors", "time,name,x,y,z,qx,qy,qz,qw", |out, row, pose| {
        write!(out, "{:.2},Actor{}", (row / 20) as f64 / 100.0, row % 20)?;
        pose.iter().try_for_each(|number| write!(out, ",{number:.4}"))
    }),
];

fn write(path: &Path, header: &str, rows: u64, write_row: WriteRow) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    writeln!(out, "{header}")?;
    for row in 0..rows {
        let (sin, cos) = (row as f64 / 1e3).sin_cos();
        write_row(
            &mut out,
            row,
            [9.0 * cos, 9.0 * sin, 1.5, 0.36 * sin, 0.48 * sin, 0.8 * sin, cos],
        )?;
        writeln!(out)?;
    }
    out.into_inner()?.sync_all()
}

fn main() {
    let (mut bench, folder) = (Bench::new(), tempfile::tempdir().unwrap());
    let [input, output] = ["in", "out"].map(|name| folder.path().join(name).display().to_string());
    for (kind, header, write_row) in KINDS {
        let [(short, small), (long, large)] = [1_000_000, 10_000_000].map(|rows| {
            write(input.as_ref(), header, rows, write_row).unwrap();
            let cost =
                run_once(USOT, &["import", &input, "--axes=ros", "--units=m", "-o", &output]);
            std::fs::remove_file(&output).unwrap();
            cost
        });
        bench.report(&format!("import {kind}, 1 million rows"), 1.0 / short, "million a second");
        bench.report("  10 million rows", 10.0 / long, "million a second");
        bench.report("  peak memory", large, "MB");
        bench.report("  against 1 million", large / small, "×");
    }
}
