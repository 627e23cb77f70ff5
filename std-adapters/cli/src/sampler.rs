//! A stream as samples of named actors.

use usot_std::editor::LookupError;
use usot_std::export::{Exporter, Moment, Sample};
use usot_std::output::{Deferred, Hold};
use usot_std::stream::{Epoch, MAX_ACTORS, Packet, ReadEvent, Record, Status};
use usot_std::transport::{Endpoint, Sink};

use crate::follower::Follower;
use crate::output::OutputArgs;
use crate::packets::Consumer;
use crate::report::Report;
use crate::timeline::{TimeRange, Timeline};

pub(crate) struct Sampler<'a> {
    target: Exporter<Deferred<Sink>>,
    hold: Hold,
    output: &'a OutputArgs,
    range: TimeRange,
    timeline: Timeline,
    follower: Follower,
    /// Each name, and why it has given no actor in any table so far.
    names: Vec<(&'a str, Option<LookupError>)>,
    is_chosen: Vec<bool>,
    /// The table that has been sampled whole.
    epoch: Option<Epoch>,
}

impl<'a> Sampler<'a> {
    pub(crate) fn new(
        target: Exporter<Deferred<Sink>>,
        hold: Hold,
        names: &'a [String],
        range: TimeRange,
        output: &'a OutputArgs,
    ) -> Self {
        let names = names
            .iter()
            .map(|name| (name.as_str(), Some(LookupError::NotFound(name.clone()))))
            .collect();
        let (timeline, follower) = Default::default();
        Self {
            target,
            hold,
            output,
            range,
            timeline,
            follower,
            names,
            is_chosen: Vec::new(),
            epoch: None,
        }
    }

    fn choose(&mut self) {
        self.is_chosen = vec![self.names.is_empty(); MAX_ACTORS];
        for (name, failure) in &mut self.names {
            let found = self.follower.level.index_of(name).map(usize::from);
            match found.map(|index| self.is_chosen.get_mut(index)) {
                Ok(Some(is_chosen)) => (*is_chosen, *failure) = (true, None),
                Err(error @ LookupError::Ambiguous(..)) => *failure = Some(error),
                _ => {}
            }
        }
        let is_file = matches!(self.output.output, Endpoint::File(_));
        if !is_file || self.names.iter().all(|(_, failure)| failure.is_none()) {
            self.hold.release();
        }
    }

    /// Writes `changed`, or every pose if the table is new.
    fn sample(&mut self, changed: &[Record]) -> anyhow::Result<()> {
        let (tracker, time) = (self.follower.level.tracker(), self.timeline.now);
        if tracker.status() != Status::Live || time < self.range.start() || self.range.is_past(time)
        {
            return Ok(());
        }
        let is_new_table = std::mem::replace(&mut self.epoch, tracker.epoch()) != self.epoch;
        if is_new_table {
            self.choose();
        }
        let level = &self.follower.level;
        let start = self.timeline.start;
        let moment =
            Moment { time, start, world_seconds: level.clocks().world_seconds, is_new_table };
        let all = level.tracker().actors().take(if is_new_table { usize::MAX } else { 0 });
        let records = all.chain(changed.iter().copied().filter(|_| !is_new_table));
        let samples =
            records.filter(|record| self.is_chosen[usize::from(record.index())]).map(|record| {
                Sample {
                    index: record.index(),
                    actor: level
                        .catalog()
                        .and_then(|catalog| catalog.actors.get(usize::from(record.index()))),
                    pose: record.pose(),
                }
            });
        self.target.write(&moment, samples).map_err(|error| self.output.failure(error))
    }

    pub(crate) fn finish(self, report: &mut Report) -> anyhow::Result<()> {
        if self.is_chosen.is_empty() {
            report.fault("there was nothing to export in that time");
        }
        self.names
            .into_iter()
            .filter_map(|(_, failure)| failure)
            .for_each(|failure| report.fault(failure));
        self.target.finish().map_err(|error| self.output.failure(error))
    }
}

impl Consumer for Sampler<'_> {
    fn packet(&mut self, packet: &Packet<'_>, report: &mut Report) -> anyhow::Result<()> {
        self.timeline.packet(&packet.header());
        self.follower.packet(packet, report)?;
        if self.follower.has_applied() { self.sample(packet.records()) } else { Ok(()) }
    }

    fn recorded(&mut self, event: &ReadEvent<'_>, report: &mut Report) -> anyhow::Result<()> {
        self.timeline.recorded(event);
        self.follower.recorded(event, report)?;
        if !matches!(event, ReadEvent::Catalog(..)) {
            return Ok(());
        }
        self.epoch = None;
        self.sample(&[])
    }

    fn is_done(&self) -> bool {
        self.range.is_past(self.timeline.now)
    }
}
