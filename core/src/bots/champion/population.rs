//! A model of what people throw in general, which is all there is to go on in the first rounds.
//!
//! The population is a mixture of a few kinds of player. Each kind says how a player opens, and how
//! a throw follows from their own last two, whatever the opponent did. `bench/kinds.py` fits the
//! figures to recorded matches.

use super::{circle::distance, experts::Experts};
use crate::Throw;

/// The prediction for each kind of player is also tried rotated round the circle of throws. This is
/// a rotated copy's starting weight, as a multiple of the unrotated one's.
pub(super) const ROTATION_PRIOR: f32 = 0.01;

/// A kind of player. Each habit's weight says how much likelier its throw is than a throw that no
/// habit picks. If two habits pick a throw, their weights multiply.
struct PlayerKind {
    /// The share of all people who are of this kind.
    share: f32,
    /// The weight of rock as the first throw.
    opens_with_rock: f32,
    /// The weight of paper as the first throw.
    opens_with_paper: f32,
    /// The weight of rock as any later throw.
    rock_later: f32,
    /// The weight of repeating a throw, after having changed.
    repeats: f32,
    /// The weight of repeating a throw, after having repeated it already.
    repeats_again: f32,
    /// The weight of making the same change again, as in rock, paper, scissors.
    cycles: f32,
}

/// The first kind is fitted to matches on roshambo.me, from Fabian Dvorak's package stratEst. The
/// next four are fitted to people whom Erik Brockbank and Edward Vul recorded against bots.
const PLAYER_KINDS: [PlayerKind; 6] = [
    // Players online favour rock at first, and have only faint habits after that.
    PlayerKind {
        share: 0.45,
        opens_with_rock: 1.76,
        opens_with_paper: 1.39,
        rock_later: 1.0,
        repeats: 0.98,
        repeats_again: 0.82,
        cycles: 1.25,
    },
    // These players drift, with a weak habit of cycling.
    PlayerKind {
        share: 0.199,
        opens_with_rock: 1.59,
        opens_with_paper: 1.94,
        rock_later: 1.15,
        repeats: 0.99,
        repeats_again: 0.77,
        cycles: 1.61,
    },
    // These players cycle through the throws.
    PlayerKind {
        share: 0.108,
        opens_with_rock: 0.58,
        opens_with_paper: 1.77,
        rock_later: 0.46,
        repeats: 0.38,
        repeats_again: 0.62,
        cycles: 3.39,
    },
    // These players stick to a throw.
    PlayerKind {
        share: 0.038,
        opens_with_rock: 0.4,
        opens_with_paper: 1.16,
        rock_later: 0.86,
        repeats: 2.38,
        repeats_again: 6.16,
        cycles: 1.42,
    },
    // These players shun rock.
    PlayerKind {
        share: 0.055,
        opens_with_rock: 0.26,
        opens_with_paper: 0.31,
        rock_later: 0.18,
        repeats: 0.38,
        repeats_again: 0.81,
        cycles: 1.95,
    },
    // People who play by hand open with rock 51% of the time, by a survey of Gradient Metrics, and
    // repeat 22.8% of their throws, as Mitsuo Yoshizawa counted.
    PlayerKind {
        share: 0.15,
        opens_with_rock: 2.08,
        opens_with_paper: 1.0,
        rock_later: 1.0,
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
            return match throw {
                Throw::Rock => kind.opens_with_rock,
                Throw::Paper => kind.opens_with_paper,
                _ => 1.0,
            };
        };
        let is_repeat = step == 0;
        let is_same_step = self.last_step == Some(step);
        let step_weight = if is_repeat && is_same_step {
            kind.repeats_again
        } else if is_repeat {
            kind.repeats
        } else if is_same_step {
            kind.cycles
        } else {
            1.0
        };
        if throw == Throw::Rock {
            step_weight * kind.rock_later
        } else {
            step_weight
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
