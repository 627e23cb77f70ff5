//! Whatever a JSON reader takes, it must take again from its own writer. Random bytes are rarely
//! JSON, so the input is also pasted over a part of each valid document.

#![no_main]

use usot_alloc::editor::*;
use usot_alloc::stream::{ActorIndex, Header, PacketBuf, Pose, Record, to_json};

fn samples() -> Vec<(Request, String)> {
    let actor = Actor::new("/UEDPIE_0_A.A:L.B".into(), "B".into(), "C".into(), Pose::default());
    let catalog = Catalog::new("/A".into(), WorldKind::Play, vec![actor; 2]);
    let state = PlayState::Active {
        phase: Phase::Starting,
        mode: Mode::Play,
        id: PlayId::new("1").unwrap(),
    };
    let response =
        CommandResponse::new(Command::Pause, state.outcome_of(Command::Pause), state.clone());
    let started = Started::new(Default::default(), Cadence::MAX, "p".into(), catalog.clone());
    let focus = Request::Focus { path: "p".into(), bring_to_front: true };
    let replies = [
        (Request::Manifest, Reply::Manifest(Manifest::complete("P".into()))),
        (Request::PlayState, Reply::PlayState(state)),
        (Request::Command(Command::Pause), Reply::Command(response)),
        (Request::Start(Cadence::MAX), Reply::Started(started)),
        (Request::Status, Reply::Status(EditorStatus::default())),
        (Request::Snapshot, Reply::Snapshot(1, catalog)),
        (focus, Reply::Focus("p".into(), Focus::Selected)),
    ];
    replies.map(|(request, reply)| (request, reply.to_json())).into()
}

fn pasted(text: &str, input: &[u8]) -> Vec<u8> {
    let [low, high, len, paste @ ..] = input else { return input.into() };
    let (before, rest) =
        text.as_bytes().split_at(usize::from(u16::from_le_bytes([*low, *high])) % text.len());
    [before, paste, &rest[rest.len().min(usize::from(*len))..]].concat()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let manifest = Manifest::default();
    for (request, text) in samples() {
        let _ = Reply::from_http(&request, 200, input);
        if let Ok(reply) = Reply::from_json(&request, pasted(&text, input)) {
            assert_eq!(Reply::from_http(&request, 200, reply.to_http().as_bytes()), Ok(reply));
        }
        if let Ok(request) =
            Request::from_json(pasted(&request.to_json(&manifest), input), &manifest)
        {
            assert_eq!(Request::from_json(request.to_json(&manifest), &manifest), Ok(request));
        }
    }
    let packet =
        PacketBuf::new(&Header::default(), &[Record::new(ActorIndex(1), Pose::default())]).unwrap();
    if let Ok(packet) = PacketBuf::from_json(pasted(&to_json(&packet.as_packet()), input)) {
        assert_eq!(PacketBuf::from_json(to_json(&packet.as_packet())), Ok(packet));
    }
});
