//! A follow-the-leader mixer. Of many predictions, called experts, it follows those whose best
//! responses have lately scored best, however unsure the predictions were. That suits deterministic
//! bots, and sudden changes.

use super::Mixer;
use crate::bots::champion::{
    circle::{Prediction, Round, THEIRS},
    experts::Experts,
    vector_math::{decayed, max, square, sum},
};

/// An expert (an input prediction) has no vote if it trails the best-scoring one by this share of
/// the best score.
const CUTOFF_SHARE: f32 = 0.7;
/// The lower bound on the gap in score at which an expert loses its vote. It prevents a division by
/// zero while no expert has a positive score.
const MIN_CUTOFF: f32 = 1e-3;

#[derive(Clone)]
pub(crate) struct LeaderMixer {
    /// The share of each score that is kept from one round to the next.
    decay: f32,
    /// For each expert, a decaying sum of what its best response scored against the opponent.
    scores: Vec<f32>,
    /// Each expert's vote in the latest prediction. It is a field only to save an allocation.
    votes: Vec<f32>,
}

impl LeaderMixer {
    pub(crate) fn new(decay: f32) -> Self {
        Self {
            decay,
            scores: Vec::new(),
            votes: Vec::new(),
        }
    }
}

impl<const N: usize> Mixer<N> for LeaderMixer {
    /// Predicts the opponent's throw by a vote among the experts (the input predictions), in which
    /// those with the best recent scores count most.
    fn predict(&mut self, experts: &Experts<N>) -> Prediction<N> {
        self.scores.resize(experts.count(), 0.0);

        // An expert's vote falls from 1, if it has the best score, to 0, if it trails that score by
        // the cutoff or more.
        let best_score = max(&self.scores);
        let inverse_cutoff = 1.0 / (CUTOFF_SHARE * best_score).max(MIN_CUTOFF);
        let vote = |score: &f32| {
            let closeness = 1.0 - (best_score - score) * inverse_cutoff;
            square(closeness.max(0.0))
        };
        self.votes.clear();
        self.votes.extend(self.scores.iter().map(vote));

        // A response's payoffs serve as a prediction, since they are high for the throws it beats.
        let divisor = sum(&self.votes) * N as f32;
        let payoffs = experts.payoffs.weighted_sum(&self.votes);
        payoffs.map(|payoff| payoff / divisor)
    }

    /// Fades the score of each expert (an input prediction), and adds what the best response to it
    /// would have scored against the opponent's throw in `round`.
    fn learn(&mut self, experts: &Experts<N>, _prediction: Prediction<N>, round: Round) {
        let payoffs = experts.payoffs.row(round[THEIRS]);
        for (score, payoff) in self.scores.iter_mut().zip(payoffs) {
            *score = decayed(*score, self.decay) + payoff;
        }
    }
}
