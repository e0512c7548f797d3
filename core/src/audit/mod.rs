//! Checks everything that a server tells one seat about a match, against the rules and against
//! what the server said before.
//!
//! A client gives an [`Audit`] each event as it arrives, through the `check_` methods, and tells it
//! what the seat sends, through the `note_` methods. An audit cannot check the server's clock. It
//! checks only that a player who is said to have run out of time had not thrown.
//!
//! After a reconnection the server repeats some events. The `check_` methods therefore return
//! `Ok(true)` for an event that is new, and `Ok(false)` for a faithful repeat.

#[cfg(test)]
mod tests;

use std::time::Duration;

use crate::{
    Outcome, Salt, Throw, Variant,
    game::{FinishReason, Length, Score, Settings},
};

/// Something that a server said and that cannot be true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("round {round}: {cause}")]
#[non_exhaustive]
pub struct Fault {
    /// The round that was open, or the last one if the result is at fault.
    pub round: u32,
    /// What was wrong, in words for the player.
    pub cause: &'static str,
}

const ROUND_LOST: &str = "a played round was lost";
const THROW_LOST: &str = "an accepted throw was lost";

impl Fault {
    /// Whether an honest server would show this fault after it was restored from a backup.
    pub fn could_follow_restore(self) -> bool {
        [ROUND_LOST, THROW_LOST].contains(&self.cause)
    }
}

/// A round as a server reveals it. In each pair, the audited seat's entry comes first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reveal {
    /// The round's number, counted from 1.
    pub number: u32,
    /// The two throws.
    pub throws: [Throw; 2],
    /// The salts of the two throws' commitments. A salt that the server did not give is empty.
    pub salts: [String; 2],
    /// Who won the round.
    pub outcome: Outcome,
    /// The score with this round counted.
    pub score: Score,
}

impl Reveal {
    /// Makes a revealed round from its fields.
    pub fn new(
        number: u32,
        throws: [Throw; 2],
        salts: [String; 2],
        outcome: Outcome,
        score: Score,
    ) -> Self {
        Self {
            number,
            throws,
            salts,
            outcome,
            score,
        }
    }
}

/// Checks a server's account of a match, and remembers what one seat has been told so far. A
/// watcher is shown seat one's view, and is audited as that seat.
#[derive(Debug, Default)]
pub struct Audit {
    requested_terms: Option<RequestedTerms>,
    /// Whether this client alone can act for the seat; see [`Audit::expect_sole_holder`].
    is_sole_holder: bool,
    has_resigned: bool,
    is_ended_by_operator: bool,
    join_code: Option<String>,
    started: Option<StartedMatch>,
    /// The rounds up to this one were played before the latest connection. The server replays them
    /// without their commitments.
    replayed_until: u32,
    last_round: Option<Reveal>,
    /// Whether the next round that arrives may be `last_round` again. It may be just after a start
    /// message, because a client that reconnects asks for its last round again.
    may_repeat_last_round: bool,
    open_round: OpenRound,
}

/// The terms that the client asked for.
#[derive(Debug)]
struct RequestedTerms {
    variant: Variant,
    length: Length,
    /// `None` leaves the turn time to the server.
    turn_time: Option<Duration>,
}

impl RequestedTerms {
    fn are_met_by(&self, settings: &Settings) -> bool {
        // The server's clock counts whole milliseconds, so any finer part may have been dropped.
        let is_turn_time_met = match self.turn_time {
            Some(turn_time) => turn_time.as_millis() == settings.turn_time.as_millis(),
            None => true,
        };
        self.variant == settings.variant && self.length == settings.length && is_turn_time_met
    }
}

/// What the server said when the match started, and must say again on every reconnection.
#[derive(Debug)]
struct StartedMatch {
    id: String,
    settings: Settings,
}

/// What is known of the round that is being played.
#[derive(Debug, Default)]
struct OpenRound {
    /// The throw that this client sent.
    sent_throw: Option<Throw>,
    /// Whether the opponent's commitment had arrived when `sent_throw` was sent.
    threw_second: bool,
    /// The commitment to the seat's own throw, once the server has accepted that throw.
    own_commitment: Option<String>,
    opponent_commitment: Option<String>,
}

