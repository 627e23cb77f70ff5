//! A relay's two wires that are made of packets: raw USOT, and the link with names.

use alloc::borrow::ToOwned;
use alloc::boxed::Box;
use alloc::vec::Vec;

use usot_codec::frame::{Keyed, overhead};
use usot_codec::internal::{Announcer, FEWER, leave_room, renumber, said_run};

use super::keyed::{KeyedMotion, SPARE_BYTES};
use super::options::{Encoding, RelayOptions};
use super::room::{FIRST, WITHIN_LIMIT, make_room};
use crate::beacon::run_of;
use crate::io::Drain;
use crate::link::{Framer, Kind, MAX_FRAME_LEN, Packer, PackerOptions};
use crate::storage::Heap;
use crate::stream::{
    ActorIndex, Clocks, Epoch, Pose, Producer, ProducerOptions, Revision, SessionId, Tolerance,
};
use crate::time::Instant;

/// On a full wire, so many frames of motion go between two of names.
const MOTION_BETWEEN_NAMES: u8 = 7;

#[derive(Debug)]
pub(super) struct Packets {
    pub(super) producer: Producer<Heap>,
    epoch: Epoch,
    /// The indices of the current revision, rising, and whether it has given each a pose.
    indices: Vec<u16>,
    is_given: Vec<bool>,
    link: Option<Box<Link>>,
    /// The transport has taken a part of a packet, and not the rest.
    is_midway: bool,
    owes_refresh: bool,
}

#[derive(Debug)]
struct Link {
    packer: Packer<Heap>,
    names: Announcer<Heap>,
    /// The indices whose names take turns.
    named: Vec<u16>,
    repeats_names: bool,
    /// A receiver believes names only once it has had a packet of their session.
    has_begun: bool,
    /// Frames of motion since the last of names.
    motion: u8,
    seal: Option<Keyed>,
    keyed_motion: Option<KeyedMotion>,
    framer: Framer<Option<Keyed>>,
    /// The part of a frame that the transport has yet to take.
    unsent: Vec<u8>,
}

impl Packets {
    pub(super) fn new(options: &RelayOptions) -> Self {
        let refresh = options.refresh_samples();
        let link = (options.encoding == Encoding::Link).then(|| {
            let packing = PackerOptions::new().with_refresh_packets(refresh);
            let packing = packing.with_tolerance(options.tolerance.unwrap_or(Tolerance::EDITOR));
            let mut packer = Packer::new_in(Heap, FIRST, packing).expect(WITHIN_LIMIT);
            let seal = options.seal();
            leave_room(&mut packer, seal.map_or(0, |_| SPARE_BYTES));
            Box::new(Link {
                packer,
                names: Announcer::new_in(&mut Heap, FIRST).expect(WITHIN_LIMIT),
                named: Vec::new(),
                repeats_names: refresh > 0,
                has_begun: false,
                motion: 0,
                seal,
                keyed_motion: seal.map(KeyedMotion::new),
                framer: Framer::sealed(seal),
                unsent: Vec::new(),
            })
        });
        let raw = ProducerOptions::new().with_refresh_packets(refresh);
        let raw = raw.with_tolerance(options.tolerance.unwrap_or(Tolerance::EXACT));
        let producing = if link.is_some() { ProducerOptions::new() } else { raw };
        Self {
            producer: Producer::new_in(Heap, FIRST, producing).expect(WITHIN_LIMIT),
            epoch: Epoch::default(),
            indices: Vec::new(),
            is_given: Vec::new(),
            link,
            is_midway: false,
            owes_refresh: false,
        }
    }

    /// From the next sample on, with no names yet.
    pub(super) fn begin_session(&mut self, session: SessionId) {
        self.producer.invalidate();
        self.epoch = Epoch { session, revision: Revision(0) };
        if let Some(link) = &mut self.link {
            link.names = Announcer::new_in(&mut Heap, FIRST).expect(WITHIN_LIMIT);
            link.has_begun = false;
            link.motion = 0;
        }
    }

    pub(super) fn make_room_for_names(&mut self, len: usize) {
        if let Some(link) = &mut self.link {
            let capacity = link.names.capacity();
            make_room(&mut link.names, capacity, len);
        }
    }

    /// For `len` actors.
    pub(super) fn names(&mut self, len: usize) -> Option<&mut Announcer<Heap>> {
        self.make_room_for_names(len);
        let names = &mut self.link.as_mut()?.names;
        while names.count() < len && names.add("").is_some() {}
        Some(names)
    }

    /// Whether a packet without these poses would vouch for old ones.
    pub(super) fn would_mislead(&self, mut has_pose: impl FnMut(usize) -> bool) -> bool {
        let mut given = self.indices.iter().zip(&self.is_given);
        given.any(|(&index, &is_given)| is_given && !has_pose(index.into()))
    }

