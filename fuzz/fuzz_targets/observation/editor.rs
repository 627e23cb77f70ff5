//! An editor that remembers every table that it has sent, and the pipe behind it.

use std::collections::VecDeque;

use usot_alloc::editor::*;
use usot_alloc::stream::*;

pub(crate) type Table = [Pose; 3];

pub(crate) enum OnPipe {
    Bytes(Vec<u8>),
    Closed,
}

#[derive(Default)]
pub(crate) struct PlainEditor {
    pub(crate) table: Table,
    /// What was true for each catalog and packet, whose world time is its position here.
    pub(crate) history: Vec<Table>,
    pub(crate) pipe: VecDeque<OnPipe>,
    pub(crate) epoch: Option<Epoch>,
    sent: Table,
    sequence: u64,
    is_connected: bool,
}

impl PlainEditor {
    fn sample(&mut self) -> f64 {
        self.history.push(self.table);
        (self.history.len() - 1) as f64
    }

    fn catalog(&mut self) -> Catalog {
        let actor = |(n, pose)| Actor::new(format!("/A.A:L.{n}"), "B".into(), "C".into(), pose);
        let actors = self.table.into_iter().enumerate().map(actor).collect();
        let mut catalog = Catalog::new("/A".into(), WorldKind::Play, actors);
        catalog.world_seconds = self.sample();
        catalog
    }

    pub(crate) fn answer(&mut self, request: &Request) -> Reply {
        match request {
            Request::Manifest => Reply::Manifest(Manifest::complete("P".into())),
            Request::Status => {
                let mut status = EditorStatus::default();
                (status.epoch, status.pipe_name) = (self.epoch, "pipe".into());
                Reply::Status(status)
            }
            Request::Start(cadence) => {
                self.close();
                let session = SessionId((self.history.len() as u128 + 1).to_le_bytes());
                let epoch = Epoch { session, revision: Revision(1) };
                (self.epoch, self.sent, self.sequence) = (Some(epoch), self.table, 0);
                Reply::Started(Started::new(epoch, *cadence, "pipe".into(), self.catalog()))
            }
            Request::Stop => {
                self.close();
                self.epoch = None;
                Reply::Stopped
            }
            Request::SetCadence(cadence) => Reply::Cadence(*cadence),
            Request::Snapshot => Reply::Snapshot(1, self.catalog()),
            other => panic!("an observation has no use for {other:?}"),
        }
    }

    /// The next packet, which the editor counts as delivered from now on.
    pub(crate) fn packet(&mut self, is_reset: bool) -> Option<Vec<u8>> {
        self.epoch.as_mut()?.revision.0 += u64::from(is_reset);
        self.sequence += 1;
        let (epoch, sequence, flags) = (self.epoch?, self.sequence, Flags(is_reset.into()));
        let mut header = Header { epoch, sequence, flags, ..Header::default() };
        header.clocks.world_seconds = self.sample();
        let moved = (0..3).filter(|&n| !is_reset && self.table[n] != self.sent[n]);
        let records: Vec<_> =
            moved.map(|n| Record::new(ActorIndex(n as u16), self.table[n])).collect();
        self.sent = self.table;
        Some(PacketBuf::new(&header, &records).unwrap().as_bytes().into())
    }

    pub(crate) fn write(&mut self, bytes: impl IntoIterator<Item = Vec<u8>>) {
        for bytes in bytes {
            self.is_connected = true;
            self.pipe.push_back(OnPipe::Bytes(bytes));
        }
    }

    /// Whether there was a connection to close.
    pub(crate) fn close(&mut self) -> bool {
        let was_connected = std::mem::take(&mut self.is_connected);
        self.pipe.extend(was_connected.then_some(OnPipe::Closed));
        was_connected
    }
}
