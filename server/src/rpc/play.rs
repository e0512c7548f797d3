//! `PlayMatch`: waiting for the stream's `start`, and handing the stream to the right kind of
//! match.

use std::time::Duration;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use rps_proto::v1::{
    self, play_match_request::Request, play_match_response::Event, start::Opponent,
};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;
use tonic::Streaming;

use super::{
    handlers::Handlers,
    heartbeat,
    matches::{inbox::Inbox, messages::Responses, streams},
};
use crate::{
    accounts::{Identity, names},
    admission::{Caller, Meter, Token},
    errors::{self, ErrorKind, ServiceError},
    matches::bots,
    transport::status,
};

/// How long the start of a match against a bot waits for the database to say who is playing.
const DATABASE_WAIT: Duration = Duration::from_secs(2);

/// The responses of a `PlayMatch` call. The wait for `start` is part of the returned stream, so the
/// response headers go out at once. Some clients send nothing until they have those headers.
pub(super) fn responses(
    handlers: Handlers,
    requests: Streaming<v1::PlayMatchRequest>,
    caller: Caller,
    player_token: Option<Token>,
) -> impl Stream<Item = Result<v1::PlayMatchResponse, ServiceError>> {
    // The future that opens the match is large. It is boxed so that its memory is given back once
    // the match is open.
    let opening = Box::pin(open_match(handlers, requests, caller, player_token));
    let events = stream::once(opening).try_flatten().boxed();
    heartbeat::add_to_match(events)
}

/// Waits for `start`, and returns the events of the match that it asks for.
///
/// A match against a bot is played in memory, unless it will go into an account's history. Such a
/// match is stored like any between people, so that a lost connection does not make it a loss.
async fn open_match(
    handlers: Handlers,
    requests: Streaming<v1::PlayMatchRequest>,
    caller: Caller,
    player_token: Option<Token>,
) -> Result<Responses, ServiceError> {
    let config = &handlers.config;
    let max_bytes = config.max_request_bytes;
    let mut requests = requests.map_err(move |error| status::unreadable_request(error, max_bytes));
    let Ok(first) = timeout(config.start_timeout, requests.try_next()).await else {
        return Err(errors::start_timeout(config.start_timeout));
    };
    let Some(Request::Start(start)) = first?.and_then(|first| first.request) else {
        return Err(errors::start_required());
    };
    handlers.check_may_start(&start)?;

    let quota = handlers.limits.queued_throws.clone();
    let inbox = Inbox::new(requests, caller, quota, config.max_rounds);
    let default_bot = v1::Bot::default();
    let bot = match &start.opponent {
        Some(Opponent::Bot(bot)) => bot,
        None => &default_bot,
        Some(_) => {
            let matches = handlers.matches()?;
            return streams::take_seat(matches, &start, Some(inbox), caller, player_token).await;
        }
    };

    let guest_name = names::check("player_name", &start.player_name, config)?;
    let player = identify_or_guest(&handlers, player_token.clone(), guest_name).await?;
    let will_be_recorded = player.player.is_some() && bots::is_recorded(&bot.name, bot.seed);
    if !will_be_recorded {
        let in_memory = &handlers.in_memory;
        return in_memory.play(&start, &player, bot, inbox, caller).await;
    }
    let matches = handlers.matches()?;
    let responses = streams::take_seat(matches, &start, Some(inbox), caller, player_token).await?;
    Ok(responses.map_ok(without_watch_code).boxed())
}

/// Clears the watch code in a `started` event. Clients recognise a `PlayMatch` stream against a bot
/// by its empty watch code, so the code must be empty even if the match is stored and has one.
/// `GetMatch` and resuming still give the code.
fn without_watch_code(mut response: v1::PlayMatchResponse) -> v1::PlayMatchResponse {
    if let Some(Event::Started(started)) = &mut response.event {
        started.watch_code.clear();
    }
    response
}

/// Identifies the player of a match against a bot. If the database is missing, down or slow, the
/// player is taken for a guest, so that bots can still be played.
async fn identify_or_guest(
    handlers: &Handlers,
    player_token: Option<Token>,
    guest_name: String,
) -> Result<Identity, ServiceError> {
    let guest = Identity::guest(guest_name.clone());
    let accounts = match &handlers.stored {
        Some(stored) if !stored.accounts.replica.clock.is_down() => stored.accounts.clone(),
        _ => return Ok(guest),
    };
    // The account is looked up on a task of its own. The response stream is not polled while its
    // caller does not read, so a look-up inside it could hold a database connection indefinitely.
    let identifying = async move { accounts.identify(player_token.as_ref(), &guest_name).await };
    let identifying = timeout(DATABASE_WAIT, Meter::current().run(identifying));
    let task = AbortOnDropHandle::new(tokio::spawn(identifying));
    let Ok(Ok(identified)) = task.await else {
        return Ok(guest);
    };
    match identified {
        Err(error) if error.kind == ErrorKind::Unavailable => Ok(guest),
        result => result,
    }
}
