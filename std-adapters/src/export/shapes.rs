//! What a viewer draws for an actor.

use foxglove::messages::packed_element_field::NumericType;
use foxglove::messages::{
    Color, CubePrimitive, FrameTransform, PackedElementField, PointCloud, Pose, Quaternion,
    SceneEntity, TextPrimitive, Timestamp, Vector3,
};

use super::frame::{ros, ros_rotation};
use super::palette::COLOURS;
use crate::editor::Actor;
use crate::info::members::Identity;
use crate::space::{Quat, UnrealFrame, Vec3};

const WORLD: &str = "world";
/// The side of the box of an actor that has no bounds, in metres.
const PLAIN_SIZE: f32 = 0.3;

/// An actor's pose in the neutral frame.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Placement {
    pub(super) position: [f64; 3],
    pub(super) rotation: [f32; 4],
}

/// No frame may be its own parent, so `world` becomes `world_`, and that `world__`. To ROS a slash
/// at the start is no part of a name.
fn frame_of(who: &Identity) -> String {
    let is_like_world = who.key.trim_start_matches('/').trim_end_matches('_') == WORLD;
    format!("{}{}", who.key, if is_like_world { "_" } else { "" })
}

fn vector(neutral: [f64; 3]) -> Option<Vector3> {
    let [x, y, z] = ros(neutral);
    Some(Vector3 { x, y, z })
}

fn narrow(vector: Vec3) -> [f64; 3] {
    <[f32; 3]>::from(vector).map(f64::from)
}

fn quaternion(neutral: [f32; 4]) -> Option<Quaternion> {
    let [x, y, z, w] = ros_rotation(neutral).map(f64::from);
    Some(Quaternion { x, y, z, w })
}

/// Red, green, blue and alpha.
fn colour(member: usize) -> [u8; 4] {
    (COLOURS[member % COLOURS.len()] << 8 | 0xFF).to_be_bytes()
}

pub(super) fn transform(who: &Identity, at: &Placement, timestamp: Timestamp) -> FrameTransform {
    FrameTransform {
        timestamp: Some(timestamp),
        parent_frame_id: WORLD.into(),
        child_frame_id: frame_of(who),
        translation: vector(at.position),
        rotation: quaternion(at.rotation),
    }
}

/// A point for each member, at its position.
pub(super) fn positions(
    points: impl Iterator<Item = (usize, [f64; 3])>,
    timestamp: Timestamp,
) -> PointCloud {
    cloud(WORLD, points.map(|(member, position)| (position, colour(member))), timestamp)
}

/// The edges of an actor's box and a white line ahead of it, as dots in its own frame. Rerun draws
/// no boxes from MCAP.
pub(super) fn outline(who: &Identity, member: usize, timestamp: Timestamp) -> PointCloud {
    const DOTS: u8 = 16;
    let Hull { centre, size, upright } = Hull::of(who);
    let along = || (0..=DOTS).map(|dot| f32::from(dot) / f32::from(DOTS));
    let corners = [[-0.5, -0.5], [-0.5, 0.5], [0.5, -0.5], [0.5, 0.5]];
    let edges = (0..3).flat_map(|axis| corners.map(|corner| (axis, corner)));
    let edges = edges.flat_map(|(axis, [a, b])| {
        along().map(move |share| {
            let mut unit = [share - 0.5, a, b];
            unit.rotate_right(axis);
            let [x, y, z] = unit;
            (
                narrow(upright * (centre + Vec3::new(x * size.x, y * size.y, z * size.z))),
                colour(member),
            )
        })
    });
    let ahead = UnrealFrame::direction([size.x.max(size.z), 0.0, 0.0]);
    let nose = along().map(|share| (narrow(upright * centre + ahead * share), [0xFF; 4]));
    cloud(&frame_of(who), edges.chain(nose), timestamp)
}

/// What takes an outline away.
pub(super) fn no_outline(who: &Identity, timestamp: Timestamp) -> PointCloud {
    cloud(&frame_of(who), std::iter::empty(), timestamp)
}

fn cloud(
    frame: &str,
    points: impl Iterator<Item = ([f64; 3], [u8; 4])>,
    timestamp: Timestamp,
) -> PointCloud {
    let field = |(name, offset, r#type): (&str, u32, NumericType)| PackedElementField {
        name: name.into(),
        offset,
        r#type: r#type as i32,
    };
    let position =
        [("x", 0), ("y", 8), ("z", 16)].map(|(name, at)| (name, at, NumericType::Float64));
    let tint = [("red", 24), ("green", 25), ("blue", 26), ("alpha", 27)];
    let tint = tint.map(|(name, at)| (name, at, NumericType::Uint8));
    let mut data = Vec::new();
    for (position, colour) in points {
        data.extend(ros(position).map(f64::to_le_bytes).as_flattened());
        data.extend(colour);
    }
    PointCloud {
        timestamp: Some(timestamp),
        frame_id: frame.into(),
        pose: Some(Pose {
            position: vector([0.0; 3]),
            orientation: quaternion(Quat::IDENTITY.into()),
        }),
        point_stride: 28,
        fields: position.into_iter().chain(tint).map(field).collect(),
        data: data.into(),
    }
}

/// A catalog's box lies along the world's axes as the actor stood then, so it is turned back by that
/// rotation to sit in the actor's own frame.
struct Hull {
    centre: Vec3,
    size: Vec3,
    upright: Quat,
}

impl Hull {
    fn of(who: &Identity) -> Self {
        let Some(Actor { pose, bounds, .. }) =
            who.actor.as_ref().filter(|it| it.bounds.extent != [0.0; 3])
        else {
            return Self {
                centre: Vec3::ZERO,
                size: Vec3::ONE * PLAIN_SIZE,
                upright: Quat::IDENTITY,
            };
        };
        let centre = UnrealFrame { origin: pose.location }.position(bounds.center);
        Self {
            centre: centre.map(|metres| metres as f32).into(),
            size: UnrealFrame::scale(bounds.extent.map(|cm| (cm.abs() / 50.0) as f32)),
            upright: UnrealFrame::rotation(pose.rotation).unwrap_or_default().inverse(),
        }
    }
}

/// A labelled box.
pub(super) fn entity(who: &Identity, member: usize, timestamp: Timestamp) -> SceneEntity {
    let Hull { centre, size, upright } = Hull::of(who);
    let [r, g, b, _] = colour(member).map(|part| f64::from(part) / 255.0);
    let at = |point: Vec3| {
        Some(Pose {
            position: vector(narrow(upright * point)),
            orientation: quaternion(upright.into()),
        })
    };
    let size_in_viewer =
        vector(narrow(size)).map(|Vector3 { x, y, z }| Vector3 { x: x.abs(), y: y.abs(), z });
    SceneEntity {
        timestamp: Some(timestamp),
        frame_id: frame_of(who),
        id: who.key.clone(),
        frame_locked: true,
        cubes: vec![CubePrimitive {
            pose: at(centre),
            size: size_in_viewer,
            color: Some(Color { r, g, b, a: 0.7 }),
        }],
        texts: vec![TextPrimitive {
            pose: at(centre + Vec3::UP * (size.y / 2.0 + 0.2)),
            billboard: true,
            font_size: 12.0,
            scale_invariant: true,
            color: Some(Color { r: 1.0, g: 1.0, b: 1.0, a: 1.0 }),
            text: who.label().into(),
        }],
        ..SceneEntity::default()
    }
}
