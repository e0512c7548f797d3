//! What is done to tournaments from outside them: by an operator, or because an account changes.

use std::{sync::Arc, time::Duration};

use futures_util::{Stream, TryStreamExt, future::ready};
use serde::Serialize;

use super::{
    registry::TournamentRegistry,
    roster::EntrantId,
    state::{Tournament, entrant_name},
    timetable::Phase,
};
use crate::{
    accounts::Identity,
    errors::ServiceError,
    event_log::{Entry, Fold, Registry, Replica},
    store::{LogId, PlayerId, format::TournamentEvent},
};

/// Renaming or deleting an account also updates its tournaments that finished up to this long ago.
/// A finished one may stay on a big screen, and so in a server's memory, for hours.
const MAY_STILL_BE_SHOWN: Duration = Duration::from_secs(24 * 3600);

/// One tournament in the output of the operator's command `tournaments list`.
#[derive(Serialize)]
pub(crate) struct Listing {
    pub(crate) code: String,
    pub(crate) phase: &'static str,
    pub(crate) entrants: usize,
    pub(crate) title: String,
}

/// All tournaments, for an operator's command or within a server.
pub(crate) struct Tournaments(Arc<Registry<Tournament>>);

impl Tournaments {
    /// The tournaments as an operator's command sees them through a [detached](Replica::detached)
    /// replica.
    pub(crate) fn new(replica: &Arc<Replica>) -> Self {
        Self(Registry::start(replica.clone(), Duration::MAX))
    }

    pub(crate) fn of_server(registry: &TournamentRegistry) -> Self {
        Self(registry.logs.clone())
    }

    pub(crate) fn unfinished(&self) -> impl Stream<Item = Result<Listing, ServiceError>> {
        let logs = self.0.unfinished();
        logs.try_filter_map(|live| ready(Ok(listing(&live.state()))))
    }

    /// Ends a tournament with no winner. Returns whether it was unfinished, or None if there is no
    /// such tournament.
    pub(crate) async fn end(&self, id: LogId) -> Result<Option<bool>, ServiceError> {
        let Some(live) = self.0.read(id).await? else {
            return Ok(None);
        };
        let was_unfinished = !live.state().is_over();
        let end = |tournament: &Tournament, _| Some(Entry::new(vec![tournament.ending()?]));
        self.0.append(&live, end).await?;
        Ok(Some(was_unfinished))
    }

    /// Makes every server show an account's present name in its tournaments.
    pub(crate) async fn refresh_name(&self, account: PlayerId) -> Result<(), ServiceError> {
        let name = entrant_name(Identity {
            name: Identity::name_of(&*self.0.replica.store, account).await?,
            player: Some(account),
        });
        let rename = move |_: &Tournament, entrant| {
            let name = name.clone();
            vec![TournamentEvent::Renamed { entrant, name }]
        };
        self.append_wherever_entered(account, rename).await
    }

    /// Withdraws an account that is being deleted from its tournaments, and takes its name off
    /// them.
    pub(crate) async fn remove_account(&self, account: PlayerId) -> Result<(), ServiceError> {
        let remove = |tournament: &Tournament, entrant: EntrantId| {
            let mut events = Vec::new();
            let mut is_listed = tournament.roster[entrant].is_listed();
            if tournament.is_in(entrant) {
                events.push(TournamentEvent::Withdrew(entrant));
                is_listed = tournament.phase() != Phase::Open;
            }
            let mut name = Identity::of_deleted_account().name;
            if is_listed {
                name = tournament.roster.free_name_for_deleted(&name);
            }
            events.push(TournamentEvent::Anonymized { entrant, name });
            events
        };
        self.append_wherever_entered(account, remove).await
    }

    /// Wherever `account` is an entrant, appends the events that `events_for` gives for that
    /// entrant.
    async fn append_wherever_entered(
        &self,
        account: PlayerId,
        events_for: impl Fn(&Tournament, EntrantId) -> Vec<TournamentEvent> + Clone + Send + 'static,
    ) -> Result<(), ServiceError> {
        let decide = move |tournament: &Tournament, _| {
            let mut entry = Entry::empty();
            for (id, entrant) in tournament.roster.iter() {
                if entrant.identity.player == Some(account) {
                    entry.events.extend(events_for(tournament, id));
                }
            }
            entry.unless_empty()
        };
        for id in self.0.ids_of_account(account, MAY_STILL_BE_SHOWN).await? {
            if let Some(live) = self.0.read_if_sound(id).await? {
                self.0.append(&live, decide.clone()).await?;
            }
        }
        Ok(())
    }
}

/// The listing of a tournament, or None if it has ended since it was listed as unfinished.
fn listing(tournament: &Tournament) -> Option<Listing> {
    let phase = match tournament.phase() {
        Phase::Open => "open",
        Phase::Playing => "playing",
        Phase::Finished => return None,
    };
    Some(Listing {
        code: tournament.terms.code.clone(),
        phase,
        entrants: tournament.roster.present(),
        title: tournament.terms.title.clone(),
    })
}
