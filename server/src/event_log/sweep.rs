//! What happens to logs without anyone asking: deadlines pass, and old logs are pruned. Each server
//! sees to the logs that are assigned to it.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::future::join_all;
use rps_core::game::Timestamp;
use tokio::{sync::Semaphore, time::timeout};

use super::{
    append::Appender,
    fold::{Entry, Fold},
    reader::Reader,
    replica::INTERVAL,
};
use crate::{
    admission::Meter,
    errors::{ErrorKind, ServiceError},
    lock::locked,
    store::{LogId, ROWS_PER_SLICE},
};

/// The most logs that one run of a background task lists.
const LOGS_PER_SWEEP: usize = 500;
/// The most logs that background tasks append to at the same time.
const MAX_APPENDING: usize = 64;
/// The most logs that are being appended to or wait for that. Any more are left for a later run.
const MAX_IN_PROGRESS: usize = 2 * LOGS_PER_SWEEP;
/// How long one run of a background task waits for the appends that it started. An append that
/// takes longer, as for a long log that must first be read, goes on by itself.
const APPEND_WAIT: Duration = Duration::from_millis(200);
/// A server on which someone watches a log has it in memory, and so can enforce its deadline most
/// cheaply. The server that is responsible for the log therefore waits this long past the deadline,
/// unless it watches the log itself.
const WATCHERS_HEAD_START: Duration = Duration::from_millis(200);
/// Deleting even the shortest log costs about as much as deleting this many rows of a long one.
const MIN_DELETION_ROWS: u32 = 16;

/// Runs the background tasks for the logs of one kind.
pub(super) struct Sweeper<S> {
    reader: Arc<Reader<S>>,
    appender: Arc<Appender<S>>,
    keep_finished: Duration,
    /// The logs that a background task is appending to, or is waiting for a slot to append to.
    in_progress: Mutex<HashSet<LogId>>,
    append_slots: Semaphore,
}

impl<S: Fold> Sweeper<S> {
    pub(super) fn start(appender: Arc<Appender<S>>, keep_finished: Duration) -> Arc<Self> {
        let due_soon = appender.due_soon.clone();
        let sweeper = Arc::new(Self {
            reader: appender.reader.clone(),
            appender,
            keep_finished,
            in_progress: Mutex::default(),
            append_slots: Semaphore::new(MAX_APPENDING),
        });
        let replica = &sweeper.reader.replica;
        replica.spawn_background_task("deadlines", &sweeper, due_soon, Self::enforce_deadlines);
        replica.spawn_background_task("pruning", &sweeper, Arc::default(), Self::prune);
        sweeper
    }

    /// Enforces the deadlines that have passed, in the logs that this server watches or is
    /// responsible for, by appending an entry to each. Returns how long to wait before looking
    /// again.
    async fn enforce_deadlines(self: Arc<Self>) -> Result<Duration, ServiceError> {
        let replica = &self.reader.replica;
        let listed = replica
            .store
            .due_by(S::KIND, replica.clock.now(), LOGS_PER_SWEEP as u32)
            .await?;
        let mut own_deadlines = Vec::new();
        for &(id, due) in &listed {
            if self.reader.cached(id).is_some_and(|log| log.is_watched()) {
                own_deadlines.push((id, due));
            } else if replica.is_assigned(id) {
                own_deadlines.push((id, due + WATCHERS_HEAD_START));
            }
        }

        let mut now = replica.clock.now();
        if own_deadlines.iter().any(|&(_, due)| due <= now) {
            // Between liveness ticks the clock is an estimate, which runs on at the start of an
            // outage. A fresh tick gives the true service time, so that an outage makes no player
            // run out of time.
            now = replica.tick().await?;
            let overdue = own_deadlines.iter().filter(|&&(_, due)| due <= now);
            let ids = overdue.map(|&(id, _)| id).collect();
            // The stored deadline may be earlier than the true one, and then the entry has no
            // events. It is appended all the same, because that stores the true deadline.
            let decide = move |state: &S| (!state.is_over()).then(|| state.overdue(now));
            self.append_to_each(ids, decide).await?;
        }

        let own_times = own_deadlines.iter().map(|&(_, due)| due);
        let mut upcoming: Vec<Timestamp> = own_times.filter(|&due| due > now).collect();
        // The list of deadlines may stop just short of one that this server must enforce, so it
        // looks again no later than the last listed deadline.
        if let Some(&(_, last_due)) = listed.last()
            && (last_due > now || listed.len() == LOGS_PER_SWEEP)
        {
            upcoming.push(last_due);
        }
        match upcoming.into_iter().min() {
            Some(next) => Ok(next.since(replica.clock.now()).min(INTERVAL)),
            None => Ok(INTERVAL),
        }
    }

