//! One round's predictions, laid out as the inputs of a layer of mixers, which are the learners
//! that weigh many predictions into one.
//!
//! An opponent who has seen through a prediction throws a step or two further round the circle. So
//! each prediction enters `N` times, once in each rotation, and each of those copies is called an
//! expert. A mixer that learns to trust a rotated copy has learned to second-guess the opponent.

use std::array;

use super::{
    circle::{Prediction, best_response, expected_payoffs},
    vector_math::dot,
};

/// The inputs of a layer of mixers. An expert is a prediction of the next throw, rotated by 0 to
/// `N - 1` steps round the circle of throws. Each prediction's `N` experts are adjacent.
#[derive(Clone)]
pub(super) struct Experts<const N: usize> {
    /// Each expert's prediction.
    pub(super) predictions: Table<N>,
    /// The best response to each expert's prediction.
    pub(super) responses: Table<N>,
    /// What each expert's best response scores against a throw at each position.
    pub(super) payoffs: Table<N>,
    /// The weight that each expert starts with in a Bayesian mixer, on any scale.
    pub(super) priors: Vec<f32>,
    /// The starting weight of a rotated copy of a prediction, as a multiple of the unrotated
    /// prediction's.
    rotation_prior: f32,
}

impl<const N: usize> Experts<N> {
    pub(super) fn new(rotation_prior: f32) -> Self {
        Self {
            predictions: Table::new(),
            responses: Table::new(),
            payoffs: Table::new(),
            priors: Vec::new(),
            rotation_prior,
        }
    }

    pub(super) fn count(&self) -> usize {
        self.priors.len()
    }

    pub(super) fn clear(&mut self) {
        self.predictions.clear();
        self.responses.clear();
        self.payoffs.clear();
        self.priors.clear();
    }

    /// Adds `prediction` in each of its `N` rotations round the circle of throws. Each is an
    /// expert: one input for the mixers to weigh, with a starting weight that follows from `prior`.
    /// A mixer knows an expert only by its index, so predictions must be added in the same order
    /// every round.
    pub(super) fn add(&mut self, prediction: Prediction<N>, prior: f32) {
        let response = best_response(prediction);
        // The game is zero-sum: the response scores against a throw what that throw loses to it.
        let payoffs = expected_payoffs(response).map(|payoff| -payoff);
        self.predictions.push_rotations(prediction);
        self.responses.push_rotations(response);
        self.payoffs.push_rotations(payoffs);

        let mut priors = [prior * self.rotation_prior; N];
        priors[0] = prior;
        self.priors.extend(priors);
    }
}

/// A number for each throw and each expert (one of the predictions that a mixer weighs). It is
/// stored with a row for each throw, so that a mixer's loop over the experts reads consecutive
/// memory and can use SIMD.
#[derive(Clone)]
pub(super) struct Table<const N: usize> {
    rows: [Vec<f32>; N],
}

impl<const N: usize> Table<N> {
    fn new() -> Self {
        Self {
            rows: array::from_fn(|_| Vec::new()),
        }
    }

    /// Every expert's number for `position`.
    pub(super) fn row(&self, position: usize) -> &[f32] {
        &self.rows[position]
    }

    /// For each position, the sum of each expert's number times its weight.
    pub(super) fn weighted_sum(&self, weights: &[f32]) -> [f32; N] {
        array::from_fn(|position| dot(weights, &self.rows[position]))
    }

    fn clear(&mut self) {
        for row in &mut self.rows {
            row.clear();
        }
    }

    /// Appends `N` columns to the table, one for each rotation of `values` round the circle of
    /// throws. The first is `values` as they are.
    fn push_rotations(&mut self, values: [f32; N]) {
        for (position, row) in self.rows.iter_mut().enumerate() {
            let by_rotation: [f32; N] =
                array::from_fn(|rotation| values[(position + rotation) % N]);
            row.extend(by_rotation);
        }
    }
}
