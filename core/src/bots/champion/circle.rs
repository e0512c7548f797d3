//! The throws as positions on a circle of `N`, and the arithmetic of predictions about them.
//!
//! The throws are ordered so that each beats the `N / 2` positions before it, and loses to the
//! `N / 2` after it. Rotating the circle then changes nothing about the game, so whatever is
//! learned about one throw holds for all of them.

use std::array;

use super::vector_math::max;

/// An index into a [`Round`]: [`MINE`] or [`THEIRS`].
pub(super) type Side = usize;
/// The champion's side.
pub(super) const MINE: Side = 0;
/// The opponent's side.
pub(super) const THEIRS: Side = 1;

/// A finished round, as the position of each side's throw.
pub(super) type Round = [usize; 2];

/// A probability for each of the `N` throws, indexed by position on the circle, with `1 / N`
/// subtracted from each. All zeros means that nothing is known, and scaling a prediction down makes
/// it less confident.
pub(super) type Prediction<const N: usize> = [f32; N];

/// The prediction that the throw at `position` is certain. Like every prediction, it holds each
/// throw's probability minus `1 / N`.
pub(super) fn predict_position<const N: usize>(position: usize) -> Prediction<N> {
    array::from_fn(|other| f32::from(other == position) - 1.0 / N as f32)
}

/// The prediction that the candidate throws are equally likely, and the others impossible. It holds
/// each throw's probability minus `1 / N`. There must be at least one candidate.
pub(super) fn predict_one_of<const N: usize>(is_candidate: [bool; N]) -> Prediction<N> {
    let weights = is_candidate.map(f32::from);
    let candidates: f32 = weights.iter().sum();
    weights.map(|weight| weight / candidates - 1.0 / N as f32)
}

/// How many steps forward it is from position `from` to position `to`, on the circle of `N` throws.
pub(super) fn distance<const N: usize>(from: usize, to: usize) -> usize {
    (N + to - from) % N
}

/// Moves each of `values` forward round the circle by `steps` positions.
pub(super) fn rotated<const N: usize>(values: [f32; N], steps: usize) -> [f32; N] {
    array::from_fn(|position| values[distance::<N>(steps, position)])
}

/// For each throw, the chance that it wins minus the chance that it loses, against a player who
/// throws as `prediction` says. The throws are positions on a circle, on which each beats the
/// `N / 2` before it.
pub(super) fn expected_payoffs<const N: usize>(prediction: Prediction<N>) -> [f32; N] {
    array::from_fn(|position| {
        let payoff_at_gap = |gap| {
            let beaten = (N + position - gap) % N;
            let beaten_by = (position + gap) % N;
            prediction[beaten] - prediction[beaten_by]
        };
        (1..=N / 2).map(payoff_at_gap).sum()
    })
}

/// The likeliest throw, by `prediction`, among those that the throw at `position` beats.
pub(super) fn likeliest_beaten<const N: usize>(
    prediction: Prediction<N>,
    position: usize,
) -> usize {
    let mut likeliest = (N + position - 1) % N;
    for gap in 2..=N / 2 {
        let beaten = (N + position - gap) % N;
        if prediction[beaten] > prediction[likeliest] {
            likeliest = beaten;
        }
    }
    likeliest
}

/// What a player who believes `prediction` would throw: any of the positions with the best
/// expected payoff.
pub(super) fn best_response<const N: usize>(prediction: Prediction<N>) -> Prediction<N> {
    /// Payoffs that are this close differ only by rounding, and count as equal.
    const TOLERANCE: f32 = 1e-6;
    let payoffs = expected_payoffs(prediction);
    let best_payoff = max(&payoffs);
    predict_one_of(payoffs.map(|payoff| payoff >= best_payoff - TOLERANCE))
}
