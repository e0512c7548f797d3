//! Checking all that one seat is told, against the rules and against what it was told before.

use std::cmp::Ordering;

use rps_core::{
    Outcome, Salt, Throw,
    game::{Length, Score},
    text::quoted,
};
use rps_proto::v1::{self, FinishReason, play_match_response::Event};
use tonic::Status;

use super::{Setback, Terms};

/// The points in a match that a player waits for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Milestone {
    Waiting,
    Started,
    Locked,
    Round,
    Finished,
}

pub(super) struct Referee {
    terms: Terms,
    pub(super) join_code: Option<String>,
    pub(super) match_id: Option<String>,
    pub(super) last_round: Option<v1::Round>,
    score: Score,
    open: OpenRound,
    /// Rounds up to this one were played while the seat was away, and come with no `locked`.
    replayed_until: u32,
    /// A resumed stream is asked for the last round again, to see that it still stands.
    expects_repeat: bool,
}

#[derive(Default)]
struct OpenRound {
    thrown: Option<Throw>,
    accepted: Option<String>,
    locked: Option<String>,
}

impl Referee {
    pub(super) fn new(terms: &Terms) -> Self {
        Self {
            terms: *terms,
            join_code: None,
            match_id: None,
            last_round: None,
            score: Score::default(),
            open: OpenRound::default(),
            replayed_until: 0,
            expects_repeat: false,
        }
    }

    pub(super) fn open_round(&self) -> u32 {
        self.score.rounds() + 1
    }

    pub(super) fn is_seated(&self) -> bool {
        self.join_code.is_some() || self.match_id.is_some()
    }

    pub(super) fn note_throw(&mut self, throw: Throw) {
        self.open.thrown = Some(throw);
    }

    pub(super) fn unaccepted_throw(&self) -> Option<Throw> {
        self.open.thrown.filter(|_| self.open.accepted.is_none())
    }

    /// Returns the `after_round` to resume with.
    pub(super) fn note_resume(&mut self) -> u32 {
        self.expects_repeat = self.last_round.is_some();
        self.score.rounds().saturating_sub(1)
    }

    pub(super) fn check(&mut self, event: Event) -> Result<Option<Milestone>, Setback> {
        let round = self.open_round();
        match event {
            Event::Waiting(waiting) => {
                Setback::unless(self.match_id.is_none(), "a match that had started is waiting again")?;
                fix(&mut self.join_code, waiting.code, "a room's code changed")?;
                Ok(Some(Milestone::Waiting))
            }
            Event::Started(started) => self.check_start(started).map(|()| Some(Milestone::Started)),
            Event::Locked(locked) => {
                Setback::unless(locked.round == round, "a commitment is for another round")?;
                fix(&mut self.open.locked, locked.commitment, "the opponent's commitment changed")?;
                Ok(Some(Milestone::Locked))
            }
            Event::Accepted(accepted) => {
                let was_thrown = accepted.round == round && self.open.thrown.is_some();
                Setback::unless(was_thrown, "a throw was accepted that was never made")?;
                fix(&mut self.open.accepted, accepted.commitment, "an accepted throw changed").map(|()| None)
            }
            Event::Round(repeat) if std::mem::take(&mut self.expects_repeat) => {
                Setback::unless(self.last_round == Some(repeat), "a played round changed").map(|()| None)
            }
            Event::Round(played) => self.check_round(played).map(|()| Some(Milestone::Round)),
            Event::Finished(finished) => self.check_finish(finished).map(|()| Some(Milestone::Finished)),
            Event::Rejected(rejected) => {
                Err(Setback::wrong(format_args!("a valid throw was rejected as {}", quoted(&rejected.reason))))
            }
            _ => Ok(None),
        }
    }

