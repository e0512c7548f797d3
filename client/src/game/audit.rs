//! Checking the server: commitments, outcomes and the score.

use rps_core::{Salt, Throw, game::Score};

use super::event::{Event, Round};
use crate::failure::Failure;

#[derive(Default)]
pub(super) struct Audit {
    score: Score,
    /// The open round's, from the opponent.
    commitment: Option<String>,
    my_throw: Option<Throw>,
}

impl Audit {
    pub(super) fn open_round(&self) -> u32 {
        self.score.rounds() + 1
    }

    pub(super) fn note_throw(&mut self, throw: Throw) {
        self.my_throw = Some(throw);
    }

    pub(super) fn check(&mut self, event: &Event) -> Result<(), Failure> {
        let fault = match event {
            Event::Locked { round, .. } if *round != self.open_round() => Some("a commitment is for another round"),
            Event::Locked { commitment, .. } => (self.commitment.get_or_insert_with(|| commitment.clone())
                != commitment)
                .then_some("the opponent's commitment changed"),
            Event::Round(round) => self.fault_in(round),
            Event::Finished(finished) if finished.score != self.score => {
                Some("the final score is not the sum of the rounds")
            }
            _ => None,
        };
        if let Some(fault) = fault {
            return Err(Failure::Failed(format!(
                "UNFAIR PLAY in round {}: {fault}. Do not trust this server.",
                self.open_round()
            )));
        }
        if let Event::Round(round) = event {
            *self = Self { score: round.score, ..Self::default() };
        }
        Ok(())
    }

    fn fault_in(&self, round: &Round) -> Option<&'static str> {
        let revealed = round.salt.parse::<Salt>().ok().map(|salt| salt.commit(round.theirs));
        if revealed.is_none() || revealed != self.commitment {
            Some("the opponent's throw does not match its commitment")
        } else if self.my_throw != Some(round.yours) {
            Some("your throw was changed")
        } else if round.outcome != round.yours.against(round.theirs) {
            Some("the outcome breaks the rules")
        } else if round.number != self.open_round() || round.score != self.score.after(round.outcome) {
            Some("the score does not follow from the rounds")
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use rps_core::Outcome;

    use super::*;

    fn check_after(tamper: fn(&mut Round)) -> Result<(), Failure> {
        let salt = Salt::new([7; 16]);
        let score = Score { wins: 1, ..Score::default() };
        let mut round = Round {
            number: 1,
            yours: Throw::Paper,
            theirs: Throw::Rock,
            outcome: Outcome::Win,
            score,
            salt: salt.to_string(),
        };
        tamper(&mut round);
        let mut audit = Audit::default();
        audit.check(&Event::Locked { round: 1, commitment: salt.commit(Throw::Rock) })?;
        audit.note_throw(Throw::Paper);
        audit.check(&Event::Round(round))
    }

    #[test]
    fn any_tampering_with_a_round_is_caught() {
        assert_eq!(check_after(|_| {}), Ok(()));
        for (tamper, expected) in [
            ((|round| round.theirs = Throw::Scissors) as fn(&mut Round), "does not match its commitment"),
            (|round| round.salt.clear(), "does not match its commitment"),
            (|round| round.yours = Throw::Scissors, "your throw was changed"),
            (|round| round.outcome = Outcome::Loss, "breaks the rules"),
            (|round| round.score.losses = 1, "the score does not follow"),
            (|round| round.number = 2, "the score does not follow"),
        ] {
            assert!(
                matches!(check_after(tamper), Err(Failure::Failed(message)) if message.contains(expected)),
                "{expected}"
            );
        }
    }
}
