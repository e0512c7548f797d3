//! Keeping up with the entries that other servers append.
//!
//! A server subscribes to the logs that someone on it is watching, and reads a log when it is
//! notified that the log has grown. So an idle log costs the database nothing. One task does all
//! the subscribing and reading, in batches, for the ids that are put into its `pending` set.
//!
//! A server reads all that it watches only when it may have missed a notification: its listener
//! reconnected, a sender said so, a server fell silent, or another process wrote to the SQLite
//! file.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use futures_util::future::join_all;
use rand::seq::IndexedRandom;
use tokio::{sync::Notify, time::sleep};

use super::{
    fold::Fold,
    reader::{LiveLog, Reader},
    replica::{INTERVAL, RETRY_PAUSE},
};
use crate::{
    errors::{ErrorKind, ServiceError},
    lock::locked,
    store::{LogId, Notification, StoreResult},
};

const LOGS_PER_BATCH: usize = 500;
/// The most entries that one batch reads of one log. A log that has more joins the next batch too.
const ENTRIES_PER_LOG: u32 = 32;
/// How many logs are compared with the database each second without any notification. That finds
/// changes of which no server tells, such as an edit by hand.
const SPOT_CHECKS: usize = 8;
const MIN_BATCH_PAUSE: Duration = Duration::from_millis(1);

/// This server's subscriptions to the logs of one kind.
pub(super) struct Subscriptions<S> {
    reader: Arc<Reader<S>>,
    sets: Mutex<Sets>,
}

#[derive(Default)]
struct Sets {
    subscribed: HashSet<LogId>,
    /// The logs for the next batch. Each is read if it is watched, and unsubscribed from if not.
    pending: HashSet<LogId>,
    /// Wakes the task that works through `pending`.
    wake: Arc<Notify>,
    /// The replica's count of missed notifications when the subscriptions were last renewed.
    missed_notifications: u64,
}

impl Sets {
    fn add_pending(&mut self, id: LogId) {
        if self.pending.insert(id) {
            self.wake.notify_one();
        }
    }

    /// Takes up to [`LOGS_PER_BATCH`] of the logs that wait to be read, and wakes the task again if
    /// any are left.
    fn take_batch(&mut self) -> Vec<LogId> {
        let all = self.pending.extract_if(|_| true);
        let batch = all.take(LOGS_PER_BATCH).collect();
        if !self.pending.is_empty() {
            self.wake.notify_one();
        }
        batch
    }
}

impl<S: Fold> Subscriptions<S> {
    pub(super) fn start(reader: Arc<Reader<S>>) -> Arc<Self> {
        let replica = reader.replica.clone();
        let this = Arc::new(Self {
            reader,
            sets: Mutex::default(),
        });

        let listener = Arc::downgrade(&this);
        replica.on_notification(move |notification| {
            if let Some(this) = listener.upgrade() {
                this.handle_notification(notification);
            }
        });
        let wake = locked(&this.sets).wake.clone();
        replica.spawn(Self::run_batches(Arc::downgrade(&this), wake));
        replica.spawn_background_task("subscriptions", &this, Arc::default(), Self::review);
        this
    }

    /// Asks to be notified when other servers append to a log that someone here has begun to watch.
    pub(super) fn subscribe(&self, id: LogId) {
        let mut sets = locked(&self.sets);
        // With no other server there is no hurry, and `review`, which runs every second, subscribes
        // to the log.
        if !sets.subscribed.contains(&id) && !self.reader.replica.is_alone() {
            sets.add_pending(id);
        }
    }

    /// Queues a log to be read when another server says that it has grown, if someone here watches
    /// it and the copy in memory is behind.
    fn handle_notification(&self, notification: Notification) {
        if let Some(log) = self.reader.cached(notification.id)
            && log.is_watched()
            && log.length() < notification.entries
        {
            locked(&self.sets).add_pending(log.id);
        }
    }

    async fn run_batches(this: Weak<Self>, wake: Arc<Notify>) {
        loop {
            wake.notified().await;
            let pause = match this.upgrade() {
                Some(this) => this.run_batch().await,
                None => return,
            };
            sleep(pause).await;
        }
    }

    /// Works through one batch of pending logs, and returns how long to let the next one gather.
    async fn run_batch(&self) -> Duration {
        let ids = locked(&self.sets).take_batch();
        if self.subscribe_and_read(&ids).await.is_ok() {
            return self.reader.replica.batch_pause().max(MIN_BATCH_PAUSE);
        }
        // The database failed at an unknown point in the batch, so each of its logs is queued to be
        // subscribed to and read again.
        let mut sets = locked(&self.sets);
        for id in ids {
            sets.subscribed.remove(&id);
            sets.add_pending(id);
        }
        RETRY_PAUSE
    }

