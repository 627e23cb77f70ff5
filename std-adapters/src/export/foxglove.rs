//! MCAP for viewers: a frame for each actor, and a labelled box that is locked to it.

use std::io::{self, Write};
use std::time::SystemTime;

use crate::space::{Quat, UnrealFrame, Vec3};
use crate::stream::MAX_ACTORS;
use mcap::records::MessageHeader;
use mcap::write::NoSeek;
use prost::Message;

use super::protobuf::*;
use super::sample::{Moment, Sample};

const WORLD: &str = "world";
/// The side of the box of an actor that has no bounds, in metres.
const PLAIN_SIZE: f32 = 0.3;

/// Viewers are right-handed with Z up, so Unreal's X stays forward and its Y is mirrored.
fn vector([x, y, z]: [f64; 3]) -> Option<Vector3> {
    Some(Vector3 { x: -z, y: -x, z: y })
}

fn narrow(vector: Vec3) -> [f64; 3] {
    <[f32; 3]>::from(vector).map(f64::from)
}

fn quaternion(rotation: Quat) -> Option<Quaternion> {
    let [x, y, z, w] = <[f32; 4]>::from(rotation).map(f64::from);
    vector([x, y, z]).map(|Vector3 { x, y, z }| Quaternion { x, y, z, w })
}

/// A catalog's box lies along the world's axes as the actor stood then, so it is turned back by that
/// rotation to sit in the actor's own frame.
fn entity(sample: &Sample<'_>, timestamp: &Timestamp) -> SceneEntity {
    let (centre, size, upright) =
        sample.actor.map_or((Vec3::ZERO, Vec3::ONE * PLAIN_SIZE, Quat::IDENTITY), |actor| {
            let centre = UnrealFrame { origin: actor.pose.location }
                .position(actor.bounds.center)
                .map(|metres| metres as f32);
            let size = UnrealFrame::scale(actor.bounds.extent.map(|cm| (cm.abs() / 50.0) as f32));
            (
                centre.into(),
                size,
                UnrealFrame::rotation(actor.pose.rotation).unwrap_or_default().inverse(),
            )
        });
    let at = |point: Vec3| {
        Some(Pose { position: vector(narrow(upright * point)), orientation: quaternion(upright) })
    };
    let size_in_viewer =
        vector(narrow(size)).map(|Vector3 { x, y, z }| Vector3 { x: x.abs(), y: y.abs(), z });
    SceneEntity {
        timestamp: Some(timestamp.clone()),
        frame_id: sample.key().into(),
        id: sample.key().into(),
        frame_locked: true,
        cubes: vec![CubePrimitive {
            pose: at(centre),
            size: size_in_viewer,
            color: Some(Color { r: 0.2, g: 0.55, b: 0.9, a: 0.7 }),
        }],
        texts: vec![TextPrimitive {
            pose: at(centre + Vec3::UP * (size.y / 2.0 + 0.2)),
            billboard: true,
            font_size: 12.0,
            scale_invariant: true,
            color: Some(Color { r: 1.0, g: 1.0, b: 1.0, a: 1.0 }),
            text: sample.label().into(),
        }],
    }
}

pub(super) struct Foxglove<W: Write> {
    mcap: mcap::Writer<NoSeek<W>>,
    transforms: u16,
    scene: u16,
    messages: u32,
    has_box: Vec<bool>,
}

impl<W: Write> Foxglove<W> {
    pub(super) fn new(out: W) -> io::Result<Self> {
        let options = mcap::WriteOptions::new()
            .library("usot")
            .disable_seeking(true)
            .chunk_size(Some(4 << 20));
        let mut mcap = options.create(NoSeek::new(out)).map_err(io::Error::other)?;
        let mut channel = |topic, name| {
            let schema = mcap.add_schema(name, "protobuf", &descriptors())?;
            mcap.add_channel(schema, topic, "protobuf", &Default::default())
        };
        let transforms = channel("/tf", "foxglove.FrameTransforms").map_err(io::Error::other)?;
        let scene = channel("/scene", "foxglove.SceneUpdate").map_err(io::Error::other)?;
        Ok(Self { mcap, transforms, scene, messages: 0, has_box: Vec::new() })
    }

    fn publish(
        &mut self,
        channel_id: u16,
        log_time: u64,
        message: &impl Message,
    ) -> io::Result<()> {
        self.messages = self.messages.wrapping_add(1);
        let header =
            MessageHeader { channel_id, sequence: self.messages, log_time, publish_time: log_time };
        self.mcap
            .write_to_known_channel(&header, &message.encode_to_vec())
            .map_err(io::Error::other)
    }

    pub(super) fn write(
        &mut self,
        moment: &Moment,
        samples: &mut dyn Iterator<Item = Sample<'_>>,
    ) -> io::Result<()> {
        let time = moment
            .start
            .and_then(|start| start.duration_since(SystemTime::UNIX_EPOCH).ok())
            .unwrap_or_default()
            .saturating_add(moment.time);
        let nanos = u64::try_from(time.as_nanos()).unwrap_or(u64::MAX);
        let timestamp = Timestamp {
            seconds: (nanos / 1_000_000_000) as i64,
            nanos: (nanos % 1_000_000_000) as i32,
        };
        let (mut frames, mut scene) = (FrameTransforms::default(), SceneUpdate::default());
        if moment.is_new_table {
            self.has_box = vec![false; MAX_ACTORS];
            scene.deletions.push(SceneEntityDeletion {
                timestamp: Some(timestamp.clone()),
                r#type: DELETE_ALL,
            });
        }
        for sample in samples {
            frames.transforms.push(FrameTransform {
                timestamp: Some(timestamp.clone()),
                parent_frame_id: WORLD.into(),
                child_frame_id: sample.key().into(),
                translation: vector(UnrealFrame::default().position(sample.pose.location)),
                rotation: quaternion(
                    UnrealFrame::rotation(sample.pose.rotation).map_err(io::Error::other)?,
                ),
            });
            if !std::mem::replace(&mut self.has_box[usize::from(sample.index)], true) {
                scene.entities.push(entity(&sample, &timestamp));
            }
        }
        if !frames.transforms.is_empty() {
            self.publish(self.transforms, nanos, &frames)?;
        }
        if scene != SceneUpdate::default() {
            self.publish(self.scene, nanos, &scene)?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.mcap.finish().map_err(io::Error::other)?;
        self.mcap.into_inner().flush()
    }
}
