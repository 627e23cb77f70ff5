//! The demo's device, and a witness that checks it against all that the editor sent.

use std::collections::VecDeque;
use std::net::UdpSocket;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::Mutex;
use usot_std::io::Drain;
use usot_std::pose::{Beacon, Change, Doubt, Event, FollowOptions, Follower, Reading, Receiver};
use usot_std::space::UnrealFrame;
use usot_std::storage::Heap;
use usot_std::stream::{Pose, Tolerance};
use usot_std::time::{Clock, Instant};
use usot_std::transport::{Endpoint, Source};

use super::radio::Radio;
use super::status::Status;

const PATIENCE: Duration = Duration::from_millis(100);
const CONTROL_PERIOD: Duration = Duration::from_millis(5);
/// The two ends hear of a sample at different times, most of all on a busy machine.
const SLACK: Duration = Duration::from_millis(250);
/// An answer is checked this long after it was given, and the editor's poses are kept twice as long.
const HINDSIGHT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Tally {
    /// While the radio was prompt.
    pub(super) asked: u64,
    pub(super) poses: u64,
    /// At any time.
    pub(super) wrong: u64,
    /// Of all those poses together.
    pub(super) age: Duration,
}

pub(super) struct Device {
    pub(super) radio: Endpoint,
    pub(super) witness: Endpoint,
    pub(super) status: Arc<Mutex<Status>>,
    is_asking: Arc<AtomicBool>,
    controller: JoinHandle<()>,
    checker: JoinHandle<Tally>,
}

struct Answer {
    actor: usize,
    reading: Option<Reading>,
    is_radio_prompt: bool,
}

impl Device {
    /// It follows `names`, which are the first of the editor's catalog.
    pub(super) fn start(names: &[String]) -> anyhow::Result<Self> {
        let (socket, source) =
            (UdpSocket::bind("127.0.0.1:0")?, Source::open(&"tcp-listen://:0".parse()?)?);
        socket.set_nonblocking(true)?;
        let radio = Endpoint::Udp(socket.local_addr()?.to_string());
        let witness = source.peer_endpoint().expect("it listens on TCP");
        let mut receiver = Receiver::new_in(Beacon::new(), Heap, names.len())?;
        receiver.choose(names.iter().map(String::as_str), PATIENCE)?;

        let (clock, follower) =
            (Clock::start(), Follower::of_source(source, FollowOptions::default()));
        let ((sender, answers), is_asking) = (mpsc::channel(), Arc::new(AtomicBool::new(true)));
        let (goes_on, actors) = (Arc::clone(&is_asking), names.len());
        let silence = names.iter().map(|name| (name.clone(), Err(Doubt::Silent))).collect();
        let status = Arc::new(Mutex::new(Status { answers: silence, ..Status::default() }));
        let shown = Arc::clone(&status);
        let controller = std::thread::spawn(move || {
            control(receiver, &socket, clock, &goes_on, &sender, &shown)
        });
        let checker = std::thread::spawn(move || check(follower, actors, &answers));
        Ok(Self { radio, witness, status, is_asking, controller, checker })
    }

    pub(super) fn stop_asking(&self) {
        self.is_asking.store(false, Relaxed);
    }

    /// Call it when the hub has ended.
    pub(super) fn finish(self) -> Tally {
        let both = self.controller.join().and_then(|()| self.checker.join());
        both.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// A device's loop.
fn control(
    mut receiver: Receiver<Beacon, Heap>,
    socket: &UdpSocket,
    clock: Clock,
    goes_on: &AtomicBool,
    answers: &mpsc::Sender<Answer>,
    status: &Mutex<Status>,
) {
    let (mut datagram, mut radio, mut relay) = ([0; 256], Radio::default(), None);
    while goes_on.load(Relaxed) {
        while let Ok((len, sender)) = socket.recv_from(&mut datagram) {
            radio.send(&datagram[..len], clock.now());
            relay = Some(sender);
        }
        let now = clock.now();
        while let Some(frame) = radio.receive(now) {
            receiver.receive(&frame, now);
        }
        if let Some(relay) = relay.filter(|_| !receiver.pending().is_empty())
            && let Ok(sent) = socket.send_to(receiver.pending(), relay)
        {
            receiver.drained(sent);
        }
        let is_radio_prompt = radio.witness(receiver.pose(0, now).err(), now);
        let mut status = status.lock();
        for (actor, (_, answer)) in status.answers.iter_mut().enumerate() {
            *answer = receiver.pose(actor, now);
            let _ = answers.send(Answer { actor, reading: answer.ok(), is_radio_prompt });
        }
        (status.stats, status.is_radio_late) = (*receiver.stats(), radio.is_late);
        status.story.append(&mut radio.story);
        drop(status);
        std::thread::sleep(CONTROL_PERIOD);
    }
}

fn check(mut follower: Follower, actors: usize, answers: &mpsc::Receiver<Answer>) -> Tally {
    let (mut truth, mut tally, mut waiting) =
        (vec![VecDeque::new(); actors], Tally::default(), VecDeque::new());
    let mut judge = |truth: &[VecDeque<(Instant, Pose)>], answer: Answer| {
        tally.asked += u64::from(answer.is_radio_prompt);
        let Some(seen) = answer.reading else { return };
        tally.wrong += u64::from(!was_so(&truth[answer.actor], &seen));
        if answer.is_radio_prompt {
            tally.poses += 1;
            tally.age += seen.age();
        }
    };
    while let Ok(Some(event)) = follower.advance() {
        let now = follower.now();
        for change in follower.level().changes().filter(|_| matches!(event, Event::Step(_))) {
            let Change::Moved(row) = change else { continue };
            let pose = follower.level().row(row).last_pose();
            let Some((poses, pose)) = truth.get_mut(usize::from(row)).zip(pose) else { continue };
            let age = follower.level().age(now).as_micros() as u64;
            poses.push_back((Instant::from_micros(now.as_micros().saturating_sub(age)), pose));
            while poses.get(1).is_some_and(|&(time, _)| time + 2 * HINDSIGHT < now) {
                poses.pop_front();
            }
        }
        waiting.extend(answers.try_iter().map(|answer| (now + HINDSIGHT, answer)));
        let due = waiting.partition_point(|&(time, _)| time < now);
        waiting.drain(..due).for_each(|(_, answer)| judge(&truth, answer));
    }
    waiting.into_iter().map(|(_, answer)| answer).chain(answers).for_each(|it| judge(&truth, it));
    tally
}

/// Whether the actor had this pose at the time stated. Each of `poses` holds until the next.
fn was_so(poses: &VecDeque<(Instant, Pose)>, seen: &Reading) -> bool {
    let first = poses.partition_point(|&(time, _)| time + SLACK < seen.time()).saturating_sub(1);
    let (Tolerance { centimetres, degrees }, seen_at) = (Tolerance::EDITOR, seen.location());
    let turn = |rotator| UnrealFrame::rotation(rotator).unwrap_or_default();
    poses.range(first..).take_while(|&&(time, _)| time <= seen.time() + SLACK).any(|(_, pose)| {
        pose.location.iter().zip(seen_at).all(|(a, b)| (a - b).abs() <= centimetres)
            && f64::from(turn(pose.rotation).angle_to(turn(seen.rotator()))).to_degrees() <= degrees
    })
}
