//! A model of what people throw in general, which is all there is to go on in the first rounds.
//!
//! The population is a mixture of a few kinds of player. Each kind says only how a throw follows
//! from the player's own last two, whatever the opponent did and whichever way round the throws the
//! player goes. `bench/people.py` fits the figures to recorded matches.

use super::{circle::distance, experts::Experts};
use crate::Throw;

/// How much likelier rock is than any other first throw. The figure is cautious, because groups of
/// people differ most in how they open.
const ROCK_FIRST_WEIGHT: f32 = 1.3;

/// The prediction for each kind of player is also tried rotated round the circle of throws. This is
/// a rotated copy's starting weight, as a multiple of the unrotated one's.
pub(super) const ROTATION_PRIOR: f32 = 0.01;

/// A kind of player. Each habit's weight says how much likelier its throw is than a throw that no
/// habit picks.
struct PlayerKind {
    /// The share of all people who are of this kind.
    share: f32,
    /// The weight of repeating a throw, after having changed.
    repeats: f32,
    /// The weight of repeating a throw, after having repeated it already.
    repeats_again: f32,
    /// The weight of making the same change again, as in rock, paper, scissors.
    cycles: f32,
}

/// The first three kinds are fitted to people playing at a screen, whom Erik Brockbank and Edward
/// Vul recorded.
const PLAYER_KINDS: [PlayerKind; 4] = [
    // These players drift, with only weak habits.
    PlayerKind {
        share: 0.46,
        repeats: 0.97,
        repeats_again: 1.27,
        cycles: 1.53,
    },
    // These players cycle through the throws.
    PlayerKind {
        share: 0.09,
        repeats: 0.38,
        repeats_again: 0.36,
        cycles: 4.31,
    },
    // These players stick to a throw once they have repeated it.
    PlayerKind {
        share: 0.05,
        repeats: 0.26,
        repeats_again: 15.29,
        cycles: 0.46,
    },
    // People who play by hand repeat 22.8% of their throws, as Mitsuo Yoshizawa counted.
    PlayerKind {
        share: 0.4,
        repeats: 0.59,
        repeats_again: 0.59,
        cycles: 1.0,
    },
];

/// The opponent's latest throws, which are all that the kinds of player depend on.
///
/// A step is the distance from one throw to the next. It is measured here in the order in which
/// throws are listed for people, which is the order of [`Throw`]. With five throws, that differs
/// from the order of the champion's circle.
#[derive(Clone, Default)]
pub(super) struct PopulationModel<const N: usize> {
    last_throw: Option<Throw>,
    /// The step that led to `last_throw`. A step of 0 is a repeat.
    last_step: Option<usize>,
}

impl<const N: usize> PopulationModel<N> {
    /// Adds to `experts` a prediction of the next throw for each kind of player.
    pub(super) fn add_predictions(&self, circle: &[Throw; N], experts: &mut Experts<N>) {
        for kind in &PLAYER_KINDS {
            let weights = circle.map(|throw| self.weight(kind, throw));
            let total: f32 = weights.iter().sum();
            let prediction = weights.map(|weight| weight / total - 1.0 / N as f32);
            experts.add(prediction, kind.share);
        }
    }

    /// How likely a player of `kind` is to make `throw` next, relative to a throw that no habit
    /// picks.
    fn weight(&self, kind: &PlayerKind, throw: Throw) -> f32 {
        let Some(step) = self.step_to(throw) else {
            return if throw == Throw::Rock {
                ROCK_FIRST_WEIGHT
            } else {
                1.0
            };
        };
        let is_repeat = step == 0;
        let is_same_step = self.last_step == Some(step);
        if is_repeat && is_same_step {
            kind.repeats_again
        } else if is_repeat {
            kind.repeats
        } else if is_same_step {
            kind.cycles
        } else {
            1.0
        }
    }

    /// How many places `throw` comes after the opponent's last throw in the order of [`Throw`],
    /// wrapping round, so 0 is a repeat. It is `None` before their first throw.
    fn step_to(&self, throw: Throw) -> Option<usize> {
        Some(distance::<N>(self.last_throw? as usize, throw as usize))
    }

    /// Records the opponent's throw in a finished round.
    pub(super) fn observe(&mut self, throw: Throw) {
        self.last_step = self.step_to(throw);
        self.last_throw = Some(throw);
    }
}
