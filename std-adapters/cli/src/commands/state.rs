use std::mem::{Discriminant, discriminant};

use usot_std::storage::Heap;
use usot_std::stream::{MAX_ACTORS, Packet, Refusal, Tracker};

use crate::input::{self, Consumer, SourceArgs};
use crate::report::{Report, note};
use crate::table::Table;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let mut follower = Follower::new()?;
    let discarded = input::consume(args.source.open()?, &mut follower, report)?;
    let rejected = follower.tracker.stats().rejected();
    if rejected > 0 {
        note(format_args!("{rejected} packets were rejected"));
    }
    Ok(Table::new(&follower.tracker, discarded).print(args.json)?)
}

pub(super) struct Follower {
    pub(super) tracker: Tracker<Heap>,
    /// A run of packets refused for one reason is reported once.
    refusing: Option<Discriminant<Refusal>>,
}

impl Follower {
    pub(super) fn new() -> anyhow::Result<Self> {
        let mut tracker = Tracker::new_in(Heap, MAX_ACTORS)?;
        tracker.follow();
        Ok(Self { tracker, refusing: None })
    }
}

impl Consumer for Follower {
    fn packet(&mut self, packet: &Packet<'_>, report: &mut Report) -> anyhow::Result<()> {
        let refusal = self.tracker.apply(packet).err();
        let before = std::mem::replace(&mut self.refusing, refusal.as_ref().map(discriminant));
        if let Some(refusal) = refusal.filter(|_| before != self.refusing) {
            report.fault(format_args!("byte {}: packet rejected: {refusal}", packet.offset()));
        }
        Ok(())
    }

    fn left_in_doubt(&mut self) {
        self.tracker.invalidate();
    }
}
