//! Prints a flybrain producer's events and spikes for ten seconds: give it `ws://HOST:PORT/feed`.
//! With no argument, it makes a short recording in memory and plays that.

use std::error::Error;
use std::io::Cursor;
use std::time::{Duration, Instant};

use usot_std::feed::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn describe(snapshot: &Snapshot, follower: &mut Follower) -> String {
    let update = follower.update(snapshot.header());
    let fired = snapshot.attachments().spikes().map_or(0, |spikes| spikes.count());
    let labels: Vec<_> = update.events.iter().map(|event| &event.label).collect();
    format!("{:?}: {fired} fired, new events {labels:?}", update.step)
}

fn listen(url: &str) -> Result<()> {
    let mut client = Client::new(url, ClientOptions::default().with_wants(&[Kind::Spikes]))?;
    let (mut follower, start) = (Follower::new(), Instant::now());
    while start.elapsed() < Duration::from_secs(10) {
        match client.poll(Duration::from_millis(100)) {
            Some(ClientEvent::Snapshot(snapshot)) => {
                println!("{}", describe(&snapshot, &mut follower))
            }
            Some(other) => eprintln!("{other:?}"),
            None => {}
        }
    }
    Ok(())
}

fn record_and_play() -> Result<Vec<String>> {
    let (mut header, mut event) = (Header::default(), Event::default());
    event.label = "awake".into();
    (header.events, header.attachments) = (vec![event], vec!["spikes".into()]);
    let mut writer = Writer::gzip(Cursor::new(Vec::new()), Manifest::default())?;
    for (seq, spikes) in [(1, 0b1), (2, 0b11), (5, 0b111)] {
        header.seq = seq;
        writer.write(&Snapshot::new(&header, &[&[spikes]])?)?;
    }
    let (file, mut follower) = (writer.finish()?.into_inner(), Follower::new());
    Reader::new(&file[..])?.map(|snapshot| Ok(describe(&snapshot?, &mut follower))).collect()
}

fn main() -> Result<()> {
    match std::env::args().nth(1) {
        Some(url) => listen(&url),
        None => record_and_play().map(|lines| println!("{}", lines.join("\n"))),
    }
}

#[test]
fn the_event_comes_once_and_the_gap_is_seen() {
    let lines = record_and_play().unwrap();
    assert_eq!(lines[0], r#"First: 1 fired, new events ["awake"]"#);
    assert_eq!(lines[2], "Gap(2): 3 fired, new events []");
}
