"""Reads a relay's FreeD, MAVLink and Foxglove outputs, with no code of usot's.

Usage: read_live.py USOT. Each reader works out where the actor is, and where its nose and its
right side point, by the conventions of its own wire. All three must agree with Unreal's.
"""

import json
import math
import re
import socket
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from foxglove_schemas_protobuf.FrameTransforms_pb2 import FrameTransforms
from foxglove_schemas_protobuf.SceneUpdate_pb2 import SceneUpdate
from pymavlink.dialects.v20 import common
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Subprotocol

T = TypeVar("T")
Vector = Sequence[float]
# Metres, the nose and the right side, along Unreal's axes: forward, right and up.
Stance = list[Vector]
X, Y, Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
DOWN, BACK = (0.0, 0.0, -1.0), (-1.0, 0.0, 0.0)
HEADER = struct.Struct("<4s3H2x2I4xQ8xd16sQ24x")
LONG = 60
SYSTEM = 7
ASKED = 123_456_789_000


def require(holds: bool, what: object) -> None:
    if not holds:
        sys.exit(f"not so: {what}")


def turn(vector: Vector, axis: Vector, angle: float) -> Vector:
    """By the right-hand rule, about an axis of length 1."""
    (x, y, z), (a, b, c) = vector, axis
    across = (b * z - c * y, c * x - a * z, a * y - b * x)
    along = (a * x + b * y + c * z) * (1 - math.cos(angle))
    parts = zip(vector, across, axis, strict=True)
    return [v * math.cos(angle) + w * math.sin(angle) + u * along for v, w, u in parts]


def unreal_axes(rotator: Vector) -> list[Vector]:
    """The first two rows of the engine's rotation matrix."""
    sr, sp, sy = (math.sin(math.radians(angle)) for angle in rotator)
    cr, cp, cy = (math.cos(math.radians(angle)) for angle in rotator)
    return [(cp * cy, cp * sy, sp), (sr * sp * cy - cr * sy, sr * sp * sy + cr * cy, -sr * cp)]


class Source:
    """Sends one actor as raw USOT, 50 times a second, unless it has no pose."""

    def __init__(self, port: int) -> None:
        self.pose: Vector | None = None
        self.wire = socket.create_connection(("127.0.0.1", port))
        threading.Thread(target=self.send, daemon=True).start()

    def send(self) -> None:
        sequence = 0
        with suppress(OSError):
            while True:
                time.sleep(0.02)
                if pose := self.pose:
                    sequence += 1
                    clock = time.monotonic() * 1e3
                    header = HEADER.pack(b"USOT", 1, 96, 48, 1, 48, sequence, clock, b"session", 1)
                    self.wire.sendall(header + struct.pack("<I4x3d3f4x", 0, *pose))


def cameras(wire: socket.socket) -> Iterator[Stance]:
    """FreeD has X to the right, Y ahead and Z up."""
    while message := wire.recv(2000):
        require(len(message) == 29 and message[:2] == b"\xd1\x01", message)
        require(sum(message) % 256 == 0x40 and not any(message[20:28]), message)
        fields = [
            int.from_bytes(message[at : at + 3], "big", signed=True) for at in range(2, 20, 3)
        ]
        pan, tilt, roll = (math.radians(steps / 32768) for steps in fields[:3])
        axes = [turn(turn(turn(it, Y, roll), X, tilt), DOWN, pan) for it in (Y, X)]
        yield [(y, x, z) for x, y, z in [[steps / 64000 for steps in fields[3:]], *axes]]


class Autopilot:
    def __init__(self) -> None:
        self.start = time.time()
        self.heartbeats = 0
        self.estimates: list[Any] = []
        self.answers: list[Any] = []

    def is_of_this_run(self, unix_seconds: float) -> bool:
        return self.start - 1 < unix_seconds < time.time() + 0.2

    def read(self, wire: socket.socket) -> Iterator[Stance]:
        """MAVLink has X forward, Y right and Z down."""
        parser = common.MAVLink(None)
        while True:
            datagram, relay = wire.recvfrom(2000)
            it = parser.decode(bytearray(datagram))
            require((it.get_srcSystem(), it.get_srcComponent()) == (SYSTEM, 197), it)
            if it.get_type() == "HEARTBEAT":
                require(it.type == common.MAV_TYPE_ONBOARD_CONTROLLER, it)
                require(it.autopilot == common.MAV_AUTOPILOT_INVALID, it)
                require(it.system_status == common.MAV_STATE_ACTIVE, it)
                self.heartbeats += 1
                wire.sendto(parser.timesync_encode(0, ASKED).pack(parser), relay)
                continue
            if it.get_type() == "TIMESYNC":
                require(it.ts1 == ASKED and self.is_of_this_run(it.tc1 / 1e9), it)
                self.answers.append(it)
                continue
            require(it.get_type() == "VISION_POSITION_ESTIMATE", it)
            require(math.isnan(it.covariance[0]) and self.is_of_this_run(it.usec / 1e6), it)
            require(all(it.usec > earlier.usec for earlier in self.estimates[-1:]), it)
            self.estimates.append(it)
            axes = [turn(turn(turn(v, X, it.roll), Y, it.pitch), Z, it.yaw) for v in (X, Y)]
            yield [(x, y, -z) for x, y, z in [(it.x, it.y, it.z), *axes]]


