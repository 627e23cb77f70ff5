//! Transactions, from their messages to a commit.
//!
//! There are two scenes. Entries go into the one that readers cannot see, and a commit swaps the
//! two. Nothing is ever undone: after a failure only a snapshot is accepted, and that starts empty.
//!
//! Or there is one, which readers cannot see from a transaction's beginning to its commit.

use sha2::{Digest, Sha256};

use super::cursor::take;
use super::fault::require;
use super::message::{Basis, Counts, DIGEST_LEN, Head, MAX_TRANSACTION, Message, Stamp};
use super::wire::WireEntry;
use super::{Cause, Changes, Scene, SceneStorage};

/// How many commits back a duplicate is recognised.
const REMEMBERED: usize = 8;

/// What a message brought about.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Commit,
    Duplicate,
    Refusal { wait_millis: u32 },
}

/// A transaction that has begun.
struct Open {
    head: Head,
    seen: Counts,
    hasher: Sha256,
    /// Its revision has passed, so it is only hashed, to tell a duplicate from a stale one.
    is_old: bool,
}

/// Unlike an `Option`, this is all zeros when there is none.
#[repr(u8)]
enum Transaction {
    None,
    Open(Open),
}

#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub(super) struct Staging<S: SceneStorage, const SCENES: usize> {
    pub(super) has_scene: bool,
    /// No transaction has been refused or missed since the last snapshot.
    pub(super) is_current: bool,
    /// Of the committed scene, on this connection.
    pub(super) stamp: Stamp,
    is_swapped: bool,
    /// The first bytes of the latest digests, as a ring.
    digests: [u64; REMEMBERED],
    newest: usize,
    transaction: Transaction,
    scenes: [Scene<S>; SCENES],
}

impl<S: SceneStorage, const SCENES: usize> Staging<S, SCENES> {
    pub(super) const fn new(scenes: [Scene<S>; SCENES]) -> Self {
        Self {
            has_scene: false,
            is_current: false,
            stamp: Stamp::NONE,
            is_swapped: false,
            digests: [0; REMEMBERED],
            newest: 0,
            transaction: Transaction::None,
            scenes,
        }
    }

    /// The places of the committed scene and of the staged one.
    const fn places(&self) -> (usize, usize) {
        if self.is_swapped { (SCENES - 1, 0) } else { (0, SCENES - 1) }
    }

