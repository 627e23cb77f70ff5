//! The stage, and its scene on the way to an OUT.

use std::io::Write;
use std::time::SystemTime;

use usot_std::io::Drain;
use usot_std::link::{Framer, Kind};
use usot_std::scene::{Publisher, PublisherOptions, SeesAll, Session};
use usot_std::storage::Heap;
use usot_std::time::{Clock, Instant};
use usot_std::transport::{Endpoint, Sink, drain};
use usot_std::world::{Layout, Stage};

use super::Args;
use crate::interrupt::PATIENCE;
use crate::output::Growth;
use crate::report::{Report, note};

struct Link {
    publisher: Publisher<Heap>,
    framer: Framer,
    sink: Sink,
}

pub(super) struct SceneStream<'a> {
    pub(super) stage: Stage,
    args: &'a Args,
    inputs: &'a [Endpoint],
    clock: Clock,
    session: Session,
    link: Option<Link>,
    is_broken: bool,
}

impl<'a> SceneStream<'a> {
    pub(super) fn new(
        layout: Layout,
        args: &'a Args,
        inputs: &'a [Endpoint],
    ) -> anyhow::Result<Self> {
        let session = Session(SystemTime::UNIX_EPOCH.elapsed()?.as_micros() as u64);
        let (stage, clock) = (Stage::new(layout)?, Clock::start());
        Ok(Self { stage, args, inputs, clock, session, link: None, is_broken: false })
    }

    pub(super) fn now(&self) -> Instant {
        self.clock.now()
    }

    /// Call it once there is a scene, so that a bad source leaves no empty file behind.
    pub(super) fn open(&mut self) -> anyhow::Result<()> {
        let (None, Some(output)) = (&self.link, &self.args.output) else { return Ok(()) };
        let mut sink = output.open(self.inputs, Growth::InPlace)?;
        sink.set_timeout(Some(PATIENCE));
        let options = PublisherOptions::new().with_repeat(self.args.repeat.unwrap_or_default());
        let mut publisher = Publisher::new_in(Heap, Stage::LIMITS, options)?;
        publisher.connect(self.session)?;
        self.link = Some(Link { publisher, framer: Framer::new(), sink });
        Ok(())
    }

    /// Gives the output as much as it takes now. What it does not take folds into a later delta.
    pub(super) fn publish(&mut self) -> anyhow::Result<()> {
        let now = self.now();
        let (Some(link), Some(output)) = (&mut self.link, &self.args.output) else { return Ok(()) };
        let Link { publisher, framer, sink } = link;
        publisher.tick(self.stage.scene(), &SeesAll, now)?;
        let drained = match self.args.packed {
            true => drain(&mut framer.carry(Kind::SCENE, publisher), sink),
            false => drain(publisher, sink),
        };
        if !sink.endpoint().is_live() {
            return drained.and_then(|()| sink.flush()).map_err(|error| output.failure(error));
        }
        let was_broken = std::mem::replace(&mut self.is_broken, drained.is_err());
        if let Err(error) = drained {
            *framer = Framer::new();
            publisher.connect(self.session)?;
            if !was_broken {
                note(output.failure(error));
            }
        }
        Ok(())
    }

    /// Waits until the output has taken everything, or has failed.
    pub(super) fn flush(&mut self, report: &mut Report) -> anyhow::Result<()> {
        let is_behind =
            |link: &mut Link| !link.publisher.is_idle() || !link.framer.pending().is_empty();
        self.publish()?;
        while !self.is_broken && self.link.as_mut().is_some_and(is_behind) {
            self.publish()?;
        }
        if self.is_broken {
            report.fault("the scene was not delivered");
        }
        Ok(())
    }
}
