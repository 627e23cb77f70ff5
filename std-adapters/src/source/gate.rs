//! Turning the bytes of a keyed wire into the plain frames that count.

use std::collections::VecDeque;
use std::time::Duration;

use usot_alloc::internal::{Context, Gate as _, Gatherer, Guard, Rules};
use usot_alloc::pose::{Doubt, Timing};

use super::buffer::Buffer;
use crate::frame::{Fault, Frame, Key, Kind, MAX_FRAME_LEN, Unkeyed, emit};
use crate::io::Fill;

const ANSWERING: usize = 8;

/// What has come since this was last taken.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Heard {
    /// A frame had the key, whether or not it was fresh.
    pub(super) has_key: bool,
    pub(super) counts: bool,
    /// A sender has answered for the first time, so all that it said before is yet to be heard.
    pub(super) is_new_sender: bool,
}

#[derive(Debug)]
pub(super) struct Gate {
    gatherer: Gatherer,
    guard: Guard,
    device: Option<u32>,
    now: i64,
    rules: Rules,
    /// The runs that have answered, the latest first.
    answering: VecDeque<[u8; 4]>,
    offset: u64,
    is_in_damage: bool,
    pub(super) faults: VecDeque<Fault>,
    pub(super) discarded_bytes: u64,
    pub(super) heard: Heard,
}

impl Gate {
    /// One way, until it is told of its receiver.
    pub(super) fn new(key: &Key) -> Self {
        let mut rules = Rules::new(Duration::ZERO);
        rules.timing = Timing::new().one_way();
        Self {
            gatherer: Gatherer::new(),
            guard: Guard::new(key),
            device: None,
            now: 0,
            rules,
            answering: VecDeque::new(),
            offset: 0,
            is_in_damage: false,
            faults: VecDeque::new(),
            discarded_bytes: 0,
            heard: Heard::default(),
        }
    }

    #[cfg_attr(not(feature = "hub"), expect(dead_code))]
    pub(super) const fn set_context(&mut self, context: Context<'_>) {
        self.device = context.device;
        self.now = context.now;
        self.rules = *context.rules;
    }

    #[cfg_attr(not(feature = "hub"), expect(dead_code))]
    pub(super) fn explain_silence(&self) -> Doubt {
        self.guard.explain_silence(self.now)
    }

    /// Writes the frames that end in `bytes` to `plain`, and gives their length. They are never more
    /// than one frame longer than `bytes`.
    fn pass(&mut self, mut bytes: &[u8], plain: &mut [u8]) -> usize {
        let context = Context { device: self.device, now: self.now, rules: &self.rules };
        let (end, mut len) = (self.offset + bytes.len() as u64, 0);
        while let Some(body) = self.gatherer.decode(&mut bytes) {
            let wire_len = body.len() as u64 + 3;
            let opened = self.guard.open::<true>(body, &context);
            self.heard.has_key |= opened.is_ok();
            let was_in_damage = std::mem::replace(&mut self.is_in_damage, opened.is_err());
            match opened {
                Ok(Some(Frame { kind, counter, payload, .. })) => {
                    self.heard.counts = true;
                    if let (Kind::ANSWER, Some(run)) = (kind, payload.first_chunk())
                        && !self.answering.contains(run)
                    {
                        self.heard.is_new_sender = true;
                        self.answering.truncate(ANSWERING);
                        self.answering.push_front(*run);
                    }
                    let written = emit(&Unkeyed, kind, counter, [payload, &[]], &mut plain[len..]);
                    len += written.expect("the caller has left room").0;
                }
                Ok(None) => {}
                Err(cause) => {
                    self.discarded_bytes += wire_len;
                    let offset = (end - bytes.len() as u64).saturating_sub(wire_len - 1);
                    self.faults.extend((!was_in_damage).then_some(Fault { offset, cause }));
                }
            }
        }
        self.offset = end;
        len
    }
}

/// A buffer that is filled through a gate.
pub(super) struct Gated<'a> {
    gate: &'a mut Gate,
    plain: &'a mut Buffer,
    read: [u8; 4096],
}

impl<'a> Gated<'a> {
    pub(super) const fn new(gate: &'a mut Gate, plain: &'a mut Buffer) -> Self {
        Self { gate, plain, read: [0; 4096] }
    }
}

impl Fill for Gated<'_> {
    fn space(&mut self) -> &mut [u8] {
        let len = self.read.len().min(self.plain.space().len().saturating_sub(MAX_FRAME_LEN));
        &mut self.read[..len]
    }

    fn filled(&mut self, len: usize) {
        let len = self.gate.pass(&self.read[..len], self.plain.space());
        self.plain.filled(len);
    }

    fn finish(&mut self) {}
}
