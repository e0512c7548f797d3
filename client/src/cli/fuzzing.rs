//! The entry points of the fuzz targets. This module exists only under `--cfg fuzzing`, and is no
//! part of the library's API.

use std::{
    io::{self, Read},
    ops::ControlFlow,
    path::{Path, PathBuf},
    time::Duration,
};

use rps_core::{Throw, Variant};
use tokio::io::{AsyncBufRead, AsyncRead};

use crate::{
    cli::{
        arena::{
            log, parsers,
            report::{self, Report, Results},
        },
        input::{
            Invitation,
            throw_list::{self, InvalidList},
            throw_stream,
        },
        load::{scenario, tokens::PlayerTokens},
        program::{self, ErrorOutput, Fault},
        progress::ProgressFile,
    },
    connection::Address,
};

/// The most bytes that a program may print for one throw.
pub const MAX_ANSWER: usize = program::MAX_ANSWER;

/// Every text that is derived from a server's address.
#[derive(Debug, PartialEq)]
pub struct AddressForms {
    /// The address as it is shown to the user.
    pub text: String,
    /// The URL that is dialled.
    pub url: String,
    /// The host as a certificate names it.
    pub host: String,
    /// The name of the file that holds the account on this server, without its extension.
    pub file_stem: String,
}

/// Parses an address. Returns `None` if it is refused.
pub fn address(text: &str) -> Option<AddressForms> {
    let address: Address = text.parse().ok()?;
    Some(AddressForms {
        text: address.to_string(),
        url: address.url(address.tls),
        host: address.bare_host().into(),
        file_stem: address.file_stem(),
    })
}

/// Returns the server and the code of the invitation in `text`.
pub fn invitation(text: &str) -> Option<(Option<String>, String)> {
    let invitation: Invitation = text.parse().ok()?;
    let server = invitation.server.map(|server| server.to_string());
    Some((server, invitation.code))
}

/// An error's message and, if one word is at fault, that word with its position and its line.
pub type ListError = (String, Option<(String, u64, u64)>);

/// Parses a whole list of throws.
pub fn throw_list(text: &str) -> Result<Vec<Throw>, ListError> {
    throw_list::parse(text).map_err(|error| {
        let message = error.to_string();
        match error {
            InvalidList::NotAThrow {
                word,
                position,
                line,
            } => (message, Some((word, position, line))),
            _ => (message, None),
        }
    })
}

/// Reads a whole list of throws from a pipe.
pub fn piped_throw_list(pipe: impl Read) -> Result<Vec<Throw>, String> {
    let mut throws = Vec::new();
    throw_stream::read_list(pipe, |more| {
        throws.extend(more);
        ControlFlow::Continue(())
    })?;
    Ok(throws)
}

/// Reads a program's next throw. The error is the fault's message and, if the program printed a
/// line that is no throw, that line.
pub async fn program_throw(
    output: &mut (impl AsyncBufRead + Unpin),
    so_far: &mut Vec<u8>,
    variant: Variant,
) -> Result<Option<Throw>, (String, Option<String>)> {
    let answer = program::read_answer(output, so_far, variant).await;
    answer.map_err(|fault| {
        let message = fault.to_string();
        match fault {
            Fault::Nonsense { line, .. } => (message, Some(line)),
            _ => (message, None),
        }
    })
}

/// Returns the lines of a program's error output that would be shown to the user.
pub async fn program_errors(output: impl AsyncRead + Unpin + Send + 'static) -> Vec<String> {
    ErrorOutput::follow(output).last_lines(Duration::MAX).await
}

/// The path at which a name in a zip is unpacked, unless the name is refused.
pub fn zipped_path(name: &str) -> Option<PathBuf> {
    parsers::enclosed_path(name)
}

/// The student that each of an export's names belongs to, and the student's own name for the file.
pub fn export_owners(names: &[&str]) -> Vec<Option<(String, String)>> {
    let owners = parsers::owners(names).into_iter();
    owners
        .map(|owner| owner.map(|owner| (owner.student, owner.file)))
        .collect()
}

/// The first name and the number of a resubmitted file.
pub fn resubmission(name: &str) -> Option<(String, u8)> {
    parsers::split_number(name).map(|version| (version.name, version.number))
}

/// The text of each file that is made from a notebook, and how many of its lines can be traced.
pub fn notebook_scripts(json: &str) -> Option<Vec<(String, usize)>> {
    let scripts = parsers::scripts(json).ok()?.into_iter();
    Some(scripts.map(|it| (it.text, it.origins.len())).collect())
}

/// The place in `bot.py` that a program's error output blames.
pub fn failed_line(errors: &str) -> Option<String> {
    parsers::failed_line(errors)
}

/// Unpacks each hand-in of a class's export to a numbered folder in `target`. Returns the full paths
/// of the students' files, leaving out any hand-in that is refused.
pub fn unpack_export(export: &Path, target: &Path) -> io::Result<Vec<PathBuf>> {
    parsers::unpack_export(export, target)
}

/// The report on an arena's log, as text for a terminal and as a web page.
pub fn arena_report(path: &Path) -> Result<(String, String), String> {
    let mut results = Results::new(true);
    let read = log::read(path, |entry| results.add(entry));
    read.map_err(|failure| failure.message().unwrap_or_default().to_string())?;
    if results.matches_played == 0 {
        return Err("the log has no matches".into());
    }
    Ok(report::in_every_format(&Report::new(&results)))
}

/// Reads a load scenario, and returns how many connections and workers it would have.
pub fn load_scenario(path: &Path) -> Result<(u32, u32), String> {
    let plan = scenario::read(path)?;
    _ = plan.duration();
    let workers = plan.workloads.iter().map(|workload| workload.workers());
    Ok((plan.connections(), workers.sum()))
}

/// Reads a file of `--player-tokens`.
pub fn player_tokens(path: &Path) -> Result<(), String> {
    PlayerTokens::read(path).map(drop)
}

/// Opens a `progress.json`, and returns the player's name and the warnings about the file.
pub fn progress(path: &Path) -> (String, Vec<String>) {
    let file = ProgressFile::at(Some(path.to_owned()));
    (file.progress().name.clone(), file.close())
}
