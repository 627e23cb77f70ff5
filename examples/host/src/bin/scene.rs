//! A publisher and a replica over TCP. A guard walks past a trap that the viewer may not see.

use std::error::Error;
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, SystemTime};

use usot_std::io::Input;
use usot_std::scene::*;
use usot_std::storage::Heap;
use usot_std::time::Instant;
use usot_std::transport::{drain, fill};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const LIMITS: Limits = Limits::new(1024, 256, 256, 64);
const TICK_MILLIS: u64 = 20;
const GUARD: RecordId = RecordId::new(1);

fn serve(listener: &TcpListener) -> Result<()> {
    let mut scene = Scene::new_in(Heap, LIMITS)?;
    let guard = Record::new(GUARD, Role::Character, scene.intern("keep:guard".try_into()?)?);
    let trap = Record::new(RecordId::new(2), Role::Marker, scene.intern("keep:trap".try_into()?)?);
    scene.put(Tile::new(2, 0, 0), trap)?;
    let viewer = |_: Tile, record: &Record| record.role != Role::Marker;

    let (mut socket, _) = listener.accept()?;
    socket.set_nonblocking(true)?;
    let mut publisher = Publisher::new_in(Heap, LIMITS, PublisherOptions::new())?;
    publisher.connect(Session(SystemTime::UNIX_EPOCH.elapsed()?.as_micros() as u64))?;
    for tick in 0..5u8 {
        scene.put(Tile::new(tick.into(), 0, 0), guard)?;
        fill(&mut publisher, &mut socket)?;
        publisher.tick(&scene, &viewer, Instant::from_millis(u64::from(tick) * TICK_MILLIS))?;
        drain(&mut publisher, &mut socket)?;
        std::thread::sleep(Duration::from_millis(TICK_MILLIS));
    }
    Ok(())
}

fn view(mut socket: TcpStream) -> Result<Replica<Heap>> {
    let mut replica = Replica::new_in(Heap, LIMITS, frame::MAX_LEN)?;
    loop {
        let input = fill(&mut replica, &mut socket)?;
        while let Some(event) = replica.poll() {
            match event {
                Ok(Event::Commit(changes)) => {
                    println!("guard at {:?}", changes.scene().position_of(GUARD))
                }
                Ok(other) => println!("{other:?}"),
                Err(fault) => eprintln!("{fault}"),
            }
        }
        if input == Input::Ended {
            return Ok(replica);
        }
        drain(&mut replica, &mut socket)?;
    }
}

fn run() -> Result<Replica<Heap>> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let socket = TcpStream::connect(listener.local_addr()?)?;
    let server = std::thread::spawn(move || serve(&listener));
    let replica = view(socket)?;
    server.join().map_err(|_| "the server panicked")??;
    Ok(replica)
}

fn main() -> Result<()> {
    println!("{}", to_json(run()?.scene().ok_or("no scene arrived")?));
    Ok(())
}

#[test]
fn the_viewer_sees_the_guard_and_not_the_trap() {
    let replica = run().unwrap();
    let scene = replica.scene().unwrap();
    assert_eq!(scene.position_of(GUARD), Some([4.0, 0.0, 0.0]));
    assert_eq!((scene.usage().records, scene.usage().resources), (1, 1));
}
