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
    Ok(Box::new(Port {
        port,
        #[cfg(feature = "hub")]
        queue: Queue::default(),
    }))
}

struct Port {
    port: Box<dyn SerialPort>,
    #[cfg(feature = "hub")]
    queue: Queue,
}

/// What waits in the driver.
#[cfg(feature = "hub")]
#[derive(Default)]
struct Queue {
    /// The least that the driver has ever reported, but for nothing.
    least: Option<u32>,
    /// It holds poses that go out of date.
    is_perishable: bool,
}

#[cfg(feature = "hub")]
impl Queue {
    /// The most bytes that can be behind a driver's report. That of USB CDC on Linux counts each
    /// write that is in flight as a whole buffer, of 1,280 bytes or more.
    fn len(&mut self, reported: u32) -> u32 {
        if reported == 0 {
            return 0;
        }
        let least = *self.least.insert(self.least.unwrap_or(reported).min(reported));
        if least > WRITE_LEN as u32 { reported / least * WRITE_LEN as u32 } else { reported }
    }
}

/// Closing a port waits for its queue, and Linux gives a device that has hung 30 s for that.
#[cfg(feature = "hub")]
impl Drop for Port {
    fn drop(&mut self) {
        if self.queue.is_perishable && self.port.bytes_to_write().is_ok_and(|len| len > 0) {
            std::thread::sleep(5 * TICK);
            self.discard_queue();
        }
    }
}

#[cfg(not(feature = "hub"))]
impl Connection for Port {}

#[cfg(feature = "hub")]
impl Connection for Port {
    fn shorten_queue(&mut self) {
        self.queue.is_perishable = true;
    }

    /// The pace keeps a UART's queue short. This is for a device that can refuse bytes, as on USB.
    fn has_room(&mut self) -> io::Result<bool> {
        let ten_milliseconds = (self.port.baud_rate()? / 1000).max(WRITE_LEN as u32);
        let has_room = self.queue.len(self.port.bytes_to_write()?) <= ten_milliseconds;
        if !has_room {
            std::thread::sleep(TICK / 10);
        }
        Ok(has_room)
    }

    fn discard_queue(&mut self) -> bool {
        self.port.clear(serialport::ClearBuffer::Output).is_ok()
    }

    fn has_input(&mut self) -> io::Result<bool> {
        Ok(self.port.bytes_to_read()? > 0)
    }
}

impl Read for Port {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.port.read(buffer)
    }
}

impl Write for Port {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.port.write(&bytes[..bytes.len().min(WRITE_LEN)])? {
            // Windows reports a time-out this way.
            0 if !bytes.is_empty() => idle(),
            len => Ok(len),
        }
    }

    /// The port's own flush has no time-out, so it gets only the last few bytes.
    fn flush(&mut self) -> io::Result<()> {
        if self.port.bytes_to_write()? > 0 { idle() } else { self.port.flush() }
    }
}

#[cfg(all(test, feature = "hub"))]
mod tests {
    use super::Queue;

    #[test]
    fn a_report_of_whole_buffers_counts_as_writes_and_one_of_bytes_as_it_is() {
        let lens = |reports: [u32; 4]| {
            let mut queue = Queue::default();
            reports.map(|reported| queue.len(reported))
        };
        assert_eq!(lens([0, 1280, 5120, 20_480]), [0, 64, 256, 1024]);
        assert_eq!(lens([0, 10_240, 20_480, 0]), [0, 64, 128, 0]);
        assert_eq!(lens([0, 64, 1280, 4096]), [0, 64, 1280, 4096]);
    }
}
