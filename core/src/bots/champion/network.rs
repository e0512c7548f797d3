//! The layers of mixers that combine all the predictions into one. A mixer is an online learner
//! that weighs its input predictions by how well they have done.
//!
//! ```text
//! population model --> opening layer (1 mixer) ------------------------------+
//!                                                                            |
//! predictors --> first layer (15 mixers) --+--> second layer (3 mixers) -----+--> final mixer
//!                                          +---------------------------------+
//! ```
//!
//! The numbers in this file were tuned by playing matches; see `docs/champion.md`.

use super::{
    circle::{MINE, Prediction, Round, THEIRS},
    experts::Experts,
    mixers::{BayesianMixer, LeaderMixer, LogisticMixer, MimicMixer, Mixer},
    population::{self, PopulationModel},
    predictors::{self, Predictors},
};
use crate::Throw;

/// A later layer reads each mixer's prediction both as it is and rotated round the circle of
/// throws. This is a rotated copy's starting weight, as a multiple of the unrotated one's.
const OUTPUT_ROTATION_PRIOR: f32 = 0.02;

/// The starting weight that later layers give to an ordinary mixer's prediction.
const BASE_PRIOR: f32 = 1.0;

/// The layers of mixers (learners that weigh many predictions into one) that give the champion its
/// prediction of the opponent's next throw.
#[derive(Clone)]
pub(super) struct Network<const N: usize> {
    opening_layer: Layer<N>,
    first_layer: Layer<N>,
    second_layer: Layer<N>,
    /// This layer has a single mixer, whose output is the network's prediction.
    final_layer: Layer<N>,
}

impl<const N: usize> Network<N> {
    pub(super) fn new() -> Self {
        Self {
            opening_layer: Layer::new(population::ROTATION_PRIOR, opening_nodes()),
            first_layer: Layer::new(predictors::ROTATION_PRIOR, first_nodes()),
            second_layer: Layer::new(OUTPUT_ROTATION_PRIOR, second_nodes()),
            final_layer: Layer::new(OUTPUT_ROTATION_PRIOR, final_nodes()),
        }
    }

    /// Runs each layer in turn, and returns the prediction of the opponent's next throw.
    pub(super) fn predict(
        &mut self,
        circle: &[Throw; N],
        population: &PopulationModel<N>,
        predictors: &Predictors<N>,
    ) -> Prediction<N> {
        self.opening_layer.inputs.clear();
        population.add_predictions(circle, &mut self.opening_layer.inputs);
        self.opening_layer.mix();

        self.first_layer.inputs.clear();
        predictors.add_predictions(&mut self.first_layer.inputs);
        self.first_layer.mix();

        self.second_layer.inputs.clear();
        self.first_layer.add_outputs(&mut self.second_layer.inputs);
        self.second_layer.mix();

        self.final_layer.inputs.clear();
        for layer in [&self.opening_layer, &self.first_layer, &self.second_layer] {
            layer.add_outputs(&mut self.final_layer.inputs);
        }
        self.final_layer.mix();

        self.final_layer.nodes[0].output
    }

    /// Tells every mixer (a learner that weighs many predictions into one) what was thrown in the
    /// round that [`Self::predict`] last predicted, so that it can adjust its weights.
    pub(super) fn learn(&mut self, round: Round) {
        self.opening_layer.learn(round);
        self.first_layer.learn(round);
        self.second_layer.learn(round);
        self.final_layer.learn(round);
    }
}

/// Makes the layer that decides the first rounds: one mixer, which weighs the predictions of how
/// various kinds of people play. Its 0.02 is the assumed chance, in each round, that the opponent
/// changes strategy.
fn opening_nodes<const N: usize>() -> Vec<Node<N>> {
    // The final mixer starts by trusting this mixer's prediction five times as much as all the
    // others together. More would gain on ordinary people, and be slower to find a strong habit.
    const PRIOR: f32 = 400.0;
    vec![Node::new(BayesianMixer::new(THEIRS, 0.02), PRIOR)]
}

