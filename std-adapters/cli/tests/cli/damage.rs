//! Damage costs a recording only the messages that it hits, and is never taken for a pose.

use std::io::Read;
use std::ops::Range;
use std::time::{Duration, SystemTime};

use usot_std::io::Input;
use usot_std::recording::Recorder;
use usot_std::stream::{Packet, ReadEvent, Reader};

use crate::run::{fixture, usot};
use crate::stream::moves;

/// What a recorder writes before a message's payload.
const BEFORE_PAYLOAD: usize = 31;
const MAGIC_LEN: usize = 8;

fn recording(packets: u64) -> Vec<u8> {
    let mut recorder = Recorder::new(Vec::new()).unwrap();
    for n in 1..=packets {
        let arrival = SystemTime::UNIX_EPOCH + Duration::from_millis(1_700_000_000_000 + 20 * n);
        recorder.write_packet(&Packet::parse(&moves(n, &[0, 1])).unwrap(), arrival).unwrap();
    }
    recorder.finish().unwrap()
}

struct Pieces<'a>(&'a [u8], u64);

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.by_ref().take(self.1).read(buffer)
    }
}

/// A packet with its arrival, and where its record lies.
type Message = (Vec<u8>, SystemTime, Range<usize>);

/// Also gives the number of faults.
fn read(file: &[u8], piece_len: u64) -> (Vec<Message>, usize) {
    let (mut reader, mut arrival) = (Reader::new(Pieces(file, piece_len)), SystemTime::UNIX_EPOCH);
    let (mut messages, mut faults, mut input) = (Vec::new(), 0, Input::Open);
    while input == Input::Open {
        input = reader.fill().unwrap();
        while let Some(event) = reader.poll() {
            match event {
                Ok(ReadEvent::Arrival(time)) => arrival = time,
                Ok(ReadEvent::Packet(packet)) => {
                    let (at, bytes) = (packet.offset() as usize, packet.as_bytes());
                    messages.push((bytes.to_vec(), arrival, at - BEFORE_PAYLOAD..at + bytes.len()));
                }
                Ok(_) => {}
                Err(_) => faults += 1,
            }
        }
    }
    (messages, faults)
}

fn untouched(all: &[Message], whole: &[u8], damaged: &[u8]) -> Vec<Message> {
    all.iter().filter(|(.., at)| whole[at.clone()] == damaged[at.clone()]).cloned().collect()
}

#[test]
fn a_flipped_bit_costs_the_one_message_that_it_is_in() {
    let whole = recording(4);
    let (all, _) = read(&whole, u64::MAX);
    for bit in 8 * MAGIC_LEN..8 * whole.len() {
        let mut file = whole.clone();
        file[bit / 8] ^= 1 << (bit % 8);
        let ((found, faults), expected) = (read(&file, u64::MAX), untouched(&all, &whole, &file));
        if bit / 8 < all[0].2.start {
            // A header that is damaged may be another program's, or a later version's.
            assert!(found == expected || found.is_empty() && faults > 0, "bit {bit}: {found:?}");
        } else {
            assert_eq!(found, expected, "bit {bit}");
            assert!(faults == 1 || faults == 0 && expected.len() == all.len(), "bit {bit}");
        }
    }
}

#[test]
fn a_lost_block_costs_the_messages_that_it_hits_however_the_file_is_read() {
    let (whole, mut random) = (recording(30), fastrand::Rng::with_seed(1));
    let (all, _) = read(&whole, u64::MAX);
    for at in (MAGIC_LEN..all[28].2.start).step_by(13) {
        let mut file = whole.clone();
        if random.bool() {
            file[at..at + 512].fill(0);
        } else {
            random.fill(&mut file[at..at + 512]);
        }
        let expected = (untouched(&all, &whole, &file), 1);
        assert_eq!(read(&file, [5, 300, u64::MAX][random.usize(..3)]), expected, "byte {at}");
    }
}

#[test]
fn a_lost_block_in_a_released_recording_costs_no_more() {
    let whole = std::fs::read(fixture("recording/version-1-walk.mcap")).unwrap();
    let (all, faults) = read(&whole, u64::MAX);
    assert_eq!((all.len(), faults), (20, 0));
    for at in all[0].2.start..all[16].2.start {
        let mut file = whole.clone();
        file[at..at + 512].fill(0);
        // With no checksum, a message is lost with the first byte of the next.
        let mut expected = untouched(&all, &whole, &file);
        expected.retain(|(.., place)| file[place.end] != 0);
        let (found, faults) = read(&file, [5, u64::MAX][at % 2]);
        assert!(found == expected && faults > 0, "byte {at}");
    }
}

#[test]
fn damage_is_named_and_the_rest_is_delivered() {
    let mut file = recording(300);
    let tenth = file.len() / 10;
    file[tenth..tenth + 512].fill(0);
    let state =
        usot(&["state", "-", "--json"], &file).exits(1, "a piece of the recording is damaged");
    let state = state.json();
    assert_eq!(state["packets"].as_u64().unwrap() + state["missedPackets"].as_u64().unwrap(), 300);
    assert!(state["missedPackets"].as_u64() <= Some(4) && state["actors"][1]["location"][0] == 300);
}

/// The first packet behind a catalog may have any number, so no gap shows that one is missing.
#[test]
fn no_actor_rests_through_damage_behind_a_catalog() {
    let own = "time_s,world_time_s,index,id,name,x_cm,y_cm,z_cm,roll_deg,pitch_deg,yaw_deg\n\
               0,0,0,A,A,1,0,0,0,0,0\n0,0,1,B,B,1,0,0,0,0,0\n0.1,0,0,A,A,2,0,0,0,0,0\n\
               0.2,0,1,B,B,3,0,0,0,0,0\n0.3,0,1,B,B,4,0,0,0,0,0\n";
    let mut file = usot(&["import", "-", "-o", "-"], own.as_bytes()).stdout;
    let (packets, _) = read(&file, u64::MAX);
    file[packets[0].2.start..packets[1].2.end].fill(0);
    for command in [&["record"][..], &["record", "--to=9"], &["unpack"], &["replay", "--speed=0"]] {
        let copy = usot(&[command, &["-", "-o", "-"]].concat(), &file).exits(1, "damaged").stdout;
        let state = usot(&["state", "-", "--json"], &copy).json();
        assert_eq!(state["actors"][0]["inDoubt"], true, "{command:?}");
        assert_eq!(state["actors"][1]["location"][0], 4, "{command:?}");
    }
    assert_eq!(usot(&["state", "-", "--json"], &file).json()["actors"][0]["inDoubt"], true);
}
