//! A stream with every kind of trouble in it.

use usot_std::stream::*;

/// More than the dongle takes to refresh every actor.
const LULL: usize = 20;

/// How far the clock goes for each sound packet. It runs faster than the emulator reads, so no packet
/// is late. Two steps are within the second beyond which a receiver takes a time for damage.
const STEP_MS: f64 = 500.0;
/// On the link a damaged packet takes up to five others with it, and all must fit that second.
const PACKED_STEP_MS: f64 = 140.0;
/// Longer than the emulator takes to read a full packet.
const FULL_PACKET_MS: f64 = 600_000.0;

/// A stream for a dongle that follows `choice`: moves, cut packets, noise, a lost packet, a repeated
/// one and a reset. With `full`, one packet has all 16,384 actors.
pub fn script(choice: &[ActorIndex], full: bool, is_packed: bool) -> Vec<u8> {
    let mut script =
        Script { rng: fastrand::Rng::with_seed(3), header: Header::default(), step_ms: STEP_MS };
    script.header.epoch = Epoch { session: SessionId(*b"a dongle's input"), revision: Revision(1) };
    let all = || choice.iter().map(|index| index.0);
    let every = |step| all().step_by(step);
    let neighbours = every(2).filter_map(|index| index.checked_sub(1));
    let noise: Vec<u8> = (0..700).map(|_| script.rng.u8(..)).chain(*b"USOT\x01\0").collect();

    // The check pauses after the first packet, for the warm-up. These make up for the pause.
    let mut pieces = vec![noise[..90].to_vec()];
    pieces.extend((0..4).map(|_| script.moves(None)));
    if is_packed {
        script.step_ms = PACKED_STEP_MS;
    }
    pieces.push(script.moves(all()));
    if full {
        // It is late, and its poses go out once the next packet has vouched for them.
        script.header.clocks.monotonic_ms += FULL_PACKET_MS;
        pieces.extend([script.moves(0..MAX_ACTORS as u16), script.moves(None)]);
    }
    pieces.extend([script.moves(neighbours), noise, script.moves(every(3))]);
    pieces.push(pieces[pieces.len() - 1].clone());
    for cut in [50, packet_len(2) + 17, packet_len(choice.len()) - 1] {
        let mut packet = script.spoilt(all());
        packet.truncate(cut);
        pieces.extend([packet, script.moves(every(4))]);
    }
    pieces.extend((0..LULL).map(|_| script.moves(None)));
    pieces.push(script.moves(all()));
    let _lost = script.spoilt(every(2));
    pieces.extend([script.moves(every(5)), script.reset(), script.moves(every(7))]);
    script.header.epoch.revision = Revision(2);
    pieces.extend([script.moves(every(2)), script.moves(None), script.moves(all())]);
    pieces.concat()
}

struct Script {
    rng: fastrand::Rng,
    header: Header,
    step_ms: f64,
}

impl Script {
    fn moves(&mut self, indices: impl IntoIterator<Item = u16>) -> Vec<u8> {
        let rng = &mut self.rng;
        let record = |index| {
            let location = [(); 3].map(|()| (rng.f64() - 0.5) * 2e4);
            let rotation = [(); 3].map(|()| (rng.f32() - 0.5) * 180.0);
            Record::new(ActorIndex(index), Pose { location, rotation })
        };
        let records: Vec<_> = indices.into_iter().map(record).collect();
        self.header.clocks.monotonic_ms += self.step_ms;
        self.packet(Flags::default(), &records)
    }

    /// A packet that will not arrive whole, and so takes no step of the clock.
    fn spoilt(&mut self, indices: impl IntoIterator<Item = u16>) -> Vec<u8> {
        self.header.clocks.monotonic_ms -= self.step_ms;
        self.moves(indices)
    }

    fn reset(&mut self) -> Vec<u8> {
        self.packet(Flags::RESET, &[])
    }

    fn packet(&mut self, flags: Flags, records: &[Record]) -> Vec<u8> {
        self.header.sequence += 1;
        self.header.clocks.world_seconds += 0.125;
        let packet = PacketBuf::new(&Header { flags, ..self.header }, records);
        packet.expect("the poses are ordinary").as_bytes().to_vec()
    }
}