/// Makes the first layer's mixers, each of which weighs all the simple predictors' guesses into one
/// prediction. Each kind of mixer comes with several lengths of memory, because some opponents keep
/// a habit for the whole match and others change theirs often.
fn first_nodes<const N: usize>() -> Vec<Node<N>> {
    // Bayesian mixers learn fastest, so later layers start by trusting them more.
    const FAST_LEARNER_PRIOR: f32 = 30.0;
    vec![
        Node::new(BayesianMixer::new(THEIRS, 0.001), FAST_LEARNER_PRIOR),
        Node::new(BayesianMixer::new(THEIRS, 0.03), FAST_LEARNER_PRIOR),
        Node::new(LogisticMixer::new(THEIRS, 0.04, 0.9999), BASE_PRIOR),
        Node::new(LogisticMixer::new(THEIRS, 0.1, 0.9995), BASE_PRIOR),
        Node::new(LogisticMixer::new(THEIRS, 0.13, 0.985), BASE_PRIOR),
        Node::new(LeaderMixer::new(0.8), BASE_PRIOR),
        Node::new(LeaderMixer::new(0.93), BASE_PRIOR),
        Node::new(LeaderMixer::new(0.98), BASE_PRIOR),
        Node::new(LeaderMixer::new(0.998), BASE_PRIOR),
        // The remaining mixers take the opponent's point of view. The first two predict the
        // champion's own throw. The opponent's answer to that throw lies some steps further round
        // the circle of throws, and later layers learn how many.
        Node::new(BayesianMixer::new(MINE, 0.01), BASE_PRIOR),
        Node::new(LogisticMixer::new(MINE, 0.1, 0.995), BASE_PRIOR),
        Node::new(MimicMixer::new(0.8, 2.5), BASE_PRIOR),
        Node::new(MimicMixer::new(0.92, 1.8), BASE_PRIOR),
        Node::new(MimicMixer::new(0.985, 0.9), BASE_PRIOR),
        Node::new(MimicMixer::new(0.97, 1.25).resetting_losers(), BASE_PRIOR),
    ]
}

/// Makes the second layer's mixers, each of which weighs the first layer's predictions into one.
/// The rates and decays were tuned by playing matches.
fn second_nodes<const N: usize>() -> Vec<Node<N>> {
    const LOGISTIC_PRIOR: f32 = 2.0;
    vec![
        Node::new(LogisticMixer::new(THEIRS, 0.25, 0.999), LOGISTIC_PRIOR),
        Node::new(LogisticMixer::new(THEIRS, 0.13, 0.975), LOGISTIC_PRIOR),
        Node::new(LeaderMixer::new(0.93), BASE_PRIOR),
    ]
}

/// Makes the last layer: one mixer, which weighs the predictions of all the other layers into the
/// one that the champion acts on. Its 0.0005 is the assumed chance, in each round, that the
/// opponent changes strategy.
fn final_nodes<const N: usize>() -> Vec<Node<N>> {
    vec![Node::new(BayesianMixer::new(THEIRS, 0.0005), BASE_PRIOR)]
}

/// A group of mixers, each of which weighs the same input predictions into a prediction of its own.
#[derive(Clone)]
struct Layer<const N: usize> {
    inputs: Experts<N>,
    nodes: Vec<Node<N>>,
}

impl<const N: usize> Layer<N> {
    fn new(rotation_prior: f32, nodes: Vec<Node<N>>) -> Self {
        Self {
            inputs: Experts::new(rotation_prior),
            nodes,
        }
    }

    /// Has each of the layer's mixers combine the input predictions, and keeps each result for
    /// later layers and for training.
    fn mix(&mut self) {
        for node in &mut self.nodes {
            node.output = node.mixer.predict(&self.inputs);
        }
    }

    /// Passes the latest prediction of each of this layer's mixers to a later layer, with the
    /// weight that it starts with there.
    fn add_outputs(&self, later_inputs: &mut Experts<N>) {
        for node in &self.nodes {
            later_inputs.add(node.output, node.prior);
        }
    }

    fn learn(&mut self, round: Round) {
        for node in &mut self.nodes {
            node.mixer.learn(&self.inputs, node.output, round);
        }
    }
}

/// A mixer, with its latest output.
#[derive(Clone)]
struct Node<const N: usize> {
    mixer: Box<dyn Mixer<N>>,
    /// The weight that a later layer's Bayesian mixer gives this node's output at the start.
    prior: f32,
    output: Prediction<N>,
}

impl<const N: usize> Node<N> {
    fn new(mixer: impl Mixer<N> + 'static, prior: f32) -> Self {
        Self {
            mixer: Box::new(mixer),
            prior,
            output: [0.0; N],
        }
    }
}
