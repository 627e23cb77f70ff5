//! Commands whose outputs nobody reads.

use std::fs::File;
use std::io::{PipeReader, PipeWriter, Write};
use std::process::{Child, Command, Stdio};

use rustix::fs::{CWD, Mode, OFlags, fcntl_setfl, mkfifoat};
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
use rustix::termios::{Action, tcflow};
use usot_std::editor::{Quirk, Simulator};

use crate::editor::simulator;
use crate::run::{Background, arg, command, eventually, usot};
use crate::stream::moves;

fn full_pipe() -> (PipeReader, PipeWriter) {
    let (reader, mut writer) = std::io::pipe().unwrap();
    fcntl_setfl(&writer, OFlags::NONBLOCK).unwrap();
    while writer.write(&[0; 4096]).is_ok() {}
    fcntl_setfl(&writer, OFlags::empty()).unwrap();
    (reader, writer)
}

/// As after Ctrl-S. It gives the screen's end, and the command's.
fn stopped_terminal() -> (File, File) {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let screen = openpt(flags).unwrap();
    unlockpt(&screen).unwrap();
    let terminal = ioctl_tiocgptpeer(&screen, flags).unwrap();
    tcflow(&terminal, Action::OOff).unwrap();
    (screen.into(), terminal.into())
}

/// It is killed if the test fails.
struct Job(Child);

impl Job {
    fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }

    fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    #[track_caller]
    fn status(mut self) -> Option<i32> {
        eventually(|| self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn observing(simulator: &Simulator, args: &[&str]) -> Command {
    command(&[args, &["--editor", simulator.url()]].concat())
}

fn await_samples(simulator: &Simulator) {
    eventually(|| simulator.status().counters.get("packets") > Some(&3.0));
}

#[test]
fn one_signal_ends_a_command_with_both_streams_stuck_and_releases_the_editor() {
    let (_unread, pipe) = full_pipe();
    let (_screen, terminal) = stopped_terminal();
    let stream = |is_terminal| match is_terminal {
        true => Stdio::from(terminal.try_clone().unwrap()),
        false => Stdio::from(pipe.try_clone().unwrap()),
    };
    let cases = [
        (&["watch", "--json"][..], false),
        (&["watch"], true),
        (&["watch", "--actor=Walker1"], true),
        (&["relay", "-o", "-"], false),
        (&["record", "-o", "-"], false),
        (&["record", "--actor=Walker1", "-o", "-"], false),
    ];
    let jobs = cases.map(|(args, is_terminal)| {
        let simulator = simulator(&[]);
        let mut command = observing(&simulator, args);
        command.env("TERM", "xterm").stdin(stream(true));
        let job = Job::start(command.stdout(stream(is_terminal)).stderr(stream(is_terminal)));
        await_samples(&simulator);
        job.terminate();
        (args, job, simulator)
    });
    for (args, job, simulator) in jobs {
        assert!(job.status().is_some(), "{args:?}");
        assert_eq!(simulator.status().epoch, None, "{args:?}");
    }
}

#[test]
fn the_time_ends_a_watch_that_nobody_reads_and_it_says_why() {
    let (simulator, (_unread, pipe)) = (simulator(&[]), full_pipe());
    let mut watch = Background::of(observing(&simulator, &["watch", "--seconds=1"]).stdout(pipe));
    watch.says("cannot write to standard output: nobody reads it");
    assert_eq!((watch.wait().status, simulator.status().epoch), (2, None));
}

#[test]
fn a_recording_is_whole_beside_a_view_that_is_stuck() {
    let (simulator, folder) = (simulator(&[]), tempfile::tempdir().unwrap());
    let ((_screen, terminal), file) = (stopped_terminal(), folder.path().join("run.mcap"));
    let mut relay = observing(&simulator, &["relay", "--watch", "--record", arg(&file)]);
    relay.env("TERM", "xterm").stdin(terminal.try_clone().unwrap()).stdout(terminal);
    let relay = Job::start(&mut relay);
    eventually(|| file.exists());
    relay.terminate();
    assert_eq!((relay.status(), simulator.status().epoch), (Some(2), None));
    usot(&["state", arg(&file)], b"").exits(0, "");
}

#[test]
fn the_time_ends_a_command_whose_out_has_no_reader_or_whose_bar_is_stuck() {
    let folder = tempfile::tempdir().unwrap();
    let [fifo, file] = ["fifo", "file"].map(|name| folder.path().join(name));
    mkfifoat(CWD, &fifo, Mode::RWXU).unwrap();
    std::fs::write(&file, moves(1, &[0])).unwrap();
    let (_screen, terminal) = stopped_terminal();
    let mut replay = command(&["replay", arg(&file), "--loop", "--seconds=1", "-o", "-"]);
    let replay = Job::start(replay.env("TERM", "xterm").stderr(terminal));

    let records = [arg(&fifo), "tcp-listen://:0"].map(|out| {
        Background::start(&["record", arg(&file), "--actor=0", "--seconds=1", "-o", out])
    });
    for record in records {
        record.wait().exits(2, "nobody reads it");
    }
    assert_eq!(replay.status(), Some(0));
}

#[test]
fn a_signal_during_the_doctors_trial_releases_the_editor() {
    let simulator = simulator(&[Quirk::NeverConnects]);
    let doctor = Job::start(&mut observing(&simulator, &["editor", "doctor"]));
    eventually(|| simulator.status().epoch.is_some());
    doctor.terminate();
    assert_eq!((doctor.status(), simulator.status().epoch), (Some(130), None));
}
