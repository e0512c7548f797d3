//! Reading logs into memory, and keeping the ones that are in use there.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU32, AtomicU64, Ordering},
    },
    time::Duration,
};

use tokio::{
    sync::{Mutex as AsyncMutex, watch},
    time::Instant,
};

use super::{fold::Fold, replica::Replica};
use crate::{
    admission::for_everyone,
    errors::{self, ServiceError},
    lock::locked,
    store::{Key, LogId, damage},
};

const ENTRIES_PER_READ: u32 = 1000;
/// How long a log stays in memory after its last use. Without this, each call of a player who has
/// no stream would read the whole log.
const KEEP_UNUSED: Duration = Duration::from_secs(20);
/// A finished log with no more entries than this is cheaper to read again than to keep.
const SHORT_LOG: u32 = 64;

/// A log in this server's memory, folded as far as it has been read.
pub(crate) struct LiveLog<S> {
    pub(crate) id: LogId,
    pub(super) state: watch::Sender<S>,
    /// How many entries have been applied to the state.
    length: AtomicU32,
    /// Held while entries are applied to this log or appended to it, so that this server does not race
    /// itself. Nothing that holds it may run inside a response stream, because a client who stopped
    /// reading would then keep it locked.
    pub(super) append_lock: Arc<AsyncMutex<()>>,
    /// How many reads of the log's new entries have begun. It numbers them from 1.
    reads_begun: AtomicU64,
    /// The number of the last read that succeeded. The call that is reading holds this lock.
    last_read: AsyncMutex<u64>,
    /// Each caller's [`Watch`](super::Watch) holds a clone of this.
    pub(super) callers: Arc<()>,
    /// When the log was last read or watched, or another server appended to it.
    last_used: Mutex<Instant>,
}

impl<S> LiveLog<S> {
    pub(super) fn note_use(&self) {
        *locked(&self.last_used) = Instant::now();
    }

    /// How long no caller has used the log for.
    pub(super) fn unused_for(&self) -> Duration {
        if Arc::strong_count(&self.callers) > 1 {
            return Duration::ZERO;
        }
        locked(&self.last_used).elapsed()
    }
}

impl<S: Fold> LiveLog<S> {
    /// The state as this server last saw it. Nothing can be applied to it while the result is held.
    pub(crate) fn state(&self) -> watch::Ref<'_, S> {
        self.state.borrow()
    }

    pub(super) fn length(&self) -> u32 {
        self.length.load(Ordering::Acquire)
    }

    /// Whether something on this server needs to hear of the log's new entries.
    pub(super) fn is_watched(&self) -> bool {
        self.state.receiver_count() > 0 || self.state().permit().is_some()
    }

    /// Applies the log's next entry, and wakes its watchers.
    pub(super) fn apply(&self, events: &[S::Event]) {
        self.state.send_modify(|state| state.apply(events));
        self.length.fetch_add(1, Ordering::Release);
    }

    /// Whether a log should stay in memory. It does while it is in use, and for a while after that
    /// unless it is finished and short, and so is cheap to read again.
    fn is_worth_keeping(self: &Arc<Self>) -> bool {
        let is_in_use = self.is_watched() || Arc::strong_count(self) > 1;
        let is_cheap_to_read = self.state().is_over() && self.length() <= SHORT_LOG;
        is_in_use || (self.unused_for() < KEEP_UNUSED && !is_cheap_to_read)
    }
}

/// Reads the logs of one kind, and caches them so that all calls share one [`LiveLog`] of each.
pub(super) struct Reader<S> {
    pub(super) replica: Arc<Replica>,
    cache: Mutex<HashMap<LogId, Arc<LiveLog<S>>>>,
    /// The watch codes by which logs in the cache have been found.
    watch_codes: Mutex<HashMap<String, LogId>>,
}

impl<S: Fold> Reader<S> {
    pub(super) fn new(replica: Arc<Replica>) -> Self {
        Self {
            replica,
            cache: Mutex::default(),
            watch_codes: Mutex::default(),
        }
    }

    /// The log, read to its end. Returns None if there is no such log of this kind.
    pub(super) async fn read(&self, id: LogId) -> Result<Option<Arc<LiveLog<S>>>, ServiceError> {
        let log = match self.cached(id) {
            Some(log) => log,
            None => match self.read_first_entry(id).await? {
                Some(log) => log,
                None => return Ok(None),
            },
        };
        log.note_use();
        for_everyone(self.read_new_entries(&log)).await?;
        Ok(Some(log))
    }

    /// Brings `log` up to date with every entry that was stored before this call.
    ///
    /// Any read that begins after the call shows those entries, so all the calls that wait during
    /// one read share the next. The append lock is taken only to apply entries that were found, so
    /// no writer waits while the store is asked.
    async fn read_new_entries(&self, log: &LiveLog<S>) -> Result<(), ServiceError> {
        let begun_earlier = log.reads_begun.load(Ordering::SeqCst);
        let mut last_read = log.last_read.lock().await;
        if *last_read > begun_earlier {
            return Ok(());
        }
        let this_read = log.reads_begun.fetch_add(1, Ordering::SeqCst) + 1;
        let store = &self.replica.store;
        loop {
            let entries = store.read(log.id, log.length(), ENTRIES_PER_READ).await?;
            if !entries.is_empty() {
                let _append_guard = log.append_lock.lock().await;
                self.apply_stored(log, &entries).await?;
            }
            if entries.len() < ENTRIES_PER_READ as usize {
                *last_read = this_read;
                return Ok(());
            }
        }
    }

