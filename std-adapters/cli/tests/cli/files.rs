//! No command harms a file, leaves half of one, or says that all is well when it was cut short.

use std::fs;
#[cfg(unix)]
use std::io::Write;

use crate::import::Folder;
use crate::run::usot;
#[cfg(unix)]
use crate::run::{Background, command, eventually};
use crate::stream::moves;

fn stream(packets: u64) -> Vec<u8> {
    (1..=packets).flat_map(|sequence| moves(sequence, &[0])).collect()
}

fn listing(folder: &Folder) -> Vec<String> {
    let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string();
    let mut names = Vec::from_iter(fs::read_dir(folder.path("")).unwrap().flat_map(name));
    names.sort();
    names
}

#[test]
fn a_source_that_gives_nothing_replaces_no_file() {
    let folder = Folder::new();
    let (empty, old, new) =
        (folder.save("empty", ""), folder.save("old", "good"), folder.path("new"));
    for command in [
        &["record"][..],
        &["record", "--to=1"],
        &["relay"],
        &["replay"],
        &["pack"],
        &["unpack"],
        &["encode"],
        &["export", "--as=mcap"],
        &["feed"],
    ] {
        for (source, out) in [("-", &old), (&empty, &old), ("-", &new)] {
            usot(&[command, &[source, "-o", out, "--force"]].concat(), b"").exits(1, "");
        }
    }
    usot(&["record", "udp-listen://:0", "--seconds=0.05", "-o", &old, "--force"], b"")
        .exits(1, "nothing was written to");
    assert_eq!(fs::read(&old).unwrap(), b"good");
    assert_eq!(listing(&folder), ["empty", "old"]);
}

#[test]
fn one_file_is_never_two_outputs() {
    let folder = Folder::new();
    let source = folder.save("source", stream(3));
    fs::create_dir(folder.path("inner")).unwrap();
    fs::hard_link(folder.save("old", "good"), folder.path("twin")).unwrap();
    let mut pairs = vec![["run", "./run"], ["run", "inner/../run"], ["old", "twin"]];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("run", folder.path("link")).unwrap();
        pairs.push(["link", "run"]);
    }
    for [one, other] in pairs.into_iter().map(|pair| pair.map(|name| folder.path(name))) {
        usot(&["relay", &source, "-o", &one, "--record", &other, "--force"], b"")
            .exits(2, "two outputs are the same file");
    }
    assert!(
        fs::read(folder.path("old")).unwrap() == b"good"
            && !fs::exists(folder.path("run")).unwrap()
    );
}

#[test]
#[cfg(unix)]
fn standard_output_counts_as_the_file_that_it_is() {
    let folder = Folder::new();
    let (source, run) = (folder.save("source", stream(3)), folder.save("run", ""));
    for (file, flags) in [(&source, &[][..]), (&run, &["--record", &run, "--force"])] {
        let mut relay = command(&[&["relay", &source, "-o", "-"], flags].concat());
        relay.stdout(fs::File::options().append(true).open(file).unwrap());
        Background::of(&mut relay).wait().exits(2, "");
    }
    assert!(fs::read(&source).unwrap() == stream(3) && fs::read(&run).unwrap().is_empty());
}

#[test]
#[cfg(unix)]
fn a_file_that_is_replaced_keeps_its_links_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let (old, link) = (folder.save("old", "good"), folder.path("link"));
    fs::set_permissions(&old, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("old", &link).unwrap();
    usot(&["unpack", "-", "-o", &link, "--force"], &stream(3)).exits(0, "");
    assert_eq!(fs::read(&old).unwrap(), stream(3));
    assert_eq!(fs::metadata(&old).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(listing(&folder), ["link", "old"]);
}

#[test]
#[cfg(unix)]
fn a_conversion_that_a_signal_ends_leaves_all_as_it_was() {
    let lines = usot(&["dump", "-", "--json"], &stream(2000)).stdout;
    for (job, input) in [
        (&["import"][..], "0 1 2 3 0 0 0 1\n".repeat(9).into_bytes()),
        (&["export", "--as=csv"], stream(5000)),
        (&["pack"], stream(5000)),
        (&["encode"], lines),
    ] {
        let folder = Folder::new();
        let old = folder.save("old", "good");
        let mut job = command(&[job, &["-", "-o", &old, "--force"]].concat());
        let mut job = Background::of(job.stdin(std::process::Stdio::piped()));
        let mut pipe = job.child.stdin.take().unwrap();
        pipe.write_all(&input).unwrap();
        eventually(|| listing(&folder).len() == 2);
        job.signal("TERM");
        job.wait().exits(130, "");
        assert!(fs::read(&old).unwrap() == b"good" && listing(&folder) == ["old"]);
    }
}

#[test]
#[cfg(unix)]
fn a_job_on_a_file_that_a_signal_ends_says_so() {
    let folder = Folder::new();
    let rows = "time_s,x,y\n0,1,2\n3600,1,2\n";
    let hour = folder.save("hour", crate::import::import(rows, &[]).stdout);
    let replay = Background::start(&["replay", &hour, "-o", &folder.path("new")]);
    eventually(|| listing(&folder).len() == 2);
    replay.signal("TERM");
    replay.wait().exits(130, "interrupted before the end");
    assert_eq!(listing(&folder), ["hour"]);

    // Nobody reads its output, so it cannot have ended.
    let long = folder.save("long", stream(30_000));
    let mut record = Background::start(&["record", &long, "-o", "-"]);
    std::io::Read::read_exact(record.child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    record.signal("TERM");
    record.says("interrupted before the end");
    assert_eq!(record.wait().status, 130);
}

#[test]
#[cfg(unix)]
fn what_a_pipe_has_brought_is_kept_when_a_signal_ends_its_recording() {
    let (folder, packet) = (Folder::new(), moves(1, &[0]));
    let mut record = command(&["record", "-", "-o", &folder.path("new")]);
    let mut record = Background::of(record.stdin(std::process::Stdio::piped()));
    let mut pipe = record.child.stdin.take().unwrap();
    pipe.write_all(&packet).unwrap();
    eventually(|| fs::read(folder.path("new")).is_ok_and(|file| file.ends_with(&packet)));
    record.signal("TERM");
    record.wait().exits(130, "recorded 1 packets");
    usot(&["state", &folder.path("new")], b"").exits(0, "");
}

#[test]
#[cfg(unix)]
fn a_limit_on_file_size_ends_that_output_alone() {
    let folder = Folder::new();
    let (source, recording) = (folder.save("source", stream(3000)), folder.path("new"));
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        "ulimit -f 16 && cat \"$0\" | \"$@\"",
        &source,
        env!("CARGO_BIN_EXE_usot"),
    ]);
    let run = limited.args(["relay", "-", "-o", "-", "--record", &recording]).output().unwrap();
    let complaint = String::from_utf8(run.stderr).unwrap();
    assert!(run.status.code() == Some(2) && complaint.contains("File too large"), "{complaint}");
    assert_eq!(usot(&["state", "-", "--json"], &run.stdout).json()["packets"], 3000);
    let kept = usot(&["state", &recording, "--json"], b"").exits(1, "cut short").json();
    assert!(kept["packets"].as_u64() > Some(40), "{kept}");
}
