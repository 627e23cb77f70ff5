mod actors;
mod doctor;

use std::io::{self, Write};
use std::time::Duration;

use serde_json::json;
use usot_std::editor::{Command, Editor, EditorError, Focus, LookupError, Outcome};

use crate::editor_args::EditorArgs;
use crate::interrupt::parse_seconds;
use crate::output::{print_json, print_json_text};
use crate::report::Report;
use crate::text::escaped;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    editor: EditorArgs,
    /// Return only when play has finished starting or stopping
    #[arg(long, global = true)]
    wait: bool,
    /// How long --wait waits
    #[arg(long, global = true, value_name = "SECONDS", default_value = "120", value_parser = parse_seconds)]
    timeout: Duration,
    /// Print the response as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Try each step of the set-up, and say how to mend the first that fails
    Doctor,
    /// List the actors that can be followed, without disturbing an observer
    Actors {
        /// Only those whose label, class or object name holds this, in any case
        text: Option<String>,
    },
    /// Print whether the editor is playing
    State,
    /// Start play
    Play,
    /// Start play without a player
    Simulate,
    /// Pause play
    Pause,
    /// Resume play
    Resume,
    /// End play
    Stop,
    /// Point the viewport at an actor
    Focus {
        /// Its label, its id or its path
        actor: String,
        /// Raise the editor's window too
        #[arg(long)]
        front: bool,
    },
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let connect = || args.editor.connect();
    let command = match &args.action {
        Action::Doctor => return doctor::run(&args.editor, args.json, report),
        Action::Actors { text } => {
            return actors::list(&connect()?.catalog()?, text.as_deref(), args.json, report);
        }
        Action::State => {
            let editor = connect()?;
            let state =
                if args.wait { editor.settle(args.timeout)? } else { editor.play_state()? };
            return Ok(print(args, &state.to_json(), &state)?);
        }
        Action::Focus { actor, front } => {
            return focus(args, focus_or_advise(&connect()?, actor, *front)?, actor, report);
        }
        Action::Play => Command::StartPlay,
        Action::Simulate => Command::StartSimulate,
        Action::Pause => Command::Pause,
        Action::Resume => Command::Resume,
        Action::Stop => Command::Stop,
    };
    send(args, &connect()?, command, report)
}

fn print(args: &Args, json: &str, text: impl std::fmt::Display) -> io::Result<()> {
    if args.json { print_json_text(json) } else { writeln!(io::stdout(), "{}", escaped(text)) }
}

fn send(args: &Args, editor: &Editor, command: Command, report: &mut Report) -> anyhow::Result<()> {
    let result =
        if args.wait { editor.perform(command, args.timeout) } else { editor.command(command) };
    let response = match result {
        Err(ref error @ EditorError::NotDone(ref response)) => {
            report.fault(error);
            (**response).clone()
        }
        result => result?,
    };
    let already = if response.outcome == Outcome::AlreadySatisfied { "already " } else { "" };
    Ok(print(args, &response.to_json(), format_args!("{already}{}", response.state))?)
}

fn focus_or_advise(editor: &Editor, actor: &str, front: bool) -> Result<Focus, EditorError> {
    match editor.focus(actor, front) {
        Err(EditorError::Lookup(error @ LookupError::NotFound(_))) => {
            Err(editor.catalog()?.advise(error).into())
        }
        result => result,
    }
}

fn focus(args: &Args, focus: Focus, actor: &str, report: &mut Report) -> anyhow::Result<()> {
    let (status, subject) = match focus {
        Focus::Selected => ("focused", Some("selected")),
        Focus::RuntimeOnly => ("focused", Some("runtime_only")),
        Focus::NotFound => ("not_found", None),
        _ => ("not_supported", None),
    };
    if subject.is_none() {
        report.fault(format_args!("the editor cannot focus {actor:?}: {status}"));
    }
    if args.json {
        return Ok(print_json(&json!({ "status": status, "authoringSubject": subject }))?);
    }
    Ok(writeln!(io::stdout(), "{status}")?)
}
