//! The commands that a tournament's host types, one on a line.

use std::{convert::Infallible, future::pending};

use tokio::sync::mpsc;

use crate::{
    cli::console::{self, Failure},
    connection::Client,
    session::tournament::{self, Command},
};

pub(super) const HELP: &str = "Type start, pause, continue, remove NAME, rename NAME (to have \
                               that name made up), names (to have them all made up), or end.";

/// Carries out each of the host's `lines`. A refusal is only reported, and the tournament goes on.
/// It never returns, since the tournament also outlasts the input.
pub(super) async fn obey(
    mut lines: mpsc::Receiver<String>,
    client: Client,
    host_token: String,
) -> Infallible {
    while let Some(line) = lines.recv().await {
        let Some(command) = parse(&line) else {
            console::note(HELP);
            continue;
        };
        if let Err(error) = tournament::send(&client, &host_token, &command).await
            && let Some(message) = Failure::from(error).message()
        {
            console::note(message);
        }
    }
    pending().await
}

fn parse(line: &str) -> Option<Command> {
    let line = line.trim();
    let (word, argument) = line.split_once(' ').unwrap_or((line, ""));
    match (word.to_ascii_lowercase().as_str(), argument.trim()) {
        ("start", "") => Some(Command::Start),
        ("pause", "") => Some(Command::Pause(true)),
        ("continue", "") => Some(Command::Pause(false)),
        ("names", "") => Some(Command::MakeUpNames),
        ("end", "") => Some(Command::End),
        (_, "") => None,
        ("remove", name) => Some(Command::Remove(name.into())),
        ("rename", name) => Some(Command::MakeUpName(name.into())),
        _ => None,
    }
}
