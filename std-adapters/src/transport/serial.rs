use std::io::{self, Read, Write};

use serialport::{DataBits, FlowControl, Parity, SerialPort, StopBits};

use super::connection::{Connection, TICK, idle};

/// A port that is ready for a write has room for this much. With more, the write would block.
const WRITE_LEN: usize = 64;

/// Every setting is named, because a port keeps those of whoever used it last. Many USB devices
/// send nothing until DTR is raised.
pub(super) fn open(port: &str, baud: u32) -> io::Result<Box<dyn Connection>> {
    let settings = serialport::new(port, baud)
        .data_bits(DataBits::Eight)
        .parity(Parity::None)
        .stop_bits(StopBits::One)
        .flow_control(FlowControl::None)
        .dtr_on_open(true)
        .timeout(TICK);
    Ok(Box::new(Port(settings.open()?)))
}

struct Port(Box<dyn SerialPort>);

impl Read for Port {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Port {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.write(&bytes[..bytes.len().min(WRITE_LEN)])? {
            // Windows reports a time-out this way.
            0 if !bytes.is_empty() => idle(),
            len => Ok(len),
        }
    }

    /// The port's own flush has no time-out, so it gets only the last few bytes.
    fn flush(&mut self) -> io::Result<()> {
        if self.0.bytes_to_write()? > 0 { idle() } else { self.0.flush() }
    }
}
