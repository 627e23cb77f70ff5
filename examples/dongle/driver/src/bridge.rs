//! The dongle between two endpoints.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::time::Duration;

use crate::Dongle;

/// Long enough for the reset that follows silence.
const LINGER: Duration = Duration::from_millis(1500);

/// Copies `input` to the UART and the UART to `output`, in any format, until `input` has ended and
/// the dongle has answered it.
pub fn bridge(
    dongle: &Dongle,
    mut input: impl Read,
    mut output: impl Write + Send + 'static,
) -> anyhow::Result<()> {
    let (mut uart, mut answers) = (dongle.uart()?, dongle.uart()?);
    let relay = std::thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let len @ 1.. = answers.read(&mut buffer)? {
            output.write_all(&buffer[..len])?;
            output.flush()?;
        }
        io::Result::Ok(())
    });
    if let len @ 1.. = io::copy(&mut input, &mut uart)? {
        dongle.counters_after(len)?;
        std::thread::sleep(LINGER);
    }
    uart.shutdown(Shutdown::Read)?;
    match relay.join().expect("the relay does not panic") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
