//! The set of over a hundred simple predictors that feed the first layer of mixers.
//!
//! Half of them predict the opponent's next throw. The other half predict the champion's own,
//! because that shows what an opponent who studies the champion expects.

use std::collections::VecDeque;

use super::{
    alphabet::Alphabet,
    circle::{MINE, Prediction, Round, Side, THEIRS, predict_one_of, predict_position},
    context_model::{Context, ContextModel, Origin},
    experts::Experts,
    match_model::{MatchModel, WINDOW},
};

/// The ways in which a round is reduced to a symbol for the context models, which count the throws
/// that followed each short run of symbols.
const CONTEXT_ALPHABETS: [Alphabet; 7] = [
    Alphabet::Throw(MINE),
    Alphabet::Throw(THEIRS),
    Alphabet::BothThrows,
    Alphabet::Outcome,
    Alphabet::Step(MINE),
    Alphabet::Step(THEIRS),
    Alphabet::OutcomeAndStep,
];

/// The ways in which a round is reduced to a symbol for the match models, which look for earlier
/// runs of symbols that equal the latest ones.
const MATCH_ALPHABETS: [Alphabet; 3] = [
    Alphabet::Throw(MINE),
    Alphabet::Throw(THEIRS),
    Alphabet::BothThrows,
];

/// A length of memory for which there is a family of context models.
struct Timescale {
    decay: f32,
    /// A model with more contexts than this is not worth its cost at this decay, and is left out.
    max_contexts: usize,
}

/// The share of its counts that a context model keeps at each update, for the models that remember
/// longest.
const SLOW_DECAY: f32 = 0.999;

const TIMESCALES: [Timescale; 3] = [
    Timescale {
        decay: SLOW_DECAY,
        max_contexts: 729,
    },
    Timescale {
        decay: 0.97,
        max_contexts: 1,
    },
    Timescale {
        decay: 0.9,
        max_contexts: 81,
    },
];

/// The most past rounds that a context model looks at to choose which counts to predict from.
const MAX_ORDER: u32 = 4;
/// The longest cycle of throws that has a context model of its own.
const MAX_PERIOD: usize = 6;
/// For each of this many latest rounds, one predictor guesses that a side repeats its throw from
/// that round.
const RECENT_ROUNDS: usize = 3;

/// The confidence, from 0 to 1, of a predictor that names a single throw.
const SINGLE_THROW_CONFIDENCE: f32 = 0.4;
/// The confidence, from 0 to 1, of the predictors that name the rarest and the commonest throw.
const FREQUENCY_CONFIDENCE: f32 = 0.6;

// The priors below are the weights that predictors start with, so that a simple explanation is
// believed before a complex one. They decide the first twenty rounds, and then matter little.
const SIMPLEST_PRIOR: f32 = 1.0;
const PERIODIC_PRIOR: f32 = 0.1;
const MATCH_PRIOR: f32 = 0.2;
/// Each side, with a factor on the starting weight of predictions about its throw. Predictions of
/// the champion's own throw start with less trust.
const SIDE_PRIORS: [(Side, f32); 2] = [(MINE, 0.2), (THEIRS, 1.0)];
/// Each prediction is also tried rotated round the circle of throws, in case the opponent has seen
/// through it. This is a rotated copy's starting weight, as a multiple of the unrotated one's.
pub(super) const ROTATION_PRIOR: f32 = 0.12;

/// The simple predictors, and the record of the match that they share.
#[derive(Clone)]
pub(super) struct Predictors<const N: usize> {
    /// Each context model, with its prior.
    context_models: Vec<(ContextModel<N>, f32)>,
    match_models: [MatchModel<N>; 3],
    /// A ring buffer of the last [`WINDOW`] rounds, newest first.
    recent_rounds: VecDeque<Round>,
    /// How often each side has thrown each position. These counts never decay, because a player
    /// who evens out their throws counts exactly.
    throw_counts: [[u64; N]; 2],
}

impl<const N: usize> Predictors<N> {
    pub(super) fn new() -> Self {
        Self {
            context_models: context_models(),
            match_models: MATCH_ALPHABETS.map(MatchModel::new),
            recent_rounds: VecDeque::new(),
            throw_counts: [[0; N]; 2],
        }
    }

