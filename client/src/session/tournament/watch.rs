//! One view of a tournament, kept up to date across lost connections.

use std::time::Duration;

use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use rps_core::text::printable;
use rps_proto::v1::{
    self, TournamentState, watch_tournament_request::Viewer, watch_tournament_response::Event,
};
use tokio::time::{sleep, timeout};
use tonic::{Status, Streaming};

use super::calls::stub;
use crate::{
    connection::{Client, Error, Retry, RetryBudget},
    session::stream::MAX_SILENCE,
};

/// Returns a stream of the tournament's state, with an item for each change and with its text
/// escaped for a terminal. An item of `None` means that the connection was lost and is being tried
/// again. If the host opens a follow-up tournament, the stream ends after the state that gives its
/// code.
pub(crate) fn watch(
    client: &Client,
    viewer: Viewer,
) -> BoxStream<'static, Result<Option<TournamentState>, Error>> {
    let watcher = Watcher {
        client: client.clone(),
        viewer,
        responses: None,
        retry: Retry::default(),
        reconnect_delay: Duration::ZERO,
        version: 0,
        has_successor: false,
    };
    let states = stream::try_unfold(watcher, |mut watcher| async {
        if watcher.has_successor {
            return Ok(None);
        }
        let state = watcher.next().await?;
        Ok(Some((state, watcher)))
    });
    states.boxed()
}

struct Watcher {
    client: Client,
    viewer: Viewer,
    /// The open call, if there is one.
    responses: Option<Streaming<v1::WatchTournamentResponse>>,
    retry: Retry,
    /// How long to wait before the next call is made.
    reconnect_delay: Duration,
    /// The version of the latest state, or 0 before the first.
    version: u32,
    /// Whether the host has opened another tournament, after which this one never changes.
    has_successor: bool,
}

impl Watcher {
    /// Returns the next state, or `None` if the call has failed and will be made again.
    async fn next(&mut self) -> Result<Option<TournamentState>, Error> {
        if self.responses.is_none() && !self.reconnect_delay.is_zero() {
            sleep(self.reconnect_delay).await;
        }
        match self.read_state().await {
            Ok(mut state) => {
                self.version = state.version;
                self.has_successor = !state.next_code.is_empty();
                self.retry = Retry::default();
                make_printable(&mut state);
                Ok(Some(state))
            }
            Err(status) => {
                self.prepare_to_reconnect(status)?;
                Ok(None)
            }
        }
    }

    /// Waits for the tournament's next state. It skips heartbeats, and any state older than the
    /// last one seen, which a server that lags behind the others may send after a reconnection.
    async fn read_state(&mut self) -> Result<TournamentState, Status> {
        loop {
            let Ok(event) = timeout(MAX_SILENCE, self.read_event()).await else {
                return Err(Status::unavailable("the server has gone silent"));
            };
            if let Some(Event::State(state)) = event?
                && state.version >= self.version
            {
                return Ok(state);
            }
        }
    }

    /// Reads one response, after making the call if none is open.
    async fn read_event(&mut self) -> Result<Option<Event>, Status> {
        let responses = match &mut self.responses {
            Some(responses) => responses,
            None => {
                let request = v1::WatchTournamentRequest {
                    viewer: Some(self.viewer.clone()),
                };
                let response = stub(&self.client).watch_tournament(request).await?;
                self.responses.insert(response.into_inner())
            }
        };
        match responses.message().await? {
            Some(response) => Ok(response.event),
            None => Err(Status::unavailable("the stream ended early")),
        }
    }

    /// Drops the failed call and sets the delay before the next, or returns the error if it is
    /// final.
    fn prepare_to_reconnect(&mut self, status: Status) -> Result<(), Error> {
        let error = self.client.error(status);
        let retry_budget = if self.version > 0 {
            RetryBudget::SEATED
        } else {
            self.client.retry_budget
        };
        self.responses = None;
        self.reconnect_delay = self.retry.wait_after(&error, retry_budget).ok_or(error)?;
        Ok(())
    }
}

/// Escapes every character in the state's text that could act on a terminal.
fn make_printable(state: &mut TournamentState) {
    let mut texts = vec![
        &mut state.winner,
        &mut state.loser,
        &mut state.next_code,
        &mut state.code,
        &mut state.title,
        &mut state.public_address,
    ];
    for entrant in &mut state.entrants {
        texts.push(&mut entrant.name);
        texts.push(&mut entrant.typed_name);
    }
    for pairing in state.pairings.iter_mut().chain(&mut state.to_watch) {
        texts.push(&mut pairing.player_one);
        texts.push(&mut pairing.player_two);
        texts.push(&mut pairing.winner);
        texts.push(&mut pairing.watch_code);
    }
    for text in texts {
        *text = printable(text);
    }
}
