//! Sends a head that walks in a circle, as a tracker would: `tracker HOST:PORT`.
//! It is covered for half a second in every three.

use std::error::Error;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use usot_std::io::Drain;
use usot_std::pose::{Axes, FixedSender, SenderOptions};
use usot_std::time::{Clock, Instant};

fn metres_and_quaternion(now: Instant) -> Option<([f32; 3], [f32; 4])> {
    let seconds = now.duration_since(Instant::ZERO).as_secs_f32();
    let ((y, x), (z, w)) = (seconds.sin_cos(), (seconds / 2.0).sin_cos());
    (seconds % 3.0 < 2.5).then_some(([x, y, 1.7], [0.0, 0.0, z, w]))
}

fn main() -> Result<(), Box<dyn Error>> {
    let to: SocketAddr = std::env::args().nth(1).ok_or("give an address to send to")?.parse()?;
    let radio = UdpSocket::bind(if to.ip().is_loopback() { "127.0.0.1:0" } else { "0.0.0.0:0" })?;
    let (mut sender, clock) = (FixedSender::<1>::new(SenderOptions::new()), Clock::start());
    let head = sender.add("head")?;
    loop {
        let now = clock.now();
        match metres_and_quaternion(now) {
            Some((at, turn)) => sender.set_tracked(head, Axes::RightHandedZUp, at, turn)?,
            None => sender.withdraw(head)?,
        }
        sender.sample(now);
        while let frame @ [_, ..] = sender.pending() {
            let written = radio.send_to(frame, to)?;
            sender.drained(written);
        }
        std::thread::sleep(Duration::from_secs(1) / 120);
    }
}
