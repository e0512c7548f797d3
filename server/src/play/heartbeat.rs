//! Keeping a quiet stream open through proxies.

use std::{task::Poll, time::Duration};

use futures_util::{FutureExt, Stream, StreamExt, stream};
use rps_proto::v1::{self, play_match_response::Event};
use tokio::time::{Instant, sleep};
use tonic::Status;

use crate::handlers::Responses;

const SILENCE: Duration = Duration::from_secs(20);

/// `events`, with a heartbeat after each stretch of silence.
pub(crate) fn in_silence(
    mut events: Responses<v1::PlayMatchResponse>,
) -> impl Stream<Item = Result<v1::PlayMatchResponse, Status>> {
    let mut silence = Box::pin(sleep(SILENCE));
    stream::poll_fn(move |context| {
        let next = match events.poll_next_unpin(context) {
            Poll::Pending => {
                silence.poll_unpin(context).map(|()| Some(Ok(Event::Heartbeat(v1::Heartbeat::default()).into())))
            }
            ready => ready,
        };
        if next.is_ready() {
            silence.as_mut().reset(Instant::now() + SILENCE);
        }
        next
    })
}
