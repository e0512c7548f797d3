//! Bots that count their opponent's throws, and play the best response to the counts.

use std::collections::BTreeMap;

use super::{
    rng::{BotRng, best_throws},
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
    /// How often the opponent has made each throw, in each context.
    counts: BTreeMap<(Context, Throw), i64>,
    forecast: Option<Throw>,
}

impl Counting {
    fn new(setup: Setup<'_>) -> Self {
        Self {
            rng: BotRng::new(setup.seed),
            variant: setup.variant,
            uses_last_round: false,
            context: None,
            counts: BTreeMap::new(),
            forecast: None,
        }
    }

    /// How often the opponent has made `throw` in the present context.
    fn count(&self, throw: Throw) -> i64 {
        self.counts
            .get(&(self.context, throw))
            .copied()
            .unwrap_or(0)
    }

    /// The wins minus the losses that `throw` would have had so far in the present context.
    fn score(&self, throw: Throw) -> i64 {
        let score_against = |&theirs: &Throw| match throw.against(theirs) {
            Outcome::Win => self.count(theirs),
            Outcome::Loss => -self.count(theirs),
            Outcome::Draw => 0,
        };
        self.variant.throws().iter().map(score_against).sum()
    }

    /// The opponent's commonest throw among those that every one of the bot's `answers` beats.
    /// Answers that tie for different reasons beat no throw in common, and then there is none.
    fn expected_throw(&self, answers: &[Throw]) -> Option<Throw> {
        let is_beaten = |theirs| {
            answers
                .iter()
                .all(|answer| answer.against(theirs) == Outcome::Win)
        };
        let throws = self.variant.throws().iter().copied();
        throws
            .filter(|&theirs| self.count(theirs) > 0 && is_beaten(theirs))
            .max_by_key(|&theirs| self.count(theirs))
    }
}

impl Strategy for Counting {
    fn choose(&mut self) -> Throw {
        // In a new context every score is zero, so all throws tie and the choice is random.
        let answers = best_throws(self.variant, |throw| self.score(throw));
        self.forecast = self.expected_throw(&answers);
        self.rng.pick(&answers)
    }

    fn forecast(&self) -> Option<Throw> {
        self.forecast
    }

    fn observe(&mut self, mine: Throw, theirs: Throw) {
        *self.counts.entry((self.context, theirs)).or_default() += 1;
        if self.uses_last_round {
            self.context = Some([mine, theirs]);
        }
    }
}
