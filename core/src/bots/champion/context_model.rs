//! A context model: counts of what each side threw next, kept apart for each context.
//!
//! A context is a short summary of the recent past, such as the opponent's last two throws. The
//! model predicts that what followed the present context before will follow it again.

use super::{
    alphabet::Alphabet,
    circle::{Prediction, Round, Side, distance, rotated},
    vector_math::decayed,
};

/// The pseudocount added for each throw, so that a single observation is not taken for a rule.
const SMOOTHING: f32 = 1.0;

/// How a model summarises the past as a context. It keeps separate counts of throws for each
/// context.
#[derive(Clone, Copy)]
pub(super) enum Context {
    /// The context is the last `order` rounds, each reduced to one symbol of `alphabet`.
    LastRounds { alphabet: Alphabet, order: u32 },
    /// The round's number modulo `period`. With a period of 1, all rounds share one context.
    Phase { period: usize },
}

impl Context {
    /// How many different contexts there are.
    pub(super) fn count<const N: usize>(self) -> usize {
        match self {
            Self::LastRounds { alphabet, order } => alphabet.size::<N>().pow(order),
            Self::Phase { period } => period,
        }
    }
}

/// The position on the circle from which a model measures a side's throw. Measured from a last
/// throw, a habit such as "move one step on" is learned once for all throws.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// Throws are measured from position 0, so the model counts the throws themselves.
    Fixed,
    /// A throw is measured from the same side's last throw.
    OwnLast,
    /// A throw is measured from the other side's last throw.
    OthersLast,
}

impl Origin {
    /// The position on the circle of throws from which `side`'s next throw is measured, or `None`
    /// if that depends on the last round and none has been played.
    fn position(self, last_round: Option<Round>, side: Side) -> Option<usize> {
        match self {
            Self::Fixed => Some(0),
            Self::OwnLast => Some(last_round?[side]),
            Self::OthersLast => Some(last_round?[1 - side]),
        }
    }
}

/// Decaying counts of both sides' throws in each context.
#[derive(Clone)]
pub(super) struct ContextModel<const N: usize> {
    context: Context,
    origin: Origin,
    /// The share of a context's counts that is kept each time that the context occurs.
    decay: f32,
    /// The counts, indexed by context, then by side, then by distance from the origin.
    counts: Vec<[[f32; N]; 2]>,
    /// The index in `counts` of the present context.
    current: usize,
}

impl<const N: usize> ContextModel<N> {
    pub(super) fn new(context: Context, origin: Origin, decay: f32) -> Self {
        Self {
            context,
            origin,
            decay,
            counts: vec![[[0.0; N]; 2]; context.count::<N>()],
            current: 0,
        }
    }

    /// Predicts the next throw of `side` from what it threw in the present context before. The
    /// counts are by distance from an origin, such as the side's last throw, so they are smoothed
    /// and then rotated to stand for actual throws.
    pub(super) fn predict(&self, last_round: Option<Round>, side: Side) -> Prediction<N> {
        let counts = self.counts[self.current][side];
        let mean = counts.iter().sum::<f32>() / N as f32;
        let scale = 1.0 / (N as f32 * (mean + SMOOTHING));
        let by_distance = counts.map(|count| (count - mean) * scale);
        let origin = self.origin.position(last_round, side).unwrap_or(0);
        rotated(by_distance, origin)
    }

    /// Counts `round` in the present context, and moves on to the context that follows it.
    pub(super) fn observe(&mut self, last_round: Option<Round>, round: Round) {
        for (side, counts) in self.counts[self.current].iter_mut().enumerate() {
            if let Some(origin) = self.origin.position(last_round, side) {
                *counts = counts.map(|count| decayed(count, self.decay));
                counts[distance::<N>(origin, round[side])] += 1.0;
            }
        }
        let next = match self.context {
            // A context's index is a number with one digit for each remembered round. This appends
            // the new round's symbol, and the modulo below drops the oldest round's.
            Context::LastRounds { alphabet, .. } => {
                let symbol = alphabet.symbol::<N>(last_round.unwrap_or(round), round);
                self.current * alphabet.size::<N>() + symbol
            }
            Context::Phase { .. } => self.current + 1,
        };
        self.current = next % self.counts.len();
    }
}
