//! What a file does not say is asked once, with the whole command to run.

use super::{Folder, assert_rows, import, samples, unaided};
use crate::run::{Run, usot};

/// The arguments of the command that a refusal ends with, once the axes are filled in.
fn advised(run: &Run) -> Vec<String> {
    let (_, command) = run.stderr.split_once("and run: usot ").expect(&run.stderr);
    shlex::split(&command.replace("AXES", "ros")).unwrap()
}

#[test]
fn one_question_has_every_guess_and_its_command_works() {
    let turned = [0., 1., 2., 3., 0., 0., 0.6, 0.8];
    let straight = [0., 1., 2., 3., 0., 0., 0., 1.];
    for (file, guesses, row) in [
        ("time,x,y,z\n0,1,2,3\n", "--axes AXES --units m", straight),
        ("time,x,y,z\n0,1000,2000,3000\n", "--axes AXES --units mm", straight),
        ("Time,X (cm),Y (cm),Z (cm)\n09:30:00.000,100,200,300\n", "--axes AXES", straight),
        ("t,x,y,z,yaw\n0,1,2,3,1.287\n", "--axes AXES --units m --angles rad", turned),
        ("t,x,y,z,yaw\n0,1,2,3,73.74\n", "--axes AXES --units m --angles deg", turned),
        ("sec,pos_x,pos_y,pos_z,x,y,z,w\n0,1,2,3,0,0,0.6,0.8\n", "--axes AXES --units m", turned),
        (
            "t,x,y,z,q0,q1,q2,q3\n0,1,2,3,0.8,0,0,0.6\n",
            "--quaternion wxyz --axes AXES --units m",
            turned,
        ),
        ("t;x;y;z\n0;1,000;2;3\n", "--decimal comma --axes AXES --units m", straight),
        ("t,gt_pos_x,est_pos_x,y,z\n0,1,9,2,3\n", "--column x=2 --axes AXES --units m", straight),
        ("t,stamp,x,y,z\n0,9,1,2,3\n", "--column time=1 --axes AXES --units m", straight),
        (
            "0 1 2 3\n",
            "--column time=1 --column x=2 --column y=3 --column z=4 --axes AXES --units m",
            straight,
        ),
        (
            "0,1,2,3,0,0,0.6,0.8\n",
            "z=4 --column quaternion=5 --quaternion xyzw --axes AXES --units m",
            turned,
        ),
        (
            "0 0 0 0.6 0.8 1 2 3\n",
            "quaternion=2 --column x=6 --column y=7 --column z=8 --quaternion xyzw --axes AXES --units m",
            turned,
        ),
        (
            "0 0.28 -0.96 0 1 0.96 0.28 0 2 0 0 1 3\n",
            "--column time=1 --column matrix=2 --axes AXES --units m",
            turned,
        ),
        ("0 0 0 0 1 0 0 0\n", "--quaternion wxyz", [0., 0., 0., 0., 0., 0., 0., 1.]),
    ] {
        let refusal = unaided(file, &[]).exits(2, &format!("{guesses}\n"));
        assert!(refusal.stdout.is_empty());
        let command = advised(&refusal);
        let run = usot(&Vec::from_iter(command.iter().map(String::as_str)), file.as_bytes());
        assert_rows(run.exits(0, ""), "ros", &[&row]);
    }
}

#[test]
fn times_of_no_certain_unit_and_no_times_are_asked_with_the_rest() {
    unaided("time,x,y\n0,1,2\n33,1,2\n66,1,2\n", &[])
        .exits(2, "--axes AXES --time-unit ms --units m\n");
    unaided("frame,x,y\n0,1,2\n", &[]).exits(2, "--units m --rate HZ\n");
    import("frame,x,y\n0,1,2\n", &["--rate", "30"]).exits(0, "30 rows a second");
}

#[test]
fn a_position_near_the_origin_does_not_make_a_leading_quaternion_tum() {
    // Columns 5 to 8 have nearly unit length too.
    let rows = "0.0 0 0 0 1 0.00 0.02 0.05\n0.1 0 0.1 0 0.994987 0.10 0.02 0.05\n";
    unaided(rows, &[]).exits(2, "--column quaternion=2 --column x=6");
}

#[test]
fn the_advice_never_guesses_the_axes() {
    let from_unity = "time,x_m,y_m,z_m\n0,1,2,3\n";
    unaided(from_unity, &[]).exits(2, "unity Y up and Z forward").exits(2, " --axes AXES\n");
    unaided(from_unity, &["--axes", "AXES"]).exits(2, "expected ros, unreal, unity");
    let row = [0., 300., 100., 200., 0., 0., 0.];
    assert_rows(unaided(from_unity, &["--axes", "unity"]), "unreal", &[&row]);
}

#[test]
fn a_column_is_a_heading_or_a_number() {
    let table = "when,who,east,north,alt [cm],ok,x\n0,Cart,100,200,300,1,9\n1,Cart,0,0,0,0,9\n";
    let columns = ["time=when", "name=WHO", "x=east", "y=4", "z=alt [cm]", "valid=ok"];
    let flags = Vec::from_iter(columns.iter().flat_map(|column| ["--column", column]));
    let run = unaided(table, &[&flags[..], &["--axes", "unity"]].concat()).exits(0, "centimetres");
    assert_eq!(samples(&run.stdout, "ros")[0].0, "Cart");
    assert_rows(run, "unreal", &[&[0., 300., 100., 200., 0., 0., 0.]]);
    for (column, cause) in [
        ("x=west", "it has no column \"west\""),
        ("x=4", "it has no column \"4\""),
        ("speed=2", "no such role"),
        ("x", "expected ROLE=COLUMN"),
        ("matrix=3", "too few columns for a matrix from 3 on"),
    ] {
        import("t,x,y\n0,1,2\n", &["--column", column]).exits(2, cause);
    }
}

#[test]
fn the_answer_for_one_file_does_not_overrule_another() {
    let folder = Folder::new();
    let table = folder.save("my table.csv", "t,x,y,z\n0,1000,2000,3000\n");
    let px4 = folder.save("px4.csv", "timestamp,x,y,z,xy_valid,z_valid\n0,1,-2,-3,1,1\n");
    let command = advised(&usot(&["import", &table, &px4, "-o", "-"], b""));
    let run = usot(&Vec::from_iter(command.iter().map(String::as_str)), b"").exits(0, "");
    let row = [0., 1., 2., 3., 0., 0., 0., 1.];
    assert_rows(run, "ros", &[&row, &row]);
}
