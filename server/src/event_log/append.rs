//! The one way to change a log: decide on an entry, append it, and decide again if another server
//! appended first.
//!
//! Each change runs on a task of its own. So a caller who stops reading holds no lock, and a caller
//! who goes away midway leaves nothing half done. The store commits the appends that arrive
//! together in one transaction, so nothing here waits for a batch to gather. `batch` puts many
//! requests to one log into one entry.

use std::sync::Arc;

use rps_core::game::Timestamp;
use tokio::{sync::Notify, time::Instant};

use super::{
    fold::{Entry, Fold},
    reader::{LiveLog, Reader},
    replica::INTERVAL,
};
use crate::{
    admission::Meter,
    errors::{self, ServiceError},
    lock::locked_on_own_task,
    store::{Append, Index, LogId, LogPhase, StoreError, StoreResult},
};

/// The most times that a change to an event log is tried. Each lost race means that someone else
/// made progress, so a few attempts are enough.
const MAX_ATTEMPTS: usize = 20;

/// Why a change was not made.
#[derive(Clone, Debug)]
pub(crate) enum AppendError {
    /// Someone else took a code, a place in a quick-match queue or a token that the entry needs, or
    /// the log kept changing or is gone. The caller should look the log up again and retry.
    LostRace,
    /// The change was refused, or the database failed.
    Failed(ServiceError),
}

impl From<ServiceError> for AppendError {
    fn from(error: ServiceError) -> Self {
        Self::Failed(error)
    }
}

impl From<StoreError> for AppendError {
    fn from(error: StoreError) -> Self {
        Self::Failed(error.into())
    }
}

impl From<AppendError> for ServiceError {
    fn from(error: AppendError) -> Self {
        match error {
            AppendError::LostRace => errors::storage("the match kept changing"),
            AppendError::Failed(error) => error,
        }
    }
}

/// An error that may only mean that someone else wrote first, so that trying again may succeed.
pub(crate) trait Retryable {
    fn is_lost_race(&self) -> bool;
}

impl Retryable for AppendError {
    fn is_lost_race(&self) -> bool {
        matches!(self, Self::LostRace)
    }
}

/// Runs `attempt` again each time that it fails because someone else wrote first, at most
/// [`MAX_ATTEMPTS`] times in all.
pub(crate) async fn retrying<T, E, F>(mut attempt: impl FnMut() -> F) -> Result<T, E>
where
    E: Retryable,
    F: Future<Output = Result<T, E>>,
{
    let mut attempts = 1;
    loop {
        match attempt().await {
            Err(error) if error.is_lost_race() && attempts < MAX_ATTEMPTS => attempts += 1,
            result => return result,
        }
    }
}

/// Appends to the logs of one kind.
pub(super) struct Appender<S> {
    pub(super) reader: Arc<Reader<S>>,
    /// Wakes the task that enforces deadlines when a log gets one that is sooner than that task's
    /// next run.
    pub(super) due_soon: Arc<Notify>,
}

impl<S: Fold> Appender<S> {
    pub(super) fn new(reader: Arc<Reader<S>>) -> Self {
        Self {
            reader,
            due_soon: Arc::default(),
        }
    }

    /// Writes the first entry of a new log, whose state before that entry is `initial`.
    pub(super) async fn create(
        self: Arc<Self>,
        id: LogId,
        initial: S,
        entry: Entry<S>,
    ) -> Result<Arc<LiveLog<S>>, AppendError> {
        let meter = Meter::current();
        let creating = tokio::spawn(async move {
            let now = self.reader.replica.clock.now();
            let (append, events) = prepare(id, 0, &initial, entry, now);
            meter.store(append.stored_bytes())?;
            if !self.write(append).await? {
                return Err(AppendError::LostRace);
            }
            Ok(self.reader.insert(id, initial, &events))
        });
        creating.await.map_err(|_| errors::shutting_down())?
    }