impl Audit {
    /// Records the terms that the client asked for, so that a match that starts with other terms is
    /// a fault. With no `turn_time`, the server may choose one.
    pub fn expect_terms(&mut self, variant: Variant, length: Length, turn_time: Option<Duration>) {
        self.requested_terms = Some(RequestedTerms {
            variant,
            length,
            turn_time,
        });
    }

    /// Declares that no other client has the seat's token, so none can act for the seat. It is then
    /// a fault if the server reports a throw or a resignation that this client did not note as
    /// sent.
    pub fn expect_sole_holder(&mut self) {
        self.is_sole_holder = true;
    }

    /// Notes that the seat has sent its throw for the open round.
    pub fn note_throw(&mut self, throw: Throw) {
        self.open_round.sent_throw = Some(throw);
        self.open_round.threw_second = self.open_round.opponent_commitment.is_some();
    }

    /// Notes that the seat has sent its resignation.
    pub fn note_resignation(&mut self) {
        self.has_resigned = true;
    }

    /// Notes the server's claim that its operator ended the match, which may then be abandoned in
    /// any round. Nothing can check that claim, so the caller should show it to the player.
    pub fn note_ending_by_operator(&mut self) {
        self.is_ended_by_operator = true;
    }

    /// The score after the rounds that have been checked.
    pub fn score(&self) -> Score {
        match &self.last_round {
            Some(round) => round.score,
            None => Score::default(),
        }
    }

    /// The seat's throw in the open round, if the server has yet to say that it has stored it.
    pub fn unaccepted_throw(&self) -> Option<Throw> {
        if self.open_round.own_commitment.is_some() {
            return None;
        }
        self.open_round.sent_throw
    }

    /// Whether the opponent's commitment arrived before the seat sent its throw in the open round.
    /// Only then does it prove that the opponent's throw was not chosen to beat the seat's.
    pub fn threw_second(&self) -> bool {
        self.open_round.threw_second
    }

    /// Checks the server's message that the match is waiting for an opponent, who can join with
    /// `join_code`. Returns `Ok(true)` the first time, and `Ok(false)` for a repeat.
    pub fn check_waiting(&mut self, join_code: &str) -> Result<bool, Fault> {
        self.require(
            self.started.is_none(),
            "a match that had started is waiting again",
        )?;
        let if_changed = self.fault("a room's code changed");
        record_once(&mut self.join_code, join_code, if_changed)
    }

    /// Checks the server's message that the match has started, which it sends again on every
    /// reconnection. `next_round` is the round that the server expects the seat's next throw to be
    /// for. Returns `Ok(true)` the first time, and `Ok(false)` for a repeat.
    pub fn check_started(
        &mut self,
        match_id: &str,
        settings: Settings,
        rounds_played: u32,
        next_round: u32,
    ) -> Result<bool, Fault> {
        if let Some(requested) = &self.requested_terms {
            self.require(
                requested.are_met_by(&settings),
                "the match has other terms than were asked for",
            )?;
        }
        self.check_progress(rounds_played, next_round)?;
        if let Some(started) = &self.started {
            self.require(started.id == match_id, "the match's id changed")?;
            self.require(started.settings == settings, "the match's terms changed")?;
        }

        let is_new = self.started.is_none();
        self.started = Some(StartedMatch {
            id: match_id.into(),
            settings,
        });
        self.replayed_until = rounds_played;
        self.may_repeat_last_round = true;
        Ok(is_new)
    }

    /// Checks that the server has lost none of the seat's throws, and has made none up.
    fn check_progress(&self, rounds_played: u32, next_round: u32) -> Result<(), Fault> {
        let rounds_seen = self.score().rounds();
        self.require(rounds_played >= rounds_seen, ROUND_LOST)?;
        if self.open_round.own_commitment.is_some() {
            self.require(next_round > self.open_round_number(), THROW_LOST)?;
        }
        if self.is_sole_holder {
            let throws_sent = rounds_seen + u32::from(self.open_round.sent_throw.is_some());
            let throws_counted = rounds_played.max(next_round.saturating_sub(1));
            self.require(throws_counted <= throws_sent, "a throw was counted twice")?;
        }
        Ok(())
    }