    fn check_start(&mut self, started: v1::Started) -> Result<(), Setback> {
        let is_as_asked = v1::Variant::read(started.variant) == Ok(self.terms.variant)
            && started.length.map(Length::from) == Some(Length::Rounds(self.terms.rounds));
        Setback::unless(is_as_asked, "the match has other terms than were asked for")?;
        Setback::unless(started.rounds_played >= self.score.rounds(), "a played round was lost")?;
        let keeps_throw = self.open.accepted.is_none() || started.next_round > self.open_round();
        Setback::unless(keeps_throw, "an accepted throw was lost")?;
        let rounds_thrown = self.score.rounds() + u32::from(self.open.thrown.is_some());
        let is_explained = started.rounds_played.max(started.next_round.saturating_sub(1)) <= rounds_thrown;
        Setback::unless(is_explained, "a throw was counted twice")?;
        self.replayed_until = started.rounds_played;
        fix(&mut self.match_id, started.match_id, "the match's id changed")
    }

    fn check_round(&mut self, round: v1::Round) -> Result<(), Setback> {
        Setback::unless(round.number == self.open_round(), "a round was skipped or came twice")?;
        let OpenRound { thrown, accepted, locked } = std::mem::take(&mut self.open);
        let mine = thrown.filter(|&mine| v1::Throw::read(round.yours) == Ok(mine));
        let mine = mine.ok_or_else(|| Setback::wrong("the player's throw was changed"))?;
        let theirs = v1::Throw::read(round.theirs).ok().filter(|&theirs| self.terms.variant.allows(theirs));
        let theirs = theirs.ok_or_else(|| Setback::wrong("the opponent's throw is not one of the game's"))?;
        let is_committed = match locked {
            Some(commitment) => opens(&commitment, &round.salt, theirs),
            None => round.number <= self.replayed_until,
        };
        Setback::unless(is_committed, "the opponent's throw does not match its commitment")?;
        let is_as_accepted = accepted.is_none_or(|commitment| opens(&commitment, &round.your_salt, mine));
        Setback::unless(is_as_accepted, "the player's throw does not match its commitment")?;
        let is_fresh = self.last_round.as_ref().is_none_or(|last| last.salt != round.salt);
        Setback::unless(is_fresh, "a salt was used twice")?;
        let outcome = mine.against(theirs);
        Setback::unless(v1::Outcome::read(round.outcome) == Ok(outcome), "a round's outcome breaks the rules")?;
        self.score = self.score.after(outcome);
        Setback::unless(round.score.map(Score::from) == Some(self.score), "the score does not follow from the rounds")?;
        self.last_round = Some(round);
        Ok(())
    }

    fn check_finish(&self, finished: v1::Finished) -> Result<(), Setback> {
        let adds_up = finished.score.map(Score::from) == Some(self.score);
        Setback::unless(adds_up, "the final score is not the sum of the rounds")?;
        if matches!(finished.reason(), FinishReason::TimedOut | FinishReason::Abandoned) {
            return Err(Status::deadline_exceeded("a match's turn clock ran out").into());
        }
        let is_complete = finished.reason() == FinishReason::Completed && self.score.rounds() == self.terms.rounds;
        Setback::unless(is_complete, "the match ended before its last round")?;
        let outcome = match self.score.wins.cmp(&self.score.losses) {
            Ordering::Greater => Outcome::Win,
            Ordering::Less => Outcome::Loss,
            Ordering::Equal => Outcome::Draw,
        };
        Setback::unless(v1::Outcome::read(finished.outcome) == Ok(outcome), "the match's outcome is not its score's")
    }
}

/// Keeps something that may be told again, but never differently.
fn fix(known: &mut Option<String>, told: String, fault: &str) -> Result<(), Setback> {
    Setback::unless(known.as_ref().is_none_or(|known| *known == told), fault)?;
    *known = Some(told);
    Ok(())
}

fn opens(commitment: &str, salt: &str, throw: Throw) -> bool {
    salt.parse::<Salt>().is_ok_and(|salt| salt.commit(throw) == commitment)
}
