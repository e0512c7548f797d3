//! A mixer that models the opponent as a follow-the-leader bot, which most strong bots are.
//!
//! It scores each expert (an input prediction) against the champion's own throws, as the opponent
//! would, and predicts that the opponent throws the best response of the leading experts. The
//! opponent will not have all of the champion's predictors, so the mixer also learns which of them
//! it seems to use.

use super::Mixer;
use crate::bots::champion::{
    circle::{MINE, Prediction, Round, THEIRS},
    experts::Experts,
    vector_math::{decayed, max, square, sum},
};

/// The learning rate of the predictors' weights.
const LEARNING_RATE: f32 = 6.0;
/// This is added to the probability that divides a learning step. It bounds the step after a throw
/// that the mixer had all but ruled out.
const DAMPING: f32 = 0.1;
/// A predictor's weight stays between this and its reciprocal.
const MAX_PREDICTOR_WEIGHT: f32 = 1e3;
/// A payoff below this is a loss, and not a draw with a rounding error.
const LOSS_THRESHOLD: f32 = -1e-3;

#[derive(Clone)]
pub(crate) struct MimicMixer {
    /// The share of each score that is kept from one round to the next.
    decay: f32,
    /// How strictly the opponent is assumed to keep to its very best expert.
    strictness: f32,
    /// Whether an expert's score goes back to zero when it loses a round.
    resets_losers: bool,
    /// For each expert, a decaying sum of what its best response scored against the champion.
    scores: Vec<f32>,
    /// How much the opponent seems to use each of the champion's predictors. The `N` rotated copies
    /// of a predictor's prediction share one weight.
    predictor_weights: Vec<f32>,
    /// Each expert's vote in the latest prediction.
    votes: Vec<f32>,
}

impl MimicMixer {
    pub(crate) fn new(decay: f32, strictness: f32) -> Self {
        Self {
            decay,
            strictness,
            resets_losers: false,
            scores: Vec::new(),
            predictor_weights: Vec::new(),
            votes: Vec::new(),
        }
    }

    /// Makes the mixer model an opponent who wipes a prediction's score as soon as following it
    /// would have lost a round.
    pub(crate) fn resetting_losers(self) -> Self {
        Self {
            resets_losers: true,
            ..self
        }
    }

    /// Sets the vote of each expert (an input prediction). A vote shrinks exponentially with the
    /// expert's gap to the best score. It is then multiplied by the weight of the expert's
    /// predictor, which `N` adjacent experts share.
    fn cast_votes<const N: usize>(&mut self) {
        // `(1 + x / 8)` to the power of -8 is close to `exp(-x)`, and far cheaper.
        let best_score = max(&self.scores);
        let slope = self.strictness / 8.0;
        let vote = |score: &f32| {
            let eighth_root = 1.0 / (1.0 + (best_score - score) * slope);
            square(square(square(eighth_root)))
        };
        self.votes.clear();
        self.votes.extend(self.scores.iter().map(vote));

        let (votes_by_predictor, _) = self.votes.as_chunks_mut::<N>();
        for (votes, weight) in votes_by_predictor.iter_mut().zip(&self.predictor_weights) {
            *votes = votes.map(|vote| vote * weight);
        }
    }

    /// Raises the weight of each predictor that foresaw the throw at `thrown` better than the whole
    /// mixer did, and lowers the others. This is gradient ascent on the throw's log-likelihood.
    fn update_predictor_weights<const N: usize>(
        &mut self,
        experts: &Experts<N>,
        prediction: Prediction<N>,
        thrown: usize,
    ) {
        let predicted = prediction[thrown];
        let probability = predicted + 1.0 / N as f32;
        let rate = LEARNING_RATE / (sum(&self.votes) * (probability + DAMPING));

        let (votes_by_predictor, _) = self.votes.as_chunks::<N>();
        let (responses_by_predictor, _) = experts.responses.row(thrown).as_chunks::<N>();
        let predictors = votes_by_predictor.iter().zip(responses_by_predictor);
        for (weight, (votes, responses)) in self.predictor_weights.iter_mut().zip(predictors) {
            let advantage: f32 = (0..N)
                .map(|rotation| votes[rotation] * (responses[rotation] - predicted))
                .sum();
            let step = rate * advantage;
            // This stands in for `exp(step)`: it is `1 + step` going up, and the inverse going
            // down.
            let factor = (1.0 + step.max(0.0)) / (1.0 - step.min(0.0));
            *weight = (*weight * factor).clamp(1.0 / MAX_PREDICTOR_WEIGHT, MAX_PREDICTOR_WEIGHT);
        }
    }

    /// Fades the score of each expert (an input prediction), and adds its entry of `payoffs`: what
    /// the best response to it scored against the champion's throw. With `resets_losers`, a loss
    /// wipes the score instead.
    fn update_scores(&mut self, payoffs: &[f32]) {
        for (score, &payoff) in self.scores.iter_mut().zip(payoffs) {
            *score = if self.resets_losers && payoff < LOSS_THRESHOLD {
                0.0
            } else {
                decayed(*score, self.decay) + payoff
            };
        }
    }
}

impl<const N: usize> Mixer<N> for MimicMixer {
    /// Predicts that the opponent throws the best response to whichever experts (input predictions)
    /// have lately foreseen the champion's own throws best.
    fn predict(&mut self, experts: &Experts<N>) -> Prediction<N> {
        self.scores.resize(experts.count(), 0.0);
        self.predictor_weights.resize(experts.count() / N, 1.0);
        self.cast_votes::<N>();
        let total_votes = sum(&self.votes);
        let votes_by_position = experts.responses.weighted_sum(&self.votes);
        votes_by_position.map(|votes| votes / total_votes)
    }

    fn learn(&mut self, experts: &Experts<N>, prediction: Prediction<N>, round: Round) {
        self.update_predictor_weights(experts, prediction, round[THEIRS]);
        self.update_scores(experts.payoffs.row(round[MINE]));
    }
}
