//! A file that takes its name only once it is whole, for what can be made again.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use super::connection::Connection;
use super::endpoint::Endpoint;
use super::file::{check_writable, is_special, sync};
use super::open::{Opened, open_output};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Dropping one removes its file. There is no map once they have been discarded.
type Drafts = Option<BTreeMap<PathBuf, TempPath>>;

fn drafts() -> MutexGuard<'static, Drafts> {
    static DRAFTS: Mutex<Drafts> = Mutex::new(Some(BTreeMap::new()));
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every [staged](super::Sink::staged) file that has not been committed, and refuses new
/// ones. It is for a process that is about to exit, as on a signal.
pub fn discard_staged() {
    *drafts() = None;
}

fn discarded() -> io::Error {
    io::Error::other("it has been discarded")
}

impl Endpoint {
    /// Whether it is a regular file, or standard input that comes from one.
    pub fn is_on_disk(&self) -> bool {
        match self {
            Self::File(path) => path.is_file(),
            Self::Standard => cfg!(unix) && Path::new("/dev/stdin").is_file(),
            _ => false,
        }
    }

    /// The regular file that writing here would make or replace, with every link followed.
    pub fn destination(&self) -> Option<PathBuf> {
        let Self::File(path) = self else { return None };
        let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        let first = std::path::absolute(path).ok().filter(|_| !is_special(path));
        let last = std::iter::successors(first, follow).take(MOST_LINKS).last()?;
        Some(last.parent()?.canonicalize().ok()?.join(last.file_name()?))
    }
}

/// Opens an output as [`open_output`] does, but stages a regular file.
pub(crate) fn open_staged(endpoint: &Endpoint, overwrites: bool) -> io::Result<Opened> {
    let (Endpoint::File(path), Some(destination)) = (endpoint, endpoint.destination()) else {
        return open_output(endpoint, overwrites);
    };
    check_writable(path, overwrites)?;
    let mut drafts = drafts();
    let drafts = drafts.as_mut().ok_or_else(discarded)?;
    let (file, draft) = tempfile::Builder::new()
        .prefix(".usot-")
        .suffix(".part")
        .make_in(destination.parent().unwrap_or(&destination), |path| File::create_new(path))?
        .into_parts();
    if let Ok(old) = fs::metadata(&destination) {
        file.set_permissions(old.permissions())?;
    }
    let staged = StagedFile { file, draft: draft.to_path_buf(), destination, overwrites };
    drafts.insert(staged.draft.clone(), draft);
    Ok(Opened::Connection(Box::new(staged)))
}

struct StagedFile {
    file: File,
    draft: PathBuf,
    destination: PathBuf,
    overwrites: bool,
}

impl StagedFile {
    fn take_draft(&self) -> Option<TempPath> {
        drafts().as_mut()?.remove(&self.draft)
    }
}

impl Read for StagedFile {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Ok(0)
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Connection for StagedFile {
    fn commit(&mut self) -> io::Result<()> {
        // Otherwise a power cut could leave neither the old file nor the new.
        if self.destination.exists() {
            sync(&self.file)?;
        }
        let persist = if self.overwrites { TempPath::persist } else { TempPath::persist_noclobber };
        Ok(persist(self.take_draft().ok_or_else(discarded)?, &self.destination)?)
    }
}

impl Drop for StagedFile {
    fn drop(&mut self) {
        self.take_draft();
    }
}
