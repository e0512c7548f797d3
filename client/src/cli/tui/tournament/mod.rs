//! A tournament on the full screen.
//!
//! `state` holds what is shown and decides what each input does, with `timeline` for the timing of
//! the animations. `view` draws it, with the help of `lobby`, of `bracket` for a knock-out or
//! `rounds` and `table` for a free-for-all, and of `podium`. `driver` connects it to the server.

mod bracket;
mod driver;
mod layout;
mod lobby;
mod podium;
mod rounds;
mod state;
mod table;
#[cfg(test)]
mod tests;
mod timeline;
mod view;

pub(super) use driver::follow;
