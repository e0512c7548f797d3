//! The strongest bot. It predicts its opponent by context mixing, as the best data compressors
//! predict their next symbol. `docs/champion.md` describes the method and its tuning.
//!
//! Each round takes three steps:
//!
//! 1. Over a hundred simple [`predictors`] guess the next throw. The [`population`] model adds what
//!    people throw in general, which is all there is to go on in the first rounds.
//! 2. A [`network`] of [`mixers`] combines those predictions into one, favouring the ones that have
//!    been right so far.
//! 3. [`Champion`] throws the best response to that prediction. The [`judge`] mixes in random
//!    throws unless the predictions have been winning.
//!
//! The order of every floating-point operation here decides what a seed throws, which must be the
//! same on every machine. `tests/released_throws.rs` pins the result.

mod alphabet;
mod circle;
mod context_model;
mod experts;
mod judge;
mod match_model;
mod mixers;
mod network;
mod population;
mod predictors;
#[cfg(test)]
mod tests;
mod vector_math;

use circle::{Prediction, expected_payoffs, likeliest_beaten, predict_position};
use judge::Judge;
use network::Network;
use population::PopulationModel;
use predictors::Predictors;
use vector_math::{dot, softmax};

use super::{
    rng::BotRng,
    strategy::{BuildResult, Setup, Strategy},
};
use crate::{
    Throw::{self, Lizard, Paper, Rock, Scissors, Spock},
    Variant,
};

/// The inverse temperature of the softmax that picks a throw by its expected payoff. A clearly
/// better throw is almost certain, while near-equal ones are left to chance and give nothing away.
const INVERSE_TEMPERATURE: f32 = 200.0;

/// The champion opens alike against every stranger. In this many rounds, at least
/// [`OPENING_RANDOM_SHARE`] of its throws are random, so that no line of play is certain to win.
const OPENING_ROUNDS: usize = 10;

/// The share is small because it costs as much of the opening's gain. It is the judge that bounds
/// the loss to someone who has learned the opening.
const OPENING_RANDOM_SHARE: f32 = 0.02;

/// Builds the champion bot. It needs the throws in a circular order in which each beats the half of
/// the others that come just before it.
pub(super) fn champion(setup: Setup<'_>) -> BuildResult {
    let rng = BotRng::new(setup.seed);
    match setup.variant {
        Variant::Classic => Ok(Box::new(Champion::new([Rock, Paper, Scissors], rng))),
        Variant::LizardSpock => Ok(Box::new(Champion::new(
            [Rock, Spock, Paper, Lizard, Scissors],
            rng,
        ))),
    }
}

/// The champion's state in a game of `N` throws.
#[derive(Clone)]
struct Champion<const N: usize> {
    /// The throw at each position of the [`circle`].
    circle: [Throw; N],
    rng: BotRng,
    population: PopulationModel<N>,
    predictors: Predictors<N>,
    network: Network<N>,
    rounds_played: usize,
    judge: Judge,
    /// The prediction of the opponent's next throw.
    prediction: Prediction<N>,
    /// How likely the champion is to throw each position next, unless it throws at random.
    response: [f32; N],
    /// The throw that the last choice was meant to beat, unless that choice was random.
    forecast: Option<Throw>,
}

impl<const N: usize> Champion<N> {
    fn new(circle: [Throw; N], rng: BotRng) -> Self {
        let mut champion = Self {
            circle,
            rng,
            population: PopulationModel::default(),
            predictors: Predictors::new(),
            network: Network::new(),
            rounds_played: 0,
            judge: Judge::new(),
            prediction: [0.0; N],
            response: [0.0; N],
            forecast: None,
        };
        champion.plan_next_throw();
        champion
    }

    /// Predicts the opponent's next throw, and sets the probabilities of the champion's answer.
    fn plan_next_throw(&mut self) {
        self.prediction = self
            .network
            .predict(&self.circle, &self.population, &self.predictors);
        let payoffs = expected_payoffs(self.prediction);
        self.response = softmax(payoffs.map(|payoff| payoff * INVERSE_TEMPERATURE));
    }

    /// The probability, from 0 to 1, that the next throw ignores the prediction and is random.
    fn random_share(&self) -> f32 {
        let judges_share = 1.0 - self.judge.stake();
        if self.rounds_played < OPENING_ROUNDS {
            judges_share.max(OPENING_RANDOM_SHARE)
        } else {
            judges_share
        }
    }

    fn position_of(&self, throw: Throw) -> Option<usize> {
        self.circle.iter().position(|&known| known == throw)
    }
}

impl<const N: usize> Strategy for Champion<N> {
    fn choose(&mut self) -> Throw {
        if self.rng.chance(self.random_share()) {
            self.forecast = None;
            return self.rng.pick(&self.circle);
        }
        let position = self.rng.weighted_index(&self.response);
        self.forecast = Some(self.circle[likeliest_beaten(self.prediction, position)]);
        self.circle[position]
    }

    fn forecast(&self) -> Option<Throw> {
        self.forecast
    }

    fn observe(&mut self, mine: Throw, theirs: Throw) {
        // A round with a throw from another variant has no place on the circle, and is ignored.
        let Some(my_position) = self.position_of(mine) else {
            return;
        };
        let Some(their_position) = self.position_of(theirs) else {
            return;
        };
        let round = [my_position, their_position];

        self.network.learn(round);
        self.population.observe(theirs);
        self.predictors.observe(round);

        // The judge scores the planned response and not `mine`, which may have been random, or
        // thrown by another bot in an earlier match, or by another version in a stored one.
        let payoffs = expected_payoffs(predict_position::<N>(their_position));
        self.judge.observe(dot(&self.response, &payoffs));
        self.rounds_played = self.rounds_played.saturating_add(1);

        self.plan_next_throw();
    }

    fn is_heavy(&self) -> bool {
        true
    }
}
