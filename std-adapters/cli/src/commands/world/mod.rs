mod action;
mod print;
mod stream;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use usot_std::json::ErrorKind;
use usot_std::net::ConnectionError;
use usot_std::transport::Endpoint;
use usot_std::world::{
    Assets, Client, ClientError, ClientEvent, ClientOptions, Follower, Layout, World,
};

use crate::input;
use crate::interrupt::{PATIENCE, Stop, parse_seconds};
use crate::json_lines::{JsonLines, READ_LIMIT};
use crate::output::OutputArgs;
use crate::report::{Report, note};
use print::Printer;
use stream::SceneStream;

#[derive(clap::Args)]
#[command(
    subcommand_precedence_over_arg = true,
    subcommand_value_name = "ACTION",
    subcommand_help_heading = "Actions",
    mut_arg("output", |arg| arg.required(false).help("Write a scene stream to this OUT"))
)]
pub(crate) struct Args {
    /// A server, as http://HOST:PORT, or saved snapshots in their order
    #[arg(value_name = "URL|FILE", required = true)]
    sources: Vec<String>,
    /// Print each snapshot that differs, or an action's receipt, as one line of JSON
    #[arg(long, global = true)]
    json: bool,
    /// Go on, and show what changes
    #[arg(short, long)]
    follow: bool,
    /// Follow for this long
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
    /// The server's token. Other users can see a flag, so prefer the variable or a file
    #[arg(long, global = true, env = "USOT_WORLD_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Take the token from this file instead
    #[arg(long, global = true, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Allow the token to go to another machine, unencrypted
    #[arg(long, global = true)]
    trusted_network: bool,
    /// Allow the actions that edit the world
    #[arg(long, global = true)]
    admin: bool,
    /// How long to wait for an edit to outlast a tick, which can undo it
    #[arg(long, global = true, value_name = "SECONDS", default_value = "5", value_parser = parse_seconds)]
    confirm: Duration,
    /// Positions in metres, as {"location:ID": [X, Y, Z], "room:ID": [X, Y, Z]}
    #[arg(long, value_name = "FILE")]
    anchors: Option<PathBuf>,
    /// Asset paths to show, as {"MODEL": {"CLIENT": "PATH"}}
    #[arg(long, value_name = "FILE")]
    assets: Option<PathBuf>,
    /// Whose asset paths to show
    #[arg(long, default_value = "web", requires = "assets")]
    client: String,
    #[command(flatten)]
    output: Option<OutputArgs>,
    /// Carry the scene stream in the checked frames of the link
    #[arg(long, requires = "output")]
    packed: bool,
    /// Repeat the whole scene this often, for a one-way link
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, requires = "output")]
    repeat: Option<Duration>,
    #[command(subcommand)]
    action: Option<action::Action>,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let files: Result<Vec<Endpoint>, _> = args.sources.iter().map(|text| text.parse()).collect();
    let is_following = args.follow || args.seconds.is_some();
    match (files, &args.sources[..], &args.action) {
        (_, _, Some(_)) if is_following || args.output.is_some() => {
            bail!("an action goes without --follow, --seconds and -o")
        }
        (Ok(_), _, Some(_)) => bail!("an action needs a server's URL, and not a file"),
        (Ok(files), _, None) => Session::new(args, &files)?.read_files(&files, report),
        (_, [url], Some(action)) => {
            action.send(&connect(url, args)?, args.confirm, args.json, report)
        }
        (_, [url], None) if is_following => {
            Session::new(args, &[])?.follow(connect(url, args)?, Stop::after(args.seconds), report)
        }
        (_, [url], None) => match connect(url, args)?.fetch() {
            Ok(world) => Session::new(args, &[])?.show_one(world, report),
            Err(error) => blame(error, report),
        },
        _ => bail!("expected one URL, or files"),
    }
}

fn connect(url: &str, args: &Args) -> anyhow::Result<Client> {
    let mut options = ClientOptions::default();
    options.is_admin = args.admin;
    options.trusts_network = args.trusted_network;
    options.token = match (&args.token_file, args.token.as_deref()) {
        (Some(path), _) => Some(read_file(path, |text| String::from_utf8_lossy(&text).parse())?),
        (None, None | Some("")) => None,
        (None, Some(token)) => Some(token.parse()?),
    };
    Client::new(url, options).map_err(|error| match error {
        ClientError::ExposedToken => anyhow!("{error}; use a tunnel, or give --trusted-network"),
        _ => error.into(),
    })
}

/// A server that answers is at fault. One that cannot be reached, or a wrong call, ends the command.
fn blame(error: ClientError, report: &mut Report) -> anyhow::Result<()> {
    match error {
        ClientError::NotAdmin => bail!("this action edits the world; allow that with --admin"),
        ClientError::Invalid(_) | ClientError::Connection(ConnectionError::Unreachable(_)) => {
            bail!("{error}")
        }
        _ => report.fault(error),
    }
    Ok(())
}

fn read_file<T, E: std::error::Error + Send + Sync + 'static>(
    path: &Path,
    parse: impl FnOnce(Vec<u8>) -> Result<T, E>,
) -> anyhow::Result<T> {
    let (file, mut text) = (input::open_text(&Endpoint::File(path.into()))?, Vec::new());
    file.take(READ_LIMIT).read_to_end(&mut text)?;
    parse(text).with_context(|| path.display().to_string())
}