    /// Appends the entry that `decide` makes from the log's state and the time, if it makes one.
    /// The work runs on a task of its own, under the log's append lock. The entry's size counts
    /// against `meter`.
    pub(super) async fn change<E>(
        self: Arc<Self>,
        log: Arc<LiveLog<S>>,
        meter: Meter,
        decide: impl Fn(&S, Timestamp) -> Result<Option<Entry<S>>, E> + Send + 'static,
    ) -> Result<(), E>
    where
        E: From<AppendError> + Send + 'static,
    {
        let changing = locked_on_own_task(log.append_lock.clone(), move |guard| async move {
            let _append_guard = guard;
            self.decide_and_append(&log, &meter, decide).await
        });
        match changing.await {
            Some(result) => result,
            None => Err(AppendError::Failed(errors::shutting_down()).into()),
        }
    }

    /// Appends the entry that `decide` makes, if any, and applies it to the log's state. If another
    /// server appended first, this reads the new entries and decides again. The caller must hold
    /// the log's append lock.
    pub(super) async fn decide_and_append<E: From<AppendError>>(
        &self,
        log: &LiveLog<S>,
        meter: &Meter,
        mut decide: impl FnMut(&S, Timestamp) -> Result<Option<Entry<S>>, E>,
    ) -> Result<(), E> {
        let replica = &self.reader.replica;
        replica.sync_clock().await.map_err(AppendError::from)?;
        for _ in 0..MAX_ATTEMPTS {
            let (append, events) = {
                let state = log.state();
                let now = replica.clock.now();
                let Some(entry) = decide(&state, now)? else {
                    return Ok(());
                };
                prepare(log.id, log.length(), &*state, entry, now)
            };
            meter
                .store(append.stored_bytes())
                .map_err(AppendError::from)?;
            if self.write(append).await.map_err(AppendError::from)? {
                log.state().count(&events, &replica.metrics);
                log.apply(&events);
                return Ok(());
            }

            // The future that reads the other servers' entries is boxed, because a lost race is
            // rare and unboxed it would enlarge every append's task.
            let length_before = log.length();
            let catching_up = Box::pin(self.reader.catch_up(log));
            catching_up.await.map_err(AppendError::from)?;
            // If the log has not grown, the append did not lose to another entry. It failed because
            // a code or a token in it is taken, and deciding again would give the same entry.
            if log.length() == length_before {
                break;
            }
        }
        Err(AppendError::LostRace.into())
    }

    /// Writes an entry to the store, and wakes the task that enforces deadlines if the entry sets
    /// one that is near. Returns true once the entry is durable, and false if it lost a race.
    async fn write(&self, append: Append) -> StoreResult<bool> {
        let replica = &self.reader.replica;
        let new_phase = append.index.as_ref().map(|index| index.phase);
        let began = Instant::now();
        let is_written = replica.store.append(append).await?;
        let seconds = began.elapsed().as_secs_f64();
        replica.metrics.storage_append_seconds.observe(seconds);

        if let Some(LogPhase::Due(due)) = new_phase
            && due.since(replica.clock.now()) < INTERVAL
        {
            self.due_soon.notify_one();
        }
        Ok(is_written)
    }
}

/// Turns entry `number` of a log into what the store writes. The events are returned beside it, to
/// be applied to the state once they are durable.
fn prepare<S: Fold>(
    id: LogId,
    number: u32,
    state: &S,
    entry: Entry<S>,
    now: Timestamp,
) -> (Append, Vec<S::Event>) {
    let old_index = state.index_after(&[], now);
    let new_index = state.index_after(&entry.events, now);
    let can_keep_index =
        number > 0 && !entry.events.is_empty() && can_stand_for(old_index, &new_index);
    let append = Append {
        id,
        kind: S::KIND,
        number,
        events: serde_json::to_string(&entry.events).expect("events are plain data"),
        index: (!can_keep_index).then_some(new_index),
        tokens: entry.tokens,
        accounts: entry.events.iter().filter_map(S::account_in).collect(),
        record: entry.record,
    };
    (append, entry.events)
}

/// Whether a log's stored index, the columns by which it is looked up, may stay as `old` although
/// the true one is now `new`. It may if they are equal, or differ only in that the deadline is
/// later.
///
/// A stored deadline that is too early does no harm. When it comes, a background task appends an
/// empty entry, which stores the true one. So a throw that only puts the deadline off writes a
/// single row.
fn can_stand_for(mut old: Index, new: &Index) -> bool {
    if let LogPhase::Due(old_due) = old.phase
        && let LogPhase::Due(new_due) = new.phase
        && old_due <= new_due
    {
        old.phase = new.phase;
    }
    old == *new
}
