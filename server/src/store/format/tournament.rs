//! The events in a tournament's log. Format 1 has no tournaments.
//!
//! Entrants are numbered from 0 in the order in which they joined. Pairings have the numbers that
//! [`Bracket`](rps_core::tournament::Bracket) gives them.

use std::time::Duration;

use rps_core::{
    Throw,
    free_for_all::{MAX_PLAYERS, Rules},
    game::{Score, Seat, Settings, Timestamp},
    tournament::{Decision, MAX_ENTRANTS},
};
use serde::{Deserialize, Serialize};

use crate::store::PlayerId;

/// Something that happened in a tournament. It has no `Debug`, because it can hold a hidden throw.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TournamentEvent {
    /// The lobby was opened. This is the first event of every tournament's log.
    Opened(TournamentTerms),
    /// An entrant joined. One who left and comes back with the same token gets their old number.
    Joined {
        /// Who the entrant said they are. It is an empty guest's name if they gave none.
        name: EntrantName,
        /// The hash of the entrant's token, in hex.
        token_hash: String,
        /// For each stage of the bracket, the hash in hex of the seat token with which this entrant
        /// plays their match of that stage.
        seat_hashes: Vec<String>,
        /// The made-up name that is shown in place of `name`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        made_up: Option<String>,
        /// A hash of the caller's address, too short to tell the address. Format 2 has none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        caller: Option<u16>,
    },
    /// The entrant with this number chose to leave.
    Left(usize),
    /// The host removed the entrant with this number.
    Removed(usize),
    /// The entrant with this number is out because their account is gone. In format 2, this also
    /// stands for leaving and for being removed.
    Withdrew(usize),
    /// An entrant's account was renamed or, in format 2, deleted.
    Renamed { entrant: usize, name: EntrantName },
    /// An entrant's account was deleted, and the entrant is now a guest with this name.
    Anonymized { entrant: usize, name: String },
    /// The host had one entrant's name replaced with this made-up one.
    NameMadeUp { entrant: usize, name: String },
    /// The host had every entrant's name replaced with a made-up one. These are the new names, in
    /// the order of the entrants.
    NamesMadeUp(Vec<String>),
    /// The tournament started with these entrants. Their order is random, and is a knock-out's draw.
    Drawn { order: Vec<usize>, at: Timestamp },
    /// A pairing's match was created.
    MatchBegan { pairing: usize, watch_code: String },
    /// The score of a pairing's match changed. It is seen from seat one.
    Scored { pairing: usize, score: Score },
    /// A pairing got its winner.
    Decided {
        pairing: usize,
        winner: Seat,
        decision: Decision,
        at: Timestamp,
    },
    /// A free-for-all's next round opened.
    RoundOpened { at: Timestamp },
    /// An entrant threw in the open round.
    Threw { entrant: usize, throw: Throw },
    /// The open round closed. Any tie that it settled by lot was ordered by the random `lot`.
    RoundClosed { at: Timestamp, lot: u64 },
    /// A free-for-all was played to its end.
    Finished,
    /// The host paused the tournament.
    Paused { at: Timestamp },
    /// The host let the tournament go on.
    Resumed { at: Timestamp },
    /// A server that had not heard from these entrants lately asked whether another had.
    RollCall { entrants: Vec<usize>, at: Timestamp },
    /// These entrants were heard from.
    Heard(Vec<usize>),
    /// No server answered the roll call for these entrants.
    WentAway(Vec<usize>),
    /// The tournament ended with no winner.
    Ended,
    /// The host opened another tournament after this one, with this code.
    Followed(String),
}

/// Who an entrant plays as.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum EntrantName {
    Guest(String),
    Account {
        player: PlayerId,
        /// The account's name is not stored. It is looked up when the entry is read, so that a
        /// rename or a deletion reaches every log.
        #[serde(skip)]
        name: String,
    },
}

/// What is fixed when a tournament is created.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TournamentTerms {
    /// The code with which anyone can join or watch.
    pub(crate) code: String,
    pub(crate) title: String,
    /// The settings of each of a knock-out's matches. A free-for-all takes its variant and its turn
    /// time from them.
    pub(crate) settings: Settings,
    /// How long a match waits to begin once both of its players are known, or a round to open.
    pub(crate) pause: Duration,
    /// The tournament starts when this many entrants have joined. With 0, it waits for the host to
    /// start it.
    pub(crate) players: u32,
    /// Whether every entrant gets a made-up name from the beginning.
    pub(crate) made_up_names: bool,
    /// When the tournament ends if it has not started.
    pub(crate) expires: Timestamp,
    /// The rules of a free-for-all, or None for a knock-out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) free_for_all: Option<Rules>,
    /// Whether the tournament leaves ratings as they are.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unrated: bool,
}

impl TournamentTerms {
    /// The most entrants that the tournament's format can have.
    pub(crate) fn capacity(&self) -> usize {
        match self.free_for_all {
            Some(_) => MAX_PLAYERS,
            None => MAX_ENTRANTS,
        }
    }
}
