//! The calls that each tournament has on this server, and what they share.

use std::{
    cmp::Reverse,
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::future::join_all;
use tokio::time::Instant;

use super::{
    feed::{Feed, Pace},
    presence::Contacts,
    roster::EntrantId,
    state::{LiveTournament, Tournament, rounds},
};
use crate::{
    admission::Token,
    errors::ServiceError,
    event_log::{Entry, Fold, INTERVAL, Registry, Watch},
    lock::locked,
    store::LogId,
};

/// How long an unfinished tournament's audience is remembered after its last call. That is just
/// long enough to store that the last entrant here is away.
const KEEP_UNUSED: Duration = Duration::from_secs(13);
/// How many of the largest tournaments are searched in memory for an entrant's token.
const LARGEST_SEARCHED: usize = 32;

/// Whose call it is.
#[derive(Clone, Copy)]
pub(crate) enum Viewpoint {
    Watcher,
    Host,
    Entrant(EntrantId),
}

/// The audiences of all the tournaments that have had calls on this server lately.
pub(crate) struct Audiences {
    logs: Arc<Registry<Tournament>>,
    by_id: Mutex<HashMap<LogId, Arc<Audience>>>,
    /// The tournaments among those that had the most entrants at the last review.
    largest: Mutex<Arc<[LiveTournament]>>,
}

pub(crate) struct Audience {
    /// Keeps this server up to date with the log between long polls, so that it hears roll calls.
    tournament: Watch<Tournament>,
    calls: Mutex<Calls>,
    pub(crate) watchers_feed: Arc<Feed>,
    pub(crate) hosts_feed: Arc<Feed>,
    pub(crate) entrants_pace: Pace,
}

#[derive(Default)]
struct Calls {
    of_watchers: usize,
    of_host: usize,
    of_entrants: usize,
    last_ended: Option<Instant>,
    contacts: Contacts,
}

impl Calls {
    fn count_of(&mut self, viewpoint: Viewpoint) -> &mut usize {
        match viewpoint {
            Viewpoint::Watcher => &mut self.of_watchers,
            Viewpoint::Host => &mut self.of_host,
            Viewpoint::Entrant(_) => &mut self.of_entrants,
        }
    }
}

/// One open call. It counts as part of its tournament's audience until this is dropped.
pub(crate) struct Visit {
    pub(crate) audience: Arc<Audience>,
    viewpoint: Viewpoint,
}

impl Visit {
    /// How many open calls are, like this one, of watchers, of the host or of entrants.
    pub(crate) fn calls_alike(&self) -> usize {
        *locked(&self.audience.calls).count_of(self.viewpoint)
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        let mut calls = locked(&self.audience.calls);
        *calls.count_of(self.viewpoint) -= 1;
        calls.last_ended = Some(Instant::now());
        if let Viewpoint::Entrant(id) = self.viewpoint {
            calls.contacts.end_call(id);
        }
    }
}

impl Audience {
    /// Whether anybody is connected to the tournament on this server, or was at most `time` ago.
    fn was_connected_within(&self, time: Duration) -> bool {
        let calls = locked(&self.calls);
        let is_connected = calls.of_watchers + calls.of_host + calls.of_entrants > 0;
        is_connected || calls.last_ended.is_some_and(|ended| ended.elapsed() < time)
    }
}

impl Audiences {
    pub(super) fn start(logs: Arc<Registry<Tournament>>) -> Arc<Self> {
        let audiences = Arc::new(Self {
            logs,
            by_id: Mutex::default(),
            largest: Mutex::default(),
        });
        let replica = &audiences.logs.replica;
        replica.spawn_background_task("presence", &audiences, Arc::default(), Self::review);
        audiences
    }

    /// Notes that a call to a tournament has begun.
    pub(crate) fn visit(&self, live: &LiveTournament, viewpoint: Viewpoint) -> Visit {
        let mut by_id = locked(&self.by_id);
        let audience = by_id.entry(live.id).or_insert_with(|| {
            Arc::new(Audience {
                tournament: self.logs.watch(live.clone()).in_background(),
                calls: Mutex::default(),
                watchers_feed: Arc::default(),
                hosts_feed: Arc::default(),
                entrants_pace: Pace::default(),
            })
        });
        let mut calls = locked(&audience.calls);
        *calls.count_of(viewpoint) += 1;
        if let Viewpoint::Entrant(id) = viewpoint {
            calls.contacts.begin_call(id);
        }
        Visit {
            audience: audience.clone(),
            viewpoint,
        }
    }

    /// The tournament of an entrant's token, if it is one of the largest here. Thousands of
    /// entrants call at the same moment, which is too many for the database to look up.
    pub(super) fn largest_with(&self, token: &Token) -> Option<LogId> {
        let largest = locked(&self.largest).clone();
        let hash = const_hex::encode(token.hash());
        let found = largest
            .iter()
            .find(|live| live.state().roster.has_token(&hash));
        found.map(|live| live.id)
    }

    /// The background task that forgets the audiences that have gone, and reports on the others.
    async fn review(self: Arc<Self>) -> Result<Duration, ServiceError> {
        let audiences: Vec<Arc<Audience>> = {
            let mut by_id = locked(&self.by_id);
            by_id.retain(|_, audience| {
                let is_over = audience.tournament.log.state().is_over();
                audience.was_connected_within(if is_over { INTERVAL } else { KEEP_UNUSED })
            });
            by_id.values().cloned().collect()
        };
        let logs = audiences.iter().map(|audience| &audience.tournament.log);
        let mut largest = Vec::from_iter(logs.cloned());
        largest.sort_by_cached_key(|live| Reverse(live.state().roster.len()));
        largest.truncate(LARGEST_SEARCHED);
        *locked(&self.largest) = largest.into();

        for result in join_all(audiences.iter().map(|audience| self.report(audience))).await {
            result?;
        }
        Ok(INTERVAL)
    }

    /// Stores what this server knows of who is there. It also closes a round that is complete, in
    /// case the call that completed it was cut short.
    async fn report(&self, audience: &Audience) -> Result<(), ServiceError> {
        let live = &audience.tournament.log;
        let now = self.logs.replica.clock.now();
        let report = locked(&audience.calls).contacts.report(&live.state(), now);
        if !report.is_empty() {
            let decide = move |tournament: &Tournament, now| {
                Entry::new(report.events(tournament, now)).unless_empty()
            };
            self.logs.append(live, decide).await?;
        }
        rounds::advance(&self.logs, live).await
    }
}
