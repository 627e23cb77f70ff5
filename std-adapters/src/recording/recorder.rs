use std::fmt;
use std::io::{self, Write};
use std::time::SystemTime;

use usot_alloc::pose::{Catalog, Message};
use usot_alloc::stream::{Epoch, Packet};

use super::container::Container;
use super::{CHECKSUM, CHECKSUM_KEY, TOPICS, Topic, VERSION, VERSION_KEY};
use crate::json;

/// Writes a recording. It never seeks, and its memory does not grow.
///
/// [`flush`](Self::flush) it whenever the input pauses, and a recorder that is killed loses nothing
/// before that. After an error, such as a full disk, what was written is a cut recording, and every
/// later call gives the same error.
///
/// ```
/// use usot_std::recording::Recorder;
///
/// let mut small_disk = [0; 512];
/// let mut recorder = Recorder::new(&mut small_disk[..])?;
/// for _ in 0..100 {
///     recorder.write_stale(std::time::SystemTime::now())?;
/// }
/// assert!(recorder.finish().is_err());
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Recorder<W: Write> {
    container: Container<W>,
    /// The ids of the first so many [`TOPICS`]. A recording that has no frames has no channel for them.
    channels: Vec<u16>,
}

impl<W: Write> Recorder<W> {
    /// Begins a recording in `output`, which needs no buffer of its own.
    pub fn new(output: W) -> io::Result<Self> {
        // A chunk has one checksum, so a cut one could give none of its messages.
        let mut recorder = Self { container: Container::new(output, None)?, channels: Vec::new() };
        recorder.channel(Topic::Stale)?;
        recorder.flush()?;
        Ok(recorder)
    }

    /// Adds the channels up to the topic's, unless they are there.
    fn channel(&mut self, topic: Topic) -> io::Result<u16> {
        for (_, name, encoding) in TOPICS[..=topic as usize].iter().skip(self.channels.len()) {
            let entries = [(VERSION_KEY, VERSION), (CHECKSUM_KEY, CHECKSUM)];
            let metadata = entries.map(|(key, value)| (key.into(), value.into())).into();
            self.channels.push(self.container.add_channel(name, encoding, None, &metadata)?);
        }
        Ok(self.channels[topic as usize])
    }

    fn write(&mut self, topic: Topic, data: &[u8], arrival: SystemTime) -> io::Result<()> {
        let channel = self.channel(topic)?;
        self.container.write(channel, data, arrival)
    }

    /// Adds a packet, unchanged.
    pub fn write_packet(&mut self, packet: &Packet<'_>, arrival: SystemTime) -> io::Result<()> {
        self.write(Topic::Packets, packet.as_bytes(), arrival)
    }

    /// Adds all that `play` gives its argument, as a [`Player`](crate::pose::Player) for a recording does.
    pub fn write_all<T>(
        &mut self,
        arrival: SystemTime,
        play: impl FnOnce(&mut dyn FnMut(Message<'_>)) -> T,
    ) -> io::Result<T> {
        let mut written = Ok(());
        let played = play(&mut |message| {
            let result = match message {
                Message::Packet(packet) => self.write_packet(&packet, arrival),
                Message::Encoded(frame) => self.write_frame(frame, arrival),
                Message::Catalog(epoch, catalog) => self.write_catalog(epoch, catalog, arrival),
                Message::Damage => self.write(Topic::Packets, &[], arrival),
                _ => self.write_stale(arrival),
            };
            if written.is_ok() {
                written = result;
            }
        });
        written.map(|()| played)
    }

    /// Adds a frame of the [beacon](crate::beacon) or of a link's names, with its framing.
    pub fn write_frame(&mut self, frame: &[u8], arrival: SystemTime) -> io::Result<()> {
        self.write(Topic::Frames, frame, arrival)
    }

    /// Adds the catalog that the packets of `epoch` after it refer to. One whose JSON is above
    /// [`json::MAX_LEN`] could not be read back, so it is refused, and the recording can go on.
    pub fn write_catalog(
        &mut self,
        epoch: Epoch,
        catalog: &Catalog,
        arrival: SystemTime,
    ) -> io::Result<()> {
        let text = catalog.to_json(epoch);
        if text.len() > json::MAX_LEN {
            let message =
                format!("the catalog is larger than the limit of {} MiB", json::MAX_LEN >> 20);
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        self.write(Topic::Catalog, text.as_bytes(), arrival)
    }

    /// Notes that the table went stale, for a reason that the packets may not show.
    pub fn write_stale(&mut self, time: SystemTime) -> io::Result<()> {
        self.write(Topic::Stale, b"{}", time)
    }

    /// Adds how the peers of a relay are doing.
    #[cfg(feature = "hub")]
    pub(crate) fn write_peers(&mut self, json: &[u8], time: SystemTime) -> io::Result<()> {
        self.write(Topic::Peers, json, time)
    }

    /// Adds a packet that has just been encoded, without checking it again.
    #[cfg(feature = "trajectory")]
    pub(crate) fn write_encoded(&mut self, packet: &[u8], arrival: SystemTime) -> io::Result<()> {
        self.write(Topic::Packets, packet, arrival)
    }

    /// Hands all that has been added to the output.
    pub fn flush(&mut self) -> io::Result<()> {
        self.container.flush()
    }

    /// Ends the recording, and gives back the output. Dropping the recorder ends it too, but cannot
    /// say if that fails.
    pub fn finish(self) -> io::Result<W> {
        self.container.finish()
    }
}

impl<W: Write> fmt::Debug for Recorder<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder")
            .field("messages", &self.container.messages)
            .finish_non_exhaustive()
    }
}
