//! The layouts of other tools, and of our own export, as data.

use super::axes::Axes;
use super::column::Role::{self, *};
use super::options::LengthUnit;
use super::options::TimeUnit::{self, Microseconds, Milliseconds, Seconds};

pub(super) struct Known {
    pub(super) name: &'static str,
    /// A file with all of these [headings](super::header::Header::find) has this layout.
    pub(super) evidence: &'static str,
    pub(super) axes: Option<Axes>,
    pub(super) length_unit: Option<LengthUnit>,
    pub(super) time_unit: Option<TimeUnit>,
    /// Headings that mean something here. Of two that a file has for one role, the later counts.
    /// A yaw among them is in radians.
    pub(super) columns: &'static [(Role, &'static str)],
}

/// Any other file, of which nothing is assumed.
pub(super) const TABLE: Known = Known {
    name: "a table",
    evidence: "",
    axes: None,
    length_unit: None,
    time_unit: None,
    columns: &[],
};
pub(super) const MOTIVE: Known = Known { name: "Motive", axes: Some(Axes::NEUTRAL), ..TABLE };
pub(super) const OURS: &str = "usot's CSV, in which an actor rests until its next row";

const OWN: Known =
    Known { name: OURS, columns: &[(Index, "index"), (WorldTime, "worldtimes")], ..TABLE };
const METRIC: Known = Known { length_unit: Some(LengthUnit::Metres), ..TABLE };
const ROS: Known = Known { name: "a ROS message", axes: Some(Axes::ROS), ..METRIC };
const NED: Known = Known { axes: Some(Axes::NED), ..METRIC };
const AIRSIM: Known = Known { name: "AirSim", time_unit: Some(Milliseconds), ..NED };
const ROS_STAMP: &[(Role, &str)] =
    &[(Time, "*secs"), (Time, "*sec"), (Nanoseconds, "*nsecs"), (Nanoseconds, "*nanosec")];

/// The layouts that a header shows. A ROS message's stamp is when its pose was true, and any other
/// time in its row is when a bag got it.
pub(super) const BY_HEADINGS: &[Known] = &[
    Known { evidence: "times worldtimes id name xcm rolldeg", axes: Some(Axes::UNREAL), ..OWN },
    Known { evidence: "times worldtimes id name xm qw", axes: Some(Axes::NEUTRAL), ..OWN },
    Known { evidence: "times worldtimes childframeid name xm qw", axes: Some(Axes::ROS), ..OWN },
    Known { name: "EuRoC", evidence: "prsrx prsry prsrz", ..ROS },
    Known { evidence: "vehiclename timestamp posx qw", ..AIRSIM },
    Known { evidence: "timestamp posx qw imagefile", ..AIRSIM },
    Known {
        name: "PX4",
        evidence: "timestamp xyvalid zvalid",
        time_unit: Some(Microseconds),
        columns: &[
            (Time, "timestamp"),
            (Time, "timestampsample"),
            (Yaw, "heading"),
            (Valid, "xyvalid"),
            (Valid, "zvalid"),
        ],
        ..NED
    },
    Known {
        evidence: "time *header_seq *header_stamp",
        time_unit: Some(TimeUnit::Nanoseconds),
        columns: &[(Time, "*header_stamp")],
        ..ROS
    },
    Known { evidence: "*secs *nsecs", columns: ROS_STAMP, ..ROS },
    Known { evidence: "*sec *nanosec", columns: ROS_STAMP, ..ROS },
];

/// A layout that needs no header: the roles of its first columns, how many cells its rows may
/// have, and what may separate them. Its times must show the unit that it has.
pub(super) type Ordered = (Known, &'static [Role], &'static [usize], &'static [u8]);

const TUM: Known = Known { name: "TUM", time_unit: Some(Seconds), ..ROS };
const EUROC: Known = Known { name: "EuRoC", time_unit: Some(TimeUnit::Nanoseconds), ..ROS };

pub(super) const BY_ORDER: &[Ordered] = &[
    (TUM, &[Time, X, Y, Z, Qx, Qy, Qz, Qw], &[8, 14], b" \t"),
    (EUROC, &[Time, X, Y, Z, Qw, Qx, Qy, Qz], &[8, 17], b",;|"),
    (Known { name: "KITTI", axes: Some(Axes::KITTI), ..METRIC }, &[Matrix], &[12], b" \t,;|"),
];

/// What other rows with no header often are. A file is never taken for one of these unasked.
pub(super) const GUESSES: &[&[(Role, usize)]] = &[
    &[(Time, 0), (Matrix, 1)],
    &[(Matrix, 0)],
    &[(Time, 0), (X, 1), (Y, 2), (Z, 3), (Quaternion, 4)],
    &[(Time, 0), (Quaternion, 1), (X, 5), (Y, 6), (Z, 7)],
    &[(Time, 0), (Name, 1), (X, 2), (Y, 3), (Z, 4), (Quaternion, 5)],
    &[(Time, 0), (Nanoseconds, 1), (X, 3), (Y, 4), (Z, 5), (Quaternion, 6)],
    &[(Time, 0), (X, 1), (Y, 2), (Z, 3)],
];

const BAG: &str = "it is a ROS bag or a recording. ROS bags are not read: save one topic as CSV, \
                   as `rostopic echo -p` or `ros2 topic echo --csv` does, and import that";
const QUALISYS: &str = "it is Qualisys's TSV, whose markers side by side are not read; import one \
                        at a time, with a --column for each of x, y and z";
const VICON: &str = "it is Vicon's CSV, which does not say what its rotations RX, RY and RZ mean; \
                     for the positions alone, give a --column for each of x, y and z";

/// Files that are not read unless the user names their columns, by their first bytes.
pub(super) const REFUSED: &[(&[u8], &str)] =
    &[(b"\x89MCAP", BAG), (b"#ROSBAG", BAG), (b"NO_OF_FRAMES", QUALISYS), (b"Objects", VICON)];
