//! The consumer that leaves nothing out: it turns every step into bytes.

use std::io::{self, Write};
use std::sync::Arc;

use parking_lot::Mutex;
use usot_alloc::pose::{Message, Player, RelayNote, Step, Timed};

use super::damage::{Damage, pass};
use crate::peers::Glance;
use crate::recording::Recorder;
use crate::source::Follower;

/// What an outlet passes on.
#[derive(Clone, Copy)]
pub(super) enum Turn<'a> {
    Step(&'a Timed),
    /// Only time has passed.
    Pause,
    End,
}

/// What a recorder has written, and the hub has yet to take.
#[derive(Clone, Default)]
struct Written(Arc<Mutex<Vec<u8>>>);

impl Write for Written {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) struct Copier {
    pub(super) player: Player,
    /// Its bytes wait for a sample, so that a source that gives none leaves no file.
    recorder: Option<(Recorder<Written>, Written)>,
    pub(super) has_result: bool,
}

impl Copier {
    pub(super) fn to_wire(player: Player) -> Box<Self> {
        Box::new(Self { player, recorder: None, has_result: false })
    }

    pub(super) fn to_recording() -> Box<Self> {
        let written = Written::default();
        let recorder = Recorder::new(written.clone()).expect("it writes to memory");
        let recorder = Some((recorder, written));
        Box::new(Self { player: Player::recording(), recorder, has_result: false })
    }

    /// Its bytes go with those of the next turn.
    pub(super) fn record(&mut self, glance: &Glance, follower: &Follower) -> io::Result<()> {
        let Some((recorder, _)) = self.recorder.as_mut().filter(|_| self.has_result) else {
            return Ok(());
        };
        recorder.write_peers(&serde_json::to_vec(glance)?, follower.wall_time(follower.now()))
    }

    /// Adds the turn's bytes to `bytes`.
    pub(super) fn take(
        &mut self,
        turn: Turn<'_>,
        follower: &Follower,
        damage: Option<&Damage>,
        bytes: &mut Vec<u8>,
    ) -> io::Result<Vec<RelayNote>> {
        let (level, now) = (follower.level(), follower.now());
        let player = &mut self.player;
        let mut play = |out: &mut dyn FnMut(Message<'_>)| match turn {
            Turn::Step(timed) => player.play(timed, level, out),
            Turn::Pause => player.pause(level, now, out),
            Turn::End => player.finish(level, now, out),
        };
        let Some((recorder, written)) = &mut self.recorder else {
            let notes = play(&mut |message| match message {
                Message::Packet(packet) => pass(damage, packet.as_bytes(), bytes),
                Message::Encoded(encoded) => pass(damage, encoded, bytes),
                _ => {}
            });
            self.has_result |= !bytes.is_empty();
            return Ok(notes);
        };
        let written = written.clone();
        match turn {
            Turn::Step(timed) => {
                self.has_result |=
                    matches!(timed.step, Step::Catalog(..) | Step::Packet(..) | Step::Poses(_));
                recorder.write_all(follower.wall_time(timed.time), play)?;
            }
            Turn::Pause => recorder.flush()?,
            Turn::End => {
                self.recorder.take().map(|(recorder, _)| recorder.finish()).transpose()?;
            }
        }
        if self.has_result {
            bytes.append(&mut written.0.lock());
        }
        Ok(Vec::new())
    }
}
