//! `usot import`, checked through what `export` gives back.

mod absence;
mod layouts;
mod questions;

use std::fs;

use crate::run::{Run, arg, usot};

pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> String {
        arg(&self.0.path().join(name)).into()
    }

    pub(crate) fn save(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        fs::write(self.path(name), content).unwrap();
        self.path(name)
    }
}

/// A table in metres, with the axes of ROS.
pub(crate) fn import(table: impl AsRef<[u8]>, flags: &[&str]) -> Run {
    unaided(table, &[&["--axes", "ros", "--units", "m"], flags].concat())
}

fn unaided(file: impl AsRef<[u8]>, flags: &[&str]) -> Run {
    usot(&[&["import", "-", "-o", "-"], flags].concat(), file.as_ref())
}

fn csv(recording: &[u8], frame: &str) -> String {
    let run = usot(&["export", "-", "-o", "-", "--as", "csv", "--frame", frame], recording);
    run.exits(0, "").text().into()
}

/// Each sample's name, and its time and pose. The rows of losses are left out.
pub(crate) fn samples(recording: &[u8], frame: &str) -> Vec<(String, Vec<f64>)> {
    let sample = |row: csv::StringRecord| {
        let numbers = row.iter().take(1).chain(row.iter().skip(5));
        (row[4].to_owned(), numbers.map(|cell| cell.parse().unwrap()).collect())
    };
    let text = csv(recording, frame);
    let rows = csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap);
    rows.filter(|row| !row[5].is_empty()).map(sample).collect()
}

#[track_caller]
pub(crate) fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[track_caller]
fn assert_rows(run: Run, frame: &str, expected: &[&[f64]]) {
    let found = samples(&run.stdout, frame).into_iter().flat_map(|(_, numbers)| numbers);
    assert_near(&Vec::from_iter(found), &expected.concat(), 1e-4);
}

const TUM: &str = "1700000000.0330 1.25 -0.5 1.6 0 0 0.6 0.8\n\
                   1700000000.0830 5429000.125 2 3 0.36 0.48 0 0.8\n";
const ROWS: [&[f64]; 2] = [
    &[0.0, 1.25, -0.5, 1.6, 0.0, 0.0, 0.6, 0.8],
    &[0.05, 5429000.125, 2.0, 3.0, 0.36, 0.48, 0.0, 0.8],
];

