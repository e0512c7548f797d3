//! Bots that answer the last round by a fixed rule.

use super::{
    rng::BotRng,
    strategy::{BuildResult, Setup, Strategy},
};
use crate::{Outcome, Throw, Variant};

/// Builds the bot that throws what its opponent threw last.
pub(super) fn copy(setup: Setup<'_>) -> BuildResult {
    reactive(setup, |throw, last| throw == last.theirs)
}

/// Builds the bot that throws something that beats its opponent's last throw.
pub(super) fn beat_last(setup: Setup<'_>) -> BuildResult {
    reactive(setup, |throw, last| {
        throw.against(last.theirs) == Outcome::Win
    })
}

/// Builds the bot that keeps a throw that won, and changes any other.
pub(super) fn win_stay(setup: Setup<'_>) -> BuildResult {
    reactive(setup, |throw, last| match last.mine.against(last.theirs) {
        Outcome::Win => throw == last.mine,
        Outcome::Loss | Outcome::Draw => throw != last.mine,
    })
}

/// Builds a bot that picks at random among the throws that `rule` allows after the last round.
fn reactive(setup: Setup<'_>, rule: Rule) -> BuildResult {
    Ok(Box::new(Reactive {
        rng: BotRng::new(setup.seed),
        variant: setup.variant,
        rule,
        last_round: None,
    }))
}

#[derive(Clone, Copy)]
struct LastRound {
    mine: Throw,
    theirs: Throw,
}

/// A rule says whether the bot may make a throw after a round.
type Rule = fn(Throw, LastRound) -> bool;

/// Picks at random among the throws that its rule allows, or among all in the first round.
#[derive(Clone)]
struct Reactive {
    rng: BotRng,
    variant: Variant,
    rule: Rule,
    last_round: Option<LastRound>,
}

impl Strategy for Reactive {
    fn choose(&mut self) -> Throw {
        match self.last_round {
            Some(last) => self
                .rng
                .best(self.variant, |throw| (self.rule)(throw, last)),
            None => self.rng.throw(self.variant),
        }
    }

    fn observe(&mut self, mine: Throw, theirs: Throw) {
        self.last_round = Some(LastRound { mine, theirs });
    }
}
