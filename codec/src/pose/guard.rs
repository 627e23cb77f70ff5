//! Which frames count on a keyed wire. All times are in ticks of the receiver's clock, which wrap.
//!
//! A tag shows who made a frame, and not when. So a frame counts only if its sender has lately answered
//! one of our pings, and the frame is no more than seconds behind that answer's clock. What is left
//! is no worse than a wire that repeats itself, and the rule of trust takes it from there.

use super::Doubt;
use super::ping::own_answer;
use super::rules::Rules;
use crate::beacon::{Stamp, TICK_BITS};
use crate::frame::{Cause, End, Frame, Key, Keyed, Kind, Seal, Unkeyed, plain_checksum};
use crate::link::{anchor_stamp, chain_of};

/// How many senders with the same key can be told apart at once.
const SENDERS: usize = 4;
const SECOND: u32 = 1_000_000 >> TICK_BITS;
/// How much older than the patience a frame may be, so that a late wire still shows as one.
const LATENESS: u32 = 4 * SECOND;
/// For so long an answer counts. Two clocks drift apart by less than a second in that time.
const ANSWER_LIFE: u32 = 60 * SECOND;
/// The bytes that a keyed frame of motion ends with: the start of the tag of the one before.
pub const LINK_SUFFIX_LEN: usize = 4;

/// What a guard needs to know of its receiver.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// The number in its pings, once it has sent one.
    pub device: Option<u32>,
    /// In microseconds.
    pub now: i64,
    /// Its patience, and whether the wire is declared one-way.
    pub rules: &'a Rules,
}

impl Context<'_> {
    const fn ticks(&self) -> u32 {
        (self.now >> TICK_BITS) as u32
    }
}

/// A sender that holds the key.
#[derive(Clone, Copy)]
struct Known {
    is_known: bool,
    /// The run that its frames go on with, in every lap.
    run: u32,
    /// When the latest ping that it answered had left, and its clock after that. One way, when its
    /// latest frame came, and that frame's.
    heard: u32,
    stamp: Stamp,
}

/// Stands between the bytes of a keyed wire and all that would believe them.
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Guard {
    /// Why the latest frames did not count, and when the last of them came.
    refusal: Option<Refusal>,
    refused: u32,
    seal: Keyed,
    senders: [Known; SENDERS],
    /// Of the latest anchor that counted: its sender, and its time.
    link_sender: usize,
    anchor: Stamp,
    /// What the next frame of motion must say of the last.
    chain: (u32, u32),
}

/// Those of the key's holder come first, since they show that the key is right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Refusal {
    WrongKey = 1,
    Unproved,
}

impl Guard {
    const NO_KEY: Self = Self {
        refusal: None,
        refused: 0,
        seal: Keyed::NO_KEY,
        senders: [Known { is_known: false, run: 0, heard: 0, stamp: Stamp::ZERO }; SENDERS],
        link_sender: 0,
        anchor: Stamp::ZERO,
        chain: (0, 0),
    };

    /// Has heard no sender.
    pub const fn new(key: &Key) -> Self {
        Self { seal: Keyed::new(key, End::Receiver), ..Self::NO_KEY }
    }

    /// The same in place.
    pub(super) fn set_key(&mut self, key: &Key) {
        self.seal = Keyed::new(key, End::Receiver);
        self.senders.iter_mut().for_each(|sender| sender.is_known = false);
    }

    fn refuse(&mut self, refusal: Refusal, now: u32) {
        if Some(refusal) >= self.refusal || now.wrapping_sub(self.refused) > SECOND {
            self.refusal = Some(refusal);
            self.refused = now;
        }
    }

    /// Which sender a stamp is of, and how far it is after that sender's own.
    fn find(&self, stamp: Stamp) -> Option<(usize, i32)> {
        let since = |known: &Known| stamp.since(known.stamp).filter(|_| known.is_known);
        self.senders.iter().enumerate().find_map(|(place, known)| Some((place, since(known)?)))
    }

    /// Gives the place of the sender, if a frame with this stamp counts. An answer says when the ping
    /// of ours had left.
    #[inline(never)]
    fn admit(&mut self, stamp: Stamp, pinged: Option<u32>, context: &Context<'_>) -> Option<usize> {
        let (now, is_one_way) = (context.ticks(), context.rules.timing.is_one_way());
        let heard = if is_one_way { Some(now) } else { pinged };
        let Some((place, lead)) = self.find(stamp) else {
            let silence = |place: &usize| {
                let known = &self.senders[place % SENDERS];
                if known.is_known { now.wrapping_sub(known.heard) } else { u32::MAX }
            };
            let place = (0..SENDERS).max_by_key(silence)?;
            let known = Known { is_known: true, run: stamp.said_run(), heard: heard?, stamp };
            *self.senders.get_mut(place)? = known;
            return Some(place);
        };
        let known = self.senders.get_mut(place)?;
        let elapsed = if is_one_way { 0 } else { now.wrapping_sub(known.heard) };
        let is_news = match pinged {
            Some(pinged) => now.wrapping_sub(pinged) < elapsed,
            None => is_one_way && lead > 0,
        };
        if let (true, Some(heard)) = (is_news, heard) {
            known.heard = heard;
            known.stamp = stamp;
            return Some(place);
        }
        let oldest = LATENESS + (context.rules.patience >> TICK_BITS);
        let is_fresh = elapsed < ANSWER_LIFE && lead.abs_diff(elapsed as i32) <= oldest;
        (is_fresh && pinged.is_none()).then_some(place)
    }

