//! The matches that a tournament opens for its pairings, as the tournament sees them.

use rps_core::game::{Ending, Score, Seat, Timestamp};

use super::{
    registry::{MatchRegistry, NewMatch},
    room::{Room, SEATS, seated},
    rules,
};
use crate::{
    accounts::Identity,
    admission::{Caller, TokenHash},
    errors::ServiceError,
    event_log::{AppendError, Entry, Watch, retrying},
    store::{
        LogId, Role,
        format::{JoinPolicy, TournamentTerms},
    },
};

/// One of the two players for whom a match is opened.
#[derive(Clone)]
pub(crate) struct PairedPlayer {
    pub(crate) identity: Identity,
    pub(crate) seat_token: TokenHash,
}

/// How a match stands, from seat one's side.
pub(crate) struct Report {
    pub(crate) watch_code: String,
    pub(crate) score: Score,
    pub(crate) ending: Option<Ending>,
}

/// A tournament's match. While this is held, this server follows the match's event log, whichever
/// server its players are on.
pub(crate) struct PairedMatch(Watch<Room>);

impl PairedMatch {
    /// The match with this id, or None if it has not been opened.
    pub(crate) async fn find(
        registry: &MatchRegistry,
        id: LogId,
    ) -> Result<Option<Self>, ServiceError> {
        let live = registry.logs.read(id).await?;
        Ok(live.map(|live| Self(registry.logs.watch(live))))
    }

    /// Opens the match, unless it has been opened already. Any number of servers may do this at
    /// once.
    pub(crate) async fn open(
        registry: &MatchRegistry,
        id: LogId,
        tournament: LogId,
        terms: &TournamentTerms,
        players: [PairedPlayer; 2],
    ) -> Result<Self, ServiceError> {
        let find_or_open = || async {
            if let Some(existing) = Self::find(registry, id).await? {
                return Ok(existing);
            }
            let mut seating = Entry::empty();
            for (seat, player) in SEATS.into_iter().zip(players.clone()) {
                seating.events.push(seated(seat, player.identity));
                seating.tokens.push((Role::Player(seat), player.seat_token));
            }
            let new = NewMatch {
                id,
                tournament: Some(tournament),
                unrated: terms.unrated,
                ..NewMatch::new(terms.settings, JoinPolicy::None)
            };
            let live = registry.open(new, seating, Caller::Exempt).await?;
            Ok::<_, AppendError>(Self(registry.logs.watch(live)))
        };
        Ok(retrying(find_or_open).await?)
    }

    pub(crate) fn report(&mut self) -> Report {
        let room = self.0.latest();
        Report {
            watch_code: room.lobby.opening.watch_code.clone(),
            score: room.score(),
            ending: room.ending(),
        }
    }

    /// Waits until the match has changed since the last report.
    pub(crate) async fn changed(&mut self) -> Result<(), ServiceError> {
        self.0.changed().await
    }

    /// Ends the match as a loss for the player in `seat`, who has chosen to leave the tournament.
    pub(crate) async fn end_by_leaving(
        &self,
        registry: &MatchRegistry,
        seat: Seat,
    ) -> Result<(), ServiceError> {
        self.end(registry, seat, rules::departure).await
    }

    /// Ends the match unrated, because the player in `seat` has been taken out of the tournament.
    pub(crate) async fn end_by_removal(
        &self,
        registry: &MatchRegistry,
        seat: Seat,
    ) -> Result<(), ServiceError> {
        self.end(registry, seat, rules::removal).await
    }

    /// Ends the match with the log entry that `ending` makes for the player in `seat`. It does
    /// nothing if the match is already over.
    async fn end(
        &self,
        registry: &MatchRegistry,
        seat: Seat,
        ending: fn(&Room, Seat, Timestamp) -> Entry<Room>,
    ) -> Result<(), ServiceError> {
        let decide = move |room: &Room, now| ending(room, seat, now).unless_empty();
        registry.logs.append(&self.0.log, decide).await
    }
}
