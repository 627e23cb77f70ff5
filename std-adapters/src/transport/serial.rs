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
    let mut port = settings.open()?;
    // Linux raises RTS by itself, and Windows does not. A pseudo-terminal has none.
    let _ = port.write_request_to_send(true);
    Ok(Box::new(Port(port)))
}

struct Port(Box<dyn SerialPort>);

#[cfg(not(feature = "hub"))]
impl Connection for Port {}

#[cfg(feature = "hub")]
impl Connection for Port {
    /// The pace keeps a UART's queue short. This is for a device that can refuse bytes, as on USB.
    fn has_room(&mut self) -> io::Result<bool> {
        let ten_milliseconds = (self.0.baud_rate()? / 1000).max(WRITE_LEN as u32);
        let has_room = self.0.bytes_to_write()? <= ten_milliseconds;
        if !has_room {
            std::thread::sleep(TICK / 10);
        }
        Ok(has_room)
    }

    fn discard_queue(&mut self) -> bool {
        self.0.clear(serialport::ClearBuffer::Output).is_ok()
    }

    fn has_input(&mut self) -> io::Result<bool> {
        Ok(self.0.bytes_to_read()? > 0)
    }
}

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