    /// Sends a reset, and begins the next sample as a new revision.
    pub(super) fn reset(&mut self) {
        self.producer.invalidate();
    }

    /// USOT cannot withdraw one actor, so it begins a new revision without it. That also keeps the
    /// actors that have left out of a link's tables.
    fn arrange(&mut self, indices: Vec<u16>) {
        if self.producer.epoch().is_none() {
            self.epoch.revision.0 += 1;
            let installed = self.producer.install(self.epoch, None::<Pose>);
            installed.expect("the revision is new");
        } else if indices == self.indices {
            return;
        } else if self.indices.iter().any(|index| indices.binary_search(index).is_err()) {
            self.epoch.revision.0 += FEWER;
        }
        let capacity = self.producer.capacity();
        make_room(&mut self.producer, capacity, indices.len());
        self.link.iter_mut().for_each(|link| make_room(&mut link.packer, capacity, indices.len()));
        renumber(&mut self.producer, self.epoch.revision, &indices);
        self.is_given.resize(indices.len(), false);
        self.indices = indices;
    }

    /// Takes the `poses` of the actors at `places`.
    pub(super) fn sample(
        &mut self,
        places: &[u16],
        poses: &[Option<Pose>],
        clocks: Clocks,
        time: Instant,
    ) {
        let posed = places.iter().zip(poses).filter_map(|(&place, pose)| Some((place, (*pose)?)));
        self.arrange(posed.clone().map(|(index, _)| index).collect());
        if self.owes_refresh && !self.is_midway {
            self.owes_refresh = false;
            self.producer.reconnect();
        }
        for ((at, (index, pose)), is_given) in
            (0..).map(ActorIndex).zip(posed).zip(&mut self.is_given)
        {
            *is_given = self.producer.set(at, pose).is_ok();
            if !*is_given {
                let _ = self.producer.withdraw(at);
                if let Some(link) = &mut self.link {
                    link.packer.forget(ActorIndex(index));
                }
            }
        }
        let _ = self.producer.sample(clocks);
        if let Some(link) = &mut self.link {
            places.clone_into(&mut link.named);
            if link.repeats_names {
                link.names.rotate_among(time, places.len(), |turn| places[turn].into());
            }
        }
    }

    pub(super) fn refresh(&mut self) {
        let Some(link) = &mut self.link else { return self.owes_refresh = true };
        link.packer.refresh();
        link.named.iter().for_each(|&index| _ = link.names.owe(index.into(), false));
    }

    pub(super) fn reconnect(&mut self) {
        self.producer.reconnect();
        self.refresh();
        self.is_midway = false;
        if let Some(link) = &mut self.link {
            link.packer.reconnect();
            link.unsent.clear();
            link.has_begun = false;
            link.motion = 0;
        }
    }
}

impl Link {
    fn next_frame(&mut self, producer: &mut Producer<Heap>, run: u32) {
        let is_names_turn =
            self.has_begun && self.names.is_owing() && self.motion >= MOTION_BETWEEN_NAMES;
        if !is_names_turn {
            let mut frames = self.packer.carry(producer);
            self.unsent.extend(frames.pending());
            frames.drained(self.unsent.len());
            self.keyed_motion.iter_mut().for_each(|keyed| keyed.seal(&mut self.unsent));
            self.motion = self.motion.saturating_add(1);
        }
        self.has_begun |= producer.epoch().is_some()
            && (self.unsent.is_empty() || self.motion > 2 * MOTION_BETWEEN_NAMES);
        if self.unsent.is_empty() && self.has_begun && self.names.is_owing() {
            let payload = &mut [0; MAX_FRAME_LEN][overhead(&self.seal)..];
            let run = said_run(&self.seal, run, self.names.ticks());
            self.names.look_among(&self.named);
            let len = self.names.write(run, payload, drop);
            let _ = self.framer.push(Kind::NAMES, &payload[..len]);
            self.unsent.extend(self.framer.pending());
            self.framer.drained(usize::MAX);
            self.motion = 0;
        }
    }
}

impl Drain for Packets {
    fn pending(&mut self) -> &[u8] {
        let Some(link) = &mut self.link else { return self.producer.pending() };
        if link.unsent.is_empty() {
            link.next_frame(&mut self.producer, run_of(self.epoch.session));
        }
        &link.unsent
    }

    fn drained(&mut self, len: usize) {
        match &mut self.link {
            Some(link) => drop(link.unsent.drain(..len.min(link.unsent.len()))),
            None if len > 0 => {
                self.is_midway = len < self.producer.pending().len();
                self.producer.drained(len);
            }
            None => {}
        }
    }
}
