//! Sends a head that walks in a circle, as a tracker would: `tracker HOST:PORT`.
//! It is covered for half a second in every three, and it answers pings.

use std::error::Error;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use usot_std::io::Drain;
use usot_std::pose::{Axes, FixedSender, SenderOptions, fresh_seed};
use usot_std::time::{Clock, Instant};

fn metres_and_quaternion(now: Instant) -> Option<([f32; 3], [f32; 4])> {
    let seconds = now.duration_since(Instant::ZERO).as_secs_f32();
    let ((y, x), (z, w)) = (seconds.sin_cos(), (seconds / 2.0).sin_cos());
    (seconds % 3.0 < 2.5).then_some(([x, y, 1.7], [0.0, 0.0, z, w]))
}

fn main() -> Result<(), Box<dyn Error>> {
    let to: SocketAddr = std::env::args().nth(1).ok_or("give an address to send to")?.parse()?;
    let radio = UdpSocket::bind(if to.ip().is_loopback() { "127.0.0.1:0" } else { "0.0.0.0:0" })?;
    radio.set_nonblocking(true)?;
    let mut sender = FixedSender::<1>::new(SenderOptions::new().with_run(fresh_seed() as u32));
    let (clock, mut back) = (Clock::start(), [0; 64]);
    let head = sender.add("head")?;
    loop {
        std::thread::sleep(Duration::from_secs(1) / 120);
        let len = radio.recv(&mut back).unwrap_or(0);
        let now = clock.now();
        sender.receive(&back[..len], now);
        match metres_and_quaternion(now) {
            Some((at, turn)) => sender.set_tracked(head, Axes::RightHandedZUp, at, turn)?,
            None => sender.withdraw(head)?,
        }
        sender.sample(now);
        while let frame @ [_, ..] = sender.pending() {
            let written = radio.send_to(frame, to)?;
            sender.drained(written);
        }
    }
}
