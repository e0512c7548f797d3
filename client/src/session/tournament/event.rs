//! What a [`Tournament`](super::Tournament) tells its caller.

use rps_core::Throw;
use rps_proto::v1::{self, TournamentState};
use serde::Serialize;

use crate::session::Session;

/// Something that has happened in a tournament.
#[derive(Debug)]
#[non_exhaustive]
pub enum TournamentEvent {
    /// The tournament has changed, so [`entrants`](crate::Tournament::entrants) may have too. Any
    /// events that the change brings come next.
    Changed,
    /// It is time to [throw](crate::Tournament::throw) in a free-for-all.
    #[non_exhaustive]
    YourTurn {
        /// The number of the round to throw in, counted from 1.
        round: u32,
    },
    /// A round of a free-for-all has closed. If rounds close faster than the server sends its news,
    /// one in which you did not throw may go untold.
    Round(TournamentRound),
    /// It is time to play this match of a knock-out.
    YourMatch(Box<Session>),
    /// A throw did not count, as when it came too late. That costs only its round.
    #[non_exhaustive]
    Rejected {
        /// The round that the throw was for.
        round: u32,
        /// A stable name, such as `ROUND_NOT_OPEN`. It is empty if the server was not reached.
        reason: String,
        /// The cause, for a person to read.
        message: String,
    },
    /// The connection is being tried again. There is nothing to do but wait.
    Reconnecting,
    /// The connection is back.
    Reconnected,
    /// The tournament is over. This is the last event.
    #[non_exhaustive]
    Finished {
        /// Who has the first place, unless that is shared or the host ended it early.
        winner: Option<String>,
        /// The same for the last place of a free-for-all.
        loser: Option<String>,
    },
}

/// What was thrown in one round of a free-for-all.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TournamentRound {
    /// The round's number, counted from 1. Play-offs are numbered on from the regular rounds.
    pub number: u32,
    /// An entry for each throw of the variant.
    pub hands: Vec<HandCount>,
    /// How many of the round's players did not throw.
    pub no_hand_count: u32,
}

/// How one throw fared in a round of a free-for-all.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HandCount {
    /// The throw.
    pub throw: Throw,
    /// How many players made it.
    pub count: u32,
    /// The points that it gained each of them. It is `None` in a play-off.
    pub gain: Option<u32>,
}

impl TournamentRound {
    /// The last round that has closed in `state`, if any has.
    pub(crate) fn last_of(state: &TournamentState) -> Option<Self> {
        let round = state.last_round.as_ref()?;
        let variant = v1::Variant::read(state.variant).ok()?;
        let mut hands = Vec::new();
        for (index, (&throw, &count)) in variant.throws().iter().zip(&round.counts).enumerate() {
            let gain = round.gains.get(index).copied();
            hands.push(HandCount { throw, count, gain });
        }
        Some(Self {
            number: round.number,
            hands,
            no_hand_count: round.no_hand_count,
        })
    }
}

/// A player in a tournament.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entrant {
    /// The entrant's name, which no other has.
    pub name: String,
    /// In a knock-out, the final place, once the entrant is out or has won. In a free-for-all that
    /// has started, the rank so far. Ties share a place, as in 1, 2, 2, 4.
    pub place: Option<u32>,
    /// The points from a free-for-all's regular rounds.
    pub points: u32,
    /// What the entrant threw in a free-for-all's last round, if anything.
    pub last_throw: Option<Throw>,
    /// How many players the entrant beat in that round. It is `None` if they did not play in it.
    pub last_gain: Option<u32>,
    /// Whether the entrant has left or was removed.
    pub withdrawn: bool,
    /// Whether the server has not heard from the entrant lately.
    pub away: bool,
}

impl Entrant {
    pub(super) fn read(entrant: &v1::Entrant) -> Self {
        Self {
            name: entrant.name.clone(),
            place: (entrant.place > 0).then_some(entrant.place),
            points: entrant.points,
            last_throw: v1::Throw::read(entrant.last_throw).ok(),
            last_gain: entrant.last_gain,
            withdrawn: entrant.withdrawn,
            away: entrant.away,
        }
    }
}
