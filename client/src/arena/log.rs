//! Every match's throws, as lines of JSON.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use serde::Serialize;

use super::game::{Match, MatchResult};
use crate::console::Failure;

/// How every [`LogEntry`] begins.
const OPENING: &[u8] = br#"{"bots":"#;

#[derive(Serialize)]
struct LogEntry<'a> {
    bots: [&'a str; 2],
    #[serde(rename = "match")]
    number: u32,
    scores: [i32; 2],
    forfeits: [Option<String>; 2],
    throws: [String; 2],
}

pub(crate) struct Log {
    path: PathBuf,
    file: File,
}

impl Log {
    pub(crate) fn create(path: PathBuf) -> Result<Self, Failure> {
        // `--log *.py` would otherwise destroy the first of them.
        let file = match holds_something_else(&path) {
            Ok(true) => Err(io::Error::other("the file exists and is not an earlier log, so it is left alone")),
            _ => File::create(&path),
        };
        Ok(Self { file: file.map_err(|error| Failure::BadInput(format!("--log {}: {error}", path.display())))?, path })
    }

    pub(crate) fn add(&mut self, game: &Match, played: &MatchResult) -> Result<(), Failure> {
        let line = LogEntry {
            bots: game.entrants.each_ref().map(|entrant| entrant.name.as_str()),
            number: game.number,
            scores: played.scores,
            forfeits: played.forfeits.each_ref().map(|forfeit| Some(forfeit.as_ref()?.fault.to_string())),
            throws: [0, 1].map(|seat| played.rounds.iter().map(|throws| throws[seat].letter()).collect()),
        };
        let line = serde_json::to_string(&line).map_err(io::Error::from)? + "\n";
        let written = self.file.write_all(line.as_bytes());
        written.map_err(|error| Failure::Failed(format!("--log {}: {error}", self.path.display())))
    }
}

fn holds_something_else(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    if path.is_file() {
        File::open(path)?.take(OPENING.len() as u64).read_to_end(&mut start)?;
    }
    Ok(!OPENING.starts_with(&start))
}