#[test]
fn tum_and_euroc_give_back_their_own_numbers_however_they_are_saved() {
    let euroc = "1700000000033000000,1.25,-0.5,1.6,0.8,0,0,0.6\n\
                 1700000000083000000,5429000.125,2,3,0.8,0.36,0.48,0\n";
    let named = |header: &str, rows: &str| format!("{header}\n{rows}");
    let table = named("time,x,y,z,qx,qy,qz,qw", &TUM.replace(' ', ","));
    let quoted = format!("\"{}", table.replace(',', "\",\"").replace('\n', "\"\r\n\""));
    let texts = [
        TUM.into(),
        TUM.replace(' ', "  ").replace('\n', " \r\n"),
        TUM.replace(' ', "\t").replace('\n', "\r").replace('.', ","),
        TUM.replace('\n', " 1 2 3 4 5 6\n"),
        named("# Here x y and z are in metres\n# timestamp tx ty tz qx qy qz qw Pr11 Pr12", TUM),
        named("# format: t x y z qw qx qy qz", &euroc.replace(',', " ")),
        euroc.into(),
        euroc.replace('\n', ",1,2,3,4,5,6,7,8,9\n"),
        named("#time(ns),px,py,pz,qw,qx,qy,qz,vx,vy,vz,bwx", euroc),
        named(
            "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z []",
            euroc,
        ),
    ];
    let tables = [
        named("\u{FEFF}sep=;\nFlight 7;;;\n;;;", &table.replace(',', ";").replace('.', ",")),
        named("#TYPE System.Object", &quoted),
        quoted.replace('.', ","),
        table.replace('-', "\u{2212}"),
        table.replacen('\n', "\n[s],[m],[m],[m],-,-,-,-\n", 1),
    ];
    let utf16 = format!("\u{FEFF}{table}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let read = "metres, right-handed, X forward, Y left, Z up";
    for text in texts {
        println!("{text}");
        assert_rows(unaided(text, &[]).exits(0, read), "ros", &ROWS);
    }
    for table in tables.map(String::into_bytes).into_iter().chain([utf16]) {
        println!("{}", String::from_utf8_lossy(&table));
        assert_rows(import(table, &[]).exits(0, read), "ros", &ROWS);
    }
}

#[test]
fn nanoseconds_are_kept() {
    for row in [
        "1413393212205760999,0,0,0,1,0,0,0\n1413393212255760431,0,0,1,1,0,0,0",
        "1.413393212205760999e+09 0 0 0 0 0 0 1\n1.413393212255760431e+09 0 0 1 0 0 0 1",
    ] {
        let recording = unaided(row, &[]).exits(0, "").stdout;
        let export = usot(&["export", "-", "-o", "-", "--as", "mcap"], &recording).stdout;
        let time = 1_413_393_212_255_760_431u64.to_le_bytes();
        assert!([recording, export].iter().all(|file| file.windows(8).any(|bytes| bytes == time)));
    }
}

#[test]
fn kitti_is_turned_to_z_up_and_takes_a_rate_or_times() {
    // The camera drives 3 m forward, 1 m right and 2 m down, and turns a quarter to its right.
    let kitti = "1 0 0 0 0 1 0 0 0 0 1 0\n0 0 1 1 0 1 0 2 -1 0 0 3\n";
    let half = 0.5f64.sqrt();
    let expected: [&[f64]; 2] =
        [&[0., 0., 0., 0., 0., 0., 0., 1.], &[0.1, 3., -1., -2., 0., 0., -half, half]];
    let folder = Folder::new();
    unaided(kitti, &[]).exits(2, "it has no times; give --rate HZ or --times FILE");
    for flags in
        [["--rate", "10"], ["--times", &folder.save("times", "0.000000e+00\r\n1.000000e-01\r\n")]]
    {
        assert_rows(unaided(kitti, &flags).exits(0, "KITTI"), "ros", &expected);
    }
    unaided(kitti, &["--times", &folder.save("times", "0")])
        .exits(2, "its times end before line 2");
    unaided(kitti, &["--times", &folder.save("times", "0\n1\n2")])
        .exits(2, "fewer rows than times");
    unaided(TUM, &["--rate", "10"]).exits(2, "for files with no times");
}

#[test]
fn every_choice_of_axes_agrees_with_a_matrix_product() {
    // Forward, right and up; and a turn about (2, 3, 6) / 7, by rows.
    let directions =
        [('f', 0, 1.), ('b', 0, -1.), ('r', 1, 1.), ('l', 1, -1.), ('u', 2, 1.), ('d', 2, -1.)];
    let (axis, angle) = ([2.0 / 7.0, 3.0 / 7.0, 6.0 / 7.0], 1f64);
    let turned = |v: [f64; 3]| {
        let dot: f64 = (0..3).map(|i| axis[i] * v[i]).sum();
        let cross =
            |i: usize| axis[(i + 1) % 3] * v[(i + 2) % 3] - axis[(i + 2) % 3] * v[(i + 1) % 3];
        [0, 1, 2].map(|i| {
            v[i] * angle.cos() + cross(i) * angle.sin() + axis[i] * dot * (1.0 - angle.cos())
        })
    };
    let [qx, qy, qz] = axis.map(|part| part * (angle / 2.0).sin());
    let row = format!("0 1 2 3 {qx} {qy} {qz} {}", (angle / 2.0).cos());
    for name in ["flu", "fru", "rub", "rdf", "frd", "ruf", "dbl", "ulb"] {
        let axes: Vec<_> =
            name.chars().map(|c| directions.iter().find(|it| it.0 == c).unwrap()).collect();
        let to_unreal = |v: [f64; 3]| {
            [0, 1, 2].map(|to| {
                (0..3).map(|i| if axes[i].1 == to { axes[i].2 * v[i] } else { 0.0 }).sum()
            })
        };
        let own =
            |unreal: usize| [0, 1, 2].map(|i| if axes[i].1 == unreal { axes[i].2 } else { 0.0 });
        let (forward, right): ([f64; 3], [f64; 3]) =
            (to_unreal(turned(own(0))), to_unreal(turned(own(1))));
        let pitch = forward[2].asin();
        let angles =
            [(-right[2]).atan2(to_unreal(turned(own(2)))[2]), pitch, forward[1].atan2(forward[0])];
        let run = unaided(&row, &["--axes", name, "--units", "cm"]).exits(0, "centimetres");
        assert_rows(
            run,
            "unreal",
            &[&[0.0], &to_unreal([1.0, 2.0, 3.0]), &angles.map(f64::to_degrees)],
        );
    }
}

#[test]
fn a_table_has_names_units_and_angles_and_may_be_grouped_by_actor() {
    let table = "Name,Time (ms),Pos X [mm],Pos Y [mm],Roll (rad),Pitch (rad),Yaw (rad),Note\n\
                 \"Cart, big\",0,10,20,0.1,0.2,0.3,a\n\"Cart, big\",200,30,20,0,0,0,b\n#2,100,0,0,0,0,0,\n";
    let run = unaided(table, &["--axes", "ros"])
        .exits(0, "with z at 0; roll, pitch, yaw in radians; not read: \"Note\"");
    let found = samples(&run.stdout, "unreal");
    assert_eq!(
        Vec::from_iter(found.iter().map(|(name, _)| name)),
        ["Cart, big", "#2", "Cart, big"]
    );
    assert_near(&found[0].1, &[0.0, 1.0, -2.0, 0.0, 5.72958, -11.45916, -17.18873], 1e-4);
    assert_near(&[found[1].1[0], found[2].1[0]], &[0.1, 0.2], 0.0);
}

#[test]
fn our_own_csv_comes_back_in_each_frame() {
    let own = "time_s,world_time_s,index,id,name,x_cm,y_cm,z_cm,roll_deg,pitch_deg,yaw_deg\n\
               0.0,7.0,0,/M.M:L.A,'=Cart,100.0,200.0,300.0,10.0,20.0,30.0\n\
               0.0,7.0,1,/M.M:L.B,'=Cart,-50.0,0.0,0.0,0.0,0.0,179.0\n\
               30.0,7.0,1,/M.M:L.B,'=Cart,-25.0,0.0,0.0,0.0,0.0,-179.0\n";
    let recording = unaided(own, &[]).exits(0, "usot's CSV").stdout;
    assert_eq!(csv(&recording, "unreal"), own);
    assert_eq!(
        usot(&["state", "-", "--json"], &recording).json()["actors"][0]["displayName"],
        "=Cart"
    );
    let expected = samples(&recording, "unreal");
    let expected: Vec<_> = expected.iter().map(|(_, numbers)| &numbers[..]).collect();
    for frame in ["neutral", "ros"] {
        assert_rows(unaided(csv(&recording, frame), &[]).exits(0, ""), "unreal", &expected);
    }
}

#[test]
fn a_file_that_cannot_be_used_says_why_and_leaves_the_output_alone() {
    let folder = Folder::new();
    let (old, new) = (folder.save("old.mcap", "good"), folder.path("new.mcap"));
    let rounded = format!("time,x,y\n{}", "1.41339E+18,1,2\n".repeat(9));
    let crowd: String = (0..=16384).map(|n| format!("0,a{n},1,2\n")).collect();
    let named = |name: &[u8]| [b"t,name,x,y\n0,", name, b",1,2\n"].concat();
    for (file, cause) in [
        (&b""[..], "it is empty"),
        (b"PK\x03\x04\0\0", "no rows of numbers"),
        (b"\x89MCAP0\r\n\x01\0\0", "ROS bags are not read: save one topic as CSV"),
        (b"time,x,y\n", "no rows of numbers"),
        (b"0 1 2\n", "no header names an x and a y"),
        (b"t,x,y,qx,qy,qz\n0,1,2,0,0,0\n", "only a part of a quaternion"),
        (b"t,x,y\n0,,\n1,nan,nan\n2,0,0,0\n", "none of its rows has a sound pose"),
        (b"t,x,y\n3,0,0\n2,0,0\n1,0,0\n", "sort the rows by time"),
        (rounded.as_bytes(), "a spreadsheet has rounded the times"),
        (&named(b"T\xFCr"), "is not UTF-8"),
        (&named(&[b'n'; 1025]), "limit of 1024 bytes"),
        (
            &[&b"t,x,y\n0,1,2\n"[..], &[b'1'; 2 << 20]].concat(),
            "line 3 is longer than the limit of 1 MiB",
        ),
        (format!("t,name,x,y\n{crowd}").as_bytes(), "line 16386 names more actors than the limit"),
    ] {
        let file = folder.save("in.csv", file);
        usot(&["import", &file, "--axes=ros", "--units=m", "-o", &old, "--force"], b"")
            .exits(2, cause);
        usot(&["import", &file, "--axes=ros", "--units=m", "-o", &new], b"").exits(2, cause);
        assert!(fs::read(&old).unwrap() == b"good" && !fs::exists(&new).unwrap());
    }
    import(named(&[b'n'; 1024]), &[]).exits(0, "");
    usot(&["import", &old, "-o", &old, "--force"], b"").exits(2, "is the input too");
}

#[test]
fn a_bad_row_is_named_and_skipped() {
    let row = |time: &str| format!("{time} 1 2 3 0 0 0 1\n");
    for (bad, problem) in [
        ("0.15 nan 2 3 0 0 0 1\n", "\"nan\" in column 2 is not a number"),
        ("0.15 1 2 3 0 0 1\n", "it has 7 cells, and not 8"),
        ("0.15 1 2 3 0 0 0 0\n", "the quaternion's length is 0.000"),
        ("0.15 1e300 2 3 0 0 0 1\n", "\"1e300\" in column 2 is not within"),
        (&row("\x1b[2J"), r#""\u{1b}[2J" in column 1 is not a time"#),
        (&row("-5"), "its time is before that of line 2"),
        (&row("900"), "its time is after that of line 4"),
    ] {
        let file = [&row("0"), &row("0.1"), bad, &row("0.2"), &row("0.3")].concat();
        let run = unaided(file, &[]).exits(1, &format!("line 3: {problem}"));
        let times: Vec<_> =
            samples(&run.stdout, "ros").iter().map(|(_, numbers)| numbers[0]).collect();
        assert_eq!(times, [0.0, 0.1, 0.2, 0.3]);
    }
    import("t,x,y\n0,1,2\n#N/A,1,2\n# a remark\n", &[]).exits(1, "1 bad row skipped");
    let twice = import("t,x,y\n0,1,0\n1,2,0\n1,3,0\n", &[]).exits(0, "1 row gave way");
    assert_eq!(samples(&twice.stdout, "ros")[1].1[..2], [1.0, 3.0]);
}

#[test]
fn files_merge_by_time_and_an_actor_is_absent_in_its_gap() {
    let folder = Folder::new();
    let rows = |tenths: Vec<u32>| -> String {
        tenths
            .iter()
            .map(|tenth| format!("{} {tenth} 0 0 0 0 0 1\n", f64::from(*tenth) / 10.0))
            .collect()
    };
    let steady = folder.save("steady.txt", rows((5..=140).collect()));
    let gappy = folder.save("gappy.txt", rows((0..=10).chain(130..=140).collect()));
    let merged =
        usot(&["import", &steady, &gappy, "-o", "-", "--name", "Cart"], b"").exits(0, "").stdout;
    let found = samples(&merged, "ros");
    assert!(found.len() == 136 + 22 && found.is_sorted_by(|a, b| a.1[0] <= b.1[0]));
    found.iter().for_each(|(_, numbers)| assert_near(&[numbers[0] * 10.0], &[numbers[1]], 1e-9));
    let present = |recording: &[u8], at: &str| {
        let run =
            usot(&["export", "-", "-o", "-", "--as", "csv", "--from", at, "--to", at], recording);
        Vec::from_iter(
            run.text().lines().skip(1).map(|row| row.split(',').nth(4).unwrap().to_owned()),
        )
        .join(" ")
    };
    let cast = ["0.2", "0.7", "1.2", "12.9", "13.5"].map(|at| present(&merged, at));
    assert_eq!(cast, ["gappy", "Cart gappy", "Cart", "Cart", "Cart gappy"]);
    let bridged = usot(&["import", &steady, &gappy, "-o", "-", "--gap", "12"], b"").stdout;
    assert_eq!(present(&bridged, "5"), "steady gappy");

    let alone = usot(&["import", &gappy, "-o", "-"], b"").stdout;
    let plot = usot(&["export", "-", "-o", "-", "--as", "svg"], &alone);
    let trail = plot.text().lines().find(|line| line.contains("<title>gappy")).unwrap();
    assert_eq!(trail.matches('M').count(), 2);
    usot(&["import", &gappy, &gappy, "-o", "-"], b"").exits(2, "give a --name for each file");
}

#[test]
fn a_crowd_that_comes_one_by_one_shares_its_catalogs() {
    let rows = (0..6000).map(|row| format!("{},a{},{row},0\n", f64::from(row) / 1e5, row % 2000));
    let recording =
        import(format!("t,name,x,y\n{}", String::from_iter(rows)), &[]).exits(0, "").stdout;
    assert_eq!(recording.windows(15).filter(|bytes| bytes == b"catalogRevision").count(), 259);
    let state = usot(&["state", "-", "--json"], &recording).exits(0, "").json();
    assert_eq!(state["actors"][1999]["location"][0], 599_900);
}

#[test]
fn a_row_of_units_below_the_header_counts() {
    let run = unaided("t,x,y,yaw\nms,mm,mm,rad\n0,10,20,1\n500,30,20,0\n", &["--axes", "ros"])
        .exits(0, "; yaw in radians\n");
    let rows: [&[f64]; 2] =
        [&[0., 1., -2., 0., 0., 0., -57.29578], &[0.5, 3., -2., 0., 0., 0., 0.]];
    assert_rows(run, "unreal", &rows);
    for file in ["t,x,y\ns,yd,yd\n0,1,2\n", "t,x_m,y_m\ns,cm,cm\n0,1,2\n"] {
        unaided(file, &["--axes", "ros"]).exits(2, "is not one known unit");
        import(file, &[]).exits(0, "metres");
    }
}

#[test]
fn names_that_differ_only_in_case_get_a_warning() {
    let with = |name| import(format!("t,name,x,y\n0,Cart,0,0\n1,{name},1,0\n"), &[]).stderr;
    assert_eq!(
        ["CART", "Cart.", "Ｃａｒｔ", "Card"].map(|it| with(it).contains("warning")),
        [true, true, true, false]
    );
}

#[test]
fn a_quoted_space_is_part_of_a_name_and_an_accent_is_one_however_it_is_stored() {
    let table = "t,name,x,y\r\n0,\"box \",1,0\r\n0,box,2,0\r\n0,T\u{FC}r,3,0\r\n1, box ,4,0\r\n1,Tu\u{308}r,5,0\r\n";
    let recording = import(table, &[]).exits(0, "5 rows of 3 actors").stdout;
    let again = unaided(csv(&recording, "ros"), &[]).exits(0, "5 rows of 3 actors").stdout;
    for recording in [recording, again] {
        let names = Vec::from_iter(samples(&recording, "ros").into_iter().map(|(name, _)| name));
        assert_eq!(names, ["box ", "box", "Tür", "box", "Tür"]);
    }
}

#[test]
fn a_bad_row_has_its_line_however_lines_end() {
    for end in ["\n", "\r\n", "\r"] {
        let table = ["t,x,y", "0,1,2", "1,?,2", "2,1,2", "3,1,!"].join(end);
        import(table, &[]).exits(1, "line 3: \"?\"").exits(1, "line 5: \"!\"");
    }
    import("t,x,y\n\n0,1,2\r\n\r\n\n1,?,2\n", &[]).exits(1, "line 6: \"?\"");
}

#[test]
fn a_time_is_read_to_the_nanosecond_in_every_spelling() {
    for (time, nanos) in [
        ("1.413393212255760431e+09", Some(1_413_393_212_255_760_431u64)),
        ("1700000000.0330", Some(1_700_000_000_033_000_000)),
        (".123456789", Some(123_456_789)),
        ("1234567896E-10", Some(123_456_790)),
        ("2001-09-09 01:46:40.000000001", Some(1_000_000_000_000_000_001)),
        ("2001-09-08T22:16:40-03:30", Some(1_000_000_000_000_000_000)),
        ("09:30:00.25", Some(34_200_250_000_000)),
        ("09:30", None),
        ("1e10", None),
        ("1.2.3", None),
        ("nan", None),
        (".", None),
    ] {
        let run = import(format!("t,x,y\n{time},1,2\n"), &["--time-unit", "s"]);
        match nanos.map(u64::to_le_bytes) {
            Some(nanos) => assert!(run.stdout.windows(8).any(|bytes| bytes == nanos), "{time}"),
            None => drop(run.exits(2, "in column 1 is not a time")),
        }
    }
}

#[test]
fn more_rows_than_memory_holds_come_back_by_time() {
    // Each actor's rows come together, so the batches overlap in time.
    let rows =
        (0..150_000).map(|row| format!("{}e-2,a{},{},0\n", row % 1500, row / 1500, row % 1500));
    let run = import(format!("t,name,x,y\n{}", String::from_iter(rows)), &[]).exits(0, "");
    let found = samples(&run.stdout, "ros");
    assert_eq!(found.len(), 150_000);
    for (row, (name, numbers)) in found.iter().enumerate() {
        assert_eq!((name, numbers[1]), (&format!("a{}", row % 100), (row / 100) as f64));
    }
}
