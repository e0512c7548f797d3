//! This server's access to tournaments: finding one, and appending to its log.

use std::sync::Arc;

use rps_core::game::Timestamp;

use super::{
    audience::Audiences,
    driver::Drivers,
    roster::EntrantId,
    state::{LiveTournament, Tournament, rounds},
};
use crate::{
    accounts::Accounts,
    admission::{Caller, Quota, Token},
    config::Config,
    errors::{self, ServiceError},
    event_log::{Entry, Registry, TokenUse},
    matches::stored::{MatchRegistry, codes},
    store::{Key, Role, format::TournamentEvent},
};

pub(crate) struct TournamentRegistry {
    pub(crate) logs: Arc<Registry<Tournament>>,
    pub(super) matches: Arc<MatchRegistry>,
    pub(super) accounts: Arc<Accounts>,
    pub(crate) config: Arc<Config>,
    pub(super) quota: Quota,
    pub(super) drivers: Arc<Drivers>,
    pub(crate) audiences: Arc<Audiences>,
}

impl TournamentRegistry {
    pub(crate) fn start(
        matches: Arc<MatchRegistry>,
        accounts: Arc<Accounts>,
        config: Arc<Config>,
        quota: Quota,
    ) -> Arc<Self> {
        let logs = Registry::start(accounts.replica.clone(), config.keep_finished);
        Arc::new(Self {
            drivers: Drivers::start(logs.clone(), matches.clone()),
            audiences: Audiences::start(logs.clone()),
            logs,
            matches,
            accounts,
            config,
            quota,
        })
    }

    /// The tournament that has this code. A wrong code counts against the caller's limit.
    pub(crate) async fn find_by_code(
        &self,
        typed: &str,
        caller: Caller,
    ) -> Result<LiveTournament, ServiceError> {
        let mut found = None;
        if typed.trim().len() == codes::TOURNAMENT_CODE_LENGTH {
            found = self.logs.find(Key::WatchCode(&codes::read(typed))).await?;
        }
        self.matches.guesses.spend(caller, found.is_none())?;
        found.ok_or_else(|| codes::unknown("code", typed, codes::TOURNAMENT_CODE_LENGTH))
    }

    /// What a host's or an entrant's token belongs to.
    pub(crate) async fn find_token(
        &self,
        token: &Token,
    ) -> Result<TokenUse<Tournament>, ServiceError> {
        if let Some(id) = self.audiences.largest_with(token)
            && let Some(live) = self.logs.read(id).await?
        {
            return Ok(TokenUse::Opens(live, Role::Entrant));
        }
        self.logs.find_token(token).await
    }

    /// The tournament in which `token` gives `role`. `field` is the request's field that it came
    /// from.
    pub(super) async fn find_as(
        &self,
        role: Role,
        token: &Token,
        field: &str,
    ) -> Result<LiveTournament, ServiceError> {
        match self.find_token(token).await? {
            TokenUse::Opens(live, tokens_role) if tokens_role == role => Ok(live),
            _ => Err(errors::unknown_tournament_token(field)),
        }
    }

    /// The tournament and the entrant whose `entrant_token` this is.
    pub(super) async fn find_entrant(
        &self,
        token: &str,
    ) -> Result<(LiveTournament, EntrantId), ServiceError> {
        const FIELD: &str = "entrant_token";
        let token = Token::presented(token);
        let live = self.find_as(Role::Entrant, &token, FIELD).await?;
        let entrant = live.state().roster.holder_of(&token);
        let entrant = entrant.ok_or_else(|| errors::unknown_tournament_token(FIELD))?;
        Ok((live, entrant))
    }

    /// Appends to a tournament's log the event that `decide` returns, if it returns one.
    pub(super) async fn change(
        &self,
        live: &LiveTournament,
        decide: impl Fn(&Tournament, Timestamp) -> Decided + Send + 'static,
    ) -> Result<(), ServiceError> {
        let decide_entry = move |tournament: &Tournament, now| {
            let event = decide(tournament, now)?;
            Ok::<_, ServiceError>(event.map(|event| Entry::new(vec![event])))
        };
        self.logs.change(live, decide_entry).await?;
        self.carry_on(live).await;
        Ok(())
    }

    /// Sees to what follows from a change: a knock-out's matches are run, and a free-for-all takes
    /// any step that has become due.
    pub(super) async fn carry_on(&self, live: &LiveTournament) {
        self.drivers.drive_if_playing(live);
        // The change itself is stored. If this fails, a background task takes the step.
        _ = rounds::advance(&self.logs, live).await;
    }
}

/// The event that a request causes, None if it changes nothing, or why it is refused.
pub(super) type Decided = Result<Option<TournamentEvent>, ServiceError>;
