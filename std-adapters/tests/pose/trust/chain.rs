//! A tracker, relays and a device on a virtual clock, and the check of what the device says.

use std::collections::BTreeMap;
use std::fmt;

use fastrand::Rng;
use usot_std::frame::{Key, Kind};
use usot_std::pose::{Encoding, Reading, Timing};

use super::mishap::{Mishap, SECOND, Spell};
use super::node::{Clock, Device, Host, Listener, NAMES, PATIENCE, Settings, Tracker, device};
use super::stranger::{LAP, Stranger};
use super::truth::{ACTORS, Truth};
use super::wire::{Message, Wire};

const STEP: u64 = 5000;
const STEPS_A_TICK: u64 = 6;
/// Mishaps end by the first, and by the second the device must have poses again.
const CALM: u64 = 10 * SECOND;
const END: u64 = 19 * SECOND;
const LONG_SILENCE: u64 = 268 * SECOND;
/// When a relay finds that its source was slower than it knew, its peer learns so with the next names.
const RELEARNING: u64 = SECOND;
/// The tracker's boots count up from 1. Other senders have these origins.
const TWIN: u32 = 100;
const STRANGER: u32 = 101;
const RECORDING: u32 = 102;
/// What the beacon's ticks and rounding may add up to.
const ROUNDING: u64 = 1000;

/// A wire, and what the test knows of its receiving end.
struct Hop {
    settings: Settings,
    stranger: Stranger,
    there: Wire,
    back: Option<Wire>,
    is_proved: bool,
    spells: Vec<Spell>,
    clock: Clock,
    others: Vec<(Mishap, Tracker)>,
    /// Its pings are answered too.
    neighbour: Box<dyn Device>,
    /// For each run, the least delay that its messages have had, and when.
    fastest: BTreeMap<Option<u32>, (u64, u64)>,
    /// The times at which news of the true sender came.
    heard: Vec<u64>,
    newest: u64,
    /// How far its clock had run at the last reboot.
    rebooted: u64,
}

pub(super) struct Chain {
    truth: Truth,
    tracker: Tracker,
    hosts: Vec<Host>,
    device: Box<dyn Device>,
    hops: Vec<Hop>,
    /// The drift that is stated, and that which there is, at most.
    drift: f64,
    /// For each step and origin, the age that nobody could have known of.
    excuses: Vec<(u64, BTreeMap<u32, u64>)>,
    slept: u64,
    /// The steps at which the device had some doubt.
    pub(super) doubted: Vec<u64>,
    rng: Rng,
}

