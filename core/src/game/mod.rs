//! A match between two seats, as an event-sourced state machine.
//!
//! [`Match::decide`] applies the rules to a [`Command`] and returns the [`Event`]s that it causes.
//! [`Match::apply`] folds one event into the state. A match knows nothing of connections, and a
//! bot takes a seat just as a person does.

mod command;
mod event;
mod settings;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;

pub use command::{Command, Play, Rejection};
pub use event::{Ending, Event, FinishReason, Round, Score, Seat, Thrown, View};
pub use settings::{Length, Settings, Timestamp};

use crate::{Outcome, Throw};

/// The state of one match. Its clock stands still until [`Command::StartClock`].
#[derive(Clone, Debug)]
pub struct Match {
    settings: Settings,
    /// The throws of the finished rounds. They tell a throw that is sent again after its round has
    /// ended from an attempt to change it.
    history: Vec<[Throw; 2]>,
    /// Each seat's throw in the open round, if it has made one.
    hidden: [Option<Thrown>; 2],
    /// The score, seen from seat one's side.
    score: Score,
    deadline: Option<Timestamp>,
    ending: Option<Ending>,
}

impl Match {
    /// A match whose first round is open.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            history: Vec::new(),
            hidden: [None; 2],
            score: Score::default(),
            deadline: None,
            ending: None,
        }
    }

    /// What the match was created with.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// The number of the round being played, counted from 1.
    pub fn open_round(&self) -> u32 {
        self.history.len() as u32 + 1
    }

    /// The round that `seat`'s next throw is for: the open round, or the one after it if the seat
    /// has already thrown.
    pub fn next_round(&self, seat: Seat) -> u32 {
        if self.hidden[seat.index()].is_some() {
            self.open_round() + 1
        } else {
            self.open_round()
        }
    }

    /// The throws of the finished rounds, seat one's first.
    pub fn history(&self) -> &[[Throw; 2]] {
        &self.history
    }

    /// When the open round's time runs out.
    pub fn deadline(&self) -> Option<Timestamp> {
        self.deadline
    }

    /// Whether the match has ended.
    pub fn is_over(&self) -> bool {
        self.ending.is_some()
    }

    /// Applies the rules to `command`, and returns the events that it causes. The caller gives them
    /// to [`Match::apply`] in order. An empty list means that the command was harmless and changed
    /// nothing, as with a retry.
    pub fn decide(&self, command: Command, now: Timestamp) -> Result<Vec<Event>, Rejection> {
        let event = match command {
            Command::Play(play) => return self.decide_play(play, now),
            _ if self.is_over() => return Ok(Vec::new()),
            Command::StartClock => self.new_deadline(now),
            Command::CheckClock if self.is_past_deadline(now) => Event::Finished(self.timeout()),
            Command::CheckClock => return Ok(Vec::new()),
            Command::EndByOperator => Event::Finished(Ending {
                by_operator: true,
                ..self.abandonment()
            }),
            Command::Abort(seat) if self.has_never_thrown(seat) => {
                Event::Finished(self.abandonment())
            }
            Command::Resign(seat) | Command::Abort(seat) => {
                Event::Finished(self.forfeit(seat, FinishReason::Resigned))
            }
        };
        Ok(vec![event])
    }

    /// Folds `event` into the state. This checks no rules, so that a stored match is rebuilt the
    /// same way even if a later version's rules differ.
    pub fn apply(&mut self, event: &Event) {
        match *event {
            Event::ClockSet(deadline) => self.deadline = Some(deadline),
            Event::Threw(thrown) => self.hidden[thrown.seat.index()] = Some(thrown),
            Event::RoundPlayed(round) => {
                self.history.push(round.throws);
                self.hidden = [None; 2];
                self.score = round.score;
            }
            Event::Finished(ending) => {
                self.ending = Some(ending);
                self.deadline = None;
            }
        }
    }

    /// Returns the events that a throw causes: the hidden throw and, if the opponent has thrown
    /// too, the round's result and what follows it. Round 0 means the seat's next round. Sending
    /// the same throw again causes no events, so a retry is safe.
    fn decide_play(&self, play: Play, now: Timestamp) -> Result<Vec<Event>, Rejection> {
        if !self.settings.variant.allows(play.throw) {
            return Err(Rejection::NotInVariant(play.throw, self.settings.variant));
        }
        let next_round = self.next_round(play.seat);
        let round = if play.round == 0 {
            next_round
        } else {
            play.round
        };

        // A retry is recognised before the end of the match is, so that a player who repeats the
        // match's last throw is not told that it failed.
        if let Some(earlier_throw) = self.throw_of(play.seat, round) {
            if earlier_throw != play.throw {
                return Err(Rejection::Changed(round));
            }
            return Ok(Vec::new());
        }
        if self.is_over() {
            return Err(Rejection::MatchOver);
        }
        if round > next_round {
            return Err(Rejection::Skipped(round, next_round));
        }
        if round > self.open_round() {
            return Err(Rejection::NotOpenYet(round));
        }

        let thrown = Thrown::new(play.seat, round, play.throw, play.salt);
        let Some(opponents) = self.hidden[play.seat.other().index()] else {
            return Ok(vec![Event::Threw(thrown)]);
        };
        let played = match play.seat {
            Seat::One => self.play_round(thrown, opponents),
            Seat::Two => self.play_round(opponents, thrown),
        };
        Ok(vec![
            Event::Threw(thrown),
            Event::RoundPlayed(played),
            self.event_after_round(played.score, now),
        ])
    }

    /// The result of the open round, given the throws of seat one and seat two.
    fn play_round(&self, one: Thrown, two: Thrown) -> Round {
        let outcome = one.throw.against(two.throw);
        Round {
            number: self.open_round(),
            throws: [one.throw, two.throw],
            salts: [one.salt, two.salt],
            outcome,
            score: self.score.after(outcome),
            forecast: two.forecast,
        }
    }

    /// What follows a round that left `score`: the end of the match, or the next round's deadline.
    fn event_after_round(&self, score: Score, now: Timestamp) -> Event {
        if self.settings.is_complete(score) {
            Event::Finished(Ending::new(score.outcome(), score, FinishReason::Completed))
        } else {
            self.new_deadline(now)
        }
    }

    /// What `seat` threw in `round`, if it has thrown in it. Rounds are counted from 1.
    fn throw_of(&self, seat: Seat, round: u32) -> Option<Throw> {
        if let Some(throws) = self.history.get(round as usize - 1) {
            return Some(throws[seat.index()]);
        }
        match self.hidden[seat.index()] {
            Some(thrown) if thrown.round == round => Some(thrown.throw),
            _ => None,
        }
    }

    fn has_never_thrown(&self, seat: Seat) -> bool {
        self.next_round(seat) == 1
    }

    fn new_deadline(&self, now: Timestamp) -> Event {
        Event::ClockSet(now + self.settings.turn_time)
    }

    fn is_past_deadline(&self, now: Timestamp) -> bool {
        self.deadline.is_some_and(|deadline| now >= deadline)
    }

    /// The ending when time runs out. A seat that has thrown wins; if neither has, nobody does.
    fn timeout(&self) -> Ending {
        match self.hidden {
            [Some(_), _] => self.forfeit(Seat::Two, FinishReason::TimedOut),
            [None, Some(_)] => self.forfeit(Seat::One, FinishReason::TimedOut),
            [None, None] => self.abandonment(),
        }
    }

    /// An ending with no winner, whatever the score.
    fn abandonment(&self) -> Ending {
        Ending::new(Outcome::Draw, self.score, FinishReason::Abandoned)
    }

    /// An ending in which `loser` loses, whatever the score.
    fn forfeit(&self, loser: Seat, reason: FinishReason) -> Ending {
        let outcome_for_seat_one = match loser {
            Seat::One => Outcome::Loss,
            Seat::Two => Outcome::Win,
        };
        Ending::new(outcome_for_seat_one, self.score, reason)
    }
}
