//! A round robin of built-in bots and users' programs, played in this process.

pub(crate) mod check;
pub(crate) mod csv;
mod entrants;
mod estimate;
mod game;
mod log;
mod standings;
pub(crate) mod text;
mod tournament;

pub(crate) use entrants::Entries;
pub(crate) use game::ArenaTerms;
pub(crate) use log::Log;
pub(crate) use standings::Report;
pub(crate) use tournament::Tournament;
