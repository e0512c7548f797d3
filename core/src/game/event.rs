//! The events of a match, and the view of each event that a seat may be shown.
//!
//! The server stores these types as the JSON that serde derives, so no field or variant may be
//! renamed, and a new field needs a default.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::Timestamp;
use crate::{Outcome, Salt, Throw};

/// One of the two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Seat {
    /// Whoever started the match.
    One,
    /// The opponent of seat one.
    Two,
}

impl Seat {
    /// The opposite seat.
    pub const fn other(self) -> Self {
        match self {
            Self::One => Self::Two,
            Self::Two => Self::One,
        }
    }

    /// The seat's index, 0 or 1, in an array that holds something for each seat.
    pub const fn index(self) -> usize {
        self as usize
    }
}

/// The rounds won, lost and drawn so far, seen from one side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    /// Rounds that this side won.
    pub wins: u32,
    /// Rounds that the other side won.
    pub losses: u32,
    /// Rounds that neither won.
    pub draws: u32,
}

impl Score {
    /// How many rounds have been played.
    pub const fn rounds(self) -> u32 {
        self.wins
            .saturating_add(self.losses)
            .saturating_add(self.draws)
    }

    /// The score after one more round.
    pub const fn after(mut self, outcome: Outcome) -> Self {
        match outcome {
            Outcome::Win => self.wins += 1,
            Outcome::Loss => self.losses += 1,
            Outcome::Draw => self.draws += 1,
        }
        self
    }

    /// The outcome of a match that is played to its end with this score.
    pub(crate) fn outcome(self) -> Outcome {
        match self.wins.cmp(&self.losses) {
            Ordering::Greater => Outcome::Win,
            Ordering::Less => Outcome::Loss,
            Ordering::Equal => Outcome::Draw,
        }
    }

    /// The same score, seen from the other side.
    const fn reversed(self) -> Self {
        Self {
            wins: self.losses,
            losses: self.wins,
            draws: self.draws,
        }
    }
}

/// A throw that is hidden until its round is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thrown {
    pub(super) seat: Seat,
    pub(super) round: u32,
    pub(super) throw: Throw,
    pub(super) salt: Salt,
    /// What a bot expected of its opponent. It gives the bot's throw away, so it is hidden too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) forecast: Option<Throw>,
}

impl Thrown {
    /// Makes `seat`'s hidden throw for `round`.
    pub fn new(seat: Seat, round: u32, throw: Throw, salt: Salt) -> Self {
        Self {
            seat,
            round,
            throw,
            salt,
            forecast: None,
        }
    }

    /// Adds what a bot in seat two expected, which seat one is told with the finished round.
    pub fn expecting(self, forecast: Option<Throw>) -> Self {
        Self { forecast, ..self }
    }

    /// The seat that threw.
    pub fn seat(self) -> Seat {
        self.seat
    }

    fn commitment(self) -> String {
        self.salt.commit(self.throw)
    }
}

/// A finished round, seen from one side: seat one's in an [`Event`], the viewer's in a [`View`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Round {
    /// The round's number, counted from 1.
    pub number: u32,
    /// This side's throw, then the other's.
    pub throws: [Throw; 2],
    /// The salts of the two throws' commitments, in the order of `throws`.
    pub salts: [Salt; 2],
    /// Who won the round.
    pub outcome: Outcome,
    /// The score with this round counted.
    pub score: Score,
    /// The throw that the other side expected of this one, if the other side is a bot that had a
    /// [forecast](crate::bots::Bot::forecast).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forecast: Option<Throw>,
}

impl Round {
    /// Makes a round from its fields, as when one is read back from storage.
    pub fn new(
        number: u32,
        throws: [Throw; 2],
        salts: [Salt; 2],
        outcome: Outcome,
        score: Score,
    ) -> Self {
        Self {
            number,
            throws,
            salts,
            outcome,
            score,
            forecast: None,
        }
    }

    /// The same round, seen from the other side. Seat one is never a bot, so it expected nothing.
    fn reversed(self) -> Self {
        Self {
            number: self.number,
            throws: [self.throws[1], self.throws[0]],
            salts: [self.salts[1], self.salts[0]],
            outcome: self.outcome.reversed(),
            score: self.score.reversed(),
            forecast: None,
        }
    }
}

/// Why a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FinishReason {
    /// The match was played to its agreed length.
    Completed,
    /// The loser gave up.
    Resigned,
    /// The loser let the clock run out.
    TimedOut,
    /// Nobody won: both seats let the clock run out, one left before its first throw, or the
    /// operator ended the match.
    Abandoned,
}

/// The result of a match, seen from one side like a [`Round`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ending {
    /// Who won the match.
    pub outcome: Outcome,
    /// The final score.
    pub score: Score,
    /// Why the match ended.
    pub reason: FinishReason,
    /// Whether the match was abandoned because the server's operator ended it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_operator: bool,
}

impl Ending {
    /// Makes the ending of a match that the server's operator did not end by hand.
    pub fn new(outcome: Outcome, score: Score, reason: FinishReason) -> Self {
        Self {
            outcome,
            score,
            reason,
            by_operator: false,
        }
    }

    /// The same ending, seen from the other side.
    pub fn reversed(self) -> Self {
        Self {
            outcome: self.outcome.reversed(),
            score: self.score.reversed(),
            ..self
        }
    }
}

/// Something that happened in a match. An event may hold a hidden throw, so players may be shown
/// only what [`Event::seen_by`] returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// Both seats must throw in the round being played by this time.
    ClockSet(Timestamp),
    /// A seat fixed its throw.
    Threw(Thrown),
    /// Both seats have thrown, and the round has this result.
    RoundPlayed(Round),
    /// The match ended.
    Finished(Ending),
}

/// An event as one seat may know it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// The viewer's throw for this round is fixed, with this commitment.
    Accepted(u32, String),
    /// The opponent's throw for this round is fixed, with this commitment.
    Locked(u32, String),
    /// A round was played.
    Round(Round),
    /// The match ended.
    Finished(Ending),
}

impl Event {
    /// Returns what `viewer` may know of this event, if anything.
    ///
    /// Everything that a player is told comes through here, so a hidden throw cannot leak. Even the
    /// seat that made a hidden throw sees only its commitment, which makes seat one's view safe to
    /// give to a watcher.
    pub fn seen_by(&self, viewer: Seat) -> Option<View> {
        let view = match *self {
            Self::ClockSet(_) => return None,
            Self::Threw(thrown) if thrown.seat == viewer => {
                View::Accepted(thrown.round, thrown.commitment())
            }
            Self::Threw(thrown) => View::Locked(thrown.round, thrown.commitment()),
            Self::RoundPlayed(round) => match viewer {
                Seat::One => View::Round(round),
                Seat::Two => View::Round(round.reversed()),
            },
            Self::Finished(ending) => match viewer {
                Seat::One => View::Finished(ending),
                Seat::Two => View::Finished(ending.reversed()),
            },
        };
        Some(view)
    }
}
