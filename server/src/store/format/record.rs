//! The record of a finished match, which stays after the match's log has been deleted.

use rps_core::{
    Throw,
    game::{Ending, Seat, Settings},
};
use serde::{Deserialize, Serialize};

use crate::store::{LogId, PlayerId};

/// All that is needed to list and replay a finished match.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub(crate) id: LogId,
    pub(crate) summary: Summary,
    /// For each played round, seat one's throw and then seat two's.
    pub(crate) throws: Vec<[Throw; 2]>,
}

/// Who played a match, on what terms, and how it ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// Who sat in seat one, and who in seat two.
    pub(crate) sides: [Side; 2],
    pub(crate) settings: Settings,
    /// The ending as seat one saw it.
    pub(crate) ending: Ending,
    /// Whether the match was agreed to leave ratings as they are.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unrated: bool,
}

/// Who sat in one seat of a match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Side {
    /// An account is stored by its id and not by its name, so that a rename or a deletion shows in
    /// every match's record without rewriting any.
    Account(PlayerId),
    Guest(String),
    Bot(String),
}

impl Summary {
    /// The account that sat in `seat`, or `None` for a guest or a bot.
    pub(crate) fn player(&self, seat: Seat) -> Option<PlayerId> {
        match self.sides[seat.index()] {
            Side::Account(id) => Some(id),
            Side::Guest(_) | Side::Bot(_) => None,
        }
    }

    /// Whether the match belongs in an account's history. It does not if no account played in it,
    /// or if one account sat in both seats.
    pub(crate) fn is_worth_keeping(&self) -> bool {
        self.player(Seat::One) != self.player(Seat::Two)
    }

    /// The ending as `seat` saw it.
    pub(crate) fn ending_for(&self, seat: Seat) -> Ending {
        match seat {
            Seat::One => self.ending,
            Seat::Two => self.ending.reversed(),
        }
    }
}

impl Record {
    /// For each played round, the throw of `seat` and then its opponent's.
    pub(crate) fn throws_for(&self, seat: Seat) -> impl Iterator<Item = [Throw; 2]> {
        self.throws
            .iter()
            .map(move |throws| [throws[seat.index()], throws[seat.other().index()]])
    }
}
