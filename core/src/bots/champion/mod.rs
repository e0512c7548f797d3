//! The strongest bot. It predicts its opponent by context mixing, as the best data compressors
//! predict their next symbol. `docs/champion.md` describes the method and its tuning.
//!
//! Each round takes three steps:
//!
//! 1. Over a hundred simple [`predictors`] guess the next throw. The [`population`] model adds what
//!    people throw in general, which is all there is to go on in the first rounds.
//! 2. A [`network`] of [`mixers`] combines those predictions into one, favouring the ones that have
//!    been right so far.
//! 3. [`Champion`] throws the best response to that prediction. It mixes in random throws during
//!    the opening, and whenever its predictions have been losing.
//!
//! The order of every floating-point operation here decides what a seed throws, which must be the
//! same on every machine. `tests/released_throws.rs` pins the result.

mod alphabet;
mod circle;
mod context_model;
mod experts;
mod match_model;
mod mixers;
mod network;
mod population;
mod predictors;
#[cfg(test)]
mod tests;
mod vector_math;

use circle::{Prediction, expected_payoffs, likeliest_beaten, predict_position};
use network::Network;
use population::PopulationModel;
use predictors::Predictors;
use vector_math::{decayed, dot, softmax};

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

/// The share of [`Champion::recent_score`] that is kept from one round to the next.
const RECENT_SCORE_DECAY: f32 = 0.985;

/// Below this recent score, the champion starts to throw at random, which no opponent can exploit.
const SCORE_TO_START_RANDOM_PLAY: f32 = -3.0;

/// At this recent score, every throw is random. An opponent who knows all of the champion's
/// predictions therefore gains four rounds, and after that only what the score's decay gives back.
const SCORE_FOR_FULLY_RANDOM_PLAY: f32 = -4.0;

/// The probability of a random throw in each of the first rounds. The champion opens alike against
/// everyone, so without these its opening could be learned by heart.
const OPENING_RANDOM_SHARES: [f32; 10] =
    [0.7, 0.06, 0.06, 0.06, 0.06, 0.06, 0.06, 0.06, 0.06, 0.06];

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
    /// A decaying sum of the payoff that the champion could expect in each round. The
    /// champion's actual throws are not scored, because it may be learning from a player's earlier
    /// matches, in which another bot threw.
    recent_score: f32,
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
            recent_score: 0.0,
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
    /// Random throws cannot be exploited, so there are some in the first rounds, and more when the
    /// champion has been losing.
    fn random_share(&self) -> f32 {
        let shortfall = SCORE_TO_START_RANDOM_PLAY - self.recent_score;
        let full_shortfall = SCORE_TO_START_RANDOM_PLAY - SCORE_FOR_FULLY_RANDOM_PLAY;
        let share_for_losing = (shortfall / full_shortfall).clamp(0.0, 1.0);
        match OPENING_RANDOM_SHARES.get(self.rounds_played) {
            Some(&share_for_opening) => share_for_losing.max(share_for_opening),
            None => share_for_losing,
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

        let payoffs = expected_payoffs(predict_position::<N>(their_position));
        let expected_score = (1.0 - self.random_share()) * dot(&self.response, &payoffs);
        self.recent_score = decayed(self.recent_score, RECENT_SCORE_DECAY) + expected_score;
        self.rounds_played = self.rounds_played.saturating_add(1);

        self.plan_next_throw();
    }

    fn is_heavy(&self) -> bool {
        true
    }
}
