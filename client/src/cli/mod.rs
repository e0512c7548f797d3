//! The `rps` command, which is built on the library.
//!
//! `commands` parses the command line and runs each command. `settings` decides which service to
//! call and as whom, and `setup` gets a seat in a match or a tournament there. The game is then
//! shown by `tui` on the full screen, or by `plain` line by line, and both take their wording from
//! `display`. `arena`, `load` and `records` do the work of the other large commands. The remaining
//! modules are helpers that these share.
//!
//! No module uses one from a row above its own:
//!
//! | module | job |
//! |---|---|
//! | `commands` | flags and dispatch |
//! | `tui`, `plain` | the two ways to show a match |
//! | `arena`, `load`, `records` | the other large commands |
//! | `setup`, `progress` | getting a seat, hosting, and what the game remembers |
//! | `display`, `settings`, `program` | wording; which server; a user's program and its sandbox |
//! | `input`, `console` | lists, invitations and text files; output, signals and exit statuses |

mod arena;
mod commands;
mod console;
mod display;
mod input;
mod lan_address;
mod load;
mod plain;
mod program;
mod progress;
mod records;
mod settings;
mod setup;
mod tui;

#[cfg(fuzzing)]
pub mod fuzzing;

pub use commands::main;
