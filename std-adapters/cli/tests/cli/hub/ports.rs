//! Serial ports that stall, change their wire, and are unplugged.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, openpt, ptsname, unlockpt};
use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
use tempfile::TempDir;

use super::ends::*;
use crate::editor::status_line;
use crate::run::{Background, arg, usot};

/// A socket that devices are plugged into. A pseudo-terminal's own name is given out again.
struct Socket(TempDir);

impl Socket {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("port")
    }

    fn name(&self) -> String {
        format!("serial:{}?baud=921600", arg(&self.path()))
    }

    /// The device's end, and the port's. No command inherits them, so dropping them unplugs it.
    fn plug(&self) -> (File, File) {
        let device =
            openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        unlockpt(&device).unwrap();
        let name = ptsname(&device, []).unwrap().into_string().unwrap();
        let port =
            rustix::fs::open(&name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())
                .unwrap();
        let mut settings = tcgetattr(&port).unwrap();
        settings.make_raw();
        tcsetattr(&port, OptionalActions::Now, &settings).unwrap();
        std::os::unix::fs::symlink(name, self.path()).unwrap();
        (device.into(), port.into())
    }

    fn unplug(&self, ends: (File, File)) {
        std::fs::remove_file(self.path()).unwrap();
        drop(ends);
    }
}

#[test]
fn a_port_that_is_plugged_in_again_gets_the_current_pose_first() {
    let socket = Socket::new();
    let first = socket.plug();
    let (mut relay, _mover) =
        relay(1, &["--packed", "-o", &socket.name(), "-o", "tcp-listen://:0"]);
    let witness = connect(&relay.says("serving on tcp://"));
    socket.unplug(first);
    relay.says("waiting for it");
    let seen = xs(witness).nth(60).unwrap();
    let (device, _port) = socket.plug();
    assert!(xs(device).next().unwrap() >= seen);
}

#[test]
fn a_device_that_stops_reading_finds_no_backlog() {
    let socket = Socket::new();
    let (device, _port) = socket.plug();
    let (mut relay, _mover) =
        relay(16, &["--as=usot", "-o", &socket.name(), "-o", "tcp-listen://:0"]);
    let latest = xs(connect(&relay.says("serving on tcp://"))).nth(300).unwrap();
    let old = xs(device).take_while(|&x| x < latest).count();
    assert!(old <= 50, "{old}");
}

#[test]
fn unplugging_is_a_fault_for_every_command_that_reads() {
    for args in [
        &["encode", "-o", "-"][..],
        &["world"],
        &["check", "world"],
        &["state"],
        &["feed"],
        &["scene"],
    ] {
        let socket = Socket::new();
        let ends = socket.plug();
        let command = Background::start(&[args, &[&socket.name()]].concat());
        crate::run::eventually(|| tcgetattr(&ends.1).unwrap().output_speed() == 921_600);
        socket.unplug(ends);
        let run = command.wait();
        assert!(run.status != 0 && run.stderr.contains("cannot read"), "{args:?}: {}", run.stderr);
    }
}

#[test]
fn a_sender_that_starts_again_on_another_wire_is_followed() {
    let socket = Socket::new();
    let (mut device, _port) = socket.plug();
    let mut watch = Background::start(&["watch", &socket.name(), "--json"]);
    device.write_all(&walk(3)).unwrap();
    status_line(&mut watch, |status| status["packets"] == 3);
    let packed = usot(&["pack", "-", "--refresh=10", "-o", "-"], &walk(1000)).stdout;
    for piece in packed.chunks(200) {
        device.write_all(piece).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    status_line(&mut watch, |status| status["packets"].as_u64() > Some(500));
}
