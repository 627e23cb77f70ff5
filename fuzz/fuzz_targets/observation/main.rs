//! An observation, while calls fail, replies come late or wrong, and the pipe breaks. Its table is
//! never both live and wrong, and once the trouble is over it catches up or has given up.

#![no_main]

mod editor;

use std::time::Duration;

use arbitrary::{Result, Unstructured};
use editor::{OnPipe, PlainEditor};
use usot_alloc::editor::*;
use usot_alloc::stream::Status;
use usot_alloc::time::Instant;
use usot_testing::journal::Journalled;

struct Session {
    observation: Observation,
    editor: PlainEditor,
    level: Journalled,
    now: Instant,
    action: Option<Action>,
    /// The editor's answer to that action, which is still on its way.
    reply: Option<Reply>,
    is_bound: bool,
}

impl Session {
    fn new() -> Self {
        let mut observation = Observation::new(ObservationOptions::default());
        let level = Journalled::of(&mut observation);
        let (editor, now) = (PlainEditor::default(), Instant::ZERO);
        Self { observation, editor, level, now, action: None, reply: None, is_bound: false }
    }

    fn poll(&mut self) {
        while let Some(action) = self.observation.poll_action(self.now) {
            assert_eq!(self.action, None, "one action at a time");
            match action {
                Action::Unbind => self.is_bound = false,
                action => self.action = Some(action),
            }
        }
        let deadline = self.observation.deadline();
        let is_idle = self.action.is_none() && !self.observation.has_ended();
        assert!(if is_idle {
            deadline.is_some()
        } else {
            deadline.is_none() || self.live_table().is_some()
        });
        assert!(deadline.is_none_or(|deadline| deadline > self.now), "its driver would spin");
        self.check_table();
    }

    fn live_table(&self) -> Option<Vec<usot_alloc::stream::Pose>> {
        let level = self.level.get();
        (level.status() == Status::Live).then(|| level.rows().map(|(_, pose, _)| pose).collect())
    }

    fn check_table(&self) {
        let Some(table) = self.live_table() else { return };
        assert!(matches!(self.observation.state(), State::Streaming | State::Polling(_)));
        assert_eq!(table, self.editor.history[self.level.get().world_seconds().unwrap() as usize]);
    }

    /// Takes the action one step on: to the editor, or back.
    fn carry_on(&mut self) {
        match (&self.action, self.reply.take()) {
            (Some(Action::Call(request)), None) => self.reply = Some(self.editor.answer(request)),
            (Some(Action::Call(_)), Some(reply)) => {
                self.action = None;
                self.observation.handle_reply(Ok(reply), self.now);
            }
            (Some(_), _) => {
                (self.action, self.is_bound) = (None, true);
                self.observation.handle_bound(Ok(()), self.now);
            }
            (None, _) => {}
        }
    }

    fn fail(&mut self, u: &mut Unstructured<'_>) -> Result<()> {
        let failure = Failure::new("No.", "Try again.");
        let mut status = EditorStatus::default();
        (status.epoch, status.is_connected) = (u.arbitrary::<bool>()?.then(Default::default), true);
        let replies = [
            Err(CallError::Unreachable("lost".into())),
            Err(CallError::Refused { status: 404, message: "absent".into() }),
            Err(CallError::TooLarge),
            Ok(Reply::Failed(failure.clone())),
            Ok(Reply::NotSupported(failure)),
            Ok(Reply::Manifest(Manifest::default())),
            Ok(Reply::Status(status)),
            Ok(Reply::Stopped),
        ];
        let reply = u.choose(&replies)?.clone();
        let error = u.choose(&[BindError::Busy, BindError::Impossible("remote".into())])?.clone();
        self.reply = None;
        match self.action.take() {
            Some(Action::Call(_)) => self.observation.handle_reply(reply, self.now),
            Some(_) => {
                self.is_bound = false;
                self.observation.handle_bound(Err(error), self.now);
            }
            None => {}
        }
        Ok(())
    }

    fn read_pipe(&mut self) {
        match self.editor.pipe.pop_front() {
            Some(OnPipe::Bytes(bytes)) => self.observation.handle_bytes(&bytes, self.now),
            Some(OnPipe::Closed) => self.observation.handle_closed(self.now),
            None => {}
        }
        self.check_table();
    }

    fn stir(&mut self, u: &mut Unstructured<'_>) -> Result<()> {
        let editor = &mut self.editor;
        match u.int_in_range(0..=31)? {
            0..=11 => self.carry_on(),
            12..=18 => self.read_pipe(),
            action @ 19..=25 => {
                editor.table[u.choose_index(3)?].location[0] += 1.0;
                let mut packet = editor.packet(action == 24);
                if let (25, Some(packet)) = (action, &mut packet) {
                    packet.truncate(u.int_in_range(1..=packet.len() - 1)?);
                }
                editor.write(packet);
            }
            26 => editor.write([vec![b'?'; u.int_in_range(1..=99)?]]),
            // A packet can be lost with a connection.
            27 => _ = (editor.close() && u.arbitrary()?).then(|| editor.packet(false)),
            28 => self.fail(u)?,
            29 => self.now = self.now + Duration::from_millis(*u.choose(&[50, 1100, 11_000])?),
            30 => self.observation.set_cadence(Cadence::new(u.int_in_range(1..=60)?).unwrap()),
            _ if u.ratio(1, 8)? => self.observation.stop(),
            _ => {}
        }
        Ok(())
    }

    /// Up to a minute in which all goes well.
    fn settle(&mut self, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..240 {
            while self.action.is_some() || !self.editor.pipe.is_empty() {
                self.read_pipe();
                self.carry_on();
                self.poll();
            }
            if is_done(self) {
                return;
            }
            let packet = self.editor.packet(false);
            self.editor.write(packet);
            self.now = self.now + Duration::from_millis(250);
            self.poll();
        }
        panic!("it is stuck: {:?}", self.observation.state());
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (mut u, mut session) = (Unstructured::new(input), Session::new());
    session.poll();
    while !u.is_empty() && session.stir(&mut u).is_ok() {
        session.poll();
    }
    session.editor.table[0].location[1] = 1.0;
    session.settle(|session| {
        session.observation.has_ended() || session.live_table() == Some(session.editor.table.into())
    });
    session.observation.stop();
    session.settle(|session| session.observation.has_ended());
    assert!(!session.is_bound && session.live_table().is_none());
});
