//! A stream's packets and catalogs, applied to a level.

use std::mem::{Discriminant, discriminant};

use usot_std::editor::Level;
use usot_std::stream::{Packet, ReadEvent, Refusal};

use crate::packets::Consumer;
use crate::report::Report;

#[derive(Default)]
pub(crate) struct Follower {
    pub(crate) level: Level,
    /// A run of packets refused for one reason is reported once.
    refusing: Option<Discriminant<Refusal>>,
}

impl Follower {
    /// Whether the latest packet was applied.
    pub(crate) fn has_applied(&self) -> bool {
        self.refusing.is_none()
    }
}

impl Consumer for Follower {
    fn packet(&mut self, packet: &Packet<'_>, report: &mut Report) -> anyhow::Result<()> {
        let refusal = self.level.apply(packet).err();
        let before = std::mem::replace(&mut self.refusing, refusal.as_ref().map(discriminant));
        if let Some(refusal) = refusal.filter(|_| before != self.refusing) {
            report.fault(format_args!("byte {}: packet rejected: {refusal}", packet.offset()));
        }
        Ok(())
    }

    fn recorded(&mut self, event: &ReadEvent<'_>, _: &mut Report) -> anyhow::Result<()> {
        Ok(event.apply_to(&mut self.level)?)
    }

    fn left_in_doubt(&mut self) {
        self.level.invalidate();
    }
}