impl Chain {
    pub(super) fn new(mishaps: &[Mishap], mut rng: Rng) -> Self {
        use Encoding::{Beacon, Link, Usot};

        let len = rng.usize(1..=4).max(1 + usize::from(mishaps.contains(&Mishap::Loop)));
        let mut spells = vec![Vec::new(); len];
        for &mishap in mishaps {
            let hop = match mishap {
                Mishap::Reboot | Mishap::Lap => 0,
                Mishap::Wrapping | Mishap::DeviceReboot => len - 1,
                _ => rng.usize(..len - usize::from(mishap == Mishap::Loop)),
            };
            let spell = Spell::new(mishap, CALM, &mut rng);
            let is_everywhere = matches!(mishap, Mishap::Key | Mishap::Injection);
            let on = if is_everywhere { &mut spells[..] } else { &mut spells[hop..=hop] };
            on.iter_mut().for_each(|spells| spells.push(spell.clone()));
        }
        let is_keyed = mishaps.iter().any(|it| it.needs_key());
        let (is_all_two_way, has_poor_clocks) = (rng.bool() || is_keyed, rng.bool());
        let drift = if has_poor_clocks { 0.01 } else { 0.0005 };
        let clock = |rng: &mut Rng| {
            // Some are about to wrap the beacon's 24 bits.
            let start = if rng.bool() { (1 << 30) - rng.u64(..CALM) } else { rng.u64(..1 << 31) };
            Clock { start, pace: 1.0 + drift * 0.98 * (rng.f64() - 0.5), wraps: false }
        };

        let (mut hops, mut has_names) = (Vec::<Hop>::new(), true);
        for spells in spells {
            let is_in_loop = hops
                .last()
                .is_some_and(|hop| hop.spells.iter().any(|it| it.mishap == Mishap::Loop));
            let encoding = match rng.u8(..4) {
                _ if is_in_loop || spells.iter().any(|it| it.mishap.needs_beacon()) => Beacon,
                0 if !is_all_two_way => Usot,
                1 if !is_all_two_way || !hops.is_empty() => Link,
                _ => Beacon,
            };
            let has_way_back = is_all_two_way || rng.bool();
            let is_rich = encoding == Beacon || encoding == Link && !hops.is_empty();
            let is_proved = has_way_back && is_rich;
            has_names &= is_rich;
            let stated = if is_proved { 500 } else { (drift * 1e6) as u32 };
            let key = is_keyed.then(|| Key::new(rng.u128(..).to_le_bytes()));
            let settings =
                Settings { encoding, has_names, timing: Timing::new().with_drift_ppm(stated), key };

            let mut own_clock = clock(&mut rng);
            if let Some(spell) = spells.iter().find(|it| it.mishap == Mishap::Wrapping) {
                own_clock = Clock { start: (1 << 32) - spell.during.end, wraps: true, ..own_clock };
            }
            let others = [
                (Mishap::Masquerade, NAMES, TWIN),
                (Mishap::Insertion, NAMES, RECORDING),
                (Mishap::Addressing, ["a", "b", "c"], STRANGER),
            ];
            let other = |(mishap, names, origin)| {
                (mishap, Tracker::new(Beacon, names, origin, clock(&mut rng), key))
            };
            let others = others.map(other).into();
            hops.push(Hop {
                settings,
                stranger: Stranger::new(Rng::with_seed(rng.get_seed())),
                there: Wire::new(encoding, false, rng.fork()),
                back: has_way_back.then(|| Wire::new(encoding, true, rng.fork())),
                is_proved,
                spells,
                clock: own_clock,
                others,
                neighbour: device(
                    Settings { encoding: Beacon, timing: Timing::new(), ..settings },
                    rng.u32(..),
                ),
                fastest: BTreeMap::new(),
                heard: Vec::new(),
                newest: 0,
                rebooted: 0,
            });
        }
        let host = |pair: &[Hop]| Host::new(pair[0].settings, pair[1].settings, rng.u128(..));
        let (hosts, first) = (hops.windows(2).map(host).collect(), hops[0].settings);
        Self {
            truth: Truth::default(),
            tracker: Tracker::new(first.encoding, NAMES, 1, clock(&mut rng), first.key),
            hosts,
            device: device(hops[len - 1].settings, rng.u32(..)),
            hops,
            drift: 2.1 * drift,
            excuses: Vec::new(),
            slept: 0,
            doubted: Vec::new(),
            rng,
        }
    }

    pub(super) fn device_clock(&mut self) -> &mut Clock {
        &mut self.hops.last_mut().unwrap().clock
    }

    /// Says what was wrong first, if anything.
    pub(super) fn run(&mut self) -> Result<(), String> {
        let mut doubt = None;
        for lived in (0..END).step_by(STEP as usize) {
            self.upset(lived);
            let now = lived + self.slept;
            let is_tick = lived.is_multiple_of(STEP * STEPS_A_TICK);
            if is_tick {
                self.truth.tick(now, &mut self.rng);
            }
            (0..self.hops.len()).for_each(|hop| self.step(hop, is_tick, lived));
            self.note_excuses(now);
            let clock = self.device_clock().at(now);
            for actor in 0..ACTORS {
                match self.device.pose(actor, clock) {
                    Ok(reading) => self.check(actor, &reading, now).map_err(|wrong| {
                        format!("actor {actor} at {:?} {wrong}, at {lived} µs", reading.location())
                    })?,
                    Err(it) => {
                        doubt = Some((it, lived));
                        self.doubted.extend((self.doubted.last() != Some(&lived)).then_some(lived));
                    }
                }
            }
        }
        match doubt {
            Some((doubt, at)) if at > END - SECOND / 2 => {
                let hosts = self.hosts.iter().zip(&self.hops);
                let doubts: Vec<_> =
                    hosts.map(|(host, hop)| host.doubt(hop.clock.at(at + self.slept))).collect();
                Err(format!("{doubt:?} does not pass, and the relays have {doubts:?}"))
            }
            _ => Ok(()),
        }
    }

    fn upset(&mut self, lived: u64) {
        let is_now = |spell: &&Spell| spell.moment() / STEP == lived / STEP;
        let spells: Vec<_> =
            self.hops.iter().flat_map(|hop| &hop.spells).filter(is_now).cloned().collect();
        for spell in spells {
            if spell.mishap == Mishap::Lap {
                let pace = self.tracker.clock.pace;
                self.slept += (LAP as f64 / pace) as u64 - lived + SECOND / 2;
                self.hops[0].stranger.await_lap(pace, lived + self.slept);
            } else if spell.mishap == Mishap::DeviceReboot {
                let now = lived + self.slept;
                let hop = self.hops.last_mut().unwrap();
                hop.clock.start = hop
                    .clock
                    .start
                    .wrapping_sub((now as f64 * hop.clock.pace) as u64 - hop.rebooted);
                hop.rebooted = (now as f64 * hop.clock.pace) as u64;
                self.device = device(hop.settings, self.rng.u32(..));
            } else if spell.mishap == Mishap::Sleep {
                self.slept += (spell.strength.powi(2) * 3000.0 * SECOND as f64) as u64;
            } else if spell.mishap == Mishap::Reboot {
                let Tracker { origin, clock, .. } = self.tracker;
                let start = (((lived + self.slept) as f64 * clock.pace) as u64).wrapping_neg();
                self.tracker = Tracker::new(
                    self.hops[0].settings.encoding,
                    NAMES,
                    origin + 1,
                    Clock { start, ..clock },
                    self.hops[0].settings.key,
                );
            }
        }
    }

