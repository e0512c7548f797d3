//! The judge, which decides how far the champion trusts its prediction.
//!
//! Random throws cannot be exploited, so the champion follows its prediction only with some
//! probability, called the stake, and otherwise throws at random. Either of two sums can raise the
//! stake. The balance is what staking has won, and the evidence is what the prediction would have
//! won if it had always been followed.
//!
//! An opponent who adapts is easier to predict while the champion throws at random, so the evidence
//! flatters the prediction. It therefore raises the stake slowly. The stake then settles where the
//! prediction still wins, and does not swing between random play and another run of losses.

use super::vector_math::decayed;

/// The rounds that the champion will lose to a stranger before it needs evidence.
const STARTING_BALANCE: f32 = 4.0;
/// Winnings above this are not staked, so an opponent who changes tactics cannot win them all back.
const MAX_BALANCE: f32 = 16.0;
/// A positive balance shrinks by this much in each round, so that luck alone does not keep it up.
const FEE: f32 = 0.02;
/// A negative balance, or debt, shrinks by this much in each round, so that none lasts for good.
const FORGIVENESS: f32 = 0.002;

/// The share of the evidence that is kept from one round to the next.
const EVIDENCE_DECAY: f32 = 0.99;
/// The floor under the evidence lets the champion come back soon, however long it was wrong.
const MIN_EVIDENCE: f32 = -3.0;
/// The ceiling on the evidence bounds the debt that it can lead to.
const MAX_EVIDENCE: f32 = 30.0;
/// With no debt, the stake rises from 0 to 1 as the evidence goes from the first of these to the
/// second. A debt adds to both, so each failed comeback makes the next one stake less.
const EVIDENCE_FOR_NO_STAKE: f32 = 2.0;
const EVIDENCE_FOR_FULL_STAKE: f32 = 14.0;

/// The record of how well the champion's prediction has done.
#[derive(Clone)]
pub(super) struct Judge {
    /// The sum of each round's payoff times its stake.
    balance: f32,
    /// A decaying sum of each round's payoff, whatever its stake.
    evidence: f32,
}

impl Judge {
    pub(super) fn new() -> Self {
        Self {
            balance: STARTING_BALANCE,
            evidence: 0.0,
        }
    }

    /// The probability, from 0 to 1, with which the next throw should follow the prediction.
    pub(super) fn stake(&self) -> f32 {
        let debt = (-self.balance).max(0.0);
        let stake_on_evidence = (self.evidence - debt - EVIDENCE_FOR_NO_STAKE)
            / (EVIDENCE_FOR_FULL_STAKE - EVIDENCE_FOR_NO_STAKE);
        self.balance.max(stake_on_evidence).clamp(0.0, 1.0)
    }

    /// Records a round in which following the prediction could expect `payoff`, from -1 to 1.
    pub(super) fn observe(&mut self, payoff: f32) {
        let winnings = self.stake() * payoff;
        let shrinkage = self.balance.clamp(-FORGIVENESS, FEE);
        self.balance = (self.balance - shrinkage + winnings).min(MAX_BALANCE);
        self.evidence =
            (decayed(self.evidence, EVIDENCE_DECAY) + payoff).clamp(MIN_EVIDENCE, MAX_EVIDENCE);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays `rounds` rounds with a fixed `payoff`, and returns what the stakes won.
    fn play(judge: &mut Judge, payoff: f32, rounds: usize) -> f32 {
        let mut winnings = 0.0;
        for _ in 0..rounds {
            winnings += judge.stake() * payoff;
            judge.observe(payoff);
        }
        winnings
    }

    /// Plays someone who loses on purpose until the stake reaches `bait`, and then wins until
    /// nothing is staked. Returns what the stakes won.
    fn play_a_hustler(judge: &mut Judge, bait: f32, rounds: usize) -> f32 {
        let mut winnings = 0.0;
        let mut payoff = -1.0;
        for _ in 0..rounds {
            if judge.stake() >= bait {
                payoff = -1.0;
            } else if judge.stake() == 0.0 {
                payoff = 1.0;
            }
            winnings += play(judge, payoff, 1);
        }
        winnings
    }

    #[test]
    fn a_prediction_that_always_loses_costs_only_the_starting_balance() {
        let winnings = play(&mut Judge::new(), -1.0, 10_000);
        assert!((-4.0..-3.5).contains(&winnings), "{winnings}");
    }

    #[test]
    fn a_hustler_gains_at_most_32_rounds_and_two_in_a_thousand() {
        for bait in [0.01, 0.05, 0.2, 0.5, 1.0] {
            let winnings = play_a_hustler(&mut Judge::new(), bait, 10_000);
            assert!(winnings > -52.0, "{winnings} at {bait}");
        }
    }

    #[test]
    fn a_long_run_of_wins_is_not_given_back() {
        let mut judge = Judge::new();
        play(&mut judge, 1.0, 1000);
        let winnings = play(&mut judge, -1.0, 1000);
        assert!(winnings > -25.0, "{winnings}");
    }

    #[test]
    fn twelve_wins_restore_the_full_stake_after_any_run_of_losses() {
        for losses in [5, 50, 5000] {
            let mut judge = Judge::new();
            play(&mut judge, -1.0, losses);
            assert_eq!(judge.stake(), 0.0);
            play(&mut judge, 1.0, 12);
            assert_eq!(judge.stake(), 1.0, "after {losses}");
        }
    }

    #[test]
    fn a_debt_delays_a_comeback_and_is_forgiven_in_time() {
        let mut judge = Judge::new();
        play_a_hustler(&mut judge, 0.05, 1000);
        play(&mut judge, -1.0, 50);
        assert_eq!(play(&mut judge.clone(), 1.0, 12), 0.0);
        play(&mut judge, 0.0, 15_000);
        play(&mut judge, 1.0, 12);
        assert_eq!(judge.stake(), 1.0);
    }
}
