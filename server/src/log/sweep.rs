//! What happens to logs with nobody asking: deadlines, other servers' entries, and pruning. Every
//! server does each chore, and whichever finds a thing first appends it.

use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, future::join_all, stream};
use rps_core::game::Timestamp;
use tokio::{sync::Semaphore, time::timeout};
use tonic::{Code, Status};

use super::{Entry, Fold, INTERVAL, Registry};
use crate::{
    lock::locked,
    store::{LogId, ROWS_PER_SLICE},
};

pub(super) const AT_ONCE: usize = 64;
const LOGS_PER_SWEEP: usize = 500;
/// A log that takes longer, such as a long one that must first be read, goes on by itself.
const PATIENCE: Duration = Duration::from_millis(200);
/// Deleting even the shortest log costs about as much as this many of its rows.
const LEAST_ROWS: u32 = 16;

impl<S: Fold> Registry<S> {
    pub(super) fn spawn_chores(self: &Arc<Self>) {
        let replica = &self.replica;
        replica.spawn_chore("deadlines", self, self.due_soon.clone(), Self::end_overdue);
        replica.spawn_chore("polling", self, Arc::default(), Self::poll_watched);
        replica.spawn_chore("pruning", self, Arc::default(), Self::prune);
        let weak = Arc::downgrade(self);
        let follow_hints = replica.store.hints().for_each_concurrent(AT_ONCE, move |hint| {
            let registry = weak.upgrade();
            async move {
                if let Some(registry) = registry
                    && let Some(log) = registry.known(hint.id).filter(|log| log.entries() < hint.entries)
                {
                    // If this fails, polling tries again.
                    _ = registry.catch_up(&log, hint.entries).await;
                }
            }
        });
        tokio::spawn(replica.closed.clone().run_until_cancelled_owned(follow_hints));
    }

    async fn end_overdue(self: Arc<Self>) -> Result<Duration, Status> {
        let clock = &self.replica.clock;
        let soonest = self.replica.store.soonest_due(S::KIND, LOGS_PER_SWEEP as u32).await?;
        let mut overdue = 0;
        if soonest.first().is_some_and(|&(_, due)| due <= clock.now()) {
            // Only the time of a beat that succeeded has had any outage taken off.
            let now = self.replica.beat().await?;
            overdue = soonest.partition_point(|&(_, due)| due <= now);
            // An empty entry is written too: it puts off a `due` that was early.
            let decide = move |state: &S| (!state.is_over()).then(|| state.overdue(now));
            self.record_in_each(soonest[..overdue].iter().map(|&(id, _)| id).collect(), decide).await?;
        }
        Ok(match soonest.get(overdue) {
            Some((_, due)) => due.since(clock.now()).min(INTERVAL),
            None if overdue == LOGS_PER_SWEEP => Duration::ZERO,
            None => INTERVAL,
        })
    }

    /// Appends to unfinished logs for a chore. None of them, slow or damaged, keeps the others waiting.
    pub(crate) async fn record_in_each(
        self: &Arc<Self>,
        mut ids: Vec<LogId>,
        decide: impl Fn(&S) -> Option<Entry<S>> + Copy + Send + 'static,
    ) -> Result<(), Status> {
        ids.retain(|&id| {
            let mut sweeping = locked(&self.sweeping);
            sweeping.len() < 2 * LOGS_PER_SWEEP && sweeping.insert(id)
        });
        let spawn = |id| {
            let registry = self.clone();
            tokio::spawn(async move {
                let _turn = registry.sweep_turns.acquire().await;
                let recorded = match registry.follow(id).await {
                    Ok(Some(log)) => registry.record(&log, decide).await,
                    Ok(None) if registry.replica.store.lengths(&[id]).await.is_ok_and(|lengths| lengths == [0]) => {
                        registry.replica.store.delete(id).await.map_err(Into::into)
                    }
                    Ok(None) => Err(registry.set_aside(id).await),
                    Err(error) => Err(error),
                };
                locked(&registry.sweeping).remove(&id);
                recorded
            })
        };
        let ended = timeout(PATIENCE, join_all(ids.into_iter().map(spawn))).await;
        first_failure(ended.into_iter().flatten().flatten())
    }

    /// Hints may be lost, and SQLite has none.
    async fn poll_watched(self: Arc<Self>) -> Result<Duration, Status> {
        let watched = self.evict_and_list_watched();
        let lengths = self.replica.store.lengths(&Vec::from_iter(watched.iter().map(|log| log.id))).await?;
        let mut reads = Vec::new();
        for (log, length) in watched.iter().zip(lengths) {
            if length == 0 {
                self.forget(log.id);
            } else if length > log.entries() {
                reads.push(self.catch_up(log, length));
            }
        }
        first_failure(stream::iter(reads).buffer_unordered(AT_ONCE).collect::<Vec<_>>().await).map(|()| INTERVAL)
    }

    async fn prune(self: Arc<Self>) -> Result<Duration, Status> {
        let store = &self.replica.store;
        let cutoff = Timestamp(self.replica.clock.now().0.saturating_sub((Timestamp(0) + self.keep_finished).0));
        let old = store.finished_before(S::KIND, cutoff, LOGS_PER_SWEEP as u32).await?;
        // Short logs share a slice of the writer's time, and a long one takes several alone.
        let (rows, registry) = (&Semaphore::new(ROWS_PER_SLICE as usize), &self);
        let delete = |(&id, length): (&LogId, u32)| async move {
            let _share = rows.acquire_many(length.clamp(LEAST_ROWS, ROWS_PER_SLICE)).await;
            registry.delete(id).await
        };
        let deletions = Vec::from_iter(old.iter().zip(store.lengths(&old).await?).map(delete));
        first_failure(join_all(deletions).await)?;
        Ok(if old.len() == LOGS_PER_SWEEP { Duration::ZERO } else { INTERVAL })
    }
}

/// Damage has been reported already.
fn first_failure(results: impl IntoIterator<Item = Result<(), Status>>) -> Result<(), Status> {
    results.into_iter().filter_map(Result::err).find(|error| error.code() != Code::DataLoss).map_or(Ok(()), Err)
}
