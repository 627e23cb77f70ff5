//! What waits for the disk, up to a limit.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::SystemTime;

use usot_alloc::stream::{MAX_ACTORS, PacketBuf, tracker_bytes};

use crate::editor::{Entry, Level};

/// Over a second of a full level at 60 Hz.
const MAX_LEN: usize = 64 << 20;
/// What an actor of a catalog counts for, with its names.
const ACTOR_LEN: usize = 512;

pub(super) enum Job {
    Packet(PacketBuf),
    Catalog(Box<Level>),
    Stale,
}

impl Job {
    fn len(&self) -> usize {
        match self {
            Self::Packet(packet) => packet.as_bytes().len(),
            Self::Catalog(level) => {
                let actors = level.catalog().map_or(0, |catalog| catalog.actors.len());
                tracker_bytes(MAX_ACTORS) + actors * ACTOR_LEN
            }
            Self::Stale => 0,
        }
    }
}

#[derive(Default)]
struct Load {
    bytes: AtomicUsize,
    has_overflowed: AtomicBool,
}

pub(super) fn channel() -> (Sender, Receiver) {
    let ((sender, jobs), load) = (mpsc::channel(), Arc::<Load>::default());
    (Sender { jobs: Some(sender), load: Arc::clone(&load) }, Receiver { jobs, load })
}

pub(super) struct Sender {
    jobs: Option<mpsc::Sender<(Job, SystemTime)>>,
    load: Arc<Load>,
}

impl Sender {
    /// Never waits. The first entry that does not fit closes the channel, so that none follows a hole.
    pub(super) fn send(&mut self, entry: Entry<'_>, time: SystemTime) {
        let Some(jobs) = &self.jobs else { return };
        let job = match entry {
            Entry::Packet(packet) => Job::Packet((*packet).into()),
            Entry::Catalog(level) => Job::Catalog(Box::new(level.clone())),
            _ => Job::Stale,
        };
        if self.load.bytes.fetch_add(job.len(), Relaxed) + job.len() > MAX_LEN {
            self.load.has_overflowed.store(true, Relaxed);
            self.jobs = None;
        } else if jobs.send((job, time)).is_err() {
            self.jobs = None;
        }
    }
}

pub(super) struct Receiver {
    jobs: mpsc::Receiver<(Job, SystemTime)>,
    load: Arc<Load>,
}

impl Receiver {
    /// Waits for a job. `None` once the channel is closed and empty.
    pub(super) fn wait(&self) -> Option<(Job, SystemTime)> {
        self.jobs.recv().ok().inspect(|(job, _)| self.release(job))
    }

    pub(super) fn poll(&self) -> Option<(Job, SystemTime)> {
        self.jobs.try_recv().ok().inspect(|(job, _)| self.release(job))
    }

    fn release(&self, job: &Job) {
        self.load.bytes.fetch_sub(job.len(), Relaxed);
    }

    /// Fails if it was the limit that closed the channel.
    pub(super) fn finish(self) -> io::Result<()> {
        if self.load.has_overflowed.load(Relaxed) {
            let message = format!("the output fell {} MiB behind the editor", MAX_LEN >> 20);
            return Err(io::Error::other(message));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::editor::{Catalog, WorldKind};
    use usot_alloc::stream::{ActorIndex, Epoch, Header, Pose, Record};

    const NOW: SystemTime = SystemTime::UNIX_EPOCH;

    /// How many jobs come out, and the error after them.
    fn outcome(sender: Sender, receiver: Receiver) -> (usize, Option<String>) {
        drop(sender);
        let jobs = std::iter::from_fn(|| receiver.wait()).count();
        (jobs, receiver.finish().err().map(|error| error.to_string()))
    }

    #[test]
    fn it_holds_64_mib_and_then_ends_with_no_hole() {
        let records = vec![Record::new(ActorIndex(0), Pose::default()); MAX_ACTORS];
        let full = PacketBuf::new(&Header::default(), &records).unwrap();
        let fitting = (64 << 20) / full.as_bytes().len();
        let behind = Some("the output fell 64 MiB behind the editor".into());
        for (waiting, expected) in
            [(fitting, (fitting + 1, None)), (fitting + 1, (fitting - 1, behind))]
        {
            let (mut sender, receiver) = channel();
            (0..waiting).for_each(|_| sender.send(Entry::Packet(&full.as_packet()), NOW));
            assert!(receiver.poll().is_some());
            sender.send(Entry::Packet(&full.as_packet()), NOW);
            sender.send(Entry::Stale, NOW);
            assert_eq!(outcome(sender, receiver), expected);
        }
    }

    #[test]
    fn small_catalogs_count_for_little() {
        let (mut level, (mut sender, receiver)) = (Level::new(), channel());
        let catalog = Catalog::new("/M".into(), WorldKind::Play, Vec::new());
        level.install(Epoch::default(), catalog).unwrap();
        (0..60).for_each(|_| sender.send(Entry::Catalog(&level), NOW));
        assert_eq!(outcome(sender, receiver), (60, None));
    }
}
