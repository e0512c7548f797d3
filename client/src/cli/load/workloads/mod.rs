//! What the workers of a load run do. Each worker makes one call after another: a match, a
//! tournament, an enumeration or a self-play run. There is a module for each kind of call.

mod bot;
mod bracket;
mod calls;
mod enumerate;
mod free_for_all;
mod pairs;
mod seat;
mod self_play;
mod tournament;
mod worker;

use std::sync::Arc;

use rand::rngs::SmallRng;
use tokio::time::Instant;
use tonic::Code;
use worker::Worker;
pub(super) use worker::WorkloadState;

use super::{error::WorkloadError, pace::Pace, plan::Task};
use crate::{
    cli::console::Failure,
    connection::{Backoff, Error},
};

/// Runs one worker until the run has no more use for it. Failed calls are counted, and the worker
/// itself fails only if the server will not do this kind of work at all.
pub(super) async fn run_worker(
    state: &Arc<WorkloadState>,
    index: u32,
    pace: &Arc<Pace>,
    rng: SmallRng,
) -> Result<(), Failure> {
    let mut worker = Worker {
        state,
        pace,
        index: index as usize,
        rng,
    };
    // Each worker makes calls only while the load is above its own share, so that as the load rises
    // the workers join in order of their index.
    let min_load = f64::from(index) / f64::from(state.workload.workers());
    let mut backoff = Backoff::default();
    let mut earliest = pace.start;
    loop {
        let is_admitted = if state.workload.plays_matches() {
            pace.admit_match(min_load, earliest).await
        } else {
            pace.admit_call(min_load, earliest).await
        };
        if !is_admitted {
            return Ok(());
        }
        state.counters().calls_started += 1;
        let Err(failure) = make_call(&mut worker).await else {
            state.counters().calls_finished += 1;
            backoff = Backoff::default();
            continue;
        };
        let mut retry_hint = None;
        if let WorkloadError::Call(error) = &failure {
            // A wrong setting would fail every call, so it stops the run. But once the server has
            // done some of this work the settings are known to be good, and the error is only
            // counted.
            if is_caused_by_a_setting(error) && !state.counters().has_results() {
                return Err(error.clone().into());
            }
            retry_hint = error.retry_after();
        }
        earliest = Instant::now() + backoff.next(retry_hint);
        state.counters().record_failure(&failure);
    }
}

/// Makes one call of the worker's kind. Each future is boxed, so that ten thousand workers of one
/// kind do not each reserve room for the largest kind.
async fn make_call(worker: &mut Worker<'_>) -> Result<(), WorkloadError> {
    match &worker.state.workload.task {
        Task::Bot(settings) => Box::pin(bot::play(worker, settings)).await,
        Task::Pairs(settings) => Box::pin(pairs::play(worker, settings)).await,
        Task::Calls(settings) => Box::pin(calls::play(worker, settings)).await,
        Task::Tournament(settings) => Box::pin(tournament::run(worker, settings)).await,
        Task::FreeForAll(settings) => Box::pin(free_for_all::run(worker, settings)).await,
        Task::Enumerate(settings) => Box::pin(enumerate::read(worker, settings)).await,
        Task::SelfPlay(settings) => Box::pin(self_play::run(worker, settings)).await,
    }
}

/// Whether an error points to a setting, such as an unknown bot, a missing key or a visitor's
/// budget, rather than to the load.
fn is_caused_by_a_setting(error: &Error) -> bool {
    error.is_over_budget()
        || matches!(
            error.code(),
            Some(
                Code::InvalidArgument
                    | Code::Unauthenticated
                    | Code::PermissionDenied
                    | Code::Unimplemented
            )
        )
}
