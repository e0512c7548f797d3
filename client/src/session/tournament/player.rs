//! An entrant's moves: taking their seats in a knock-out, and throwing in a free-for-all.

use std::future::pending;

use futures_util::future::BoxFuture;
use rps_core::Throw;
use rps_proto::v1::TournamentState;

use super::calls;
use crate::{
    connection::{Client, Error, RetryBudget},
    session::{driver::Session, opening::Opening},
};

/// A throw that did not count. The entrant plays on in the next round.
pub(crate) struct Refusal {
    pub(crate) round: u32,
    pub(crate) error: Error,
}

/// What an entrant has done so far. Each `own` below is that entrant's view of the tournament.
pub(super) struct Player {
    client: Client,
    token: String,
    /// The token of the last seat that [`Self::take_seat`] returned.
    last_seat_token: String,
    /// The latest round in which [`Self::throw`] was called.
    thrown_round: u32,
    /// The call that carries the latest throw, until the server has answered it.
    sending: Option<BoxFuture<'static, Result<(), Error>>>,
}

impl Player {
    pub(super) fn new(client: &Client, token: &str) -> Self {
        Self {
            client: client.clone(),
            token: token.into(),
            last_seat_token: String::new(),
            thrown_round: 0,
            sending: None,
        }
    }

    /// Returns the match that the entrant has to play now. Each match is returned only once.
    pub(super) fn take_seat(&mut self, own: &TournamentState) -> Option<Session> {
        if own.seat_token.is_empty() || own.seat_token == self.last_seat_token {
            return None;
        }
        self.last_seat_token = own.seat_token.clone();
        let client = self.client.with_retry_budget(RetryBudget::SEATED);
        Some(Session::new(&client, Opening::resume(&own.seat_token)))
    }

    /// The open round, if the entrant has yet to throw in it.
    pub(super) fn turn(&self, own: &TournamentState) -> Option<u32> {
        (own.your_turn && own.round > self.thrown_round).then_some(own.round)
    }

    /// Begins to send a throw, unless one was made in `round` already. [`Self::refusal`] drives the
    /// call, and repeats it through an outage. It names its round, so it cannot land in a later one.
    pub(super) fn throw(&mut self, round: u32, throw: Throw) {
        if round <= self.thrown_round {
            return;
        }
        self.thrown_round = round;
        let client = self.client.with_retry_budget(RetryBudget::THROWING);
        let token = self.token.clone();
        self.sending = Some(Box::pin(async move {
            calls::throw(&client, &token, round, throw).await
        }));
    }

    /// Sends the throw that `player` has made, if any, and returns only if that does not count. This
    /// is cancel safe.
    pub(super) async fn refusal(player: &mut Option<Self>) -> Refusal {
        if let Some(player) = player
            && let Some(sending) = &mut player.sending
        {
            let result = sending.await;
            player.sending = None;
            if let Err(error) = result {
                let round = player.thrown_round;
                return Refusal { round, error };
            }
        }
        pending().await
    }
}
