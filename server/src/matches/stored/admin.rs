//! What is done to stored matches from outside them: by an operator, or because an account changes.

use std::{sync::Arc, time::Duration};

use futures_util::{Stream, TryStreamExt, future::ready};
use rps_core::game::{Seat, Timestamp};
use serde::Serialize;

use super::{
    registry::MatchRegistry,
    room::{Lobby, Phase, Room, SEATS, seated},
    rules,
};
use crate::{
    accounts::Identity,
    errors::ServiceError,
    event_log::{Entry, Fold, Registry, Replica},
    matches::brain::BOT_SEAT,
    store::{LogId, PlayerId},
};

/// One match in the output of the operator's command `matches list`.
#[derive(Serialize)]
pub(crate) struct Listing {
    pub(crate) match_id: String,
    pub(crate) phase: &'static str,
    pub(crate) rounds_played: u32,
    pub(crate) watch_code: String,
    pub(crate) players: Vec<Participant>,
}

#[derive(Serialize)]
pub(crate) struct Participant {
    pub(crate) name: String,
    pub(crate) kind: &'static str,
}

/// All stored matches, for an operator's command or within a server.
pub(crate) struct Matches(Arc<Registry<Room>>);

impl Matches {
    /// The matches as an operator's command sees them through a [detached](Replica::detached)
    /// replica.
    pub(crate) fn new(replica: &Arc<Replica>) -> Self {
        Self(Registry::start(replica.clone(), Duration::MAX))
    }

    pub(crate) fn of_server(registry: &MatchRegistry) -> Self {
        Self(registry.logs.clone())
    }

    pub(crate) fn unfinished(&self) -> impl Stream<Item = Result<Listing, ServiceError>> {
        let logs = self.0.unfinished();
        logs.try_filter_map(|live| ready(Ok(listing(live.id, &live.state()))))
    }

    /// Ends a match with no winner. Returns whether it was unfinished, or None if there is no such
    /// match.
    pub(crate) async fn end(&self, id: LogId) -> Result<Option<bool>, ServiceError> {
        let Some(live) = self.0.read(id).await? else {
            return Ok(None);
        };
        let was_unfinished = !live.state().is_over();
        let end = |room: &Room, now| rules::ending_by_operator(room, now).unless_empty();
        self.0.append(&live, end).await?;
        Ok(Some(was_unfinished))
    }

    /// The ids of the unfinished matches in which an account has a seat.
    pub(crate) async fn of_account(&self, account: PlayerId) -> Result<Vec<LogId>, ServiceError> {
        self.0.ids_of_account(account, Duration::ZERO).await
    }

    /// Ends each of these matches with no winner.
    pub(crate) async fn end_each(&self, ids: &[LogId]) -> Result<(), ServiceError> {
        self.append_to_each(ids, rules::ending_by_operator).await
    }

    /// Makes an account leave each of these matches. That counts as its loss in those where it has
    /// already thrown.
    pub(crate) async fn leave_each(
        &self,
        ids: &[LogId],
        account: PlayerId,
    ) -> Result<(), ServiceError> {
        let leave = move |room: &Room, now| match room.lobby.seats_of(account).first() {
            Some(&seat) => rules::departure(room, seat, now),
            None => Entry::empty(),
        };
        self.append_to_each(ids, leave).await
    }

    /// Makes every server show a renamed account's new name in each of these matches. A server
    /// looks the name up when it reads the event that seats the account, so this appends that event
    /// again.
    pub(crate) async fn refresh_name(
        &self,
        ids: &[LogId],
        account: PlayerId,
    ) -> Result<(), ServiceError> {
        let identity = Identity {
            name: Identity::name_of(&*self.0.replica.store, account).await?,
            player: Some(account),
        };
        let seat_again = move |room: &Room, _| {
            let seats = room.lobby.seats_of(account).into_iter();
            Entry::new(seats.map(|seat| seated(seat, identity.clone())).collect())
        };
        self.append_to_each(ids, seat_again).await
    }

    /// Appends to each match's log the entry that `decide` makes for it, unless that entry is
    /// empty. Matches that are damaged or have been deleted are skipped.
    async fn append_to_each(
        &self,
        ids: &[LogId],
        decide: impl Fn(&Room, Timestamp) -> Entry<Room> + Clone + Send + 'static,
    ) -> Result<(), ServiceError> {
        for &id in ids {
            if let Some(live) = self.0.read_if_sound(id).await? {
                let decide = decide.clone();
                let unless_empty = move |room: &Room, now| decide(room, now).unless_empty();
                self.0.append(&live, unless_empty).await?;
            }
        }
        Ok(())
    }
}

/// The listing of a room, or None if it has ended since it was listed as unfinished.
fn listing(id: LogId, room: &Room) -> Option<Listing> {
    let lobby = &room.lobby;
    let (phase, taken_seats) = match lobby.phase {
        Phase::Waiting => ("waiting", &SEATS[..1]),
        Phase::Playing => ("playing", &SEATS[..]),
        Phase::Finished | Phase::Closed(_) => return None,
    };
    let players = taken_seats.iter().map(|&seat| participant(lobby, seat));
    Some(Listing {
        match_id: id.to_string(),
        phase,
        rounds_played: room.game.open_round() - 1,
        watch_code: lobby.opening.watch_code.clone(),
        players: players.collect(),
    })
}

fn participant(lobby: &Lobby, seat: Seat) -> Participant {
    let identity = &lobby.players[seat.index()];
    let kind = match identity.player {
        Some(_) => "account",
        None if seat == BOT_SEAT && lobby.bot.is_some() => "bot",
        None => "guest",
    };
    Participant {
        name: identity.name.clone(),
        kind,
    }
}
