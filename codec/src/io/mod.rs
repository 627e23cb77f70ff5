//! Moving bytes between a state machine and a transport.
//!
//! Whatever reads a format implements [`Fill`], and whatever writes one implements [`Drain`].
//! Progress lives in the state machine and never in a future or a stack frame, so after an I/O error
//! or a time-out, call again.
//!
//! The async helpers are safe to cancel only if the driver is: a dropped call of its own must not
//! have moved any bytes, which many DMA drivers cannot promise. And a UART read needs a buffer
//! behind it, or bytes that arrive between two reads are gone.
//!
//! ```
//! use usot_codec::io::{Fill, Input};
//! use usot_codec::stream::FixedDecoder;
//!
//! fn count_packets<R: embedded_io::Read>(uart: &mut R) -> Result<u64, R::Error> {
//!     let mut decoder = FixedDecoder::<16>::new();
//!     loop {
//!         let input = decoder.fill_from(uart)?;
//!         while let Some(_packet_or_fault) = decoder.poll() {}
//!         if input == Input::Ended {
//!             return Ok(decoder.stats().packets);
//!         }
//!     }
//! }
//! # let mut bytes = [0; 96];
//! # usot_codec::stream::encode(&Default::default(), &[], &mut bytes).unwrap();
//! # assert_eq!(count_packets(&mut &bytes[..]), Ok(1));
//! ```

mod copy;
mod search;
mod window;

pub(crate) use copy::{Aligned, aligned, clear, copy, copy_blocks, copy_bytes};
pub(crate) use search::len_to;
pub(crate) use window::Window;

/// Whether `bytes` and `prefix` agree as far as both go.
pub(crate) fn may_begin_with(bytes: &[u8], prefix: &[u8]) -> bool {
    bytes.iter().zip(prefix).all(|(a, b)| a == b)
}

/// Whether a transport may have more to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Input {
    /// Read again.
    Open,
    /// The input is over, and [`Fill::finish`] has been called. Poll for what is left.
    Ended,
}

/// A state machine that a transport reads straight into.
pub trait Fill {
    /// Room for more input. It is never empty once polling has returned `None`.
    fn space(&mut self) -> &mut [u8];

    /// Takes the first `len` bytes of [`space`](Self::space) as input.
    fn filled(&mut self, len: usize);

    /// Marks the end of the input, so that polling settles all that is held. Once polling has
    /// returned `None`, a new input may begin.
    fn finish(&mut self);

    /// Reads once from `reader`.
    fn fill_from<R: embedded_io::Read + ?Sized>(
        &mut self,
        reader: &mut R,
    ) -> Result<Input, R::Error> {
        let len = match self.space() {
            [] => return Ok(Input::Open),
            space => reader.read(space)?,
        };
        Ok(after_read(self, len))
    }

    /// Reads once from `reader`. Dropping the future loses no bytes.
    #[cfg(feature = "async")]
    fn fill_from_async<R: embedded_io_async::Read + ?Sized>(
        &mut self,
        reader: &mut R,
    ) -> impl Future<Output = Result<Input, R::Error>> {
        async {
            let len = match self.space() {
                [] => return Ok(Input::Open),
                space => reader.read(space).await?,
            };
            Ok(after_read(self, len))
        }
    }
}

fn after_read(machine: &mut (impl Fill + ?Sized), len: usize) -> Input {
    if len == 0 {
        machine.finish();
        return Input::Ended;
    }
    machine.filled(len);
    Input::Open
}

/// A state machine that a transport writes straight from.
pub trait Drain {
    /// The bytes to send next. Empty when there is nothing to send.
    fn pending(&mut self) -> &[u8];

    /// Notes that the transport has taken the first `len` bytes of [`pending`](Self::pending).
    fn drained(&mut self, len: usize);

    /// Writes until nothing is pending, or `writer` takes no more. It does not flush.
    fn drain_to<W: embedded_io::Write + ?Sized>(&mut self, writer: &mut W) -> Result<(), W::Error> {
        while let bytes @ [_, ..] = self.pending() {
            match writer.write(bytes)? {
                0 => break,
                len => self.drained(len),
            }
        }
        Ok(())
    }

    /// Like [`drain_to`](Self::drain_to). Dropping the future neither loses nor repeats bytes.
    #[cfg(feature = "async")]
    fn drain_to_async<W: embedded_io_async::Write + ?Sized>(
        &mut self,
        writer: &mut W,
    ) -> impl Future<Output = Result<(), W::Error>> {
        async {
            while let bytes @ [_, ..] = self.pending() {
                match writer.write(bytes).await? {
                    0 => break,
                    len => self.drained(len),
                }
            }
            Ok(())
        }
    }
}

impl<D: Drain + ?Sized> Drain for &mut D {
    fn pending(&mut self) -> &[u8] {
        D::pending(self)
    }

    fn drained(&mut self, len: usize) {
        D::drained(self, len);
    }
}
