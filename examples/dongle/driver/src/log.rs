//! The firmware's `defmt` log.

use std::io::Read;
use std::sync::mpsc::{Receiver, channel};

use anyhow::Context;
use defmt_decoder::{DecodeError, Table};

/// Prints each message to standard error as it comes, and hands it over.
pub(crate) fn follow(
    name: String,
    table: Table,
    mut frames: impl Read + Send + 'static,
) -> Receiver<String> {
    let (sender, messages) = channel();
    std::thread::spawn(move || {
        let (mut decoder, mut buffer) = (table.new_stream_decoder(), [0; 256]);
        while let Ok(len @ 1..) = frames.read(&mut buffer) {
            decoder.received(&buffer[..len]);
            loop {
                let message = match decoder.decode() {
                    Ok(frame) => frame.display_message().to_string(),
                    Err(DecodeError::Malformed) => "(a malformed message)".into(),
                    Err(DecodeError::UnexpectedEof) => break,
                };
                eprintln!("{name}: {message}");
                let _ = sender.send(message);
            }
        }
    });
    messages
}

/// A line of the log that is made of `name=number`.
#[derive(Debug)]
pub struct Counters(pub(crate) String);

impl Counters {
    /// The counter of that name.
    pub fn get(&self, name: &str) -> anyhow::Result<u64> {
        let value = self.0.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        Ok(value.with_context(|| format!("the dongle logs no counter {name}"))?.parse()?)
    }
}
