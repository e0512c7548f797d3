//! From what a learning platform exports to one folder of files for each student.
//!
//! A hand-in is one student's work. `export` splits a class's folder or zip into hand-ins, by the
//! names that `platform` understands. A hand-in is a list of `part`s, which are still where they
//! were found, on the disk or in a zip. `unpack` writes them to a folder of the arena's, keeping
//! the latest of their `versions`, and turning each `notebook` into Python files.

mod export;
mod notebook;
mod part;
mod platform;
mod unpack;
mod versions;

pub(super) use export::{HandIn, read_class};
pub(super) use unpack::{StudentFile, Unpacked, needs_unpacking, unpack};
#[cfg(fuzzing)]
pub(crate) use {notebook::scripts, part::enclosed_path, platform::owners, versions::split_number};