    /// Checks the server's message that the opponent has thrown in `round`. `commitment` is the
    /// hash that fixes the hidden throw. Returns `Ok(true)` if it is new, and `Ok(false)` for a
    /// repeat.
    pub fn check_locked(&mut self, round: u32, commitment: &str) -> Result<bool, Fault> {
        self.require_open(round, "a commitment is for another round")?;
        let if_changed = self.fault("the opponent's commitment changed");
        record_once(
            &mut self.open_round.opponent_commitment,
            commitment,
            if_changed,
        )
    }

    /// Checks the server's message that it has stored the seat's own throw for `round`.
    /// `commitment` is the hash that fixes that throw. Returns `Ok(true)` if it is new, and
    /// `Ok(false)` for a repeat.
    pub fn check_accepted(&mut self, round: u32, commitment: &str) -> Result<bool, Fault> {
        self.require_open(round, "a commitment is for another round")?;
        if self.is_sole_holder {
            self.require(
                self.open_round.sent_throw.is_some(),
                "a throw was accepted that was never made",
            )?;
        }
        let if_changed = self.fault("an accepted throw changed");
        record_once(&mut self.open_round.own_commitment, commitment, if_changed)
    }

    /// Checks a played round: its throws against their commitments, and its outcome and score
    /// against the rules. Returns `Ok(true)` for a new round, and `Ok(false)` for the last round
    /// repeated after a reconnection.
    pub fn check_round(&mut self, round: Reveal) -> Result<bool, Fault> {
        let may_repeat = std::mem::take(&mut self.may_repeat_last_round);
        if may_repeat
            && let Some(last) = &self.last_round
            && last.number == round.number
        {
            self.require(*last == round, "a played round changed")?;
            return Ok(false);
        }

        let settings = self.require_open(round.number, "a round was skipped or came twice")?;
        let [mine, theirs] = round.throws;
        self.require(self.is_own_throw_genuine(&round), "your throw was changed")?;
        self.require(
            settings.variant.allows(mine) && settings.variant.allows(theirs),
            "a throw is not one of the game's",
        )?;
        self.require(
            self.is_opponents_throw_genuine(&round),
            "the opponent's throw does not match its commitment",
        )?;
        self.require(
            !self.is_opponents_salt_reused(&round),
            "a salt was used twice",
        )?;
        self.require(
            round.outcome == mine.against(theirs),
            "the outcome breaks the rules",
        )?;
        self.require(
            round.score == self.score().after(round.outcome),
            "the score does not follow from the rounds",
        )?;

        self.last_round = Some(round);
        self.open_round = OpenRound::default();
        Ok(true)
    }

    /// Whether the seat's revealed throw is the one that it sent, and that the server committed to.
    fn is_own_throw_genuine(&self, round: &Reveal) -> bool {
        let throw = round.throws[0];
        let is_as_sent = match self.open_round.sent_throw {
            Some(sent) => sent == throw,
            // Another holder of the seat's token may have thrown.
            None => !self.is_sole_holder,
        };
        let is_as_committed = match &self.open_round.own_commitment {
            Some(commitment) => matches_commitment(throw, &round.salts[0], commitment),
            None => true,
        };
        is_as_sent && is_as_committed
    }

    /// Whether the opponent's revealed throw is the one that was committed to. A commitment may be
    /// missing only from a round that was played before this connection, since the server replays
    /// those without one.
    fn is_opponents_throw_genuine(&self, round: &Reveal) -> bool {
        match &self.open_round.opponent_commitment {
            Some(commitment) => matches_commitment(round.throws[1], &round.salts[1], commitment),
            None => round.number <= self.replayed_until,
        }
    }

    /// Whether the opponent's commitment has the same salt as in the previous round. That salt has
    /// been revealed, so anyone could have found the hidden throw by hashing each possible one.
    fn is_opponents_salt_reused(&self, round: &Reveal) -> bool {
        let Some(last) = &self.last_round else {
            return false;
        };
        !round.salts[1].is_empty() && round.salts[1] == last.salts[1]
    }

    /// Checks that the result of the match follows from all that came before it.
    pub fn check_finished(
        &self,
        outcome: Outcome,
        score: Score,
        reason: FinishReason,
    ) -> Result<(), Fault> {
        let last_round = self.score().rounds().max(1);
        self.check_ending(outcome, score, reason)
            .map_err(|cause| Fault {
                round: last_round,
                cause,
            })
    }

