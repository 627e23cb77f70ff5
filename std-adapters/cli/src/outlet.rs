//! Writing a relay's stream to an OUT that may be slow, or may go away and come back.

use std::io::{ErrorKind, Write};
use std::time::Duration;

use usot_std::editor::Relay;
use usot_std::error::Rate;
use usot_std::flow::{Backoff, RateBudget};
use usot_std::io::Drain;
use usot_std::time::{Clock, Instant};
use usot_std::transport::{Endpoint, Sink};

use crate::interrupt::Stop;
use crate::output::OutputArgs;
use crate::report::note;

/// A start bit, eight data bits and a stop bit.
const BITS_IN_A_BYTE: u32 = 10;
/// How far ahead of a serial line to write. The driver would take seconds of old poses.
const SERIAL_LEAD: Duration = Duration::from_millis(50);
/// How many times in a row a peer that we connect to may fail.
const RETRIES: u32 = 8;
/// How long the last packet may take once it is time to stop.
const GRACE: Duration = Duration::from_secs(1);

pub(crate) struct Outlet<'a> {
    args: &'a OutputArgs,
    sink: Sink,
    stop: Stop,
    clock: Clock,
    /// On a serial line, the bytes that may be written, and how many to write at once.
    pace: Option<(RateBudget, usize)>,
    backoff: Backoff,
    retry_at: Instant,
    is_behind: bool,
}

impl<'a> Outlet<'a> {
    pub(crate) fn new(
        args: &'a OutputArgs,
        input: Option<&Endpoint>,
        stop: Stop,
    ) -> anyhow::Result<Self> {
        let mut sink = args.open(input)?;
        sink.set_timeout(Some(Duration::ZERO));
        let pace = match args.output {
            Endpoint::Serial { baud, .. } => {
                let byte = Duration::from_secs(BITS_IN_A_BYTE.into()) / baud.max(1);
                let lead = SERIAL_LEAD.div_duration_f64(byte).ceil() as u32;
                let refill = Duration::from_micros(byte.as_nanos().div_ceil(1000) as u64);
                Some((RateBudget::new(Rate::Emit, lead, refill), lead.div_ceil(4) as usize))
            }
            _ => None,
        };

        Ok(Self {
            args,
            sink,
            stop,
            clock: Clock::start(),
            pace,
            backoff: Backoff::default(),
            retry_at: Instant::ZERO,
            is_behind: false,
        })
    }

    pub(crate) fn is_serial(&self) -> bool {
        self.pace.is_some()
    }

    /// Whether the last write left some of its packet.
    pub(crate) fn is_behind(&self) -> bool {
        self.is_behind
    }

    /// Writes what the output takes in a moment, and says whether that was all.
    pub(crate) fn send_some(&mut self, relay: &mut Relay) -> anyhow::Result<bool> {
        while self.write_once(relay)? {}
        self.is_behind = !relay.pending().is_empty();
        Ok(!self.is_behind)
    }

    /// Says whether the output took all that it was offered, and so may take more at once.
    fn write_once(&mut self, relay: &mut Relay) -> anyhow::Result<bool> {
        let (now, pending) = (self.clock.now(), relay.pending());
        let len = self.pace.map_or(pending.len(), |(_, step)| step.min(pending.len()));
        let is_early = self.pace.is_some_and(|(budget, _)| budget.ready_at(len as u32) > Some(now));
        if len == 0 || is_early || now < self.retry_at {
            return Ok(false);
        }
        match self.sink.write(&pending[..len]) {
            Ok(taken) => {
                relay.drained(taken);
                self.backoff.reset();
                self.pace.as_mut().map(|(budget, _)| budget.spend(taken as u32, now));
                // Flushing a peer would wait for the wire, and it has no buffer of ours anyway.
                if !self.args.output.is_live() {
                    self.sink.flush().map_err(|error| self.args.failure(error))?;
                }
                Ok(taken == len)
            }
            Err(error) if error.kind() == ErrorKind::TimedOut => Ok(false),
            Err(error) if self.args.output.is_live() && self.backoff.failures() < RETRIES => {
                note(format_args!(
                    "{}: {error}; starting again with the next connection",
                    self.args.output
                ));
                self.retry_at = now + self.backoff.fail();
                relay.reconnect();
                Ok(false)
            }
            Err(error) => Err(self.args.failure(error)),
        }
    }

    /// Writes all that is pending, unless it is time to stop.
    pub(crate) fn send_all(&mut self, relay: &mut Relay) -> anyhow::Result<()> {
        let stop = self.stop;
        self.send_until(relay, || stop.is_due())
    }

    /// Like [`send_all`](Self::send_all), with a moment's grace so that no packet is left cut.
    pub(crate) fn finish(&mut self, relay: &mut Relay) -> anyhow::Result<()> {
        self.send_all(relay)?;
        let start = std::time::Instant::now();
        self.send_until(relay, || start.elapsed() >= GRACE)
    }

    fn send_until(&mut self, relay: &mut Relay, is_due: impl Fn() -> bool) -> anyhow::Result<()> {
        while !self.send_some(relay)? && !is_due() {
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }
}