    pub(super) const fn changes(&self) -> Changes<'_, S> {
        let (committed, staged) = self.places();
        Changes { before: &self.scenes[staged], after: &self.scenes[committed] }
    }

    pub(super) const fn is_open(&self) -> bool {
        matches!(self.transaction, Transaction::Open(_))
    }

    pub(super) fn withhold(&mut self) {
        (self.transaction, self.is_current) = (Transaction::None, false);
    }

    /// After an error, call [`withhold`](Self::withhold).
    pub(super) fn message(
        &mut self,
        bytes: &[u8],
        in_bundle: bool,
    ) -> Result<Option<Outcome>, Cause> {
        let mut body = bytes;
        let message = take(&mut body)?;
        match (matches!(message, Message::Chunk | Message::Commit), self.is_open()) {
            (true, false) => return Err(Cause::MissingBegin),
            (false, true) => return Err(Cause::MissingCommit),
            _ => {}
        }
        match message {
            Message::Whole(head) => {
                require(head.counts.bytes <= MAX_TRANSACTION, Cause::TransactionTooLarge)?;
                let (entries, digest) =
                    body.split_at_checked(head.counts.bytes as usize).ok_or(Cause::WrongCount)?;
                let digest = check_digest(None, bytes, digest)?;
                self.begin(head, in_bundle, digest as u32)?;
                self.entries(entries)?;
                self.check_counts()?;
                self.commit(digest)
            }
            Message::Begin(head) => {
                require(body.is_empty(), Cause::TrailingData)?;
                require(head.counts.bytes <= MAX_TRANSACTION, Cause::TransactionTooLarge)?;
                self.begin(head, in_bundle, self.digests[self.newest % REMEMBERED] as u32)?;
                hash(&mut self.open()?.hasher, bytes);
                Ok(None)
            }
            Message::Chunk => {
                require(!body.is_empty(), Cause::Malformed)?;
                hash(&mut self.open()?.hasher, bytes);
                self.entries(body).map(|()| None)
            }
            Message::Commit => {
                self.check_counts()?;
                let digest = check_digest(Some(&self.open()?.hasher), bytes, body)?;
                self.commit(digest)
            }
            Message::Refusal { wait_millis, .. } if !in_bundle => {
                require(body.is_empty(), Cause::TrailingData)?;
                Ok(Some(Outcome::Refusal { wait_millis }))
            }
            Message::Refusal { .. } | Message::Request(_) => Err(Cause::Malformed),
        }
    }

    fn open(&mut self) -> Result<&mut Open, Cause> {
        match &mut self.transaction {
            Transaction::Open(open) => Ok(open),
            Transaction::None => Err(Cause::MissingBegin),
        }
    }

    fn begin(&mut self, head: Head, in_bundle: bool, seed: u32) -> Result<(), Cause> {
        let (ours, is_current) = (self.stamp, self.is_current);
        let is_old = match head.basis {
            Basis::Snapshot { stamp, .. } | Basis::Delta { stamp, .. } if !in_bundle => {
                require(stamp.session != 0 && stamp.revision != 0, Cause::BadId)?;
                stamp.session == ours.session && stamp.revision <= ours.revision
            }
            Basis::Bundle { .. } if in_bundle => false,
            _ => return Err(Cause::Malformed),
        };
        let (committed, staged) = self.places();
        let Scene { instance, edits, log_end, .. } = self.scenes[committed];
        self.has_scene &= is_old || committed != staged;
        match head.basis {
            _ if is_old => {}
            Basis::Snapshot { tile_size, .. } | Basis::Bundle { tile_size } => {
                // The count of edits goes on, for a publisher that passes this scene on.
                let staged = &mut self.scenes[staged];
                (staged.edits, staged.log_end) = (edits, log_end);
                staged.begin(head.instance.instance(head.generation, tile_size), seed)?;
            }
            Basis::Delta { stamp, base } => {
                require(is_current && stamp.session == ours.session, Cause::NeedsSnapshot)?;
                require(base <= ours.revision, Cause::FutureRevision)?;
                require(base == ours.revision && stamp.revision - 1 == base, Cause::StaleRevision)?;
                require(head.instance == instance.id.into(), Cause::WrongInstance)?;
                require(head.generation == instance.generation, Cause::StaleGeneration)?;
                if SCENES > 1
                    && let Ok([committed, staged]) =
                        self.scenes.get_disjoint_mut([committed, staged])
                {
                    committed.copy_to(staged);
                }
            }
        }
        self.transaction =
            Transaction::Open(Open { head, seen: Counts::ZERO, hasher: Sha256::new(), is_old });
        Ok(())
    }

    fn entries(&mut self, mut bytes: &[u8]) -> Result<(), Cause> {
        let open = self.open()?;
        let (is_delta, is_old) = (matches!(open.head.basis, Basis::Delta { .. }), open.is_old);
        let mut seen = Counts { bytes: open.seen.bytes + bytes.len() as u32, ..open.seen };
        require(seen.bytes <= open.head.counts.bytes, Cause::WrongCount)?;
        let staged = &mut self.scenes[self.places().1];
        while !bytes.is_empty() && !is_old {
            let entry = WireEntry::take(&mut bytes)?;
            let is_content = matches!(
                entry,
                WireEntry::Resource { .. } | WireEntry::Tile { .. } | WireEntry::Extension { .. }
            );
            require(is_delta || is_content, Cause::Malformed)?;
            // A microcontroller has no cache to miss, and little flash.
            if !is_delta && cfg!(not(target_os = "none")) {
                staged.spread();
            }
            staged.apply(&entry, &mut bytes)?;
            seen.entries += 1;
            seen.records += entry.records();
        }
        self.open()?.seen = seen;
        Ok(())
    }

    fn check_counts(&mut self) -> Result<(), Cause> {
        let Open { head, seen, is_old, .. } = self.open()?;
        require(*is_old || seen.records >= head.counts.records, Cause::MissingRecords)?;
        require(*is_old || *seen == head.counts, Cause::WrongCount)
    }

    fn commit(&mut self, digest: u64) -> Result<Option<Outcome>, Cause> {
        let Open { head: Head { basis, .. }, is_old, .. } = *self.open()?;
        self.transaction = Transaction::None;
        if is_old {
            require(self.digests.contains(&digest), Cause::StaleRevision)?;
            return Ok(Some(Outcome::Duplicate));
        }
        self.stamp = match basis {
            Basis::Snapshot { stamp, .. } | Basis::Delta { stamp, .. } => stamp,
            Basis::Bundle { .. } => Stamp::NONE,
        };
        self.newest = (self.newest + 1) % REMEMBERED;
        self.digests[self.newest] = digest;
        (self.is_swapped, self.has_scene, self.is_current) = (!self.is_swapped, true, true);
        Ok(Some(Outcome::Commit))
    }
}

#[inline(never)]
fn hash(hasher: &mut Sha256, bytes: &[u8]) {
    hasher.update(bytes);
}

/// Hashes a message that ends in `digest`, after any `earlier` ones, and gives the digest's first bytes.
#[inline(never)]
fn check_digest(earlier: Option<&Sha256>, message: &[u8], digest: &[u8]) -> Result<u64, Cause> {
    require(digest.len() <= DIGEST_LEN, Cause::TrailingData)?;
    let digest = <&[u8; DIGEST_LEN]>::try_from(digest).map_err(|_| Cause::Malformed)?;
    let mut hasher = earlier.cloned().unwrap_or_default();
    hash(&mut hasher, message.get(..message.len().wrapping_sub(DIGEST_LEN)).unwrap_or_default());
    require(<[u8; DIGEST_LEN]>::from(hasher.finalize()) == *digest, Cause::WrongDigest)?;
    Ok(digest.first_chunk().map_or(0, |first| u64::from_le_bytes(*first)))
}
