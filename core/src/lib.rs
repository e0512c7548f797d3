//! Rock paper scissors with no I/O, clock or system randomness: time and random bytes are passed in.

pub mod bots;
mod commitment;
pub mod enumerate;
pub mod game;
pub mod quantity;
mod rules;
pub mod self_play;
pub mod text;

pub use commitment::{InvalidSalt, Salt};
pub use rules::{Outcome, Throw, UnknownVariant, Variant};

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
