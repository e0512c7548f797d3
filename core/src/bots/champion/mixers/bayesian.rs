//! A Bayesian mixer. It averages many predictions of the next throw, called experts, and weighs
//! each by the likelihood that it gave to the throws so far. If one expert is good, this mixer
//! finds it within a few rounds.
//!
//! After each round, a small share of all weight is handed out again by the priors, as in the
//! fixed-share algorithm. That lets an expert recover when the opponent changes strategy.

use super::Mixer;
use crate::bots::champion::{
    circle::{Prediction, Round, Side},
    experts::Experts,
    vector_math::sum,
};

/// Predictions are scaled by this before they are scored, so that no throw has a likelihood of zero
/// and no single miss is fatal to an expert.
const MAX_CONFIDENCE: f32 = 0.95;

#[derive(Clone)]
pub(crate) struct BayesianMixer {
    /// The side whose throw is predicted.
    side: Side,
    /// The assumed probability, in each round, that the side changes its strategy.
    switch_rate: f32,
    /// The posterior probability of each expert.
    weights: Vec<f32>,
}

impl BayesianMixer {
    pub(crate) fn new(side: Side, switch_rate: f32) -> Self {
        Self {
            side,
            switch_rate,
            weights: Vec::new(),
        }
    }
}

impl<const N: usize> Mixer<N> for BayesianMixer {
    fn predict(&mut self, experts: &Experts<N>) -> Prediction<N> {
        if self.weights.is_empty() {
            let total_prior = sum(&experts.priors);
            self.weights = experts
                .priors
                .iter()
                .map(|prior| prior / total_prior)
                .collect();
        }
        experts.predictions.weighted_sum(&self.weights)
    }

    /// Reweighs each expert (an input prediction) by Bayes' rule, given the throw that was made. A
    /// share `switch_rate` of all weight is then handed out by the priors, so that a discredited
    /// expert can recover.
    fn learn(&mut self, experts: &Experts<N>, prediction: Prediction<N>, round: Round) {
        let thrown = round[self.side];
        // An expert's likelihood, relative to a blind guess, is `1 + scale * predicted`.
        let scale = MAX_CONFIDENCE * N as f32;
        // The mixer's prediction is the weighted sum of the experts', so the sum of all weights
        // times their likelihoods follows from it without another pass.
        let evidence = sum(&self.weights) + scale * prediction[thrown];
        let posterior_factor = (1.0 - self.switch_rate) / evidence;
        let prior_factor = self.switch_rate / sum(&experts.priors);

        let predictions_and_priors = experts.predictions.row(thrown).iter().zip(&experts.priors);
        for (weight, (predicted, prior)) in self.weights.iter_mut().zip(predictions_and_priors) {
            let likelihood = 1.0 + scale * predicted;
            *weight = *weight * likelihood * posterior_factor + prior * prior_factor;
        }
    }
}
