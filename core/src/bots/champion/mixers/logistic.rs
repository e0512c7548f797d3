//! A logistic mixer: online softmax regression, which can add up many weak signals.
//!
//! The prediction is the softmax of a weighted sum of the input predictions, called experts. After
//! each round the weights take a step up the gradient of the log-likelihood. As in AdaGrad and
//! RMSProp, each weight's step is divided by the size of its recent gradients.

use std::array;

use super::Mixer;
use crate::bots::champion::{
    circle::{Prediction, Round, Side, predict_position},
    experts::Experts,
    vector_math::{decayed, softmax},
};

/// This is added to a weight's squared gradients before they divide its step. It keeps the first
/// steps short, when a gradient would be divided by little but itself.
const DAMPING: f32 = 0.3;

#[derive(Clone)]
pub(crate) struct LogisticMixer {
    /// The side whose throw is predicted.
    side: Side,
    learning_rate: f32,
    /// The share of each weight and squared gradient that is kept from one round to the next.
    decay: f32,
    weights: Vec<f32>,
    /// For each weight, a decaying sum of the squares of its gradients.
    squared_gradients: Vec<f32>,
}

impl LogisticMixer {
    pub(crate) fn new(side: Side, learning_rate: f32, decay: f32) -> Self {
        Self {
            side,
            learning_rate,
            decay,
            weights: Vec::new(),
            squared_gradients: Vec::new(),
        }
    }
}

impl<const N: usize> Mixer<N> for LogisticMixer {
    fn predict(&mut self, experts: &Experts<N>) -> Prediction<N> {
        self.weights.resize(experts.count(), 0.0);
        self.squared_gradients.resize(experts.count(), 0.0);
        let logits = experts.predictions.weighted_sum(&self.weights);
        softmax(logits).map(|probability| probability - 1.0 / N as f32)
    }

    /// Takes one gradient step on the weight of each expert (an input prediction), so that the
    /// throw made in `round` would have been predicted better.
    fn learn(&mut self, experts: &Experts<N>, prediction: Prediction<N>, round: Round) {
        let actual = predict_position::<N>(round[self.side]);
        let errors: [f32; N] = array::from_fn(|position| actual[position] - prediction[position]);

        // Slices of one known length let the compiler drop the bounds checks and use SIMD.
        let count = experts.count();
        let inputs: [&[f32]; N] =
            array::from_fn(|position| &experts.predictions.row(position)[..count]);
        let weights = &mut self.weights[..count];
        let squared_gradients = &mut self.squared_gradients[..count];

        for expert in 0..count {
            let gradient: f32 = (0..N)
                .map(|position| errors[position] * inputs[position][expert])
                .sum();
            let squared = decayed(squared_gradients[expert], self.decay) + gradient * gradient;
            squared_gradients[expert] = squared;
            let step = self.learning_rate * gradient / (squared + DAMPING).sqrt();
            weights[expert] = decayed(weights[expert], self.decay) + step;
        }
    }
}
