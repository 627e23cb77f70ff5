//! What a follower or a hub has to tell a person.

use std::fmt;
use std::time::Duration;

use usot_alloc::pose::{Doubt, LookupError, RelayNote};
use usot_alloc::stream::{ActorIndex, Refusal};

use super::event::ReadFault;
use crate::transport::Endpoint;

/// How many of the actors in doubt are named.
const NAMED: usize = 10;

/// One line for a log. It may hold a peer's own text, so escape it for a terminal, as
/// [`text::escaped`](crate::text::escaped) does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Notice {
    /// Some input could not be used.
    Damaged(ReadFault),
    /// A run of sound packets is refused, from the one at this offset on.
    Refused(u64, Refusal),
    /// The source has failed, or its peer has gone, for this reason.
    Lost(Endpoint, String),
    /// What to check, as about a source that has gone quiet, or a name that finds no actor.
    Advice(String),
    /// The source's frames have a key, and none was given.
    NeedsKey,
    /// A peer of this output has another key, or none.
    WrongKey(Endpoint),
    /// A link has made up for a loss.
    Whole,
    /// The input has ended before a link made up for a loss, with these actors in doubt.
    LeftInDoubt(Vec<ActorIndex>),
    /// So many bytes of the input belonged to nothing sound.
    Discarded(u64),
    /// The sender has started again, and is followed.
    Restarted,
    /// A second sender is heard.
    SecondSender,
    /// No actor has had a pose for a second, and none will until the user acts.
    Doubt(Doubt),
    /// The source has ended at this time, before the range began.
    TooShort(Duration),
    /// Something has happened to the observation of an editor.
    #[cfg(feature = "editor")]
    Editor(crate::editor::Event),
    /// A relay cannot send all that it was asked for.
    Relay(RelayNote),
    /// Viewers are no longer shown this actor and so many others, for this reason.
    Hidden(String, usize, Doubt),
    /// This peer has come.
    Came(String),
    /// It has left, for this reason. An output that usot opened is waited for.
    Left(String, String),
    /// It takes less than there is, so it gets the latest poses and misses those between.
    Behind(String),
    /// The device of this number behind it has begun to doubt.
    Doubting(String, u32, Doubt),
    /// That device has stopped pinging.
    Unheard(String, u32),
    /// A client was turned away, because this output has as many as it serves.
    Full(Endpoint),
    /// This peer has sent a line of text.
    Said(String, String),
    /// This output has failed, for this reason. The others go on.
    Failed(Endpoint, String),
}

impl Notice {
    /// Whether something was wrong with the input, or with what was asked for.
    pub const fn is_fault(&self) -> bool {
        match self {
            Self::Damaged(_)
            | Self::NeedsKey
            | Self::WrongKey(_)
            | Self::Refused(..)
            | Self::Lost(..)
            | Self::TooShort(_) => true,
            Self::Relay(note) => {
                !matches!(note, RelayNote::TooOld | RelayNote::Coarser(_))
                    && !matches!(note, RelayNote::Doubted(..) | RelayNote::Resumed(_))
                    && !matches!(note, RelayNote::Missing(LookupError::Absent(_)))
            }
            #[cfg(feature = "editor")]
            Self::Editor(event) => {
                matches!(event, crate::editor::Event::Fault(_) | crate::editor::Event::GaveUp(_))
            }
            _ => false,
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged(fault) => fault.fmt(f),
            Self::Refused(offset, refusal) => {
                write!(f, "byte {offset}: packet rejected: {refusal}")
            }
            Self::Lost(source, why) => write!(f, "cannot read on from {source}: {why}"),
            Self::Advice(advice) => f.write_str(advice),
            Self::NeedsKey => f.write_str("the frames have a key: give its file with --key"),
            Self::WrongKey(output) => write!(f, "{output}: {}", RelayNote::WrongKey),
            Self::Whole => f.write_str("every actor is right again"),
            Self::LeftInDoubt(actors) => {
                if !actors.is_empty() {
                    let named: Vec<_> =
                        actors.iter().take(NAMED).map(ToString::to_string).collect();
                    let (count, more) =
                        (actors.len(), if actors.len() > NAMED { ", ..." } else { "" });
                    write!(
                        f,
                        "{count} actors may have moved since their last pose: {}{more}; ",
                        named.join(", ")
                    )?;
                }
                f.write_str("the input ends before a refresh has made up for what is missing; see `pack --refresh`")
            }
            Self::Discarded(bytes) => write!(f, "{bytes} bytes were discarded"),
            Self::Restarted => f.write_str("the sender has started again, and is followed"),
            Self::SecondSender => f.write_str("a second sender is on this channel"),
            Self::Doubt(doubt) => doubt.fmt(f),
            Self::TooShort(end) => {
                write!(f, "the source ends at {:.3} s, before the range begins", end.as_secs_f64())
            }
            #[cfg(feature = "editor")]
            Self::Editor(event) => event.fmt(f),
            Self::Relay(note) => note.fmt(f),
            Self::Hidden(name, 0, doubt) => write!(f, "{name} is not drawn for now: {doubt}"),
            Self::Hidden(name, others, doubt) => {
                write!(f, "{name} and {others} more are not drawn for now: {doubt}")
            }
            Self::Came(peer) => write!(f, "{peer} has connected"),
            Self::Left(peer, why) => write!(f, "{peer} has left: {why}"),
            Self::Behind(peer) => {
                write!(f, "{peer} has fallen behind, so it gets only the latest poses")
            }
            Self::Doubting(peer, device, doubt) => {
                write!(f, "device {device} on {peer} is in doubt: {doubt}")
            }
            Self::Unheard(peer, device) => write!(f, "device {device} on {peer} has fallen silent"),
            Self::Full(output) => {
                write!(f, "{output} has all the clients that it serves, and turned one away")
            }
            Self::Said(peer, line) => write!(f, "{peer} says: {line}"),
            Self::Failed(output, why) => {
                write!(f, "{output} has failed, and the other outputs go on: {why}")
            }
        }
    }
}