struct Session<'a> {
    follower: Follower,
    printer: Option<Printer<'a>>,
    stream: SceneStream<'a>,
    /// The keys of what the scene lacks, each of which has been reported.
    left_out: BTreeSet<String>,
}

impl<'a> Session<'a> {
    fn new(args: &'a Args, inputs: &'a [Endpoint]) -> anyhow::Result<Self> {
        let is_piped = args.output.as_ref().is_some_and(|out| out.output == Endpoint::Standard);
        if is_piped && args.json {
            bail!("--json and -o - cannot share standard output");
        }
        let layout = args.anchors.as_ref().map(|path| read_file(path, Layout::from_json));
        let assets = args.assets.as_ref().map(|path| read_file(path, Assets::from_json));
        let assets = assets.transpose()?.unwrap_or_default();
        Ok(Self {
            follower: Follower::new(),
            left_out: BTreeSet::new(),
            printer: (!is_piped).then(|| Printer::new(args.json, assets, &args.client)),
            stream: SceneStream::new(layout.transpose()?.unwrap_or_default(), args, inputs)?,
        })
    }

    fn take(&mut self, world: World, report: &mut Report) -> anyhow::Result<()> {
        if self.follower.world() == Some(&world) {
            return Ok(());
        }
        let (is_first, now) = (self.follower.world().is_none(), self.stream.now());
        match self.stream.stage.update_what_fits(&world, now) {
            Ok(left_out) => {
                let known = std::mem::take(&mut self.left_out);
                for error in left_out {
                    if !known.contains(&error.key) {
                        report.fault(format_args!("{error}, so it is left out"));
                    }
                    self.left_out.insert(error.key);
                }
                self.stream.open()?;
            }
            Err(error) => report.fault(error),
        }
        let update = self.follower.update(world);
        match &mut self.printer {
            Some(printer) if is_first => printer.overview(&update, &self.stream.stage, now)?,
            Some(printer) => printer.changes(&update)?,
            None => {}
        }
        Ok(())
    }

    fn show_one(&mut self, world: World, report: &mut Report) -> anyhow::Result<()> {
        self.take(world, report)?;
        self.stream.flush(report)
    }

    fn read_files(&mut self, files: &[Endpoint], report: &mut Report) -> anyhow::Result<()> {
        files.iter().try_for_each(|file| self.read_snapshots(file, report))
    }

    /// A file is one document, unless its first line is whole JSON or another is a world by itself.
    /// In the first case it is read as it comes.
    fn read_snapshots(&mut self, file: &Endpoint, report: &mut Report) -> anyhow::Result<()> {
        let (mut input, mut start) = (input::open_text(file)?, Vec::new());
        input.by_ref().take(READ_LIMIT).read_until(b'\n', &mut start)?;
        if World::from_json(&start).is_err_and(|error| error.kind() == ErrorKind::Syntax) {
            input.by_ref().take(READ_LIMIT - start.len() as u64).read_to_end(&mut start)?;
            let is_world = |line: &[u8]| World::from_json(line).is_ok();
            match World::from_json(&start) {
                Ok(world) => return self.accept(world, file, report),
                Err(_) if start.split(|&byte| byte == b'\n').any(is_world) => {}
                Err(error) => {
                    report.fault(format_args!("{file}: {error}"));
                    return Ok(());
                }
            }
        }
        let mut lines = JsonLines::new(start.as_slice().chain(input));
        while lines.advance()? {
            match World::from_json(lines.line()) {
                Ok(world) => {
                    self.accept(world, format_args!("{file}, line {}", lines.number()), report)?
                }
                Err(error) => {
                    report.fault(format_args!("{file}, line {}: {error}", lines.number()))
                }
            }
        }
        Ok(())
    }

    fn accept(
        &mut self,
        world: Option<World>,
        place: impl Display,
        report: &mut Report,
    ) -> anyhow::Result<()> {
        match world {
            Some(world) => self.show_one(world, report)?,
            None => report.fault(format_args!("{place}: {}", ClientError::NoWorld)),
        }
        Ok(())
    }

    fn follow(
        &mut self,
        mut client: Client,
        stop: Stop,
        report: &mut Report,
    ) -> anyhow::Result<()> {
        let (mut failure, mut is_polling) = (None, false);
        while !stop.is_due() {
            let is_starting = self.follower.world().is_none();
            match client.poll(PATIENCE) {
                Some(ClientEvent::World(world)) => {
                    failure = None;
                    self.take(*world, report)?;
                }
                Some(ClientEvent::SocketUp) if is_polling => {
                    is_polling = false;
                    note("the socket is up again");
                }
                Some(ClientEvent::SocketDown(error)) if !is_polling => {
                    is_polling = true;
                    match error {
                        ConnectionError::TooLarge(_) => report.fault(error),
                        _ => note(format_args!("polling while the socket is down: {error}")),
                    }
                }
                Some(ClientEvent::Fault(ClientError::Connection(error)))
                    if is_starting || !error.is_retryable() =>
                {
                    return blame(error.into(), report);
                }
                Some(ClientEvent::Fault(error)) if failure.as_ref() != Some(&error) => {
                    report.fault(failure.insert(error));
                }
                _ => {}
            }
            self.stream.publish()?;
        }
        if self.follower.world().is_none() {
            report.fault("no snapshot came");
        }
        Ok(())
    }
}
