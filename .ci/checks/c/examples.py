"""Runs the C examples against the usot command: c_examples.py USOT FOLDER_OF_BOARDS."""

import csv
import json
import math
import random
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

USOT, BUILT = sys.argv[1], Path(sys.argv[2])
BOARDS = ["microbit", "mps2-an386", "virt"]
ACTOR, PATIENCE_US = "Walker5", 250_000
TRACKERS = ["head", "chest", "hips", "left_hand", "right_hand", "left_foot", "right_foot", "prop"]
TOLERANCE_CM = 0.01

Location = list[float]


def usot(*arguments: str | Path) -> str:
    return subprocess.run([USOT, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def start(stack: ExitStack, *command: str | Path) -> "subprocess.Popen[str]":
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    stack.enter_context(process)
    stack.callback(process.kill)
    return process


def qemu(board: str, program: str, serial: str) -> list[str]:
    return [".ci/lib/qemu", board, str(BUILT / board / program), serial]


def wait_for(what: str, has_happened: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 120
    while not has_happened():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


def in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


def is_near(a: Location, b: Location, tolerance: float) -> bool:
    return all(abs(x - y) <= tolerance for x, y in zip(a, b, strict=True))


def in_unreal(forward: float, right: float, down: float) -> Location:
    return [100 * forward, 100 * right, -100 * down]


def carry(source: socket.socket, sink: socket.socket, is_cut: Callable[[], bool]) -> None:
    """Of every 300 bytes, on average, it drops one and flips a bit in another."""
    chance = random.Random(1)
    with suppress(ConnectionError):
        while data := source.recv(4096):
            if is_cut():
                continue
            kept = (byte for byte in data if chance.randrange(300) != 0)
            sink.sendall(bytes(byte ^ (16 if chance.randrange(300) == 0 else 0) for byte in kept))


class Follower:
    """A running follower.c, and the lines that it has printed."""

    def __init__(self, stack: ExitStack, board: str) -> None:
        self.board = board
        self.lines: list[str] = []
        self.has_way_back = False
        if board == "host":
            self.listen(start(stack, BUILT / "host/follower", "0"))
            self.endpoint = self.lines[0].split()[-1]
            return
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        address = f"127.0.0.1:{server.getsockname()[1]}"
        self.listen(start(stack, *qemu(board, "follower", f"tcp:{address},nodelay=on")))
        uart = stack.enter_context(server.accept()[0])
        uart.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.endpoint = f"tcp://{address}"

        def bridge() -> None:
            relay = server.accept()[0]
            in_background(lambda: carry(uart, relay, lambda: not self.has_way_back))
            carry(relay, uart, lambda: False)

        in_background(bridge)

    def listen(self, process: "subprocess.Popen[str]") -> None:
        def read() -> None:
            for line in process.stdout or []:
                self.lines.append(line)

        in_background(read)
        wait_for(f"{self.board} to start", lambda: bool(self.lines))

    def answers(self) -> list[tuple[Location, int]]:
        poses = [line.split() for line in self.lines if line.startswith("metres")]
        return [(in_unreal(*map(float, words[1:4])), int(words[5])) for words in poses]

    def places(self) -> int:
        return len({tuple(location) for location, _ in self.answers()})

    def faults(self) -> int:
        return int(self.lines[-1].split()[-1])

    def is_at_rest(self) -> bool:
        return len({tuple(location) for location, _ in self.answers()[-10:]}) == 1

    def check(self, way: list[Location], end: Location) -> None:
        """Each answer is a place that the actor was at, in order, and the last is where it ended."""
        answers, step = self.answers(), 0
        # An editor answers no pings, so only the way from the relay is proved.
        assert not any(" proved" in line for line in self.lines), f"{self.board} claims too much"
        for location, age_us in answers:
            assert age_us <= PATIENCE_US, f"{self.board} gave a pose {age_us} us old"
            while not is_near(location, way[step], TOLERANCE_CM):
                step += 1
                assert step < len(way), f"{self.board} gave {location}, which is wrong or went back"
        # The editor itself sends no move below its threshold.
        assert is_near(answers[-1][0], end, 2 * TOLERANCE_CM), f"{self.board} is not at {end}"
        print(f"follower on {self.board}: {len(answers)} true poses through {self.faults()} faults")


def check_followers(stack: ExitStack, scratch: Path) -> None:
    simulator = start(stack, USOT, "sim", "--listen", "0")
    url = next(line for line in simulator.stdout or [] if line.startswith("http")).strip()
    followers = [Follower(stack, board) for board in [*BOARDS, "host"]]
    truth = scratch / "truth.usot"
    outputs = [f"--output={it}" for it in [truth, *(it.endpoint for it in followers)]]
    actors = ["--actor=Statue8", "--actor=Walker1", f"--actor={ACTOR}"]
    relay = subprocess.Popen([USOT, "relay", "--editor", url, "--hz=30", *actors, *outputs])
    stack.callback(relay.kill)

    def all_are(what: str, holds: Callable[[Follower], bool]) -> None:
        wait_for(what, lambda: all(map(holds, followers)))

    all_are("lost pings", lambda it: it.board == "host" or "pings get no answer" in it.lines[-1])
    for follower in followers:
        follower.has_way_back = True
    all_are("a first pose", lambda it: it.places() > 0)
    usot("editor", "play", "--wait", "--editor", url)
    before = {it: it.places() for it in followers}
    all_are("motion in play", lambda it: it.places() > before[it] + 30)
    all_are("damage", lambda it: it.board == "host" or it.faults() > 10)
    usot("editor", "pause", "--editor", url)
    all_are("the last move", Follower.is_at_rest)
    relay.send_signal(signal.SIGINT)
    relay.wait()
    all_are("a doubt", lambda it: not it.lines[-1].startswith("metres"))

    # An editor has one observation, so it can be asked only once the relay has gone.
    level = json.loads(usot("watch", "--editor", url, "--seconds=1", "--json").splitlines()[-1])
    end = next(it["location"] for it in level["actors"] if it["displayName"] == ACTOR)
    packets = map(json.loads, usot("dump", truth, "--json").splitlines())
    way = [it["location"] for packet in packets for it in packet["records"] if it["index"] == 2]
    for follower in followers:
        follower.check(way, end)


def check_capture(stack: ExitStack, scratch: Path, board: str) -> None:
    wire, recording, table = (scratch / f"{board}.{kind}" for kind in ["beacon", "mcap", "csv"])
    # Its clock counts instructions, at 16 million a second, so the host's load does not show.
    dongle = start(stack, *qemu(board, "capture", f"file:{wire}"), "-icount", "shift=6,sleep=off")
    wait_for("frames", lambda: wire.exists() and wire.stat().st_size > 60_000)
    dongle.kill()
    dongle.wait()
    sent = wire.read_bytes()
    wire.write_bytes(sent[: sent.rindex(0, 0, 60_000) + 1])
    usot("record", wire, "-o", recording)
    usot("export", recording, "--frame=ros", "-o", table)

    with table.open() as file:
        rows = list(csv.DictReader(file))
    assert {row["name"] for row in rows if not row["x_m"]} == {"left_hand"}
    rows = [row for row in rows if row["x_m"]]
    assert {row["name"] for row in rows} == set(TRACKERS)
    for number, name in enumerate(TRACKERS):
        ticks = []
        for row in (row for row in rows if row["name"] == name):
            ticks.append(round(float(row["time_s"]) * 120))
            angle, radius = ticks[-1] * math.tau / 480, 0.25 * (number + 1)
            place = [radius * math.cos(angle), radius * math.sin(angle), 1]
            assert is_near([float(row[f"{axis}_m"]) for axis in "xyz"], place, 1e-4), row
            qz, qw = float(row["qz"]), float(row["qw"])
            assert abs(qz * math.cos(angle / 2) - qw * math.sin(angle / 2)) < 1e-4, row
        is_covered = range(120, 240) if name == "left_hand" else range(0)
        assert ticks[: 400 - len(is_covered)] == [n for n in range(400) if n not in is_covered], (
            name
        )
    print(f"capture on {board}: {len(rows)} true rows, 8 names at 120 Hz, and the left hand's gap")


def check_answers(stack: ExitStack, board: str) -> None:
    """The capture dongle answers the command's pings."""
    watch = start(stack, USOT, "watch", "tcp-listen://127.0.0.1:0", "--actor=head", "--json")
    lines: list[str] = []
    in_background(lambda: lines.extend(watch.stdout or []))
    wait_for("the command to listen", lambda: bool(lines))
    address = lines[0].split("://")[-1].strip()
    dongle = start(stack, *qemu(board, "capture", f"tcp:{address},nodelay=on"))
    wait_for("a proved age", lambda: any('"proved":true' in line for line in lines))
    dongle.kill()
    watch.kill()
    print(f"capture on {board}: its answers prove an age")


with tempfile.TemporaryDirectory() as folder, ExitStack() as processes:
    for capturing in BOARDS:
        check_capture(processes, Path(folder), capturing)
        check_answers(processes, capturing)
    check_followers(processes, Path(folder))
