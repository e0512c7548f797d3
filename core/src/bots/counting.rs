//! Bots that count their opponent's throws, and play the best response to the counts.

use std::collections::BTreeMap;

use super::{
    rng::BotRng,
    strategy::{BuildResult, Setup, Strategy},
};
use crate::{Outcome, Throw, Variant};

/// Builds the bot that counts all of its opponent's throws together.
pub(super) fn frequency(setup: Setup<'_>) -> BuildResult {
    Ok(Box::new(Counting::new(setup)))
}

/// Builds the bot that keeps separate counts for what follows each possible round.
pub(super) fn markov(setup: Setup<'_>) -> BuildResult {
    Ok(Box::new(Counting {
        uses_last_round: true,
        ..Counting::new(setup)
    }))
}

/// What a bot keeps separate counts for: the last round's throws, or `None` if it has no last round
/// or ignores it.
type Context = Option<[Throw; 2]>;

#[derive(Clone)]
struct Counting {
    rng: BotRng,
    variant: Variant,
    uses_last_round: bool,
    context: Context,
    /// The wins minus the losses that each throw would have had so far, in each context.
    scores: BTreeMap<(Context, Throw), i64>,
}

impl Counting {
    fn new(setup: Setup<'_>) -> Self {
        Self {
            rng: BotRng::new(setup.seed),
            variant: setup.variant,
            uses_last_round: false,
            context: None,
            scores: BTreeMap::new(),
        }
    }
}

impl Strategy for Counting {
    fn choose(&mut self) -> Throw {
        // In a new context no throw has a score, so all tie and the choice is random.
        let score = |throw| self.scores.get(&(self.context, throw)).copied();
        self.rng.best(self.variant, score)
    }

    /// Credits every possible throw with what it would have scored against the opponent's. A bot
    /// that `uses_last_round` keeps separate scores for what follows each pair of throws.
    fn observe(&mut self, mine: Throw, theirs: Throw) {
        for &throw in self.variant.throws() {
            let payoff = match throw.against(theirs) {
                Outcome::Win => 1,
                Outcome::Loss => -1,
                Outcome::Draw => 0,
            };
            *self.scores.entry((self.context, throw)).or_default() += payoff;
        }
        if self.uses_last_round {
            self.context = Some([mine, theirs]);
        }
    }
}