    fn step(&mut self, at: usize, is_tick: bool, lived: u64) {
        let (now, truth) = (lived + self.slept, is_tick.then_some(&self.truth));
        let (before, rest) = self.hops.split_at_mut(at);
        let hop = &mut rest[0];
        let is_on = |spells: &[Spell], mishap| {
            spells.iter().any(|it| it.mishap == mishap && it.during.contains(&lived))
        };
        let bytes_of =
            |wire: &mut Wire| wire.arrivals(lived).into_iter().flat_map(|it| it.bytes).collect();
        let pings: Option<Vec<u8>> = hop.back.as_mut().map(bytes_of);
        let has_neighbour = is_on(&hop.spells, Mishap::Addressing);
        let mut back = pings.clone();
        if let Some(back) = back.as_mut().filter(|_| has_neighbour) {
            back.extend(hop.neighbour.pings().concat());
        }

        let (frames, origin, age) = match before.last() {
            None => (self.tracker.step(back.as_deref(), truth, now), Some(self.tracker.origin), 0),
            Some(last) => {
                let (frames, age) = self.hosts[at - 1].step(back.as_deref(), last.clock.at(now));
                (frames, None, age.as_micros() as u64)
            }
        };
        for bytes in frames {
            if has_neighbour {
                hop.neighbour.receive(&bytes, hop.clock.at(now));
            }
            let sent = if is_names(&bytes) { now } else { now.saturating_sub(age) };
            let message = Message { bytes, origin, sent };
            if let Some(last) = before.last_mut().filter(|last| is_on(&last.spells, Mishap::Loop)) {
                last.there.insert(Message { origin: Some(0), ..message.clone() }, lived + 700_000);
            }
            if hop.lets_pass(&message.bytes, lived, now) {
                hop.there.send(message, &hop.spells, lived);
            }
        }
        for (mishap, other) in hop.others.iter_mut().filter(|(it, _)| is_on(&hop.spells, *it)) {
            // A recording says that it answers pings, and never does.
            let back =
                pings.as_deref().map(|it| if *mishap == Mishap::Insertion { &[] } else { it });
            for bytes in other.step(back, truth, now) {
                hop.there.insert(Message { bytes, origin: Some(other.origin), sent: now }, lived);
            }
        }

        if hop.spells.iter().any(|it| it.mishap.has_stranger() && it.during.contains(&lived)) {
            for bytes in hop.stranger.inventions(now) {
                let message = Message { bytes, origin: Some(STRANGER), sent: now };
                hop.back.iter_mut().for_each(|back| back.insert(message.clone(), lived));
                hop.there.insert(message, lived);
            }
        }

        let listener: &mut dyn Listener = match self.hosts.get_mut(at) {
            Some(host) => host,
            None => &mut *self.device,
        };
        listener.receive(&[], hop.clock.at(now));
        if hop.clock.at(now) < hop.clock.at(now.saturating_sub(STEP)) {
            hop.fastest.clear();
            hop.heard.clear();
        }
        for message in hop.there.arrivals(lived) {
            if message.origin == origin && message.sent > hop.newest {
                hop.newest = message.sent;
                hop.heard.push(now);
            }
            let is_believed = listener.receive(&message.bytes, hop.clock.at(now));
            // A relay's names have its clock.
            let shows_clock = message.origin.is_none()
                && is_names(&message.bytes)
                && hop.fastest.contains_key(&None);
            // The drift of a long silence is reckoned when the warm-up after it ends.
            let has_slept =
                hop.fastest.get(&message.origin).is_some_and(|(_, at)| now - at > LONG_SILENCE);
            let is_waking = has_slept && listener.doubt(hop.clock.at(now)).is_some();
            if (is_believed || shows_clock) && !is_waking {
                let delay = now - message.sent;
                let (least, at) = hop.fastest.entry(message.origin).or_insert((delay, now));
                (*least, *at) = (delay.min(*least + ((now - *at) as f64 * self.drift) as u64), now);
            }
        }
        for bytes in hop.back.as_ref().map_or(Vec::new(), |_| listener.pings()) {
            if hop.lets_pass(&bytes, lived, now)
                && let Some(wire) = &mut hop.back
            {
                wire.send(Message { bytes, origin: None, sent: now }, &hop.spells, lived);
            }
        }
    }

