//! `PlayMatch`: waiting for `start`, and handing the stream to its kind of match.

mod against_bot;
mod heartbeat;
mod inbox;
mod replies;
mod terms;

use std::sync::Arc;

use against_bot::BotMatch;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use inbox::Inbox;
use rps_proto::v1::{self, play_match_request::Request, play_match_response::Event, start::Opponent};
use tokio::time::timeout;
use tonic::{Status, Streaming};

use crate::{Config, call::Responses, errors};

/// Returns at once, so that a caller who waits for the headers before sending is not stuck.
pub(crate) fn responses(
    requests: Streaming<v1::PlayMatchRequest>,
    config: Arc<Config>,
) -> impl Stream<Item = Result<v1::PlayMatchResponse, Status>> {
    let events = stream::once(open(requests, config)).try_flatten().boxed();
    heartbeat::in_silence(events, || Ok(Event::Heartbeat(v1::Heartbeat::default()))).map_ok(Into::into)
}

async fn open(requests: Streaming<v1::PlayMatchRequest>, config: Arc<Config>) -> Result<Responses<Event>, Status> {
    let limit = config.max_request_bytes;
    let mut requests = requests.map_err(move |error| errors::explain_oversize(error, limit));
    let first = timeout(config.start_timeout, requests.try_next())
        .await
        .map_err(|_| errors::start_timeout(config.start_timeout))??;
    let Some(Request::Start(start)) = first.and_then(|first| first.request) else {
        return Err(errors::start_required());
    };
    let inbox = Inbox::new(requests, config.max_rounds);
    terms::player_name(&start.player_name, &config)?;
    let bot = match &start.opponent {
        Some(Opponent::Bot(bot)) => bot.clone(),
        _ => v1::Bot::default(),
    };
    Ok(BotMatch::new(&start, &bot, inbox, &config)?.into_events().boxed())
}
