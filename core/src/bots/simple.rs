//! Bots that ignore their opponent.

use super::{
    rng::BotRng,
    strategy::{BuildResult, Setup, Strategy},
};
use crate::{Throw, Variant};

/// Makes every throw with equal probability.
#[derive(Clone)]
struct Random {
    rng: BotRng,
    variant: Variant,
}

impl Strategy for Random {
    fn choose(&mut self) -> Throw {
        self.rng.throw(self.variant)
    }
}

/// Goes through a fixed pattern of throws again and again.
#[derive(Clone)]
struct Repeating {
    pattern: Vec<Throw>,
    /// The index in `pattern` of the next throw.
    next: usize,
}

impl Strategy for Repeating {
    fn choose(&mut self) -> Throw {
        let throw = self.pattern[self.next];
        self.next = (self.next + 1) % self.pattern.len();
        throw
    }
}

/// Builds a bot that throws `pattern` over and over. Only the `script` bot's pattern, which the
/// player types, can be empty.
fn repeating(pattern: Vec<Throw>) -> BuildResult {
    if pattern.is_empty() {
        return Err("a script needs at least one throw, as in script:rrp".into());
    }
    Ok(Box::new(Repeating { pattern, next: 0 }))
}

pub(super) fn random(setup: Setup<'_>) -> BuildResult {
    Ok(Box::new(Random {
        rng: BotRng::new(setup.seed),
        variant: setup.variant,
    }))
}

pub(super) fn rock(_: Setup<'_>) -> BuildResult {
    repeating(vec![Throw::Rock])
}

pub(super) fn cycle(setup: Setup<'_>) -> BuildResult {
    repeating(setup.variant.throws().to_vec())
}

/// Builds the bot that repeats the throws spelled in its name, such as `script:rrp`.
pub(super) fn script(setup: Setup<'_>) -> BuildResult {
    match setup.variant.read_letters(setup.argument) {
        Ok(pattern) => repeating(pattern),
        Err(cause) => Err(format!("in the script, {cause}")),
    }
}
