//! An OUT that is left alone until there is a result.

use std::io::{self, ErrorKind};

use anyhow::{anyhow, ensure};
use usot_std::output::{Deferred, check_writable};
use usot_std::transport::{Endpoint, Sink};

use crate::output::OutputArgs;

/// Checks a file now, and opens it on the first write. `open_now` opens any other OUT.
pub(crate) fn defer<'a>(
    args: &OutputArgs,
    inputs: impl IntoIterator<Item = &'a Endpoint>,
    open_now: impl FnOnce() -> anyhow::Result<Sink>,
) -> anyhow::Result<Deferred<Sink>> {
    let (output, force) = (args.output.clone(), args.force);
    let Endpoint::File(path) = &output else {
        return open_now().map(|sink| Deferred::new(move || Ok(sink)));
    };
    ensure!(
        !inputs.into_iter().any(|input| args.is_file(input)),
        "{output} is the input too, and writing it would destroy it"
    );
    check_writable(path, force).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => anyhow!("{output} exists; use --force to overwrite it"),
        _ => anyhow!("cannot open {output}: {error}"),
    })?;
    let open = if force { Sink::overwrite } else { Sink::open };
    Ok(Deferred::new(move || -> io::Result<_> { open(&output).map_err(|failure| failure.error) }))
}
