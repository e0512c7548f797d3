//! A round robin of built-in bots and users' programs, played in this process.
//!
//! `hand_ins` reads a class's export, and `entrants` turns files into commands. `game` plays one
//! match, `runner` plays several at a time, and `tournament` schedules the pairs. Each match becomes
//! a line of the `log`, and the `report` is made from those lines alone. `check` tries programs out
//! in place of a tournament, and `replay` finds those that a seed does not repeat.

mod check;
mod entrants;
mod game;
mod hand_ins;
mod language;
pub(crate) mod log;
mod output_file;
mod problem;
mod replay;
pub(crate) mod report;
mod runner;
mod tally;
mod tournament;

pub(crate) use check::Check;
pub(crate) use entrants::Entries;
pub(crate) use game::ArenaTerms;
pub(crate) use output_file::RunStatus;
pub(crate) use tournament::Tournament;

/// The parsers of what students hand in and print, for the fuzz targets.
#[cfg(fuzzing)]
pub(crate) mod parsers {
    pub(crate) use super::hand_ins::{enclosed_path, owners, scripts, split_number};
    use super::{entrants, hand_ins::StudentFile, language::Language};

    pub(crate) fn failed_line(errors: &str) -> Option<String> {
        let files = [StudentFile::new("bot.py".into(), "bot.py".into())];
        entrants::failed_line(errors, &files, Language::Unknown)
    }
}
