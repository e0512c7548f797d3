//! The streams of a stored match: a player's, which holds a seat, and a watcher's.

use std::{future::pending, sync::Arc};

use futures_util::{StreamExt, stream};
use rps_core::game::Seat;
use rps_proto::v1;
use tokio::runtime::Handle;
use tracing::Instrument;

use super::{
    inbox::Inbox,
    messages::{self, Responses},
    start::read_seat_request,
    view::{Cursor, Viewpoint},
};
use crate::{
    admission::{Caller, Meter, Token},
    errors::{self, ServiceError},
    event_log::Watch,
    matches::{
        action::Action,
        stored::{
            ActionError, Actor, MatchRegistry, record_match_id,
            room::{LiveMatch, Presence, Room},
            seating::{self, Seated},
        },
    },
    store::format::StreamId,
};

/// Answers `WatchMatch`.
pub(in crate::rpc) async fn watch(
    registry: &Arc<MatchRegistry>,
    request: v1::WatchMatchRequest,
    caller: Caller,
) -> Result<Responses, ServiceError> {
    let live = registry
        .find_watched("watch_code", &request.watch_code, caller)
        .await?;
    let cursor = Cursor::new(Viewpoint::of_watcher(live.id), Some(request.after_round));
    let follower = Follower::new(registry.clone(), live, cursor);
    let responses = stream::try_unfold(follower, move |mut follower| async move {
        while !follower.cursor.has_ended() {
            match follower.next_response()? {
                Some(response) => return Ok(Some((response, follower))),
                None => follower.watch.changed().await?,
            }
            let id = follower.watch.log.id;
            follower.registry.logs.audience_turn(id, caller).await;
        }
        Ok(None)
    });
    Ok(responses.boxed())
}

/// Seats the caller in a stored match, and returns the match's events. For `PlayMatch`, the
/// player's throws come from `inbox`. `TakeSeat` has no inbox, and its player throws with
/// `SubmitThrow`.
pub(in crate::rpc) async fn take_seat(
    registry: &Arc<MatchRegistry>,
    start: &v1::Start,
    inbox: Option<Inbox>,
    caller: Caller,
    player_token: Option<Token>,
) -> Result<Responses, ServiceError> {
    let request = read_seat_request(start, caller, player_token, &registry.config)?;
    // The seat is taken on a task of its own. If the caller goes away midway, that task still makes
    // a `SeatStream` and drops it, so the seat does not look connected for ever.
    let registry = registry.clone();
    let seating = async move {
        let seated = seating::seat(&registry, request).await?;
        Ok::<_, ServiceError>(Box::new(SeatStream::new(registry, seated, inbox, caller)))
    };
    let seating = Meter::current().run(seating).in_current_span();
    let Ok(seat_stream) = tokio::spawn(seating).await else {
        return Err(errors::shutting_down());
    };
    let responses = stream::try_unfold(seat_stream?, |mut seat_stream| async {
        let response = seat_stream.next().await?;
        Ok(response.map(|response| (response, seat_stream)))
    });
    Ok(responses.boxed())
}

/// The sending half of a stream: a match that is being watched, and how much of it has been sent.
struct Follower {
    registry: Arc<MatchRegistry>,
    watch: Watch<Room>,
    cursor: Cursor,
}

impl Follower {
    fn new(registry: Arc<MatchRegistry>, live: LiveMatch, cursor: Cursor) -> Self {
        record_match_id(&live);
        Self {
            watch: registry.logs.watch(live),
            registry,
            cursor,
        }
    }

    /// The next message to send, or None if there is none until the match changes.
    fn next_response(&mut self) -> Result<Option<v1::PlayMatchResponse>, ServiceError> {
        let room = self.watch.latest();
        self.cursor.next_response(&room, &self.registry)
    }
}

/// A stream that holds a seat. Dropping it tells the opponent that the player is away.
struct SeatStream {
    follower: Follower,
    seat: Seat,
    stream: StreamId,
    caller: Caller,
    inbox: Option<Inbox>,
    /// The oldest action that has not been carried out. It may have to wait for its round to open.
    next_action: Option<Action>,
    /// Whether the caller has closed its request stream, and every action has been taken from the
    /// inbox.
    is_side_closed: bool,
}

