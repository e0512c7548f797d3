//! Ending a room, a match or a lobby that was opened and never used, when its bound is full and a
//! newcomer needs its place.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::time::Instant;

use super::{append::Appender, fold::Fold, reader::LiveLog};
use crate::{
    admission::{Caller, Full, Meter, Permit, Quota, Term, UNUSED_TIME},
    errors::ServiceError,
    lock::locked,
    store::LogId,
};

/// The most logs that one newcomer tries. Another newcomer may take the place that one frees.
const MAX_ATTEMPTS: usize = 8;
/// The least time between two searches for unused logs. Each visits every log in memory.
const SEARCH_INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct RoomMaker<S> {
    appender: Arc<Appender<S>>,
    unused: Mutex<Unused>,
}

/// The logs that were unused at the last search, each with the caller whose permit it holds.
#[derive(Default)]
struct Unused {
    logs: Vec<(LogId, Caller)>,
    searched: Option<Instant>,
}

impl<S: Fold> RoomMaker<S> {
    pub(super) fn new(appender: Arc<Appender<S>>) -> Self {
        Self {
            appender,
            unused: Mutex::default(),
        }
    }

    pub(super) async fn take_permit(
        &self,
        quota: &Quota,
        caller: Caller,
        term: Term,
    ) -> Result<Permit, ServiceError> {
        let mut attempts = 0;
        loop {
            let full = match quota.try_take(caller, 1, term) {
                Ok(permit) => return Ok(permit),
                Err(full) => full,
            };
            attempts += 1;
            if attempts > MAX_ATTEMPTS || quota.is_turned_off(caller) {
                return Err(quota.refuse(caller, full));
            }
            match self.next_unused(full) {
                Some(id) => Box::pin(self.end_if_unused(id)).await?,
                None => return Err(quota.refuse(caller, full)),
            }
        }
    }

    /// Takes from the list of unused logs one whose end would ease `full`.
    fn next_unused(&self, full: Full) -> Option<LogId> {
        let mut unused = locked(&self.unused);
        let is_stale = |time: Instant| time.elapsed() >= SEARCH_INTERVAL;
        if unused.searched.is_none_or(is_stale) {
            unused.searched = Some(Instant::now());
            let logs = self.appender.reader.cached_where(may_give_way);
            let with_holder =
                |log: &Arc<LiveLog<S>>| Some((log.id, log.state().permit()?.caller()));
            unused.logs = logs.iter().filter_map(with_holder).collect();
        }
        let eases = |&(_, holder): &(LogId, Caller)| full.is_eased_by(holder);
        let position = unused.logs.iter().rposition(eases)?;
        Some(unused.logs.swap_remove(position).0)
    }

    async fn end_if_unused(&self, id: LogId) -> Result<(), ServiceError> {
        let reader = &self.appender.reader;
        let Some(log) = reader.cached(id).filter(|log| may_give_way(log)) else {
            return Ok(());
        };
        let replica = &reader.replica;
        if replica.store.is_watched_elsewhere(id, replica.id).await? {
            log.note_use();
            return Ok(());
        }
        let give_way = |state: &S, now| Ok(state.is_unused().then(|| state.giving_way(now)));
        let appender = self.appender.clone();
        appender.change(log, Meter::default(), give_way).await
    }
}

fn may_give_way<S: Fold>(log: &LiveLog<S>) -> bool {
    let is_idle = log.unused_for() >= UNUSED_TIME;
    let state = log.state();
    let has_short_term = state.permit().map(Permit::term) == Some(Term::Short);
    is_idle && has_short_term && state.is_unused()
}
