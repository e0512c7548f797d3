//! The state behind the RPCs, and the checks that several of them share.

use std::{sync::Arc, time::Duration};

use rps_proto::v1::{self, Feature, start::Opponent};
use tonic::Request;

use super::matches::in_memory::InMemoryMatches;
use crate::{
    accounts::Accounts,
    admission::{Caller, Limits, LongPoll},
    config::Config,
    errors::{self, ServiceError},
    matches::stored::MatchRegistry,
    metrics::Metrics,
    tournaments::TournamentRegistry,
};

/// Implements both services of `rps.v1`.
#[derive(Clone)]
pub(crate) struct Handlers {
    pub(crate) config: Arc<Config>,
    pub(crate) limits: Arc<Limits>,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) in_memory: Arc<InMemoryMatches>,
    /// None if the service has no database.
    pub(crate) stored: Option<StoredParts>,
    /// Whether callers may only take part in matches and tournaments that exist, and start nothing.
    /// The server that `rps host` runs for its guests is like this.
    pub(crate) invitation_only: bool,
    /// Whether callers may play bots, even if the server is invitation-only.
    pub(crate) bots_allowed: bool,
    /// Whether the server listens on a loopback address, so that no other machine can join.
    pub(crate) loopback_only: bool,
}

/// The parts of the server that need a database.
#[derive(Clone)]
pub(crate) struct StoredParts {
    pub(crate) accounts: Arc<Accounts>,
    pub(crate) matches: Arc<MatchRegistry>,
    pub(crate) tournaments: Arc<TournamentRegistry>,
}

impl Handlers {
    /// Refuses the call if the server is invitation-only, which means that its callers may only
    /// take part in matches and tournaments that already exist.
    pub(super) fn require_full_access(&self) -> Result<(), ServiceError> {
        if self.invitation_only {
            return Err(errors::invitation_only());
        }
        Ok(())
    }

    /// Refuses a `start` that would begin a new match on an invitation-only server.
    pub(super) fn check_may_start(&self, start: &v1::Start) -> Result<(), ServiceError> {
        match start.opponent {
            Some(Opponent::Join(_) | Opponent::Resume(_) | Opponent::Rematch(_)) => Ok(()),
            // A `start` with no opponent asks for the default bot.
            Some(Opponent::Bot(_)) | None if self.bots_allowed => Ok(()),
            _ => self.require_full_access(),
        }
    }

    /// The numbers of the features that a bound or a budget of 0 keeps `caller` from using.
    pub(super) fn turned_off(&self, caller: Caller) -> Vec<i32> {
        let limits = &self.limits;
        let cannot_store = limits.stored_bytes.is_turned_off(caller);
        let no_rooms = cannot_store || limits.rooms.is_turned_off(caller);
        let no_tournaments = cannot_store || limits.tournaments.is_turned_off(caller);
        let no_enumeration = limits.enumerations.is_turned_off(caller)
            || limits.enumerated_bytes.is_turned_off(caller);
        let no_self_play = limits.self_play_runs.is_turned_off(caller)
            || limits.self_play_time.is_turned_off(caller);
        let features = [
            (Feature::Rooms, no_rooms),
            (Feature::Tournaments, no_tournaments),
            (Feature::HeavyBots, limits.heavy_bots.is_turned_off(caller)),
            (Feature::Enumeration, no_enumeration),
            (Feature::SelfPlay, no_self_play),
            (
                Feature::Signups,
                cannot_store || self.config.max_signups == 0,
            ),
        ];
        let off = features.into_iter().filter(|&(_, is_off)| is_off);
        off.map(|(feature, _)| feature.into()).collect()
    }

    pub(super) fn tournaments(&self) -> Result<&Arc<TournamentRegistry>, ServiceError> {
        Ok(&self.stored()?.tournaments)
    }

    pub(super) fn matches(&self) -> Result<&Arc<MatchRegistry>, ServiceError> {
        Ok(&self.stored()?.matches)
    }

    /// The accounts and their records, which an invitation-only server does not offer.
    pub(super) fn accounts(&self) -> Result<&Accounts, ServiceError> {
        self.require_full_access()?;
        Ok(&self.stored()?.accounts)
    }

    /// The parts of the server that need a database, or the `NO_DATABASE` error if it has none.
    fn stored(&self) -> Result<&StoredParts, ServiceError> {
        self.stored.as_ref().ok_or_else(errors::no_database)
    }
}

/// Checks a request's `wait` field, and tells the transport to give the call that much longer to
/// answer.
pub(super) fn allow_long_poll<T>(
    request: &Request<T>,
    wait: Option<prost_types::Duration>,
) -> Result<Duration, ServiceError> {
    match Duration::try_from(wait.unwrap_or_default()) {
        Ok(wait) if wait <= LongPoll::MAX_WAIT => {
            if let Some(long_poll) = request.extensions().get::<LongPoll>() {
                long_poll.allow(wait);
            }
            Ok(wait)
        }
        _ => Err(errors::invalid("wait", "it must be from 0s to 60s")),
    }
}
