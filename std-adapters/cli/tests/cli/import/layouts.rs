//! The logs of other tools, which need no flag.

use super::{assert_rows, import, samples, unaided};

const MOTIVE: &str = "\
Format Version,1.25,Take Name,walk,Rotation Type,Quaternion,Length Units,Centimeters,Coordinate Space,Global

,Type,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Marker,Marker,Marker,Rigid Body,Rigid Body,Rigid Body
,Name,Hat,Hat,Hat,Hat,Hat,Hat,Hat,Hat,Hat:1,Hat:1,Hat:1,Wand 2,Wand 2,Wand 2
,ID,7,7,7,7,7,7,7,7,8,8,8,9,9,9
,,Rotation,Rotation,Rotation,Rotation,Position,Position,Position,Mean Marker Error,Position,Position,Position,Position,Position,Position
Frame,Time (Seconds),X,Y,Z,W,X,Y,Z,,X,Y,Z,X,Y,Z
0,0.00,0,0.6,0,0.8,10,170,-30,0.01,1,2,3,50,60,70
1,0.01,,,,,,,,,1,2,3,51,60,70
";

#[test]
fn motive_has_bodies_side_by_side_and_states_its_unit() {
    let run = unaided(MOTIVE, &[]).exits(0, "Motive: seconds; centimetres");
    let names = Vec::from_iter(samples(&run.stdout, "ros").into_iter().map(|(name, _)| name));
    assert_eq!(names, ["Hat", "Wand 2", "Wand 2"]);
    let rows: [&[f64]; 3] = [
        &[0.0, 0.1, 1.7, -0.3, 0.0, 0.6, 0.0, 0.8],
        &[0.0, 0.5, 0.6, 0.7, 0.0, 0.0, 0.0, 1.0],
        &[0.01, 0.51, 0.6, 0.7, 0.0, 0.0, 0.0, 1.0],
    ];
    assert_rows(run, "neutral", &rows);
    unaided(MOTIVE.replace("Global", "Local"), &[]).exits(2, "export it from Motive as global");
    unaided(MOTIVE.replace("Quaternion", "XYZ"), &[]).exits(2, "Rotation Type is xyz");
    unaided(MOTIVE.replace("Rigid Body", "Plate"), &[]).exits(0, "2 rows of 1 actor");
}

#[test]
fn airsim_has_z_down_and_a_row_for_each_vehicle() {
    let log = "VehicleName\tTimeStamp\tPOS_X\tPOS_Y\tPOS_Z\tQ_W\tQ_X\tQ_Y\tQ_Z\tImageFile\n\
               One\t1650000000000\t1\t2\t-3\t0.8\t0\t0\t0.6\ta.png\n\
               Two\t1650000000020\t4\t5\t-6\t1\t0\t0\t0\tb.png\n";
    let rows: [&[f64]; 2] =
        [&[0., 100., 200., 300., 0., 0., 73.7398], &[0.02, 400., 500., 600., 0., 0., 0.]];
    assert_rows(unaided(log, &[]).exits(0, "2 actors"), "unreal", &rows);
    let older = log.replace("VehicleName\t", "").replace("One\t", "").replace("Two\t", "");
    assert_rows(unaided(older, &[]).exits(0, "AirSim"), "unreal", &rows);
    let in_seconds = log.replace("1650000000", "1650000000.");
    unaided(in_seconds, &[]).exits(2, "--time-unit s");
}

#[test]
fn px4_has_flags_a_heading_and_a_time_of_sampling() {
    let log = "timestamp,timestamp_sample,ref_timestamp,x,y,z,delta_heading,heading,xy_valid,z_valid,v_xy_valid\n\
               9000,5000,7,0,0,0,0,0,1,0,1\n\
               250000,105000,7,2,3,-4,0,0.5,1,1,0\n";
    let run = unaided(log, &[]).exits(0, "PX4: microseconds");
    assert_rows(run, "unreal", &[&[0.1, 200., 300., 400., 0., 0., 28.6479]]);
}

#[test]
fn a_ros_message_is_timed_by_its_stamp() {
    for log in [
        "%time,field.header.seq,field.header.stamp,field.pose.position.x,field.pose.position.y,field.pose.position.z\n\
         70000,0,5900000000,1,2,3\n70001,1,6100000000,4,5,6\n",
        "time,.header.stamp.secs,.header.stamp.nsecs,.point.x,.pose.position.x,.pose.position.y,.pose.position.z\n\
         2020/05/06/07:08:09,5,900000000,0,1,2,3\n2020/05/06/07:08:10,6,100000000,0,4,5,6\n",
        "rosbagTimestamp,stamp,secs,nsecs,position,x,y,z,orientation,x,y,z,w,linear,x,y,z\n\
         7,,5,900000000,,1,2,3,,0,0,0,1,,9,9,9\n8,,6,100000000,,4,5,6,,0,0,0,1,,9,9,9\n",
        "header.stamp.sec,header.stamp.nanosec,position.x,position.y,position.z\n\
         5,900000000,1,2,3\n6,100000000,4,5,6\n",
    ] {
        let rows: [&[f64]; 2] =
            [&[0., 1., 2., 3., 0., 0., 0., 1.], &[0.2, 4., 5., 6., 0., 0., 0., 1.]];
        assert_rows(unaided(log, &[]).exits(0, "a ROS message"), "ros", &rows);
    }
}

#[test]
fn qualisys_and_vicon_are_named_and_read_only_by_column() {
    let qualisys = "NO_OF_FRAMES\t1\nMARKER_NAMES\tHip\tKnee\n\
                    Frame\tTime\tHip X\tHip Y\tHip Z\tKnee X\tKnee Y\tKnee Z\n1\t0.0\t1\t2\t3\t4\t5\t6\n";
    unaided(qualisys, &[]).exits(2, "Qualisys");
    let knee = ["--column=x=Knee X", "--column=y=knee y", "--column=z=8"];
    assert_rows(import(qualisys, &knee), "ros", &[&[0., 4., 5., 6., 0., 0., 0., 1.]]);

    let vicon = "Objects\n50\n,,Global Angle a:a\nFrame,Sub Frame,RX,RY,RZ,TX,TY,TZ\n\
                 ,,rad,rad,rad,mm,mm,mm\n1,0,0.1,0.2,0.3,400,500,600\n";
    import(vicon, &["--rate=50"]).exits(2, "rotations RX, RY and RZ");
    let flags = ["--column=x=TX", "--column=y=TY", "--column=z=TZ", "--rate=50", "--axes=ros"];
    assert_rows(unaided(vicon, &flags), "ros", &[&[0., 0.4, 0.5, 0.6, 0., 0., 0., 1.]]);
}

#[test]
fn a_body_can_have_a_cameras_axes() {
    // An upright camera that looks along the world's X, and then along its Y, which is to the left.
    let tum = "0.0 1 2 3 -0.5 0.5 -0.5 0.5\n0.1 1 2 3 -0.70710678 0 0 0.70710678\n";
    unaided(tum, &[]).exits(0, "give --body-axes camera");
    let run = unaided(tum, &["--body-axes", "camera"]);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    let rows: [&[f64]; 2] =
        [&[0., 100., -200., 300., 0., 0., 0.], &[0.1, 100., -200., 300., 0., 0., -90.]];
    assert_rows(run, "unreal", &rows);
    unaided(tum, &["--body-axes", "unreal"]).exits(2, "handedness");
}
