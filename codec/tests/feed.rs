//! The feed's framing and views, against bytes written out in full.

use usot_codec::feed::*;

const MESSAGE: &[u8] = b"\x02\0\0\0{}\x08\0\0\0\0\0\0\x3F\0\0\x80\xBF\x01\0\0\0?\x02\0\0\0\x81\x04";
const NAMES: [&str; 3] = ["audio", "smell", "spikes"];

#[test]
fn a_message_is_split_and_built_again_with_no_allocation() {
    let allocations = allocation_counter::measure(|| {
        let message = Message::parse(MESSAGE).unwrap();
        let attachments = message.attachments(NAMES).unwrap();
        assert!(std::ptr::eq(message.header(), &MESSAGE[4..6]));
        assert!(attachments.audio().unwrap().unwrap().frames().eq([[0.5, -1.0]]));
        assert_eq!(attachments.picture(), Ok(None));
        let spikes = attachments.spikes().unwrap();
        assert!(spikes.fired().eq([0, 7, 10]));
        assert_eq!([9, 10, 16].map(|neuron| spikes.get(neuron)), [Some(false), Some(true), None]);
        assert_eq!(spikes.count(), 3);

        let payloads = [0, 1, 2].map(|at| message.payloads().nth(at).unwrap());
        let mut buffer = [0; MESSAGE.len()];
        let too_small = Err(MessageError::BufferTooSmall { needed: MESSAGE.len() });
        assert_eq!(encode(b"{}", &payloads, &mut buffer[1..]), too_small);
        assert_eq!(buffer, [0; MESSAGE.len()]);
        assert_eq!(encode(b"{}", &payloads, &mut buffer), Ok(MESSAGE.len()));
        assert_eq!(buffer, MESSAGE);
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn each_cut_names_its_part() {
    for len in 0..MESSAGE.len() {
        let expected = match len {
            0..6 => MessageError::HeaderCut,
            6..18 => MessageError::AttachmentCut(6),
            18..23 => MessageError::AttachmentCut(18),
            _ => MessageError::AttachmentCut(23),
        };
        let split = Message::parse(&MESSAGE[..len]).and_then(|message| message.attachments(NAMES));
        assert_eq!(split, Err(expected), "{len}");
    }
}

#[test]
fn names_must_fit_the_payloads() {
    let message = Message::parse(MESSAGE).unwrap();
    assert_eq!(message.attachments(&NAMES[..2]), Err(MessageError::Trailing(6)));
    assert_eq!(message.attachments(["audio"; 3]), Err(MessageError::Repeated(Kind::Audio)));
    let misnamed = message.attachments(["frame", "audio", "spikes"]).unwrap();
    assert_eq!(misnamed.picture(), Err(MessageError::WrongSize(Kind::Frame, 8)));
    assert_eq!(misnamed.audio(), Err(MessageError::WrongSize(Kind::Audio, 1)));
}

#[test]
fn pixels_go_by_rows() {
    let mut payload = vec![0; 92_160];
    payload[(2 * 160 + 5) * 4..][..4].copy_from_slice(&[1, 2, 3, 4]);
    let picture = Picture::new(&payload).unwrap();
    assert_eq!((picture.pixel(5, 2), picture.rows()[2][5]), (Some([1, 2, 3, 4]), [1, 2, 3, 4]));
    assert_eq!([picture.pixel(160, 0), picture.pixel(0, 144)], [None, None]);
}
