//! Who takes part in the arena, and how each is started.
//!
//! `entries` turns the command line into a list of `entrant`s. For a file or a hand-in (one
//! student's work), `launch` works out the command that plays it: `choice` picks the program among
//! its files, `installations` makes its sandbox, and `toolchain` compiles or adapts it. Each match
//! runs in one of the `copies`. `place` and `advice` word what goes wrong.

mod advice;
mod choice;
mod copies;
mod entrant;
mod entries;
mod installations;
mod labels;
mod launch;
mod place;
mod toolchain;

pub(super) use copies::PrivateCopy;
pub(super) use entrant::{Entrant, Kind};
pub(crate) use entries::{Entries, Field};
pub(super) use entries::{MAX_ENTRANTS, MAX_LABEL_WIDTH};
pub(super) use launch::Launch;
#[cfg(fuzzing)]
pub(super) use place::failed_line;
