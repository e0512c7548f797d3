//! A `PlayMatch` stream that holds a seat.

use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, stream};
use rps_core::game::{Command, Rejection, Seat, Timestamp};
use rps_proto::v1::{self, play_match_response::Event};
use tokio::{runtime::Handle, time::sleep};
use tonic::Status;
use tracing::Instrument;

use super::{
    admission::{self, Admitted},
    follower::Follower,
    hub::{Entry, Hub, Setback},
    room::{Closing, Fact, Line, Phase, Presence, Room},
    viewpoint::Viewpoint,
};
use crate::{
    errors,
    gate::Caller,
    handlers::Responses,
    play::{
        inbox::{Inbox, Order},
        replies,
    },
    token::Token,
};

/// Seconds for which to go on trying to record that a player has gone.
const DISCONNECT_ATTEMPTS: usize = 60;

pub(crate) async fn play(
    hub: Arc<Hub>,
    start: v1::Start,
    inbox: Inbox,
    caller: Caller,
    player_token: Option<Token>,
) -> Result<Responses<v1::PlayMatchResponse>, Status> {
    // On a task of its own, so that a caller who goes midway still leaves a seat that is then
    // dropped, rather than one that looks connected for ever.
    let seating = tokio::spawn(
        async move {
            let Admitted { followed, seat, token, line, after_round } =
                admission::admit(&hub, &start, caller, player_token).await?;
            let viewpoint = Viewpoint { id: followed.id, seat, token: Some(token) };
            let follower = Follower::new(hub, followed, viewpoint, after_round);
            Ok::<_, Status>(Box::new(SeatStream { follower, seat, line, inbox, held: None, side_closed: false }))
        }
        .in_current_span(),
    );
    let seated = seating.await.map_err(|_| errors::shutting_down())??;
    Ok(stream::try_unfold(seated, |mut seated| async { Ok(seated.next().await?.map(|response| (response, seated))) })
        .boxed())
}

/// Why an order was not carried out.
pub(super) enum Unplayed {
    /// It may be once the opponent has come, or has thrown.
    TooEarly(v1::Rejected),
    Rejected(v1::Rejected),
}

/// What an order causes, whether it came on a stream or not.
pub(super) fn decide(room: &Room, seat: Seat, order: Order, now: Timestamp) -> Result<Option<Entry>, Unplayed> {
    let command = replies::command(order, seat, room.game.settings().variant).map_err(Unplayed::Rejected)?;
    let decided = match (room.lobby.phase, command) {
        (Phase::Waiting, Command::Resign(_) | Command::Abort(_)) => {
            return Ok(Entry::of(vec![Fact::Closed(Closing::Left)]));
        }
        (Phase::Waiting, _) => {
            return Err(Unplayed::TooEarly(replies::rejected("ROUND_NOT_OPEN", "the match has not begun".into())));
        }
        (Phase::Closed(_), Command::Resign(_) | Command::Abort(_)) => return Ok(None),
        (Phase::Closed(_), _) => Err(Rejection::MatchOver),
        (Phase::Playing | Phase::Finished, _) => room.game.decide(command, now),
    };
    match decided {
        Ok(events) => {
            let is_aborted = command == Command::Abort(seat) && room.game.next_round(seat) == 1;
            Ok(Entry::of(events.into_iter().map(Fact::Game).collect()).map(|entry| Entry { is_aborted, ..entry }))
        }
        Err(rejection @ Rejection::NotOpenYet(_)) => Err(Unplayed::TooEarly(rejection.into())),
        Err(rejection) => Err(Unplayed::Rejected(rejection.into())),
    }
}

struct SeatStream {
    follower: Follower,
    seat: Seat,
    line: Line,
    inbox: Inbox,
    /// The oldest order, which may have to wait for its round.
    held: Option<Order>,
    side_closed: bool,
}

impl SeatStream {
    async fn next(&mut self) -> Result<Option<v1::PlayMatchResponse>, Status> {
        while !self.follower.has_ended() {
            // Read before the news, so that the round it was in has been told by the time it counts.
            let throw_pending = self.has_throw_pending()?;
            if let Some(response) = self.follower.news()? {
                return Ok(Some(response));
            }
            if let Some(order) = self.held.take() {
                match self.carry_out(order).await? {
                    Ok(()) => continue,
                    Err(Unplayed::Rejected(rejected)) => return Ok(Some(Event::Rejected(rejected).into())),
                    Err(Unplayed::TooEarly(_)) => self.held = Some(order),
                }
            } else if self.side_closed && !throw_pending {
                return Err(errors::side_closed());
            }
            tokio::select! {
                changed = self.follower.changed() => changed?,
                order = self.inbox.next(), if self.held.is_none() && !self.side_closed => {
                    self.held = order?;
                    self.side_closed = self.held.is_none();
                }
            }
        }
        Ok(None)
    }

    /// Whether this seat's throw awaits the opponent's. An error if the seat is no longer this stream's.
    fn has_throw_pending(&self) -> Result<bool, Status> {
        let room = self.follower.followed.room.borrow();
        match room.lobby.presence[self.seat.index()] {
            _ if room.lobby.is_over() => Ok(false),
            Presence::On(line) if line == self.line => Ok(room.game.next_round(self.seat) > room.game.open_round()),
            Presence::On(_) => Err(errors::seat_taken_over()),
            _ => Err(errors::seat_dropped()),
        }
    }

    async fn carry_out(&self, order: Order) -> Result<Result<(), Unplayed>, Status> {
        let play = |room: &Room, now| {
            if holds(room, self.seat, self.line) { decide(room, self.seat, order, now) } else { Ok(None) }
        };
        self.follower.hub.change(&self.follower.followed, play).await.map_err(Setback::into_status)
    }
}

fn holds(room: &Room, seat: Seat, line: Line) -> bool {
    !room.lobby.is_over() && room.lobby.presence[seat.index()] == Presence::On(line)
}

impl Drop for SeatStream {
    fn drop(&mut self) {
        let (hub, followed, seat, line) =
            (self.follower.hub.clone(), self.follower.followed.clone(), self.seat, self.line);
        let Ok(runtime) = Handle::try_current() else { return };
        runtime.spawn(async move {
            let leave = |room: &Room, _| {
                Entry::of(Vec::from_iter(holds(room, seat, line).then_some(Fact::Disconnected { seat })))
            };
            for _ in 0..DISCONNECT_ATTEMPTS {
                if hub.closed.is_cancelled() || hub.record(&followed, leave).await.is_ok() {
                    return;
                }
                sleep(Duration::from_secs(1)).await;
            }
        });
    }
}