    /// Appends what `decide` returns to each of these logs. Each gets a task of its own, so that a
    /// slow or damaged one does not keep the others waiting.
    pub(super) async fn append_to_each(
        self: &Arc<Self>,
        ids: Vec<LogId>,
        decide: impl Fn(&S) -> Option<Entry<S>> + Copy + Send + 'static,
    ) -> Result<(), ServiceError> {
        let mut tasks = Vec::new();
        for id in ids {
            if !self.claim(id) {
                continue;
            }
            let sweeper = self.clone();
            tasks.push(tokio::spawn(async move {
                let result = sweeper.append_to(id, decide).await;
                locked(&sweeper.in_progress).remove(&id);
                result
            }));
        }
        match timeout(APPEND_WAIT, join_all(tasks)).await {
            Ok(joined) => first_failure(joined.into_iter().filter_map(Result::ok)),
            Err(_still_running) => Ok(()),
        }
    }

    /// Notes that a background task is about to append to this log. Returns false if one is doing
    /// so already, or if too many logs are being appended to.
    fn claim(&self, id: LogId) -> bool {
        let mut in_progress = locked(&self.in_progress);
        in_progress.len() < MAX_IN_PROGRESS && in_progress.insert(id)
    }

    /// Reads one log and appends the entry that `decide` makes, if any, for a background task. It
    /// first waits until fewer than [`MAX_APPENDING`] such appends are running.
    async fn append_to(
        &self,
        id: LogId,
        decide: impl Fn(&S) -> Option<Entry<S>> + Send + 'static,
    ) -> Result<(), ServiceError> {
        let _slot = self.append_slots.acquire().await;
        if let Some(log) = self.reader.read(id).await? {
            let appender = self.appender.clone();
            return appender
                .change(log, Meter::default(), move |state, _| Ok(decide(state)))
                .await;
        }
        // The log has a row in `matches`, but no first entry. If it has no entries at all, it was
        // being deleted, and that is finished here. Otherwise it is damaged.
        if self.reader.replica.store.lengths(&[id]).await? == [0] {
            self.reader.delete(id).await
        } else {
            Err(self.reader.quarantine(id).await)
        }
    }

    /// Deletes the logs that finished more than `keep_finished` ago.
    async fn prune(self: Arc<Self>) -> Result<Duration, ServiceError> {
        let replica = &self.reader.replica;
        let cutoff = replica.clock.ago(self.keep_finished);
        let mut expired = replica
            .store
            .finished_before(S::KIND, cutoff, LOGS_PER_SWEEP as u32)
            .await?;
        let wait = match expired.len() {
            0 => replica.idle_interval(),
            LOGS_PER_SWEEP => Duration::ZERO,
            _ => INTERVAL,
        };
        expired.retain(|&id| replica.is_assigned(id));
        if expired.is_empty() {
            return Ok(wait);
        }

        // At most `ROWS_PER_SLICE` rows are being deleted at any moment, so that other writes
        // hardly wait. Several short logs share that budget, and a long one takes all of it.
        let row_budget = &Semaphore::new(ROWS_PER_SLICE as usize);
        let reader = &self.reader;
        let lengths = replica.store.lengths(&expired).await?;
        let mut deletions = Vec::new();
        for (id, length) in expired.into_iter().zip(lengths) {
            deletions.push(async move {
                let rows = length.clamp(MIN_DELETION_ROWS, ROWS_PER_SLICE);
                let _share = row_budget.acquire_many(rows).await;
                reader.delete(id).await
            });
        }
        first_failure(join_all(deletions).await)?;
        Ok(wait)
    }
}

/// The first error among `results`, apart from damaged logs, which have been reported already.
fn first_failure(
    results: impl IntoIterator<Item = Result<(), ServiceError>>,
) -> Result<(), ServiceError> {
    for result in results {
        if let Err(error) = result
            && error.kind != ErrorKind::DataLoss
        {
            return Err(error);
        }
    }
    Ok(())
}
