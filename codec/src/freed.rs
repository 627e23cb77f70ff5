//! FreeD, the camera-tracking message that Unreal's Live Link and studio software take.
//!
//! | Offset | Bytes | Field, big-endian |
//! | ---: | ---: | --- |
//! | 0 | 1 | 0xD1 |
//! | 1 | 1 | The camera |
//! | 2, 5, 8 | 3 | Pan, tilt and roll, in 1/32,768°: Unreal's yaw, pitch and roll |
//! | 11, 14, 17 | 3 | Right, ahead and up, in 1/64 mm: Unreal's Y, X and Z |
//! | 20 | 8 | Zoom, focus and two spare bytes, all 0 |
//! | 28 | 1 | What makes the sum of all bytes 0x40 |
//!
//! A message has no time and cannot express a doubt, so send one only for a pose that is fresh.
//!
//! ```
//! use usot_codec::{freed, stream::Pose};
//!
//! let one_metre_up = Pose { location: [0.0, 0.0, 100.0], rotation: [0.0; 3] };
//! assert_eq!(freed::encode(1, &one_metre_up)?[17..20], [0x00, 0xFA, 0x00]);
//! # Ok::<(), freed::OutOfReach>(())
//! ```

use crate::stream::Pose;

/// The bytes in a message.
pub const MESSAGE_LEN: usize = 29;

const KIND: u8 = 0xD1;
const SUM: u8 = 0x40;
const STEPS_IN_A_DEGREE: f32 = 32_768.0;
const STEPS_IN_A_CENTIMETRE: f64 = 640.0;
const MOST_STEPS: f64 = 0x7F_FFFF as f64;

/// A message has no room for the pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[error("the pose is not finite, or is beyond the 131 m that FreeD reaches on each axis")]
#[non_exhaustive]
pub struct OutOfReach;

/// The message that puts `camera` at `pose`.
pub fn encode(camera: u8, pose: &Pose) -> Result<[u8; MESSAGE_LEN], OutOfReach> {
    let ([x, y, z], [roll, pitch, yaw]) = (pose.location, pose.rotation);
    let angles = [yaw, pitch, roll].map(|it| libm::remainderf(it, 360.0) * STEPS_IN_A_DEGREE);
    let lengths = [y, x, z].map(|it| it * STEPS_IN_A_CENTIMETRE);

    let mut message = [0; MESSAGE_LEN];
    let [first, second, fields @ .., _] = &mut message;
    (*first, *second) = (KIND, camera);
    let numbers = angles.map(f64::from).into_iter().chain(lengths);
    for (field, steps) in fields.as_chunks_mut().0.iter_mut().zip(numbers) {
        if !(-MOST_STEPS..=MOST_STEPS).contains(&steps) {
            return Err(OutOfReach);
        }
        let [_, bytes @ ..] = ((steps + 0.5f64.copysign(steps)) as i32).to_be_bytes();
        *field = bytes;
    }
    message[MESSAGE_LEN - 1] = message.iter().fold(SUM, |rest, &byte| rest.wrapping_sub(byte));
    Ok(message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_field_has_its_place_its_unit_and_its_sign() {
        let pose = Pose { location: [0.1, -0.2, 100.0], rotation: [1.0, -2.0, 90.0] };
        let expected = [
            0xD1, 7, 0x2D, 0, 0, 0xFF, 0, 0, 0, 0x80, 0, 0xFF, 0xFF, 0x80, 0, 0, 0x40, 0, 0xFA, 0,
            0, 0, 0, 0, 0, 0, 0, 0, 0x04,
        ];
        assert_eq!(encode(7, &pose), Ok(expected));
    }

    #[test]
    fn an_angle_of_many_turns_wraps() {
        let turned = |rotation| encode(1, &Pose { location: [0.0; 3], rotation }).unwrap();
        assert_eq!(turned([270.0, -725.0, 3610.0]), turned([-90.0, -5.0, 10.0]));
    }

    #[test]
    fn a_pose_that_does_not_fit_is_refused_and_never_wrapped() {
        let at = |y| encode(1, &Pose { location: [0.0, y, 0.0], rotation: [0.0; 3] });
        assert!(at(13_107.19).is_ok() && at(-13_107.19).is_ok());
        for y in [13_107.2, -13_107.21, f64::INFINITY, f64::NAN] {
            assert_eq!(at(y), Err(OutOfReach));
        }
        assert!(encode(1, &Pose { location: [0.0; 3], rotation: [f32::NAN; 3] }).is_err());
    }
}
