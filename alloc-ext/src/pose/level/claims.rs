//! Which sender a level follows, and the pings that prove its ages.

use alloc::string::String;

use usot_codec::internal::{Context, Offer, RIVALRY, SILENCE, TICK_BITS, TIME_BITS, true_run};
use usot_codec::pose::{Doubt, Ping};

use super::Level;
use crate::time::Instant;

/// A relay's run rises by one whenever its indices change.
const RUNS_OF_A_RELAY: u32 = 1 << 10;

impl Level {
    /// Names the actors that will be asked for, which matters where a channel has several senders: only
    /// one that has some of these is followed. Without it, the first is until it has been silent for 3 s.
    /// Either way, two that have a name in common are [rivals](usot_codec::pose::Doubt::Rival).
    pub fn choose(&mut self, names: impl IntoIterator<Item: Into<String>>) {
        self.names.chosen = names.into_iter().map(Into::into).collect();
        self.runs.forget_claims();
    }

    /// The names that were given to [`choose`](Self::choose).
    pub fn chosen(&self) -> &[String] {
        &self.names.chosen
    }

    /// Passes over the stream of the [`Relay`](crate::pose::Relay) with this seed, should its output find
    /// its way back here.
    pub fn ignore_relay(&mut self, seed: u128) {
        self.own_runs.push(seed as u32);
    }

    /// Gives it a random number to make its pings of, as [`Receiver::set_seed`](usot_codec::pose::Receiver::set_seed) does.
    pub const fn set_seed(&mut self, seed: u32) {
        self.pinger.seed(seed);
    }

    /// A ping to send back on a beacon or a link, if one is due. Asking says that there is a way back,
    /// so a sender that answers pings then gives no pose until it has.
    pub fn next_ping(&mut self, now: Instant) -> Option<Ping> {
        self.rows.rules.is_two_way = !self.rows.rules.timing.is_one_way();
        let micros = now.as_micros() as i64;
        if !self.rows.rules.is_two_way || !self.pinger.is_due(&self.rows.clock, micros) {
            return None;
        }
        let doubt = self.doubt(now);
        let age = doubt.is_none().then(|| self.age(now).as_micros() as u32);
        let doubt =
            doubt.or_else(|| self.names.chosen.iter().find_map(|name| self.pose(name, now).err()));
        Some(self.pinger.ping(
            &self.rows.clock,
            micros,
            age,
            doubt,
            self.stats.missed_packets as u32,
        ))
    }

    /// What the guard of a keyed wire needs to know.
    #[doc(hidden)]
    pub const fn context(&self, now: Instant) -> Context<'_> {
        Context {
            device: self.pinger.device(),
            now: now.as_micros() as i64,
            rules: &self.rows.rules,
        }
    }

    /// Says that the steps come through a guard, and why that would be silent.
    #[doc(hidden)]
    pub fn set_keyed(&mut self, silence: Doubt) {
        self.keyed = Some(silence);
        self.require_proof();
    }

    /// With a key, no pose is given without a proof, whatever the sender has or has not said.
    pub(super) const fn require_proof(&mut self) {
        if self.keyed.is_some() {
            self.rows.rules.is_two_way = !self.rows.rules.timing.is_one_way();
            self.rows.clock.offer = Offer::Answers;
        }
    }

    pub(super) fn take_answer(&mut self, payload: &[u8], now: i64) {
        let Some(run) = self.followed_run() else { return };
        if self.pinger.take_answer(payload, run, &mut self.rows.clock, now, &self.rows.rules) {
            self.totals.clocks += 1;
            self.rows.lose_all();
            self.rows.forget();
        }
    }

    pub(super) fn followed_run(&self) -> Option<u32> {
        let of_packets = self.epoch.map(|epoch| crate::beacon::run_of(epoch.session));
        if self.source.has_packets { of_packets } else { self.runs.run() }
    }

    pub(super) fn is_own(&mut self, run: u32) -> bool {
        let is_own =
            |run: u32| self.own_runs.iter().any(|&first| run.wrapping_sub(first) < RUNS_OF_A_RELAY);
        if is_own(run) {
            return true;
        }
        // A keyed run goes on with the number that it had in the lap in which it was first heard.
        let lap = (self.source.now >> TICK_BITS >> TIME_BITS) as u32;
        let is_keyed_own = self.keyed.is_some()
            && [lap, lap.wrapping_sub(1)].into_iter().any(|lap| is_own(true_run(run, lap)));
        self.own_runs.extend(is_keyed_own.then_some(run));
        is_keyed_own
    }

    /// Whether a run of the beacon has actors that the caller may ask for. An index is claimed by poses.
    pub(super) fn claims(&self, run: u32, has_poses: bool, now: i64) -> bool {
        let theirs = self.names.of(run).map(|names| &names.by_name).filter(|it| !it.is_empty());
        if !self.names.chosen.is_empty() {
            let is_theirs = |name: &String| theirs.is_some_and(|theirs| theirs.contains_key(name));
            return self
                .names
                .chosen
                .iter()
                .any(|name| is_theirs(name) || has_poses && name.parse::<u16>().is_ok());
        }
        let (ours, silence) = (&self.names.current.by_name, self.rows.clock.silence(now));
        if self.runs.run().is_none_or(|followed| followed == run) {
            true
        } else if ours.is_empty() {
            silence > SILENCE.into() || theirs.is_none() && !self.awaits_names()
        } else {
            silence > RIVALRY.into()
                || theirs.is_some_and(|it| it.keys().any(|name| ours.contains_key(name)))
        }
    }
}
