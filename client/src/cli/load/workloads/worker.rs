//! What every kind of call has to work with: connections, random throws, the pace and the counters.

use std::{
    num::NonZeroU64,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use rand::{RngExt, rngs::SmallRng};
use rps_core::{
    Throw, Variant,
    self_play::{Goal, Kernel, Run, Totals},
};
use tokio::{task::yield_now, time::Instant};

use crate::{
    cli::load::{
        counters::Counters,
        pace::Pace,
        plan::{MatchSettings, Task, Workload},
    },
    connection::{Client, RetryBudget},
};

/// What the workers of one workload share.
pub(in crate::cli::load) struct WorkloadState {
    pub(super) workload: Workload,
    pub(super) self_play_seed: NonZeroU64,
    /// The right result of a self-play call. Every call asks for the same games, so they are played
    /// here only once, before the clock starts. Other kinds of workload leave this at zero.
    pub(super) self_play_totals: Totals,
    clients: Vec<Client>,
    counters: Mutex<Counters>,
}

impl WorkloadState {
    /// Prepares what a workload's workers share. For a self-play workload this plays all the games
    /// once in this process, to know the right answer, which can take a while.
    pub(in crate::cli::load) async fn new(
        workload: &Workload,
        clients: Vec<Client>,
        seed: u64,
    ) -> Self {
        // Self-play's generator, xorshift, cannot start from zero.
        let self_play_seed = NonZeroU64::new(seed).unwrap_or(NonZeroU64::MAX);
        let self_play_totals = match workload.task {
            Task::SelfPlay(settings) => play_locally(self_play_seed, settings.games).await,
            _ => Totals::default(),
        };
        Self {
            workload: workload.clone(),
            self_play_seed,
            self_play_totals,
            clients,
            counters: Mutex::default(),
        }
    }

    pub(in crate::cli::load) fn counters(&self) -> MutexGuard<'_, Counters> {
        self.counters.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Plays self-play's games in this process, yielding between blocks so that Ctrl-C can stop it.
async fn play_locally(seed: NonZeroU64, games: u64) -> Totals {
    let mut run = Run::new(Kernel::fastest(), seed, 0, Goal::Games(games));
    while let Some(block) = run.claim() {
        run.record(block.play());
        yield_now().await;
    }
    run.totals()
}

/// One caller, who drives one stream or both seats of a pair.
pub(super) struct Worker<'a> {
    pub(super) state: &'a Arc<WorkloadState>,
    pub(super) pace: &'a Arc<Pace>,
    /// The worker's position in its workload, which picks its connections.
    pub(super) index: usize,
    pub(super) rng: SmallRng,
}

impl<'a> Worker<'a> {
    /// The connection for one of this worker's seats. The two seats of a pair get neighbouring
    /// connections, and so may reach different replicas.
    pub(super) fn client(&self, seat: usize) -> &'a Client {
        let stream = self.index * self.state.workload.seats_per_match() as usize + seat;
        let clients = &self.state.clients;
        &clients[stream % clients.len()]
    }

    /// The worker's connection, for calls that are repeated through an outage.
    pub(super) fn patient_client(&self) -> Client {
        self.client(0)
            .with_retry_budget(RetryBudget::THROUGH_OUTAGES)
    }

    pub(super) fn random_throw(&mut self, variant: Variant) -> Throw {
        let throws = variant.throws();
        throws[self.rng.random_range(0..throws.len())]
    }

    /// Waits until this worker's next round is due, and starts timing the round.
    pub(super) async fn next_round(&mut self, settings: &MatchSettings) -> Stopwatch<'a> {
        Stopwatch {
            timed_from: self.wait_to_throw(settings).await,
            state: self.state,
        }
    }

    /// Waits until this worker's next throw is due, and returns the moment from which its round is
    /// timed. That is `None` after the end of the run.
    pub(super) async fn wait_to_throw(&mut self, settings: &MatchSettings) -> Option<Instant> {
        let mut think_time = Duration::ZERO;
        if !settings.think_time.is_zero() {
            // The pause varies, so that the workers do not move in step.
            think_time = settings.think_time.mul_f64(self.rng.random_range(0.5..1.5));
        }
        self.pace.next_round(think_time).await
    }
}

/// Times one round. A stopwatch that is dropped before [`Self::answered`] records the round as
/// unanswered.
pub(super) struct Stopwatch<'a> {
    state: &'a WorkloadState,
    /// The moment from which the round's latency counts. It is `None` for a round that is played
    /// after the end of the run to finish a match. Such a round is counted but not timed.
    timed_from: Option<Instant>,
}

impl Stopwatch<'_> {
    /// Counts the round as answered rightly, and records its latency unless the round began after
    /// the end of the run.
    pub(super) fn answered(mut self) {
        // The time is read before the lock is taken, so that waiting for the lock is not latency.
        let latency = self.timed_from.take().map(|start| start.elapsed());
        self.state.counters().record_round(latency);
    }
}

impl Drop for Stopwatch<'_> {
    fn drop(&mut self) {
        if let Some(start) = self.timed_from {
            self.state.counters().unanswered.record(start.elapsed(), 1);
        }
    }
}
