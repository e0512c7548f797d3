//! Checking the server: commitments, outcomes and the score.

use rps_core::{Salt, Throw, game::Score};

use super::event::{Event, Fixed, Round};
use crate::failure::Failure;

#[derive(Default)]
pub(crate) struct Audit {
    score: Score,
    /// Rounds up to this one are sent again after the fact, so their commitments may not be.
    replayed_until: u32,
    open: OpenRound,
}

#[derive(Default)]
struct OpenRound {
    /// Mine, then the opponent's.
    commitments: [Option<String>; 2],
    my_throw: Option<Throw>,
    /// Whether the opponent was committed when my throw left.
    threw_second: bool,
}

impl Audit {
    pub(crate) fn open_round(&self) -> u32 {
        self.score.rounds() + 1
    }

    pub(crate) fn note_throw(&mut self, throw: Throw) {
        self.open.my_throw = Some(throw);
        self.open.threw_second = self.open.commitments[1].is_some();
    }

    /// My throw in the open round, if the server has yet to say that it has it.
    pub(super) fn unaccepted_throw(&self) -> Option<Throw> {
        self.open.my_throw.filter(|_| self.open.commitments[0].is_none())
    }

    /// Returns false for a commitment that is known already, as after a reconnection.
    pub(crate) fn check(&mut self, event: &mut Event) -> Result<bool, Failure> {
        let round = self.open_round();
        self.follow(event).map_err(|fault| Failure::Unfair(format!("round {round}: {fault}")))
    }

    fn follow(&mut self, event: &mut Event) -> Result<bool, &'static str> {
        match event {
            Event::Started(started) if started.rounds_played < self.score.rounds() => {
                return Err("the server has lost played rounds");
            }
            Event::Started(started) => self.replayed_until = started.rounds_played,
            Event::Accepted(fixed) => return self.commit(0, fixed),
            Event::Locked(fixed) => return self.commit(1, fixed),
            Event::Round(round) => {
                self.check_round(round)?;
                round.proven = std::mem::take(&mut self.open).threw_second;
                self.score = round.score;
            }
            Event::Finished(finished) if finished.score != self.score => {
                return Err("the final score is not the sum of the rounds");
            }
            _ => {}
        }
        Ok(true)
    }

    fn commit(&mut self, side: usize, fixed: &Fixed) -> Result<bool, &'static str> {
        if fixed.round != self.open_round() {
            return Err("a commitment is for another round");
        }
        match self.open.commitments[side].replace(fixed.commitment.clone()) {
            Some(earlier) if earlier != fixed.commitment => Err("a commitment changed"),
            earlier => Ok(earlier.is_none()),
        }
    }

    fn check_round(&self, round: &Round) -> Result<(), &'static str> {
        let holds = |side: usize, salt: &str, throw| {
            let commitment = self.open.commitments[side].as_ref();
            commitment.map(|commitment| salt.parse::<Salt>().is_ok_and(|salt| salt.commit(throw) == *commitment))
        };
        if !holds(1, &round.salt, round.theirs).unwrap_or(round.number <= self.replayed_until) {
            Err("the opponent's throw does not match its commitment")
        } else if self.open.my_throw.is_some_and(|mine| mine != round.yours)
            || holds(0, &round.your_salt, round.yours) == Some(false)
        {
            Err("your throw was changed")
        } else if round.outcome != round.yours.against(round.theirs) {
            Err("the outcome breaks the rules")
        } else if round.number != self.open_round() || round.score != self.score.after(round.outcome) {
            Err("the score does not follow from the rounds")
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use rps_core::Outcome;

    use super::*;

    /// Whether the round counts as proven.
    fn check_after(lock_first: bool, tamper: fn(&mut Round)) -> Result<bool, Failure> {
        let salt = Salt::new([7; 16]);
        let score = Score { wins: 1, ..Score::default() };
        let (yours, theirs, outcome) = (Throw::Paper, Throw::Rock, Outcome::Win);
        let mut round = Round {
            number: 1,
            yours,
            theirs,
            outcome,
            score,
            salt: salt.to_string(),
            your_salt: String::new(),
            proven: false,
        };
        tamper(&mut round);
        let mut audit = Audit::default();
        let mut locked = Event::Locked(Fixed { round: 1, commitment: salt.commit(Throw::Rock) });
        if lock_first {
            audit.check(&mut locked)?;
        }
        audit.note_throw(Throw::Paper);
        assert_eq!(audit.check(&mut locked)?, !lock_first);
        let mut event = Event::Round(round);
        audit.check(&mut event)?;
        Ok(matches!(event, Event::Round(Round { proven: true, .. })))
    }

    #[test]
    fn a_commitment_proves_something_only_if_it_came_first() {
        assert_eq!((check_after(true, |_| {}), check_after(false, |_| {})), (Ok(true), Ok(false)));
    }

    #[test]
    fn any_tampering_with_a_round_is_caught() {
        for (tamper, expected) in [
            ((|round| round.theirs = Throw::Scissors) as fn(&mut Round), "does not match its commitment"),
            (|round| round.salt.clear(), "does not match its commitment"),
            (|round| round.yours = Throw::Scissors, "your throw was changed"),
            (|round| round.outcome = Outcome::Loss, "breaks the rules"),
            (|round| round.score.losses = 1, "the score does not follow"),
            (|round| round.number = 2, "the score does not follow"),
        ] {
            assert!(
                matches!(check_after(true, tamper), Err(Failure::Unfair(message)) if message.contains(expected)),
                "{expected}"
            );
        }
    }
}