def watch(viewer: ClientConnection, topic: str) -> Iterator[bytes]:
    while True:
        message = viewer.recv(LONG)
        if isinstance(message, bytes):
            yield message[13:]
            continue
        said = json.loads(message)
        require(not said.get("capabilities"), "a viewer can only subscribe")
        for channel in said.get("channels", []):
            if channel["topic"] == topic:
                wanted = [{"id": 1, "channelId": channel["id"]}]
                viewer.send(json.dumps({"op": "subscribe", "subscriptions": wanted}))


def frames(viewer: ClientConnection) -> Iterator[Stance]:
    """Foxglove has X forward, Y left and Z up."""
    for message in watch(viewer, "/tf"):
        (frame,) = FrameTransforms.FromString(message).transforms
        at, q = frame.translation, frame.rotation
        sine = math.hypot(q.x, q.y, q.z)
        axis = (q.x / sine, q.y / sine, q.z / sine) if sine else Z
        axes = [turn(it, axis, 2 * math.atan2(sine, q.w)) for it in (X, (0.0, -1.0, 0.0))]
        yield [(x, -y, z) for x, y, z in [(at.x, at.y, at.z), *axes]]


def first(items: Iterator[T], holds: Callable[[T], bool]) -> T:
    deadline = time.monotonic() + LONG
    while not holds(item := next(items)):
        require(time.monotonic() < deadline, f"what is waited for comes; the last was {item}")
    return item


def listen() -> socket.socket:
    wire = socket.socket(type=socket.SOCK_DGRAM)
    wire.bind(("127.0.0.1", 0))
    wire.settimeout(LONG)
    return wire


def check(relay: "subprocess.Popen[str]", freed: socket.socket, mavlink: socket.socket) -> None:
    lines = iter(relay.stderr or [])

    def says(words: str) -> str:
        return first(lines, lambda line: words in line)

    def join() -> ClientConnection:
        protocols = [Subprotocol("foxglove.sdk.v1")]
        return connect(f"ws://{address}", subprotocols=protocols, proxy=None, max_queue=None)

    def show(location: Vector, rotator: Vector, axes: list[Vector]) -> None:
        source.pose = [*location, *rotator]
        metres = [centimetres / 100 for centimetres in location]
        for name, reader in readers.items():
            seen = first(reader, lambda stance: math.dist(stance[0], metres) < 1e-4)
            errors = map(math.dist, seen[1:], axes)
            require(max(errors) < 1e-4, f"{name} turns {rotator} to {axes}, not to {seen[1:]}")

    source = Source(int(re.findall(r":(\d+)", says("listening on"))[-1]))
    address, autopilot = says("serving on").split("foxglove://")[1].strip(), Autopilot()
    with join() as viewer:
        readers = {"FreeD": cameras(freed), "MAVLink": autopilot.read(mavlink)}
        readers["Foxglove"] = frames(viewer)
        show((100, 0, 0), (0, 0, 90), [Y, BACK])
        show((0, 200, 0), (0, 90, 0), [Z, Y])
        show((0, 0, 300), (90, 0, 0), [X, DOWN])
        for n, rotator in enumerate([(17.5, -38.25, 142.75), (-200, 100, 725)]):
            show((-1146.7, 1102.6, 461.7 + n), rotator, unreal_axes(rotator))
        require(autopilot.heartbeats > 0, "a heartbeat comes")

        with join() as latecomer:
            scenes = (SceneUpdate.FromString(it) for it in watch(latecomer, "/scene"))
            first(scenes, lambda scene: [it.id for it in scene.entities] == ["actor 0"])
            resets, source.pose = autopilot.estimates[-1].reset_counter, None
            first(scenes, lambda scene: bool(scene.deletions) and not scene.entities)
            says("0 is not sent for now")
            time.sleep(0.5)
            show((1, 2, 3), (0, 0, 0), [X, Y])
            says("0 is sent again")
            first(scenes, lambda scene: len(scene.entities) == 1)
            require(autopilot.estimates[-1].reset_counter > resets, "a gap is a reset")
            require(bool(autopilot.answers), "TIMESYNC is answered")


def main() -> None:
    freed, mavlink = listen(), listen()
    command = [sys.argv[1], "relay", "tcp-listen://:0", "--actor=0", f"--seconds={5 * LONG}"]
    command += ["-o", f"udp://127.0.0.1:{freed.getsockname()[1]}?as=freed"]
    command += ["-o", f"udp://127.0.0.1:{mavlink.getsockname()[1]}?as=mavlink&system={SYSTEM}"]
    command += ["-o", "foxglove://:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as relay:
        try:
            check(relay, freed, mavlink)
        finally:
            relay.terminate()
    print("FreeD, MAVLink and Foxglove agree with Unreal's axes")


main()
