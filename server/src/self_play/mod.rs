//! `RunSelfPlay`: checking the request, and reporting on the job.

mod job;

use std::{num::NonZeroU64, sync::Arc, time::Duration};

use futures_util::{Stream, StreamExt, stream};
use job::{Job, Progress};
use rps_core::self_play::{Goal, Kernel, Run};
use rps_proto::{
    build,
    v1::{self, run_self_play_request::Length},
};
use tokio::{sync::Semaphore, time::timeout};
use tonic::Status;

use crate::{Config, errors};

const DEFAULT_DURATION: Duration = Duration::from_secs(10);
const REPORT_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct SelfPlay {
    kernel: Kernel,
    max_threads: u32,
    max_time: Duration,
    max_runs: u32,
    slots: Arc<Semaphore>,
}

/// A checked request.
#[derive(Clone, Copy)]
struct Plan {
    kernel: Kernel,
    seed: NonZeroU64,
    start_word: u64,
    threads: u32,
    /// None for a run that only time ends.
    goal: Option<Goal>,
    time_limit: Duration,
}

impl SelfPlay {
    pub(crate) fn new(config: &Config) -> Self {
        Self {
            kernel: config.kernel.unwrap_or_else(Kernel::fastest),
            max_threads: config.self_play_threads(),
            max_time: config.max_self_play_time,
            max_runs: config.max_self_play_runs,
            slots: Arc::new(Semaphore::new(config.max_self_play_runs as usize)),
        }
    }

    pub(crate) fn responses(
        &self,
        request: v1::RunSelfPlayRequest,
    ) -> Result<impl Stream<Item = Result<v1::RunSelfPlayResponse, Status>> + use<>, Status> {
        let plan = self.plan(request)?;
        let slot = self.slots.clone().try_acquire_owned().map_err(|_| {
            errors::busy(format_args!(
                "{} self-play runs are under way (the server's --max-self-play-runs)",
                self.max_runs
            ))
        })?;
        let run = Run::new(plan.kernel, plan.seed, plan.start_word, plan.goal.unwrap_or(Goal::Words(u64::MAX)));
        let job = Job::start(run, plan.threads, plan.time_limit, slot)
            .map_err(|error| errors::busy(format_args!("the server cannot start another thread: {error}")))?;
        let reports = stream::unfold(Some(job), move |job| async move {
            let mut job = job?;
            let ended = timeout(REPORT_INTERVAL, job.ended()).await.is_ok();
            let progress = job.progress();
            let done = ended && (progress.reached_goal || plan.goal.is_none());
            let cut_short = (ended && !done).then(|| Err(errors::self_play_time_limit(plan.time_limit)));
            Some((
                stream::iter([Ok(plan.report(progress, done))].into_iter().chain(cut_short)),
                (!ended).then_some(job),
            ))
        });
        Ok(reports.flatten())
    }

    fn plan(&self, request: v1::RunSelfPlayRequest) -> Result<Plan, Status> {
        let seed = NonZeroU64::new(request.seed.unwrap_or_else(|| rand::random_range(1..=u64::MAX)))
            .ok_or_else(|| errors::invalid("seed", "it must be 1 or more, because xorshift stays at 0"))?;
        let (goal, time_limit) = match request.length {
            Some(Length::Games(games)) => (Some(Goal::Games(games)), self.max_time),
            Some(Length::Words(words)) => (Some(Goal::Words(words)), self.max_time),
            Some(Length::Duration(duration)) => {
                (None, errors::read_duration("duration", duration, self.max_time, "--max-self-play-time")?)
            }
            _ => (None, DEFAULT_DURATION.min(self.max_time)),
        };
        let threads = if request.threads == 0 { self.max_threads } else { request.threads.min(self.max_threads) };
        Ok(Plan { kernel: self.kernel, seed, start_word: request.start_word, threads, goal, time_limit })
    }
}

impl Plan {
    fn report(&self, Progress { totals, elapsed, .. }: Progress, done: bool) -> v1::RunSelfPlayResponse {
        build(|report: &mut v1::RunSelfPlayResponse| {
            report.done = done;
            report.seed = self.seed.get();
            report.start_word = self.start_word;
            report.games = totals.games();
            report.player_one_wins = totals.player_one_wins();
            report.player_two_wins = totals.player_two_wins();
            report.ties = totals.ties();
            report.counts = totals.counts.into();
            report.words = totals.words;
            report.discarded = totals.discarded;
            report.elapsed = Some(rps_proto::duration(elapsed));
            report.kernel = self.kernel.name().into();
            report.threads = self.threads;
        })
    }
}