    /// Checks a match's reported result against the rounds that were seen and the agreed length.
    /// The error is the text for the fault that [`Self::check_finished`] returns.
    fn check_ending(
        &self,
        outcome: Outcome,
        score: Score,
        reason: FinishReason,
    ) -> Result<(), &'static str> {
        let Some(started) = &self.started else {
            let is_called_off = outcome == Outcome::Draw
                && score == Score::default()
                && reason == FinishReason::Abandoned;
            if !is_called_off {
                return Err("a match that never began has a result");
            }
            return Ok(());
        };
        if score != self.score() || score.rounds() < self.replayed_until {
            return Err("the final score is not the sum of the rounds");
        }

        let is_complete = started.settings.is_complete(score);
        if reason != FinishReason::Completed {
            if is_complete {
                return Err("a match that was played to its end is said to have been cut short");
            }
            return self.check_early_ending(outcome, reason);
        }
        if !is_complete {
            return Err("the match ended before its last round");
        }
        if outcome != score.outcome() {
            return Err("the match's outcome is not its score's");
        }
        Ok(())
    }

    /// Checks that what the players did allows the match to have been cut short for `reason`.
    fn check_early_ending(
        &self,
        outcome: Outcome,
        reason: FinishReason,
    ) -> Result<(), &'static str> {
        use FinishReason::{Abandoned, Resigned, TimedOut};
        use Outcome::{Draw, Loss, Win};

        let seat_has_thrown = self.open_round.own_commitment.is_some();
        let opponent_has_thrown = self.open_round.opponent_commitment.is_some();
        // A match may be abandoned by the operator, by a player who has yet to make a first throw,
        // or by both players letting the clock run out.
        let may_be_abandoned = self.is_ended_by_operator
            || self.score().rounds() == 0
            || !(seat_has_thrown || opponent_has_thrown);

        match (reason, outcome) {
            (Resigned | TimedOut, Draw) | (Abandoned, Win | Loss) => {
                Err("the match's outcome does not fit why it ended")
            }
            (Resigned, Loss) if self.is_sole_holder && !self.has_resigned => {
                Err("you are said to have resigned, and did not")
            }
            (TimedOut, Loss) if seat_has_thrown => {
                Err("you are said to have run out of time, and had thrown")
            }
            (TimedOut, Win) if opponent_has_thrown => {
                Err("the opponent is said to have run out of time, and had thrown")
            }
            (Abandoned, Draw) if !may_be_abandoned => Err("the match was abandoned after a throw"),
            _ => Ok(()),
        }
    }

    fn open_round_number(&self) -> u32 {
        self.score().rounds() + 1
    }

    /// Returns the match's settings, or a fault unless the match has started, is not yet complete,
    /// and has `round` as the round being played.
    fn require_open(
        &self,
        round: u32,
        cause_if_other_round: &'static str,
    ) -> Result<Settings, Fault> {
        let Some(started) = &self.started else {
            return Err(self.fault("a round came before the start"));
        };
        self.require(round == self.open_round_number(), cause_if_other_round)?;
        self.require(
            !started.settings.is_complete(self.score()),
            "a round came after the last",
        )?;
        Ok(started.settings)
    }

    /// Returns a fault in the open round, with this `cause`, unless `condition` holds.
    fn require(&self, condition: bool, cause: &'static str) -> Result<(), Fault> {
        if condition {
            Ok(())
        } else {
            Err(self.fault(cause))
        }
    }

    fn fault(&self, cause: &'static str) -> Fault {
        Fault {
            round: self.open_round_number(),
            cause,
        }
    }
}

/// Whether `throw` and the text `salt` hash to `commitment`.
fn matches_commitment(throw: Throw, salt: &str, commitment: &str) -> bool {
    salt.parse::<Salt>()
        .is_ok_and(|salt| salt.commit(throw) == commitment)
}

/// Records a value that the server may repeat but must never change. Returns whether it is new.
fn record_once(
    recorded: &mut Option<String>,
    value: &str,
    if_changed: Fault,
) -> Result<bool, Fault> {
    match recorded {
        None => {
            *recorded = Some(value.to_owned());
            Ok(true)
        }
        Some(earlier) if earlier == value => Ok(false),
        Some(_) => Err(if_changed),
    }
}
