//! Making, writing and reading the file of a [`Key`].
//!
//! It is one line of text: `usot-key-1`, a space, and the key as 32 hexadecimal digits.
//!
//! ```
//! use usot_std::key;
//!
//! # let folder = tempfile::tempdir()?;
//! let (path, fresh) = (folder.path().join("rig.key"), key::generate());
//! key::write(&path, &fresh)?;
//! assert_eq!(key::read(&path)?, fresh);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

pub use crate::frame::Key;
use crate::system::random::fresh_seed;
use crate::text::as_utf8;

const LABEL: &str = "usot-key-1";
/// A longer file is something else.
const MAX_FILE_LEN: u64 = 4096;

/// A new key, from the operating system's random numbers.
pub fn generate() -> Key {
    Key::new(fresh_seed().to_be_bytes())
}

/// Makes a file that only its owner can read, and never replaces one. On Windows it has the rights of
/// its folder.
pub fn write(path: &Path, key: &Key) -> io::Result<()> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{LABEL} {:032x}", u128::from_be_bytes(*key.expose()))?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
}

/// Reads such a file. An error names the file, and shows nothing that may be a key.
pub fn read(path: &Path) -> io::Result<Key> {
    let mut text = Vec::new();
    let name = path.to_string_lossy();
    match File::open(path).and_then(|it| as_utf8(it.take(MAX_FILE_LEN)).read_to_end(&mut text)) {
        Ok(_) => parse(&String::from_utf8_lossy(&text))
            .map_err(|why| io::Error::new(ErrorKind::InvalidData, format!("{name} {why}"))),
        Err(error) if name.split_whitespace().any(|word| digits(word).is_some()) => {
            Err(io::Error::new(
                error.kind(),
                "give the name of a key's file, and not the key, which others here can see",
            ))
        }
        Err(error) => {
            Err(io::Error::new(error.kind(), format!("cannot read the key {name}: {error}")))
        }
    }
}

fn digits(word: &str) -> Option<u128> {
    let is_digits = word.len() == 2 * Key::LEN && word.bytes().all(|it| it.is_ascii_hexdigit());
    u128::from_str_radix(word, 16).ok().filter(|_| is_digits)
}

/// Lines without the label are notes.
fn parse(text: &str) -> Result<Key, &'static str> {
    let text = text.to_ascii_lowercase();
    let mut lines =
        text.lines().filter_map(|line| line.trim().strip_prefix(LABEL)?.strip_prefix([' ', '\t']));
    match (lines.next().map(|rest| digits(rest.trim())), lines.next()) {
        (Some(Some(0)), _) => Err("holds a key of zeros: make one with `usot keygen`"),
        (Some(Some(number)), None) => Ok(Key::new(number.to_be_bytes())),
        (Some(_), Some(_)) => Err("holds several keys: keep one"),
        (Some(None), None) => Err("is damaged: a key has 32 hexadecimal digits"),
        (None, _) => {
            Err("is no key of this release: `usot keygen` makes a line that begins with usot-key-1")
        }
    }
}

/// Takes the setting `key=FILE` out of a source or an output, and reads that file.
#[doc(hidden)]
pub fn take_setting(endpoint: &str) -> io::Result<(String, Option<Key>)> {
    let Some((address, query)) = endpoint.split_once('?') else {
        return Ok((endpoint.into(), None));
    };
    let (keys, others): (Vec<_>, Vec<_>) = query.split('&').partition(|it| it.starts_with("key="));
    match keys[..] {
        [] => Ok((endpoint.into(), None)),
        [setting] => {
            let rest = if others.is_empty() {
                address.into()
            } else {
                format!("{address}?{}", others.join("&"))
            };
            Ok((rest, Some(read(Path::new(&setting["key=".len()..]))?)))
        }
        _ => Err(io::Error::new(ErrorKind::InvalidInput, "a wire has one key")),
    }
}
