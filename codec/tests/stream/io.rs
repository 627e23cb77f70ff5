use std::collections::VecDeque;

use embedded_io::ErrorKind;
use usot_codec::io::{Drain, Fill, Input};
use usot_codec::stream::*;
use usot_testing::stream::build::*;

/// Moves at most seven bytes a call, and every other call none at all.
#[derive(Default)]
struct Wire {
    bytes: VecDeque<u8>,
    stalled: bool,
}

impl Wire {
    fn stalls(&mut self) -> Result<(), ErrorKind> {
        self.stalled = !self.stalled;
        if self.stalled { Err(ErrorKind::TimedOut) } else { Ok(()) }
    }
}

impl embedded_io::ErrorType for Wire {
    type Error = ErrorKind;
}

impl embedded_io::Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        self.stalls()?;
        let len = buffer.len().min(7);
        Ok(std::io::Read::read(&mut self.bytes, &mut buffer[..len]).unwrap())
    }
}

impl embedded_io::Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        self.stalls()?;
        self.bytes.extend(bytes.iter().take(7));
        Ok(bytes.len().min(7))
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

/// Sends a packet over a [`Wire`], calling each side again until it reports that it is done.
fn packet_survives(
    drain: impl Fn(&mut FixedProducer<2>, &mut Wire) -> Option<()>,
    fill: impl Fn(&mut FixedDecoder<2>, &mut Wire) -> Option<Input>,
) {
    let mut producer = FixedProducer::new(ProducerOptions::new());
    producer.install(epoch(1, 1), [at(1.0), at(2.0)]).unwrap();
    producer.sample(Clocks::default()).unwrap();
    let (mut wire, mut decoder, mut records) =
        (Wire::default(), FixedDecoder::new(), Vec::<Record>::new());
    while drain(&mut producer, &mut wire).is_none() {}
    while fill(&mut decoder, &mut wire) != Some(Input::Ended) {
        records.extend(decoder.poll().iter().flat_map(|packet| packet.unwrap().records()));
    }
    assert_eq!(records, [record(0, 1.0), record(1, 2.0)]);
    assert_eq!(decoder.held(), 0);
}

#[test]
fn an_io_error_loses_no_bytes() {
    packet_survives(
        |producer, wire| producer.drain_to(wire).ok(),
        |decoder, wire| decoder.fill_from(wire).ok(),
    );
}

#[test]
fn a_full_decoder_is_not_taken_for_the_end_of_the_input() {
    let input = moving(1, 0).repeat(3);
    let (mut decoder, mut rest) = (FixedDecoder::<0>::new(), &input[..]);
    assert_eq!([(); 2].map(|()| decoder.fill_from(&mut rest)), [Ok(Input::Open); 2]);
    assert_eq!(decoder.held() + rest.len(), input.len());
}

#[cfg(feature = "async")]
mod cancelled {
    use std::task::{Context, Poll, Waker};

    use super::*;

    async fn or_stall(result: Result<usize, ErrorKind>) -> Result<usize, ErrorKind> {
        if result.is_ok() { result } else { std::future::pending().await }
    }

    impl embedded_io_async::Read for Wire {
        async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
            or_stall(embedded_io::Read::read(self, buffer)).await
        }
    }

    impl embedded_io_async::Write for Wire {
        async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
            or_stall(embedded_io::Write::write(self, bytes)).await
        }

        async fn flush(&mut self) -> Result<(), ErrorKind> {
            Ok(())
        }
    }

    fn poll_once_and_drop<T>(future: impl Future<Output = Result<T, ErrorKind>>) -> Option<T> {
        match std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => Some(result.unwrap()),
            Poll::Pending => None,
        }
    }

    #[test]
    fn a_dropped_future_loses_no_bytes() {
        packet_survives(
            |producer, wire| poll_once_and_drop(producer.drain_to_async(wire)),
            |decoder, wire| poll_once_and_drop(decoder.fill_from_async(wire)),
        );
    }
}