impl SeatStream {
    fn new(
        registry: Arc<MatchRegistry>,
        seated: Seated,
        inbox: Option<Inbox>,
        caller: Caller,
    ) -> Self {
        let viewpoint = Viewpoint::of_player(seated.live.id, seated.seat, seated.token);
        let cursor = Cursor::new(viewpoint, seated.after_round);
        Self {
            follower: Follower::new(registry, seated.live, cursor),
            seat: seated.seat,
            stream: seated.stream,
            caller,
            inbox,
            next_action: None,
            is_side_closed: false,
        }
    }

    /// Carries out the player's actions until there is a message to send. Returns None after the
    /// last.
    async fn next(&mut self) -> Result<Option<v1::PlayMatchResponse>, ServiceError> {
        while !self.follower.cursor.has_ended() {
            // If the caller has closed its request stream, the call ends once no throw of theirs
            // awaits the opponent's. That is checked before looking for a message to send, so a
            // round that finishes in between is still sent before the call ends.
            let awaits_opponent = self.awaits_opponent();
            if let Some(response) = self.next_response()? {
                return Ok(Some(response));
            }
            if let Some(action) = self.next_action.take() {
                match self.act(action).await {
                    Ok(()) => continue,
                    Err(ActionError::TooEarly(_)) => self.next_action = Some(action),
                    Err(ActionError::Rejected(refusal)) => {
                        return Ok(Some(messages::rejected(refusal).into()));
                    }
                    Err(ActionError::Storage(error)) => return Err(error.into()),
                }
            } else if self.is_side_closed && !awaits_opponent {
                return Err(errors::side_closed());
            }
            self.wait_for_change_or_action().await?;
        }
        Ok(None)
    }

    /// Whether this seat has thrown in the open round, and the opponent has not.
    fn awaits_opponent(&self) -> bool {
        let room = self.follower.watch.log.state();
        room.game.next_round(self.seat) > room.game.open_round()
    }

    /// The next message to send, or None if there is none until the match changes. It fails if
    /// another stream has taken the seat over, or the seat has been marked as disconnected.
    fn next_response(&mut self) -> Result<Option<v1::PlayMatchResponse>, ServiceError> {
        let follower = &mut self.follower;
        let room = follower.watch.latest();
        if !room.lobby.is_over() && !room.lobby.is_held_by(self.seat, self.stream) {
            return Err(match room.lobby.presence[self.seat.index()] {
                Presence::On(_) => errors::seat_taken_over(),
                Presence::Away | Presence::NeverStreamed => errors::seat_dropped(),
            });
        }
        follower.cursor.next_response(&room, &follower.registry)
    }

    async fn act(&self, action: Action) -> Result<(), ActionError> {
        let actor = Actor {
            seat: self.seat,
            stream: Some(self.stream),
        };
        let registry = &self.follower.registry;
        let live = &self.follower.watch.log;
        registry.act(live, actor, action, self.caller).await
    }

    /// Waits until the match changes, or the player sends an action or closes the request stream.
    async fn wait_for_change_or_action(&mut self) -> Result<(), ServiceError> {
        let from_inbox = async {
            match &mut self.inbox {
                // While one action waits for its round, the later ones stay in the inbox.
                Some(inbox) if self.next_action.is_some() => Err(inbox.failure().await),
                Some(inbox) if !self.is_side_closed => inbox.next().await,
                _ => pending().await,
            }
        };
        tokio::select! {
            changed = self.follower.watch.changed() => changed?,
            action = from_inbox => match action? {
                Some(action) => self.next_action = Some(action),
                None => self.is_side_closed = true,
            },
        }
        Ok(())
    }
}

impl Drop for SeatStream {
    fn drop(&mut self) {
        if let Ok(runtime) = Handle::try_current() {
            let logs = self.follower.registry.logs.clone();
            let live = self.follower.watch.log.clone();
            runtime.spawn(seating::disconnect(logs, live, self.seat, self.stream));
        }
    }
}