    /// The log that has this watch code, read to its end. A log keeps its watch code for life, so
    /// the store is asked for it only once while the log is in memory.
    pub(super) async fn find_watched(
        &self,
        code: &str,
    ) -> Result<Option<Arc<LiveLog<S>>>, ServiceError> {
        let known = locked(&self.watch_codes).get(code).copied();
        if let Some(id) = known {
            return self.read(id).await;
        }
        let Some(id) = self.replica.store.find(Key::WatchCode(code)).await? else {
            return Ok(None);
        };
        locked(&self.watch_codes).insert(code.to_owned(), id);
        self.read(id).await
    }

    /// Builds a log's state from its first entry, and caches it. Returns None if there is no such
    /// log of this kind. A log that begins with the wrong event is quarantined as damaged.
    async fn read_first_entry(&self, id: LogId) -> Result<Option<Arc<LiveLog<S>>>, ServiceError> {
        let Some(stored) = self.replica.store.first_entry(S::KIND, id).await? else {
            return Ok(None);
        };
        let events = self.parse(id, &stored).await?;
        match events.first().and_then(|first| S::initial(id, first)) {
            Some(initial) => Ok(Some(self.insert(id, initial, &events))),
            None => Err(self.quarantine(id).await),
        }
    }

    /// Applies the entries that `log` has gained since it was last read. The caller must hold the
    /// log's append lock.
    pub(super) async fn catch_up(&self, log: &LiveLog<S>) -> Result<(), ServiceError> {
        let store = &self.replica.store;
        loop {
            let entries = store.read(log.id, log.length(), ENTRIES_PER_READ).await?;
            self.apply_stored(log, &entries).await?;
            if entries.len() < ENTRIES_PER_READ as usize {
                return Ok(());
            }
        }
    }

    /// Applies numbered entries from the store, and skips any that have been applied since they
    /// were read. The caller must hold the log's append lock.
    pub(super) async fn apply_stored(
        &self,
        log: &LiveLog<S>,
        entries: &[(u32, Vec<u8>)],
    ) -> Result<(), ServiceError> {
        for (number, stored) in entries {
            if *number < log.length() {
                continue;
            }
            if *number > log.length() {
                return Err(self.explain_gap(log.id).await);
            }
            let events = self.parse(log.id, stored).await?;
            log.apply(&events);
            log.note_use();
        }
        Ok(())
    }

    /// The error for a log that lacks an entry. An old log is deleted from its first entry on, so
    /// if that entry is gone too, the log is merely being deleted. Otherwise it is damaged, and is
    /// quarantined.
    async fn explain_gap(&self, id: LogId) -> ServiceError {
        match self.replica.store.first_entry(S::KIND, id).await {
            Ok(Some(_)) => self.quarantine(id).await,
            Ok(None) => errors::unknown_token(),
            Err(error) => error.into(),
        }
    }

    /// Parses the JSON of a stored entry into events, and fills in the present names of their
    /// accounts. If the JSON cannot be read, the log is quarantined as damaged.
    async fn parse(&self, id: LogId, stored: &[u8]) -> Result<Vec<S::Event>, ServiceError> {
        let Ok(mut events) = serde_json::from_slice::<Vec<S::Event>>(stored) else {
            return Err(self.quarantine(id).await);
        };
        S::look_up_names(&mut events, &*self.replica.store).await?;
        Ok(events)
    }

    /// Reports a damaged log, and keeps it from blocking any queue or background task. Returns the
    /// error for the call that wanted the log.
    pub(super) async fn quarantine(&self, id: LogId) -> ServiceError {
        damage::report("entries", id);
        let now = self.replica.clock.now();
        match self.replica.store.quarantine(id, now).await {
            Ok(()) => errors::damaged_match(),
            Err(error) => error.into(),
        }
    }

    /// Caches a log of which the first entry is known. If another call has cached the log
    /// meanwhile, that copy is kept and returned.
    pub(super) fn insert(
        &self,
        id: LogId,
        initial: S,
        first_entry: &[S::Event],
    ) -> Arc<LiveLog<S>> {
        let log = LiveLog {
            id,
            state: watch::Sender::new(initial),
            length: AtomicU32::new(0),
            append_lock: Arc::default(),
            reads_begun: AtomicU64::new(0),
            last_read: AsyncMutex::new(0),
            callers: Arc::default(),
            last_used: Mutex::new(Instant::now()),
        };
        log.apply(first_entry);
        let mut cache = locked(&self.cache);
        cache.entry(id).or_insert(Arc::new(log)).clone()
    }

    /// The log if it is in memory. It may lack the latest entries.
    pub(super) fn cached(&self, id: LogId) -> Option<Arc<LiveLog<S>>> {
        locked(&self.cache).get(&id).cloned()
    }

    pub(super) fn evict(&self, id: LogId) {
        locked(&self.cache).remove(&id);
    }

    /// Evicts the logs that nobody has used lately.
    pub(super) fn evict_unused(&self) {
        let mut cache = locked(&self.cache);
        cache.retain(|_, log| log.is_worth_keeping());
        locked(&self.watch_codes).retain(|_, id| cache.contains_key(id));
    }

    /// The logs in memory for which `is_wanted` holds.
    pub(super) fn cached_where(
        &self,
        is_wanted: impl Fn(&LiveLog<S>) -> bool,
    ) -> Vec<Arc<LiveLog<S>>> {
        let cache = locked(&self.cache);
        cache
            .values()
            .filter(|log| is_wanted(log))
            .cloned()
            .collect()
    }

    /// Deletes a log from the database and from memory.
    pub(super) async fn delete(&self, id: LogId) -> Result<(), ServiceError> {
        self.replica.store.delete(id).await?;
        self.evict(id);
        Ok(())
    }
}
