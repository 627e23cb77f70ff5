//! Serial ports, on a pseudo-terminal.

#![cfg(all(feature = "serial", target_os = "linux"))]

use std::io::{ErrorKind, Read, Write};
use std::time::Duration;

use serialport::{DataBits, FlowControl, Parity, SerialPort, StopBits, TTYPort};
use usot_std::transport::{Endpoint, Sink, Source};

const SOON: Option<Duration> = Some(Duration::from_millis(50));

/// The device's end, and the endpoint of the other, which has been left with unsuitable settings.
fn device() -> (TTYPort, Endpoint) {
    let (mut device, mut port) = TTYPort::pair().unwrap();
    device.set_timeout(Duration::from_secs(20)).unwrap();
    port.set_flow_control(FlowControl::Software).unwrap();
    port.set_stop_bits(StopBits::Two).unwrap();
    (device, format!("serial:{}?baud=57600", port.name().unwrap()).parse().unwrap())
}

fn every_byte() -> Vec<u8> {
    (0..=u8::MAX).cycle().take(1000).collect()
}

#[test]
fn a_source_sets_the_line_and_passes_every_byte() {
    let (mut device, endpoint) = device();
    let mut source = Source::open(&endpoint).unwrap();
    assert_eq!(device.baud_rate().unwrap(), 57_600);
    assert_eq!(device.data_bits().unwrap(), DataBits::Eight);
    assert_eq!(device.parity().unwrap(), Parity::None);
    assert_eq!(device.stop_bits().unwrap(), StopBits::One);
    assert_eq!(device.flow_control().unwrap(), FlowControl::None);

    let mut received = vec![0; 1000];
    source.set_timeout(SOON);
    assert_eq!(source.read(&mut received).unwrap_err().kind(), ErrorKind::TimedOut);
    source.set_timeout(Some(Duration::from_secs(20)));
    device.write_all(&every_byte()).unwrap();
    source.read_exact(&mut received).unwrap();
    assert_eq!(received, every_byte());

    drop(device);
    assert_eq!(source.read(&mut received).unwrap_err().kind(), ErrorKind::BrokenPipe);
}

#[test]
fn a_sink_times_out_on_a_device_that_does_not_read_and_loses_nothing() {
    let (mut device, endpoint) = device();
    let mut sink = Sink::open(&endpoint).unwrap();
    sink.set_timeout(SOON);
    let (bytes, mut taken) = (every_byte().repeat(1000), 0);
    let error = loop {
        match sink.write(&bytes[taken..]) {
            Ok(len) => taken += len,
            Err(error) => break error,
        }
    };
    assert_eq!(error.kind(), ErrorKind::TimedOut);

    let mut received = vec![0; taken];
    device.read_exact(&mut received).unwrap();
    assert!(taken > 256 && received == bytes[..taken]);
    sink.flush().unwrap();
}

#[test]
fn a_port_that_is_missing_or_in_use_is_not_opened() {
    let folder = tempfile::tempdir().unwrap();
    let missing = format!("serial:{}", folder.path().join("tty").display()).parse().unwrap();
    assert_eq!(Source::open(&missing).unwrap_err().error.kind(), ErrorKind::NotFound);

    let (_device, endpoint) = device();
    let _first = Source::open(&endpoint).unwrap();
    assert!(Source::open(&endpoint).is_err());
}