    fn note_excuses(&mut self, now: u64) {
        let excuse = |origin| {
            let of_hop = |hop: &Hop| {
                let fastest = hop.fastest.get(&Some(origin)).or(hop.fastest.get(&None));
                fastest.map_or(0, |&(delay, at)| delay + ((now - at) as f64 * self.drift) as u64)
            };
            (origin, self.hops.iter().filter(|hop| !hop.is_proved).map(of_hop).sum())
        };
        let origins = (1..=self.tracker.origin).chain([TWIN, STRANGER, RECORDING]);
        self.excuses.push((now, origins.map(excuse).collect()));
    }

    fn check(&self, actor: usize, reading: &Reading, now: u64) -> Result<(), String> {
        let last_true =
            self.truth.last_at(actor, reading.location()).ok_or("was never its pose")?;
        let origin = reading.location()[2].round() as u32;
        if origin > self.tracker.origin && !self.looks_like_a_reboot(origin, now) {
            return Err("is another sender's".into());
        }
        if reading.is_proved() && origin < TWIN && !self.hops.iter().all(|hop| hop.is_proved) {
            return Err("says that it is proved".into());
        }
        let since = self.excuses.iter().rev().take_while(|(at, _)| *at + RELEARNING >= last_true);
        let excuse = since.filter_map(|(_, excuses)| excuses.get(&origin).copied()).max();
        let excuse = excuse.filter(|_| !reading.is_proved()).unwrap_or(0);
        // The stated age is by the device's clock, which is within 1% of the truth.
        let stated = reading.age().as_micros() as u64;
        if reading.age() > PATIENCE || stated + stated / 100 + excuse + ROUNDING < now - last_true {
            return Err(format!(
                "is {} µs old, and says {stated}, with {excuse} excused",
                now - last_true
            ));
        }
        Ok(())
    }

    /// A sender that claims the actors while the true one is silent cannot be told from a reboot of it.
    /// That does not hold for a recording where there is a way back, nor for one with other names.
    fn looks_like_a_reboot(&self, origin: u32, now: u64) -> bool {
        let mut has_names = true;
        self.hops.iter().enumerate().any(|(at, hop)| {
            has_names &= hop.settings.encoding == Encoding::Beacon
                || hop.settings.encoding == Encoding::Link && at > 0;
            let mishap = match origin {
                TWIN => Mishap::Masquerade,
                RECORDING if !hop.is_proved => Mishap::Insertion,
                STRANGER if !has_names => Mishap::Addressing,
                _ => return false,
            };
            // Its poses may have been on their way for a while.
            let since = now.saturating_sub(5 * SECOND);
            let heard = hop.heard.iter().copied().filter(|&at| at > since);
            let times: Vec<_> = [since].into_iter().chain(heard).chain([now]).collect();
            // What a relay has passed on before it first heard the true sender lasts for a patience.
            let lasts = if at + 1 < self.hops.len() { PATIENCE.as_micros() as u64 } else { 0 };
            let was_unheard = hop.heard.first().is_none_or(|&first| now < first + lasts);
            let was_silent = was_unheard || times.windows(2).any(|it| it[1] - it[0] > 400_000);
            was_silent && hop.spells.iter().any(|spell| spell.mishap == mishap)
        })
    }
}

impl Hop {
    /// Shows the stranger a true frame, and says whether it reaches the wire.
    fn lets_pass(&mut self, frame: &[u8], lived: u64, now: u64) -> bool {
        self.stranger.hear(frame, now);
        let is_in_the_way = |it: &Spell| {
            matches!(it.mishap, Mishap::Interception | Mishap::Lap) && it.during.contains(&lived)
        };
        let is_poses = matches!(Kind::of_written(frame), Some(Kind::POSES | Kind::MOTION));
        !(self.spells.iter().any(is_in_the_way) && self.stranger.withholds(is_poses))
    }
}

fn is_names(bytes: &[u8]) -> bool {
    bytes.first() == Some(&0) && Kind::of_written(bytes) == Some(Kind::NAMES)
}

impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "drift {}, slept {}", self.drift, self.slept)?;
        self.hops.iter().try_for_each(|Hop { settings, back, spells, .. }| {
            let encoding = settings.encoding;
            write!(f, " | {encoding}{} {spells:?}", if back.is_some() { " both ways" } else { "" })
        })
    }
}
