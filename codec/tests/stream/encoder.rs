use proptest::num::{f32 as narrow, f64 as wide};
use proptest::prelude::*;
use usot_codec::stream::*;
use usot_testing::seeded;
use usot_testing::stream::build::*;

#[test]
fn the_layout_is_that_of_the_contract() {
    let header = Header {
        epoch: Epoch { session: SessionId(*b"0123456789abcdef"), revision: Revision(0x0607) },
        sequence: 0x0102_0304_0506_0708,
        flags: Flags(0x8001),
        clocks: Clocks { world_seconds: 1.5, monotonic_ms: -2.0 },
        actors_sampled: 0x11,
        actors_changed: 0x22,
        replacements: 0x33,
        sampling_micros: 0x44,
    };
    let pose = Pose { location: [1.0, -1.0, 0.5], rotation: [2.0, -0.0, 90.0] };
    let record = Record::new(ActorIndex(0x0102), pose);
    let expected = [
        &b"USOT\x01\0\x60\0\x30\0\x01\x80\x01\0\0\0\x30\0\0\0\0\0\0\0"[..],
        b"\x08\x07\x06\x05\x04\x03\x02\x01\0\0\0\0\0\0\xF8\x3F\0\0\0\0\0\0\0\xC0",
        b"0123456789abcdef\x07\x06\0\0\0\0\0\0",
        b"\x11\0\0\0\x22\0\0\0\x33\0\0\0\x44\0\0\0\0\0\0\0\0\0\0\0",
        b"\x02\x01\0\0\0\0\0\0",
        b"\0\0\0\0\0\0\xF0\x3F\0\0\0\0\0\0\xF0\xBF\0\0\0\0\0\0\xE0\x3F",
        b"\0\0\0\x40\0\0\0\x80\0\0\xB4\x42\0\0\0\0",
    ]
    .concat();
    assert_eq!(packet(header, &[record]), expected);
    let parsed = Packet::parse(&expected).unwrap();
    assert_eq!((parsed.header(), parsed.records()[0].pose()), (header, pose));
}

#[test]
fn what_a_decoder_would_refuse_is_not_written() {
    let second = |error| Cause::Record { position: 1, error };
    let after_one = |index, pose| vec![record(0, 1.0), Record::new(ActorIndex(index), pose)];
    let spelt =
        [b"USOT\x01\0\x60\0", b"\x30\0\0\0\0\0\0\0", &[0; 8]].map(|n| f64::from_le_bytes(*n));
    let timeless = Clocks { world_seconds: f64::INFINITY, monotonic_ms: 0.0 };
    let session =
        SessionId(patched(vec![0; 16], 0, &usot_codec::stream::SIGNATURE).try_into().unwrap());
    let plain = Header::default();
    let cases = [
        (plain, after_one(16_384, at(1.0)), second(RecordError::Index)),
        (plain, after_one(1, at(f64::NAN)), second(RecordError::Location)),
        (plain, after_one(1, at(1e300)), second(RecordError::Rotation)),
        (
            plain,
            after_one(1, Pose { location: spelt, ..at(1.0) }),
            second(RecordError::SpellsHeader),
        ),
        (plain, vec![record(0, 1.0); 16_385], Cause::RecordCount(16_385)),
        (Header { clocks: timeless, ..plain }, vec![], Cause::Clock),
        (header(Epoch { session, ..epoch(1, 1) }, 1), vec![], Cause::Cut { after: 48 }),
    ];
    for (header, records, cause) in cases {
        let mut buffer = [7; 200];
        assert_eq!(encode(&header, &records, &mut buffer), Err(EncodeError::Invalid(cause)));
        assert_eq!(
            encode_to(&header, &records, &mut &mut buffer[..]),
            Err(WriteError::Invalid(cause))
        );
        assert_eq!(buffer, [7; 200]);
    }
}

#[test]
fn a_short_buffer_is_told_the_length_needed() {
    for len in [0, 95, 143] {
        let mut buffer = vec![7; len];
        let result = encode(&Header::default(), &[record(0, 1.0)], &mut buffer);
        assert_eq!(result, Err(EncodeError::BufferTooSmall { needed: 144 }));
        assert_eq!(buffer, vec![7; len]);
    }
}

#[test]
fn a_session_id_reads_back_from_its_text() {
    let id = SessionId(*b"\x00\x01\xfe\xff456789abcdef");
    assert_eq!(id.to_string(), "0001feff343536373839616263646566");
    assert_eq!(id.to_string().to_uppercase().parse(), Ok(id));
    for text in ["", &"0".repeat(31), &"0".repeat(33), &"+1".repeat(16), &"é".repeat(16)] {
        assert!(text.parse::<SessionId>().is_err(), "{text}");
    }
}

fn finite() -> wide::Any {
    wide::POSITIVE | wide::NEGATIVE | wide::NORMAL | wide::SUBNORMAL | wide::ZERO
}

prop_compose! {
    fn any_record()(
        index in 0..16_384u16,
        location in prop::array::uniform3(finite()),
        rotation in prop::array::uniform3(narrow::POSITIVE | narrow::NEGATIVE | narrow::NORMAL | narrow::ZERO),
    ) -> Record {
        Record::new(ActorIndex(index), Pose { location, rotation })
    }
}

prop_compose! {
    fn any_header()(
        (session, revision, sequence, flags) in any::<([u8; 16], u64, u64, u16)>(),
        [world_seconds, monotonic_ms] in prop::array::uniform2(finite()),
        [actors_sampled, actors_changed, replacements, sampling_micros] in any::<[u32; 4]>(),
    ) -> Header {
        let epoch = Epoch { session: SessionId(session), revision: Revision(revision) };
        let (flags, clocks) = (Flags(flags), Clocks { world_seconds, monotonic_ms });
        Header { epoch, sequence, flags, clocks, actors_sampled, actors_changed, replacements, sampling_micros }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_finite_packet_reads_back(header in any_header(), records in prop::collection::vec(any_record(), 0..12)) {
        let bytes = packet(header, &records);
        let parsed = Packet::parse(&bytes).unwrap();
        prop_assert_eq!((parsed.header(), parsed.records()), (header, &records[..]));

        let mut written = vec![0; bytes.len()];
        encode_to(&header, &records, &mut &mut written[..]).unwrap();
        prop_assert_eq!(written, bytes);
    }
}
