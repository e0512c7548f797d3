//! The rules of rock paper scissors, and everything else about the game that is pure computation.
//!
//! This crate does no I/O, reads no clock and asks the system for no randomness. Callers pass in
//! the time and any random bytes, so every result can be reproduced. The server and the client
//! both build on it.
//!
//! # The rules
//!
//! One [`Throw`] against another gives an [`Outcome`]. A [`Variant`] says which throws are allowed:
//! the classic three, or those with lizard and Spock.
//!
//! # A match
//!
//! [`game::Match`] is the state machine for one match between two seats, and is the type to read
//! first. [`decide`](game::Match::decide) turns a [`game::Command`] into [`game::Event`]s, and
//! [`apply`](game::Match::apply) folds each event into the state. A server stores the events, and
//! rebuilds the match by applying them again.
//!
//! A throw stays hidden until both seats have thrown. Until then, [`game::Event::seen_by`] shows
//! only a commitment: a hash of the throw and a secret [`Salt`].
//!
//! [`audit::Audit`] is the client's counterpart to a match. It checks everything that a server
//! says against the rules, the commitments, and what the server said before.
//!
//! # Opponents
//!
//! A [`bots::Bot`] is a computer player, and [`bots::catalog`] lists them all. A
//! [`tournament::Bracket`] pairs the entrants of a knock-out tournament. In a
//! [`free_for_all::FreeForAll`], any number of players throw at once.
//!
//! # Bulk computation
//!
//! [`enumerate::Sequences`] lists every sequence of throws, from any starting point. A
//! [`self_play::Run`] plays the computer against itself, at billions of games a second.
//!
//! # Text
//!
//! [`quantity`] parses and formats counts, durations and rates. [`text`] checks players' names, and
//! makes untrusted text safe to print.

pub mod audit;
pub mod bots;
mod commitment;
pub mod enumerate;
pub mod free_for_all;
pub mod game;
pub mod network;
pub mod quantity;
mod rules;
pub mod self_play;
pub mod text;
pub mod tournament;

pub use commitment::{InvalidSalt, Salt};
pub use rules::{Outcome, Throw, UnknownVariant, Variant};

/// The configuration of a property test that tries the same `cases` inputs on every run.
#[cfg(test)]
fn seeded_proptest(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
