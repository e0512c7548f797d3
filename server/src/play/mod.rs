//! `PlayMatch`: waiting for `start`, and handing the stream to its kind of match.

mod against_bot;
mod alarm;
mod bot_seat;
pub(crate) mod heartbeat;
pub(crate) mod inbox;
pub(crate) mod replies;
pub(crate) mod terms;

use against_bot::BotMatch;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use inbox::Inbox;
use rps_proto::v1::{self, play_match_request::Request, start::Opponent};
use tokio::time::timeout;
use tonic::{Status, Streaming};

use crate::{
    errors, gate::Caller, handlers::Handlers, handlers::Responses, people, records::BotRecorder, token::Token,
};

/// Returns at once, so that a caller who waits for the headers before sending is not stuck.
pub(crate) fn responses(
    requests: Streaming<v1::PlayMatchRequest>,
    handlers: Handlers,
    caller: Caller,
    player_token: Option<Token>,
) -> impl Stream<Item = Result<v1::PlayMatchResponse, Status>> {
    // Boxed, so that its memory is given back once the match is open.
    heartbeat::in_silence(stream::once(Box::pin(open(requests, handlers, caller, player_token))).try_flatten().boxed())
}

async fn open(
    requests: Streaming<v1::PlayMatchRequest>,
    handlers: Handlers,
    caller: Caller,
    player_token: Option<Token>,
) -> Result<Responses<v1::PlayMatchResponse>, Status> {
    let config = &handlers.state.config;
    let limit = config.max_request_bytes;
    let mut requests = requests.map_err(move |error| errors::explain_oversize(error, limit));
    let first = timeout(config.start_timeout, requests.try_next())
        .await
        .map_err(|_| errors::start_timeout(config.start_timeout))??;
    let Some(Request::Start(start)) = first.and_then(|first| first.request) else {
        return Err(errors::start_required());
    };
    if !matches!(start.opponent, Some(Opponent::Join(_) | Opponent::Resume(_) | Opponent::Rematch(_))) {
        handlers.refuse_the_invited()?;
    }
    let inbox = Inbox::new(requests, caller, &handlers.state);
    let bot = match &start.opponent {
        Some(Opponent::Bot(bot)) => bot.clone(),
        None => v1::Bot::default(),
        Some(_) => return people::play(handlers.state.hub()?.clone(), start, inbox, caller, player_token).await,
    };
    let name = terms::player_name("player_name", &start.player_name, config)?;
    let player = BotRecorder::identify(&handlers.state, player_token, name).await?;
    Ok(BotMatch::new(&start, &player, &bot, inbox, caller, handlers.state.clone())?
        .into_events()
        .map_ok(Into::into)
        .boxed())
}
