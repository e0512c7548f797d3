//! The same matches without a stream.

use std::sync::Arc;

use rps_core::game::{Command, Seat};
use rps_proto::{
    build,
    v1::{self, create_match_request::Length, get_match_request::Viewer, start},
};
use tonic::Status;

use super::{
    admission,
    hub::{Entry, Followed, Hub, Setback, retrying},
    room::{Door, Fact, Phase, Room},
    seat_stream::{self, Unplayed},
    secrets::{self, SHORTEST_TOKEN},
    viewpoint::Viewpoint,
};
use crate::{
    errors,
    gate::Caller,
    play::{inbox::Order, terms},
    records::{Identity, identify},
    token::Token,
};

const SEATS: [Seat; 2] = [Seat::One, Seat::Two];

pub(crate) async fn create_match(
    hub: &Hub,
    caller: Caller,
    request: v1::CreateMatchRequest,
) -> Result<v1::CreateMatchResponse, Status> {
    let terms = build(|terms: &mut v1::Start| {
        (terms.variant, terms.turn_time) = (request.variant, request.turn_time);
        terms.length = match request.length {
            Some(Length::Rounds(rounds)) => Some(start::Length::Rounds(rounds)),
            Some(Length::FirstTo(wins)) => Some(start::Length::FirstTo(wins)),
            _ => None,
        };
    });
    let settings = admission::settings(&terms, admission::TURN_TIME, &hub.config)?;
    let fields = ["player_one_name", "player_two_name"];
    let guests = [
        Identity::guest(terms::player_name(fields[0], &request.player_one_name, &hub.config)?),
        Identity::guest(terms::player_name(fields[1], &request.player_two_name, &hub.config)?),
    ];
    let secret = Token::chosen("request_id", &request.request_id, SHORTEST_TOKEN)?.unwrap_or_else(Token::random);
    let tokens = ["seat one", "seat two"].map(|seat| secret.derived(seat));
    let seat_both = |room: &Room| {
        let seated = SEATS.into_iter().zip(guests.clone()).map(|(seat, guest)| Fact::seating(seat, guest));
        let facts = seated.chain(room.facts_of(Command::StartClock, hub.now())).collect();
        Entry { facts, tokens: SEATS.into_iter().zip(tokens.clone()).collect(), is_aborted: false }
    };
    let followed = retrying(|| async {
        match hub.find_seat(&tokens[0]).await? {
            Some((followed, _)) => Ok(followed),
            None => {
                for (field, guest) in fields.iter().zip(&guests) {
                    identify(hub, None, field, &guest.name).await?;
                }
                hub.know_the_time().await?;
                hub.create(secrets::new_match_id(), admission::opening(hub, settings, Door::None), caller, seat_both)
                    .await
            }
        }
    })
    .await?;
    let lobby = &followed.room.borrow().lobby;
    let made = lobby.opening.settings;
    if lobby.players != guests
        || (made.variant, made.length, made.turn_time) != (settings.variant, settings.length, settings.turn_time)
    {
        return Err(errors::request_id_reused());
    }
    Ok(build(|response: &mut v1::CreateMatchResponse| {
        response.match_id = followed.id.to_string();
        [response.seat_one_token, response.seat_two_token] = tokens.each_ref().map(Token::reveal);
        response.watch_code = lobby.opening.watch_code.clone();
    }))
}

async fn seat_of(hub: &Hub, token: &str) -> Result<(Arc<Followed>, Viewpoint), Status> {
    let token = Token::presented(token);
    let (followed, seat) = hub.find_seat(&token).await?.ok_or_else(errors::unknown_token)?;
    let viewpoint = Viewpoint { id: followed.id, seat, token: Some(token) };
    Ok((followed, viewpoint))
}

/// Throws or resigns, and returns the state from the round of the throw on.
pub(crate) async fn act(hub: &Hub, token: &str, order: Order) -> Result<v1::MatchState, Status> {
    let (followed, viewpoint) = seat_of(hub, token).await?;
    let after_round = match order {
        Order::Play { round: 0, .. } => followed.room.borrow().game.next_round(viewpoint.seat) - 1,
        Order::Play { round, .. } => round - 1,
        _ => u32::MAX,
    };
    let acted = hub.change(&followed, |room, now| seat_stream::decide(room, viewpoint.seat, order, now)).await;
    acted
        .map_err(Setback::into_status)?
        .map_err(|(Unplayed::TooEarly(why) | Unplayed::Rejected(why))| errors::rejected(why))?;
    Ok(viewpoint.state(&followed.room.borrow(), after_round, hub))
}

pub(crate) async fn get_match(
    hub: &Hub,
    request: v1::GetMatchRequest,
    caller: Caller,
) -> Result<v1::MatchState, Status> {
    let (followed, viewpoint) = match &request.viewer {
        Some(Viewer::Token(token)) => seat_of(hub, token).await?,
        Some(Viewer::WatchCode(code)) => {
            let followed = hub.find_watched(code, caller).await?;
            let viewpoint = Viewpoint::of_watcher(followed.id);
            (followed, viewpoint)
        }
        _ => return Err(errors::invalid("viewer", "set `token` or `watch_code`")),
    };
    let mut state = viewpoint.state(&followed.room.borrow(), request.after_round, hub);
    let may_be_offered = viewpoint.token.is_some() && followed.room.borrow().lobby.phase == Phase::Finished;
    if may_be_offered && let Some(rematch) = hub.follow(secrets::rematch_id(followed.id)).await? {
        state.rematch_offered = admission::awaits_rematch_with(&rematch.room.borrow(), viewpoint.seat);
    }
    Ok(state)
}
