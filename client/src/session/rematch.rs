//! Hearing whether the opponent wants a rematch. A finished match has no stream, so this is asked
//! with `GetMatch`, which waits until the answer changes.

use std::time::Duration;

use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use rps_proto::v1::{self, get_match_request::Viewer};
use tokio::time::{Instant, sleep, sleep_until};
use tonic::Code;

use crate::connection::Client;

/// How long each call waits for a change. Proxies often cut a request that is silent for 30 s or 60
/// s.
const LONG_POLL_TIME: Duration = Duration::from_secs(25);
/// The least time from the start of a call that failed or found no change to the start of the next.
const MIN_RETRY_INTERVAL: Duration = Duration::from_secs(1);
/// How long to go on asking whether the opponent wants a rematch. By default, a server keeps such an
/// offer open for this long at most.
const MAX_WAIT: Duration = Duration::from_secs(24 * 3600);

/// What is known of a rematch after a finished match.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum RematchOffer {
    #[default]
    NotOffered,
    /// The opponent is waiting for a rematch.
    Offered,
    /// The server cannot be reached, as when a friend who hosted it has left.
    ServerGone,
}

/// Returns a stream that reports whether a rematch is on offer to the seat with `token`: first at
/// once, and then whenever a long poll returns. Nothing is sent until the stream is first read.
pub(super) fn watch(client: &Client, token: &str) -> BoxStream<'static, RematchOffer> {
    let watcher = OfferWatcher {
        client: client.clone(),
        token: token.into(),
        version: 0,
        next_call: Instant::now(),
    };
    let offers = stream::unfold(watcher, |mut watcher| async {
        let offer = watcher.next().await;
        Some((offer, watcher))
    });
    // The `async` block delays creating the timer, so that `MAX_WAIT` counts from the first read of
    // the stream and not from now.
    offers.take_until(async { sleep(MAX_WAIT).await }).boxed()
}

struct OfferWatcher {
    client: Client,
    token: String,
    /// The latest version of the match's state that was seen. With 0, the server answers at once.
    version: u32,
    next_call: Instant,
}

impl OfferWatcher {
    /// Makes one long poll of `GetMatch`, and returns what it shows of the opponent's offer of a
    /// rematch. A failed call counts as no offer, unless the server is unavailable.
    async fn next(&mut self) -> RematchOffer {
        sleep_until(self.next_call).await;
        self.next_call = Instant::now() + MIN_RETRY_INTERVAL;
        let request = v1::GetMatchRequest {
            viewer: Some(Viewer::Token(self.token.clone())),
            // Only the offer of a rematch matters, so this asks for none of the match's rounds.
            after_round: u32::MAX,
            after_version: self.version,
            wait: Some(rps_proto::duration(LONG_POLL_TIME)),
        };
        match self.client.stub().get_match(request).await {
            Ok(response) => self.read_state(response.into_inner().state.unwrap_or_default()),
            Err(status) => {
                // Version 0 makes the server answer the next call without waiting for a change, so
                // a server that has come back is noticed at once.
                self.version = 0;
                match self.client.error(status).code() {
                    Some(Code::Unavailable) => RematchOffer::ServerGone,
                    _ => RematchOffer::NotOffered,
                }
            }
        }
    }

    /// Reads the offer of a rematch from the match's state. If the state is newer than the last one
    /// seen, the next poll may start without the usual pause.
    fn read_state(&mut self, state: v1::MatchState) -> RematchOffer {
        if state.version > self.version {
            self.version = state.version;
            self.next_call = Instant::now();
        }
        if state.rematch_offered {
            RematchOffer::Offered
        } else {
            RematchOffer::NotOffered
        }
    }
}