    /// Gives a frame of motion as it is with no key, if it counts. A packed packet means nothing
    /// without the one before, so each frame must follow on from the last, or be a fresh anchor.
    fn admit_motion<'a>(&mut self, frame: Frame<'a>, context: &Context<'_>) -> Option<Frame<'a>> {
        let (payload, tag_before) = frame.payload.split_last_chunk::<LINK_SUFFIX_LEN>()?;
        let said = (u32::from_le_bytes(*tag_before), chain_of(payload)?);
        let known = self.senders.get(self.link_sender)?;
        let is_answered = context.rules.timing.is_one_way()
            || context.ticks().wrapping_sub(known.heard) < ANSWER_LIFE;
        let follows_on = said == self.chain && known.is_known && is_answered && said != (0, 0);
        if let Some((run, stamp)) = anchor_stamp(payload) {
            let place = self.admit(stamp, None, context);
            let is_older = |place| match stamp.since(self.anchor) {
                Some(lead) => lead <= 0,
                // Only a sender that has answered later takes over.
                None => self.has_answered_before(place, self.link_sender),
            };
            let place = place.filter(|&place| !is_older(place));
            self.link_sender = place.or(follows_on.then_some(self.link_sender))?;
            self.senders.get_mut(self.link_sender)?.run = run;
            self.anchor = stamp;
        } else if !follows_on {
            return None;
        }
        let checksum = plain_checksum(frame.kind, frame.counter, payload);
        self.chain = (frame.checksum, crate::link::chain_after(checksum));
        Some(Frame { payload, checksum, ..frame })
    }

    fn has_answered_before(&self, place: usize, other: usize) -> bool {
        let (known, other) = (&self.senders[place % SENDERS], &self.senders[other % SENDERS]);
        other.is_known && (known.heard.wrapping_sub(other.heard) as i32) < 0
    }
}

impl core::fmt::Debug for Guard {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Guard").finish_non_exhaustive()
    }
}

/// What stands between a wire's bytes and its frames.
pub trait Gate: core::fmt::Debug {
    /// Checks the frames that go back.
    type Seal: Seal + 'static;
    /// It has read nothing, and has no key.
    const NEW: Self;

    /// That of the frames that go back.
    fn seal(&self) -> &Self::Seal;

    /// The frame in `body` as it is with no key, or `None` if it is sound and does not count.
    fn open<'a, const HAS_MOTION: bool>(
        &mut self,
        body: &'a mut [u8],
        context: &Context<'_>,
    ) -> Result<Option<Frame<'a>>, Cause>;

    /// Why nothing has come that counts.
    fn explain_silence(&self, _now: i64) -> Doubt {
        Doubt::Silent
    }
}

impl Gate for Unkeyed {
    type Seal = Self;
    const NEW: Self = Self;

    fn seal(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn open<'a, const HAS_MOTION: bool>(
        &mut self,
        body: &'a mut [u8],
        _: &Context<'_>,
    ) -> Result<Option<Frame<'a>>, Cause> {
        Frame::open(body, self).map(Some)
    }
}

impl Gate for Guard {
    type Seal = Keyed;
    const NEW: Self = Self::NO_KEY;

    fn seal(&self) -> &Keyed {
        &self.seal
    }

    #[inline]
    fn open<'a, const HAS_MOTION: bool>(
        &mut self,
        body: &'a mut [u8],
        context: &Context<'_>,
    ) -> Result<Option<Frame<'a>>, Cause> {
        let now = context.ticks();
        let Frame { kind, payload, .. } = Frame::open(body, &self.seal).inspect_err(|&cause| {
            if cause == Cause::Key {
                self.refuse(Refusal::WrongKey, now);
            }
        })?;
        let counts = match kind {
            Kind::POSES | Kind::NAMES | Kind::ANSWER => {
                let pinged = context.device.and_then(|device| own_answer(payload, device, now));
                let pinged = pinged.filter(|_| kind == Kind::ANSWER);
                let stamp = Stamp::of_frame(kind, payload);
                let place = stamp.and_then(|stamp| self.admit(stamp, pinged, context));
                let run = body.get_mut(2..).and_then(<[u8]>::first_chunk_mut);
                run.zip(place.and_then(|place| self.senders.get(place)))
                    .map(|(run, known)| *run = known.run.to_le_bytes())
                    .is_some()
            }
            _ => true,
        };
        let mut frame = Frame::view(body, &self.seal).filter(|_| counts);
        if HAS_MOTION && kind == Kind::MOTION {
            frame = frame.and_then(|frame| self.admit_motion(frame, context));
        }
        match frame {
            Some(_) => self.refusal = None,
            None => self.refuse(Refusal::Unproved, now),
        }
        Ok(frame)
    }

    fn explain_silence(&self, now: i64) -> Doubt {
        let is_recent = ((now >> TICK_BITS) as u32).wrapping_sub(self.refused) <= SECOND;
        match self.refusal {
            Some(Refusal::WrongKey) if is_recent => Doubt::WrongKey,
            Some(Refusal::Unproved) if is_recent => Doubt::Unanswered,
            _ => Doubt::Silent,
        }
    }
}

/// The [`Gate`] of a wire that is [`Unkeyed`] or [`Keyed`].
pub trait Guarded {
    /// That gate.
    type Gate: Gate;
}

impl Guarded for Unkeyed {
    type Gate = Self;
}

impl Guarded for Keyed {
    type Gate = Guard;
}
