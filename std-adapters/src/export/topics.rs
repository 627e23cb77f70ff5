//! Where the messages for a viewer go: into a file, or to those who watch now.

use std::io::{self, Write};
use std::time::SystemTime;

use foxglove::Encode;

use crate::recording::container::Container;

pub(crate) trait Topics {
    /// Gives the number of its channel.
    fn add<M: Encode>(&mut self, topic: &str) -> io::Result<u16>;

    fn publish(&mut self, channel: u16, message: &[u8], time: SystemTime) -> io::Result<()>;
}

impl<W: Write> Topics for Container<W> {
    fn add<M: Encode>(&mut self, topic: &str) -> io::Result<u16> {
        let schema = M::get_schema();
        let schema = schema.as_ref().map(|schema| (schema.name.as_str(), &*schema.data));
        self.add_channel(topic, &M::get_message_encoding(), schema, &[].into())
    }

    fn publish(&mut self, channel: u16, message: &[u8], time: SystemTime) -> io::Result<()> {
        self.write(channel, message, time)
    }
}
