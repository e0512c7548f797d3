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
    use std::{
        io,
        path::{Path, PathBuf},
    };

    pub(crate) use super::hand_ins::{enclosed_path, owners, scripts, split_number};
    use super::{
        entrants,
        hand_ins::{self, StudentFile},
        language::Language,
    };

    pub(crate) fn unpack_export(export: &Path, target: &Path) -> io::Result<Vec<PathBuf>> {
        let class = hand_ins::read_class(export, |_| false)?;
        let mut paths = Vec::new();
        for (index, hand_in) in class.hand_ins.iter().enumerate() {
            let folder = target.join(index.to_string());
            if let Ok(unpacked) = hand_ins::unpack(hand_in, &folder) {
                paths.extend(unpacked.files.iter().map(|file| folder.join(&file.path)));
            }
        }
        Ok(paths)
    }

    pub(crate) fn failed_line(errors: &str) -> Option<String> {
        let files = [StudentFile::new("bot.py".into(), "bot.py".into())];
        entrants::failed_line(errors, &files, Language::Unknown)
    }
}
