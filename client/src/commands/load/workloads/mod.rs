//! What the streams do. A player makes one call after another: a match, an enumeration or a run.

mod bot;
mod enumerate;
mod line;
mod pairs;
mod referee;
mod self_play;

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use rand::{RngExt, rngs::SmallRng};
use rps_core::{Throw, Variant};
use tokio::time::Instant;
use tonic::{Code, Status};

use super::{
    pace::Pace,
    plan::{Plan, Task, Terms, Workload},
    setback::Setback,
    tally::Tally,
};
use crate::{
    connection::{Connection, retry::Backoff},
    failure::Failure,
};

/// What the players of one workload share.
pub(super) struct Crew {
    workload: Workload,
    connections: Vec<Connection>,
    self_play: self_play::Expected,
    tally: Mutex<Tally>,
}

impl Crew {
    pub(super) async fn new(plan: &Plan, workload: &Workload, connections: Vec<Connection>) -> Self {
        let games = if let Task::SelfPlay { games, .. } = workload.task { games } else { 0 };
        let self_play = self_play::Expected::work_out(plan.seed, games).await;
        Self { workload: workload.clone(), connections, self_play, tally: Mutex::default() }
    }

    pub(super) fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// One player's whole run. It fails only if the server will not do this kind of work at all.
    pub(super) async fn work(self: Arc<Self>, index: u32, pace: Arc<Pace>, dice: SmallRng) -> Result<(), Failure> {
        let share = f64::from(index) / f64::from(self.workload.players());
        let plays_matches = self.workload.task.terms().is_some();
        let mut player = Player { crew: &self, pace: &pace, index: index as usize, dice };
        let (mut backoff, mut earliest) = (Backoff::default(), pace.start);
        while if plays_matches { pace.admits_match(share, earliest).await } else { pace.admits(share, earliest).await }
        {
            self.tally().calls_started += 1;
            let Err(setback) = player.call().await else {
                self.tally().calls_finished += 1;
                backoff = Backoff::default();
                continue;
            };
            let status = match &setback {
                Setback::Error(status) if is_refusal(status) && !self.tally().has_results() => {
                    return Err(self.connections[0].explain(status.clone()));
                }
                Setback::Error(status) => Some(status),
                Setback::WrongAnswer(_) => None,
            };
            earliest = Instant::now() + backoff.next(status);
            self.tally().note(&setback);
        }
        Ok(())
    }
}

/// Whether the cause is a setting, such as an unknown bot or a missing key, rather than the load.
fn is_refusal(status: &Status) -> bool {
    use Code::*;
    matches!(status.code(), InvalidArgument | Unauthenticated | PermissionDenied | Unimplemented)
}

/// One stream, or the two of a pair.
struct Player<'a> {
    crew: &'a Crew,
    pace: &'a Pace,
    index: usize,
    dice: SmallRng,
}

impl<'a> Player<'a> {
    /// Boxed, so that ten thousand players of one kind do not each have room for the largest kind.
    async fn call(&mut self) -> Result<(), Setback> {
        match &self.crew.workload.task {
            Task::Bot { terms, name } => Box::pin(bot::play(self, terms, name)).await,
            Task::Pairs { terms, tokens } => Box::pin(pairs::play(self, terms, tokens.as_deref())).await,
            &Task::Enumerate { variant, rounds, sequences } => {
                Box::pin(enumerate::read(self, variant, rounds, sequences)).await
            }
            &Task::SelfPlay { threads, .. } => Box::pin(self_play::run(self, threads)).await,
        }
    }

    /// The seats of a pair are on neighbouring connections, and so may reach different replicas.
    fn connection(&self, seat: usize) -> &'a Connection {
        let stream = self.index * self.crew.workload.task.seats() as usize + seat;
        &self.crew.connections[stream % self.crew.connections.len()]
    }

    fn choose(&mut self, variant: Variant) -> Throw {
        variant.throws()[self.dice.random_range(0..variant.throws().len())]
    }

    /// Waits until the next round is due.
    async fn next_round(&mut self, terms: &Terms) -> Stopwatch<'a> {
        let think_time = match terms.think_time {
            Duration::ZERO => Duration::ZERO,
            // Varied, so that the streams do not move in step.
            mean => mean.mul_f64(self.dice.random_range(0.5..1.5)),
        };
        Stopwatch { due: self.pace.next_round(think_time).await, crew: self.crew }
    }
}

/// Times one round. If it is dropped, the round was never answered.
struct Stopwatch<'a> {
    crew: &'a Crew,
    due: Option<Instant>,
}

impl Stopwatch<'_> {
    fn answered(mut self) {
        let latency = self.due.take().map(|due| due.elapsed());
        let mut tally = self.crew.tally();
        tally.rounds += 1;
        match latency {
            Some(latency) => tally.latencies.record(latency, 1),
            None => tally.rounds_in_drain += 1,
        }
    }
}

impl Drop for Stopwatch<'_> {
    fn drop(&mut self) {
        if let Some(due) = self.due {
            self.crew.tally().unanswered.record(due.elapsed(), 1);
        }
    }
}
