//! Recording a signed-in player's match against a bot: one write, when it ends.

use std::{sync::Arc, time::Duration};

use rps_core::game::{Ending, Match};
use tokio::{
    runtime::Handle,
    task::JoinHandle,
    time::{sleep, timeout},
};
use tonic::{Code, Status};

use super::{Identity, identify};
use crate::{
    handlers::State,
    people::Hub,
    store::{MatchId, PlayerId, Record, Side, Summary},
    token::Token,
};

/// How long a match against a bot waits for the database, at its start and at its end.
const PATIENCE: Duration = Duration::from_secs(2);
const ATTEMPTS: usize = 30;
const RETRY_PAUSE: Duration = Duration::from_secs(2);

pub(crate) struct BotRecorder {
    hub: Arc<Hub>,
    id: MatchId,
    sides: [Side; 2],
}

impl BotRecorder {
    /// Matches against bots go on while the database is away. Everyone is then a guest.
    pub(crate) async fn identify(state: &State, token: Option<Token>, name: String) -> Result<Identity, Status> {
        if let Some(hub) = state.hub().ok().filter(|hub| !hub.is_down())
            && let Ok(found) = timeout(PATIENCE, identify(hub, token.as_ref(), "player_name", &name)).await
            && !found.as_ref().is_err_and(|error| error.code() == Code::Unavailable)
        {
            return found;
        }
        Ok(Identity::guest(name))
    }

    pub(crate) fn new(hub: Arc<Hub>, id: MatchId, player: PlayerId, bot: &str) -> Box<Self> {
        Box::new(Self { hub, id, sides: [Side::Account(player), Side::Bot(bot.into())] })
    }

    /// Waits a little, so that the match is in the history by the time the player hears of its end.
    pub(crate) async fn record(self, game: &Match, ending: Ending) {
        if let Some(writing) = self.record_later(game, ending) {
            _ = timeout(PATIENCE, writing).await;
        }
    }

    pub(crate) fn record_later(self, game: &Match, ending: Ending) -> Option<JoinHandle<()>> {
        let Self { hub, id, sides } = self;
        let summary = Summary { sides, settings: game.settings(), ending };
        let record = Record { id, summary, throws: game.history().to_vec() };
        Some(Handle::try_current().ok()?.spawn(async move {
            for _ in 0..ATTEMPTS {
                if hub.store.add_record(record.clone()).await.is_ok() {
                    return;
                }
                sleep(RETRY_PAUSE).await;
            }
            tracing::error!(match_id = %id, "a match against a bot could not be recorded");
        }))
    }
}
