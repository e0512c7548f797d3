//! The mixers: four ways to combine many predictions of the next throw, called experts, into one.
//! Each suits another kind of opponent.

mod bayesian;
mod leader;
mod logistic;
mod mimic;

pub(super) use bayesian::BayesianMixer;
use dyn_clone::{DynClone, clone_trait_object};
pub(super) use leader::LeaderMixer;
pub(super) use logistic::LogisticMixer;
pub(super) use mimic::MimicMixer;

use super::{
    circle::{Prediction, Round},
    experts::Experts,
};

/// An online learner that combines many predictions of the next throw, called experts, into one. In
/// each round, `predict` is called and then `learn`.
pub(super) trait Mixer<const N: usize>: DynClone + Send + Sync {
    /// Combines the experts' predictions for the next round. The first call also sizes the mixer's
    /// state, since that is when the number of experts becomes known.
    fn predict(&mut self, experts: &Experts<N>) -> Prediction<N>;

    /// Learns from `round`, given the `experts` and the `prediction` of the last call of `predict`.
    fn learn(&mut self, experts: &Experts<N>, prediction: Prediction<N>, round: Round);
}

clone_trait_object!(<const N: usize> Mixer<N>);