    /// Adds every predictor's prediction for the next round to `experts`.
    pub(super) fn add_predictions(&self, experts: &mut Experts<N>) {
        let last_round = self.recent_rounds.front().copied();

        // Every prediction is also tried rotated to each other throw, so predicting position 0
        // covers an opponent who sticks to any one throw. Like the other predictors, this one is
        // silent until a round has been played.
        let constant_throw = if last_round.is_some() { Some(0) } else { None };
        experts.add(predict_single_throw(constant_throw), SIMPLEST_PRIOR);

        for (side, side_prior) in SIDE_PRIORS {
            self.add_recent_throws(experts, side);
            self.add_rarest_and_commonest(experts, side, side_prior);
            for (model, prior) in &self.context_models {
                experts.add(model.predict(last_round, side), prior * side_prior);
            }
        }
        self.add_matches(experts);
    }

    /// Adds to `experts`, for each of `side`'s latest throws, the prediction that it is repeated.
    /// The older the throw, the less weight its prediction starts with.
    fn add_recent_throws(&self, experts: &mut Experts<N>, side: Side) {
        for age in 0..RECENT_ROUNDS {
            let throw = self.recent_rounds.get(age).map(|round| round[side]);
            let prior = SIMPLEST_PRIOR / (age + 1).pow(2) as f32;
            experts.add(predict_single_throw(throw), prior);
        }
    }

    /// Predicts the throw that `side` has made least often, and the one it has made most often.
    fn add_rarest_and_commonest(&self, experts: &mut Experts<N>, side: Side, prior: f32) {
        let counts = self.throw_counts[side];
        for extreme in [counts.iter().min(), counts.iter().max()] {
            let prediction = predict_one_of(counts.map(|count| Some(&count) == extreme));
            experts.add(prediction.map(|value| value * FREQUENCY_CONFIDENCE), prior);
        }
    }

    /// Adds to `experts` the predictions that history repeats. Each match model picks past rounds
    /// that followed a run like the latest rounds, and each side is predicted to throw as it did
    /// then.
    fn add_matches(&self, experts: &mut Experts<N>) {
        for model in &self.match_models {
            for age in model.predicted_ages() {
                for (side, side_prior) in SIDE_PRIORS {
                    let throw = age.map(|age| self.recent_rounds[age][side]);
                    experts.add(predict_single_throw(throw), MATCH_PRIOR * side_prior);
                }
            }
        }
    }

    /// Updates every predictor with a finished round.
    pub(super) fn observe(&mut self, round: Round) {
        let last_round = self.recent_rounds.front().copied();
        for (model, _) in &mut self.context_models {
            model.observe(last_round, round);
        }
        for model in &mut self.match_models {
            model.observe(last_round.unwrap_or(round), round);
        }
        for side in [MINE, THEIRS] {
            self.throw_counts[side][round[side]] += 1;
        }
        self.recent_rounds.truncate(WINDOW - 1);
        self.recent_rounds.push_front(round);
    }
}

/// A moderately confident prediction of the throw at `position`. With no position it is all zeros,
/// which means that nothing is known.
fn predict_single_throw<const N: usize>(position: Option<usize>) -> Prediction<N> {
    match position {
        Some(position) => predict_position(position).map(|value| value * SINGLE_THROW_CONFIDENCE),
        None => [0.0; N],
    }
}

/// Makes all the context models, each with its starting weight. Such a model counts the throws that
/// followed each context: the last few rounds, or the round's place in a cycle. Of the first kind,
/// a model with more contexts starts with less weight.
fn context_models<const N: usize>() -> Vec<(ContextModel<N>, f32)> {
    let mut models = Vec::new();
    for Timescale {
        decay,
        max_contexts,
    } in TIMESCALES
    {
        // These order-0 models have a single context, and so are plain frequency counts.
        for origin in [Origin::Fixed, Origin::OwnLast, Origin::OthersLast] {
            let model = ContextModel::new(Context::Phase { period: 1 }, origin, decay);
            models.push((model, SIMPLEST_PRIOR));
        }
        for alphabet in CONTEXT_ALPHABETS {
            let origin = if alphabet.is_relative() {
                Origin::OwnLast
            } else {
                Origin::Fixed
            };
            for order in 1..=MAX_ORDER {
                let context = Context::LastRounds { alphabet, order };
                let contexts = context.count::<N>();
                if contexts <= max_contexts {
                    let prior = N as f32 / contexts as f32;
                    models.push((ContextModel::new(context, origin, decay), prior));
                }
            }
        }
    }
    for period in 2..=MAX_PERIOD {
        for origin in [Origin::Fixed, Origin::OwnLast] {
            let model = ContextModel::new(Context::Phase { period }, origin, SLOW_DECAY);
            models.push((model, PERIODIC_PRIOR));
        }
    }
    models
}
