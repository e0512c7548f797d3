//! The full-screen game.
//!
//! Each part has a state, which takes inputs and the time and does no I/O; a view, which draws
//! that state; and a driver, which connects both to the terminal and the server.

mod art;
mod bout;
mod input;
mod look;
mod menu;
mod page;
mod rules;
mod terminal;
#[cfg(test)]
mod testing;
mod text;
mod window;

pub(crate) use bout::play_on_screen;
pub(crate) use look::Appearance;
pub(crate) use menu::run_menu;
pub(crate) use terminal::restore_terminal;
