//! A match on the full screen, from waiting for an opponent to the rematch.

mod driver;
mod ending;
mod layout;
mod lobby;
mod scoreboard;
mod state;
mod summary;
#[cfg(test)]
mod tests;
mod timeline;
mod view;

pub(crate) use driver::play_on_screen;
pub(super) use driver::{ExitMessage, play};
