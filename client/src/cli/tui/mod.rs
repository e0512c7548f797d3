//! The full-screen game.
//!
//! Each part has a state, which takes inputs and the time and does no I/O; a view, which draws
//! that state; and a driver, which connects both to the terminal and the server.

mod art;
mod button;
mod chant;
mod exit_message;
mod input;
mod job_control;
mod look;
mod match_view;
mod menu;
mod open;
mod page;
mod records;
mod rules;
mod terminal;
#[cfg(test)]
mod testing;
mod text;
mod tournament;
mod window;

pub(crate) use look::Appearance;
pub(crate) use menu::run_menu;
pub(crate) use open::show_on_screen;