    /// Subscribes to those of the logs that someone on this server watches, and unsubscribes from
    /// the rest. It reads the watched logs only after that, so that no new entry is missed in
    /// between.
    async fn subscribe_and_read(&self, ids: &[LogId]) -> StoreResult<()> {
        let mut watched = Vec::new();
        let mut added = Vec::new();
        let mut removed = Vec::new();
        for &id in ids {
            let cached = self.reader.cached(id);
            // `sets` is locked before checking whether the log is watched. A new watcher is then
            // either seen here, or finds no subscription and asks for one.
            let mut sets = locked(&self.sets);
            match cached {
                Some(log) if log.is_watched() => {
                    if sets.subscribed.insert(id) {
                        added.push(id);
                    }
                    watched.push(log);
                }
                _ => {
                    sets.subscribed.remove(&id);
                    removed.push(id);
                }
            }
        }
        if !added.is_empty() || !removed.is_empty() {
            let replica = &self.reader.replica;
            replica
                .store
                .subscribe(replica.id, &added, &removed)
                .await?;
        }
        self.read_new_entries(&watched).await
    }

    /// Reads the new entries of all `logs` in one statement, and applies them.
    async fn read_new_entries(&self, logs: &[Arc<LiveLog<S>>]) -> StoreResult<()> {
        if logs.is_empty() {
            return Ok(());
        }
        let store = &self.reader.replica.store;
        let starts: Vec<_> = logs.iter().map(|log| (log.id, log.length())).collect();
        let mut new_entries = vec![Vec::new(); logs.len()];
        for (position, number, events) in store.read_each(&starts, ENTRIES_PER_LOG).await? {
            new_entries[position].push((number, events));
        }
        let mut applying = Vec::new();
        for (log, entries) in logs.iter().zip(&new_entries) {
            if !entries.is_empty() {
                applying.push(self.apply_or_requeue(log, entries));
            }
        }
        join_all(applying).await;
        Ok(())
    }

    /// Applies `entries`, and puts the log into the next batch if it may still be behind.
    async fn apply_or_requeue(&self, log: &LiveLog<S>, entries: &[(u32, Vec<u8>)]) {
        let needs_another_read = match log.append_lock.try_lock() {
            Ok(_append_guard) => match self.reader.apply_stored(log, entries).await {
                Ok(()) => entries.len() >= ENTRIES_PER_LOG as usize,
                Err(error) => error.kind == ErrorKind::Unavailable,
            },
            // Another task holds this log's append lock. Waiting for it would hold up all the other
            // logs in the batch, so this one is read again in the next.
            Err(_) => true,
        };
        if needs_another_read {
            locked(&self.sets).add_pending(log.id);
        }
    }

    /// The background task that evicts unused logs, and makes the subscriptions agree with what is
    /// watched.
    async fn review(self: Arc<Self>) -> Result<Duration, ServiceError> {
        self.reader.evict_unused();
        // A finished log is checked even if nobody watches it, because another server may prune it.
        let logs = self
            .reader
            .cached_where(|log| log.is_watched() || log.state().is_over());
        let watched = logs.iter().filter(|log| log.is_watched());
        self.reconcile(watched.map(|log| log.id).collect());
        self.spot_check(&logs).await?;
        Ok(INTERVAL)
    }

    /// Queues every log that is watched but not subscribed to, or the reverse. If notifications may
    /// have been lost, it queues every subscribed log too, to be subscribed to and read again.
    fn reconcile(&self, watched: HashSet<LogId>) {
        let missed_notifications = self.reader.replica.missed_notifications();
        let mut sets = locked(&self.sets);
        let mut stale: Vec<LogId> = sets
            .subscribed
            .symmetric_difference(&watched)
            .copied()
            .collect();
        if sets.missed_notifications != missed_notifications {
            sets.missed_notifications = missed_notifications;
            stale.extend(sets.subscribed.drain());
        }
        for id in stale {
            sets.add_pending(id);
        }
    }

    /// Compares the lengths of a few of `logs`, chosen at random, with those in the database, to
    /// catch changes that brought no notification. A log that has grown is queued to be read, and
    /// one that has been deleted is dropped from memory.
    async fn spot_check(&self, logs: &[Arc<LiveLog<S>>]) -> StoreResult<()> {
        let sample: Vec<_> = logs.sample(&mut rand::rng(), SPOT_CHECKS).collect();
        if sample.is_empty() {
            return Ok(());
        }
        let ids: Vec<LogId> = sample.iter().map(|log| log.id).collect();
        let stored_lengths = self.reader.replica.store.lengths(&ids).await?;
        for (log, stored_length) in sample.into_iter().zip(stored_lengths) {
            if stored_length == 0 {
                self.reader.evict(log.id);
            } else if stored_length > log.length() {
                locked(&self.sets).add_pending(log.id);
            }
        }
        Ok(())
    }
}
