use usot_codec::frame::*;
use usot_codec::io::{Drain, Fill, Input};
use usot_testing::link::model::unstuffed;

const USER: Kind = Kind::USER[0];

fn frame(framer: &mut Framer, kind: Kind, payload: &[u8]) -> Vec<u8> {
    framer.push(kind, payload).unwrap();
    let frame = framer.pending().to_vec();
    framer.drained(frame.len());
    frame
}

fn read(mut wire: &[u8]) -> Vec<Result<Vec<u8>, Fault>> {
    let (mut deframer, mut found, len) = (Deframer::new(), Vec::new(), wire.len());
    loop {
        let input = deframer.fill_from(&mut wire).unwrap();
        while let Some(frame) = deframer.poll() {
            found.push(frame.map(|frame| frame.payload.to_vec()));
        }
        if input == Input::Ended {
            let stats = deframer.stats();
            assert_eq!(stats.delivered_bytes + stats.discarded_bytes, len as u64);
            return found;
        }
    }
}

#[test]
fn payloads_of_every_length_come_back_in_frames_of_bounded_size() {
    let mut framer = Framer::new();
    for (len, byte) in (0..=MAX_PAYLOAD_LEN).flat_map(|len| [(len, 0), (len, 0xFF)]) {
        let wire = frame(&mut framer, USER, &vec![byte; len]);
        assert_eq!(wire.len() + MAX_PAYLOAD_LEN, len + MAX_FRAME_LEN);
        assert_eq!(read(&wire), [Ok(vec![byte; len])]);
    }
    assert_eq!(framer.push(USER, &[0; MAX_PAYLOAD_LEN + 1]), Err(FrameError::TooLong));
    framer.push(USER, b"first").unwrap();
    assert_eq!(framer.push(USER, b"second"), Err(FrameError::Busy));
    assert_eq!(read(framer.pending()), [Ok(b"first".to_vec())]);
}

#[test]
fn damage_anywhere_in_a_frame_costs_no_other() {
    let mut framer = Framer::new();
    let [before, middle, after] =
        [&b"before"[..], b"a\0b\0\0c", b"after"].map(|payload| frame(&mut framer, USER, payload));
    for at in 0..middle.len() {
        let flipped =
            (0..8).map(|bit| [&middle[..at], &[middle[at] ^ 1 << bit], &middle[at + 1..]].concat());
        let others = [
            middle[..at].to_vec(),
            [&middle[..at], &middle[at + 1..]].concat(),
            [&middle[..at], &[0], &middle[at..]].concat(),
            [&middle[..at], &[7; 600], &middle[at..]].concat(),
        ];
        for damaged in flipped.chain(others) {
            let found = read(&[&before[..], &damaged, &after].concat());
            assert!(found.iter().filter(|found| found.is_err()).count() <= 1, "{found:?}");
            let mut sound: Vec<_> = found.into_iter().flatten().collect();
            sound.retain(|payload| payload != b"a\0b\0\0c");
            assert_eq!(sound, [&b"before"[..], b"after"]);
        }
    }
}

#[test]
fn a_run_of_noise_is_one_fault_however_many_zeros_it_has() {
    let sound = frame(&mut Framer::new(), USER, b"sound");
    let mut rng = fastrand::Rng::with_seed(3);
    let noise: Vec<_> = (0..20_000).map(|_| rng.u8(..8)).collect();
    let found = read(&[&sound[..], &noise, &sound].concat());
    assert!(matches!(found[..], [Ok(_), Err(_), Ok(_)]), "{found:?}");
}

#[test]
fn a_fault_names_its_cause_and_place() {
    let sound = frame(&mut Framer::new(), USER, b"payload");
    let first_fault = |bad: &[u8]| {
        let fault = read(&[&sound, bad].concat())[1].clone().unwrap_err();
        (fault.offset - sound.len() as u64, fault.cause)
    };
    let mut flipped = sound.clone();
    flipped[6] ^= 1;
    assert_eq!(first_fault(&flipped), (1, Cause::Checksum));
    assert_eq!(first_fault(&sound[..8]), (1, Cause::Truncated));
    assert_eq!(first_fault(&[2, 1, 0]), (0, Cause::NotAFrame));
    assert_eq!(first_fault(&[1; 300]), (0, Cause::NotAFrame));

    let mut body = vec![0x28, 1];
    body.extend(crc::Crc::<u32>::new(&crc::CRC_32_ISCSI).checksum(&body).to_le_bytes());
    let future = [&[0, 7], &body[..], &[0]].concat();
    assert_eq!(unstuffed(&future), body);
    assert_eq!(first_fault(&future), (1, Cause::Version(2)));
}

#[test]
fn each_kind_counts_its_own_missing_frames() {
    let (mut framer, mut deframer) = (Framer::new(), Deframer::new());
    let mut missed = Vec::new();
    for n in 0..600 {
        let kind = if n % 2 == 0 { USER } else { Kind::SCENE };
        let wire = frame(&mut framer, kind, &[]);
        if ![0, 510, 512, 514].contains(&n) {
            let frame = deframer.decode(&mut &wire[..]).unwrap().unwrap();
            assert_eq!((frame.kind, frame.counter), (kind, (n / 2) as u8));
            missed.extend((frame.missed > 0).then_some((n, frame.missed)));
        }
    }
    assert_eq!(missed, [(516, 3)]);
}
