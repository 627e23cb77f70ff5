//! What `usot export` does with its files. What a viewer finds in them is tested beside the exporter.

use std::fs;

use crate::import::{Folder, import};
use crate::run::usot;

fn recording() -> Vec<u8> {
    import("t,name,x,y\n0,Crane,1,2\n0,Cart,-3,-4\n1,Crane,2,2\n", &[]).exits(0, "").stdout
}

#[test]
fn a_mistyped_actor_gets_the_nearest_names_and_touches_no_file() {
    let folder = Folder::new();
    for ending in ["csv", "svg", "mcap"] {
        let old = folder.save(&format!("old.{ending}"), "good");
        let new = folder.path(&format!("new.{ending}"));
        for (flags, complaint) in [
            (&["--actor", "Crain"][..], "the nearest: \"Crane\""),
            (&["--actor", "Cart", "--actor", "Crain"], "was not written"),
            (&["--from", "9"], "nothing to export"),
        ] {
            for out in [&old, &new] {
                usot(&[&["export", "-", "-o", out, "--force"], flags].concat(), &recording())
                    .exits(1, complaint);
            }
            assert!(fs::read(&old).unwrap() == b"good" && !fs::exists(&new).unwrap());
        }
        usot(&["export", "-", "-o", &old], &recording()).exits(2, "exists; use --force");
        usot(&["export", "-", "-o", &new, "--actor", "Crane"], &recording()).exits(0, "");
        assert!(fs::read(&new).unwrap().windows(5).any(|bytes| bytes == b"Crane"));
    }
}

#[test]
fn an_export_is_named_as_one() {
    let export = usot(&["export", "-", "-o", "-", "--as", "mcap"], &recording()).stdout;
    let run = usot(&["state", "-"], &export).exits(1, "this is an export");
    assert!(!run.stderr.contains("discarded"), "{}", run.stderr);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_named_for_every_kind() {
    for kind in ["csv", "svg", "mcap"] {
        usot(&["export", "-", "-o", "/dev/full", "--as", kind], &recording())
            .exits(2, "No space left");
    }
    usot(&["import", "-", "-o", "/dev/full"], b"0 1 2 3 0 0 0 1").exits(2, "No space left");
}

#[test]
fn the_plot_has_its_origin_and_axes_or_says_where_it_is() {
    let plot = |recording: &[u8]| {
        usot(&["export", "-", "-o", "-", "--as", "svg"], recording).exits(0, "").text().to_owned()
    };
    // 6 m across are 800 pixels, from Y = -2 m at 40 and X = 2 m at 40.
    let near = plot(&recording());
    assert!(near.contains("translate(306.7 306.7)") && near.contains(">origin<"), "{near}");
    assert!(near.contains(">X<") && near.contains(">Y<") && near.matches("\"axis\"").count() == 2);
    let far = plot(&import("t,x,y\n0,500,-70\n1,502,-70\n", &[]).stdout);
    assert!(
        far.contains("the middle is at X 501.0 m, Y 70.0 m") && !far.contains("\"axis\""),
        "{far}"
    );
}
