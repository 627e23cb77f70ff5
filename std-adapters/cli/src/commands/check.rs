use std::io::{self, Read, Write};

use usot_std::editor::{Cadence, CommandResponse, PlayState, Reply, Request};
use usot_std::feed::Header;
use usot_std::transport::Endpoint;
use usot_std::world::World;

use crate::input;
use crate::json_lines::READ_LIMIT;
use crate::report::{Report, note};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// The state of a play session
    StateResponse,
    /// The answer to a play command
    CommandResponse,
    /// The answer to StartActorObservation, with its catalog
    Observation,
    /// The header of a flybrain snapshot
    FeedHeader,
    /// A clawgo snapshot: an HTTP body, a socket message or a bare world
    World,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Which contract the document must keep
    kind: Kind,
    /// JSON in UTF-8 or UTF-16, or - for standard input
    file: Endpoint,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let mut document = Vec::new();
    let mut input = input::open_text(&args.file)?.take(READ_LIMIT);
    input.read_to_end(&mut document)?;
    let checked = match args.kind {
        Kind::StateResponse => PlayState::from_json(&document).map(drop),
        Kind::CommandResponse => CommandResponse::from_json(&document).map(drop),
        Kind::Observation => {
            Reply::from_json(&Request::Start(Cadence::default()), &document).map(drop)
        }
        Kind::FeedHeader => Header::from_json_strict(&document).map(drop),
        Kind::World => World::from_json_strict(&document).map(|world| match world {
            Some(world) => world.dangling().iter().for_each(note),
            None => note("the document says that the server has no world"),
        }),
    };
    match checked {
        Ok(()) => writeln!(io::stdout(), "valid")?,
        Err(error) => report.fault(format_args!("{}: {error}", args.file)),
    }
    Ok(())
}
