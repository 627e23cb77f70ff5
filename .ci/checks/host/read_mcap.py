"""Reads a recording and its export with the MCAP project's own packages.

Usage: read_mcap.py RECORDING EXPORT STATE, where STATE is what `usot state --json` printed.
The recording is saved again beside itself, as ZSTD.mcap and LZ4.mcap.
"""

import json
import math
import struct
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from foxglove_schemas_protobuf.FrameTransforms_pb2 import FrameTransforms
from foxglove_schemas_protobuf.PointCloud_pb2 import PointCloud
from foxglove_schemas_protobuf.SceneUpdate_pb2 import SceneUpdate
from mcap.reader import make_reader
from mcap.writer import CompressionType, Writer
from mcap_protobuf.decoder import DecoderFactory

Pose = list[float]
RECORD = struct.Struct("<I4x3d3f4x")
POINT = struct.Struct("<3d4x")
HEADER_LEN = 96


def require_near(what: str, found: Sequence[float], expected: Sequence[float]) -> None:
    if math.dist(found, expected) > 1e-4:
        sys.exit(f"{what} is {found}, not {expected}")


def read_recording(path: Path) -> tuple[dict[str, Pose], dict[str, Any]]:
    """Each actor's last pose, and its entry in the last catalog, by path."""
    actors: list[dict[str, Any]] = []
    poses: list[Pose] = []
    with path.open("rb") as file:
        for _, channel, message in make_reader(file, validate_crcs=True).iter_messages():
            if channel.topic == "/usot/catalog":
                actors = json.loads(message.data)["catalog"]["actors"]
                poses = [[*a["location"].values(), *a["rotation"].values()] for a in actors]
            elif channel.topic == "/usot/packets":
                for index, *pose in RECORD.iter_unpack(message.data[HEADER_LEN:]):
                    poses[index] = pose
    ids = [actor["id"].replace("UEDPIE_0_", "") for actor in actors]
    return dict(zip(ids, poses, strict=True)), dict(zip(ids, actors, strict=True))


def read_export(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each frame's last transform and last entity."""
    transforms, entities = {}, {}
    official: dict[str, Any] = {"/tf": FrameTransforms, "/scene": SceneUpdate}
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        for _, channel, message, by_our_schema in reader.iter_decoded_messages():
            decoded = official.get(channel.topic, PointCloud).FromString(message.data)
            if str(decoded) != str(by_our_schema):
                sys.exit(f"Foxglove's schema reads {channel.topic} otherwise than ours")
            if channel.topic == "/tf":
                transforms.update({t.child_frame_id: t for t in decoded.transforms})
            elif channel.topic == "/scene":
                entities = {e.frame_id: e for e in decoded.entities}
            elif channel.topic == "/actors":
                points = list(POINT.iter_unpack(decoded.data))
    for point, transform in zip(points, transforms.values(), strict=True):
        at = transform.translation
        require_near("a point", point, [at.x, at.y, at.z])
    return transforms, entities


def save_again(recording: Path, compression: CompressionType) -> None:
    """Writes its messages to a file beside it that is named after the compression."""
    with recording.open("rb") as old, recording.with_stem(compression.name).open("wb") as new:
        writer, ids = Writer(new, chunk_size=10_000, compression=compression), {}
        writer.start()
        for _, channel, message in make_reader(old).iter_messages():
            if channel.id not in ids:
                ids[channel.id] = writer.register_channel(
                    channel.topic, channel.message_encoding, 0, channel.metadata
                )
            writer.add_message(ids[channel.id], message.log_time, message.data, message.log_time)
        writer.finish()


def check_in_viewer(name: str, transform: Any, pose: Pose) -> None:
    """Viewers are in metres and right-handed, so Y and the sense of turning are mirrored."""
    at, q = transform.translation, transform.rotation
    require_near(name, [at.x, at.y, at.z], [pose[0] / 100, -pose[1] / 100, pose[2] / 100])
    roll, pitch, yaw = map(math.radians, pose[3:])
    forward = [1 - 2 * (q.y**2 + q.z**2), 2 * (q.x * q.y + q.w * q.z), 2 * (q.x * q.z - q.w * q.y)]
    level = math.cos(pitch)
    require_near(name, forward, [level * math.cos(yaw), -level * math.sin(yaw), math.sin(pitch)])
    require_near(name, [2 * (q.y * q.z + q.w * q.x)], [math.sin(roll) * level])


def main() -> None:
    recording, export, state = map(Path, sys.argv[1:])
    poses, catalog = read_recording(recording)
    transforms, entities = read_export(export)
    actors = json.loads(state.read_text())["actors"]
    if not len(actors) == len(poses) == len(transforms) == len(entities) > 0:
        sys.exit("the files do not have the same actors")
    for actor in actors:
        name, pose = actor["id"], actor["location"] + actor["rotation"]
        require_near(name, poses[name], pose)
        check_in_viewer(name, transforms[name], pose)
        size, extent = entities[name].cubes[0].size, catalog[name]["bounds"]["extent"]
        require_near(name, [size.x, size.y, size.z], [cm / 50 for cm in extent.values()])
        if entities[name].texts[0].text != actor["displayName"]:
            sys.exit(f"{name} has the wrong label")
    save_again(recording, CompressionType.ZSTD)
    save_again(recording, CompressionType.LZ4)
    print(f"Python finds all {len(actors)} actors right in both files")


if __name__ == "__main__":
    main()
