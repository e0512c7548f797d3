//! `RunSelfPlay`: checking the request, starting the job, and reporting on it until it ends.

use std::{num::NonZeroU64, time::Duration};

use futures_util::{Stream, StreamExt, stream};
use rps_core::self_play::{Goal, Kernel};
use rps_proto::v1::{self, run_self_play_request::Length};
use tokio::time::timeout;

use super::{fields, handlers::Handlers};
use crate::{
    admission::Caller,
    compute::self_play::{Job, JobSpec, Progress},
    config::Config,
    errors::{self, ServiceError},
};

const DEFAULT_DURATION: Duration = Duration::from_secs(10);
const REPORT_INTERVAL: Duration = Duration::from_millis(100);

type Report = Result<v1::RunSelfPlayResponse, ServiceError>;

/// Starts a run, and returns its reports. Dropping the stream stops the run.
pub(super) fn responses(
    handlers: &Handlers,
    request: &v1::RunSelfPlayRequest,
    caller: Caller,
) -> Result<impl Stream<Item = Report> + use<>, ServiceError> {
    let spec = read_request(request, &handlers.config)?;
    let budget = handlers.limits.self_play_time.clone();
    budget.check(caller)?;
    let permit = handlers.limits.self_play_runs.take(caller)?;
    let games_played = handlers.metrics.self_play_games.clone();
    let job = Job::start(&spec, permit, budget, games_played).map_err(|error| {
        errors::busy(format_args!(
            "the server cannot start another thread: {error}"
        ))
    })?;
    // The job becomes None after its last reports, which ends the stream.
    let reports = stream::unfold(Some(job), move |job| async move {
        let mut job = job?;
        let has_ended = timeout(REPORT_INTERVAL, job.ended()).await.is_ok();
        if has_ended {
            return Some((last_reports(&spec, job.progress()), None));
        }
        Some((vec![Ok(report(&spec, &job.progress()))], Some(job)))
    });
    Ok(reports.flat_map(stream::iter))
}

/// Checks a `RunSelfPlay` request and fills in its defaults. A run with a goal of games or random
/// words is still stopped at `--max-self-play-time`.
fn read_request(
    request: &v1::RunSelfPlayRequest,
    config: &Config,
) -> Result<JobSpec, ServiceError> {
    let seed = match request.seed {
        Some(seed) => seed,
        None => rand::random_range(1..=u64::MAX),
    };
    let Some(seed) = NonZeroU64::new(seed) else {
        let cause = "it must be 1 or more, because xorshift stays at 0";
        return Err(errors::invalid("seed", cause));
    };
    let max_time = config.max_self_play_time;
    let (goal, time_limit) = match request.length {
        Some(Length::Games(games)) => (Some(Goal::Games(games)), max_time),
        Some(Length::Words(words)) => (Some(Goal::Words(words)), max_time),
        Some(Length::Duration(asked)) => {
            let time = fields::read_duration("duration", asked, max_time, "--max-self-play-time")?;
            (None, time)
        }
        None => (None, DEFAULT_DURATION.min(max_time)),
    };
    let max_threads = config.self_play_threads();
    let threads = match request.threads {
        0 => max_threads,
        asked => asked.min(max_threads),
    };
    Ok(JobSpec {
        kernel: config.kernel.unwrap_or_else(Kernel::fastest),
        seed,
        start_word: request.start_word,
        threads,
        low_priority: !config.self_play_at_full_priority,
        goal,
        time_limit,
    })
}

/// The last items in the stream of a self-play run that has ended. That is one report marked
/// `done`, unless the time limit or a visitor's budget stopped the run short of its goal. Then it
/// is the totals so far, followed by an error.
fn last_reports(spec: &JobSpec, progress: Progress) -> Vec<Report> {
    let mut last = report(spec, &progress);
    if let Some(refusal) = progress.over_budget
        && !progress.reached_goal
    {
        return vec![Ok(last), Err(refusal)];
    }
    if spec.goal.is_some() && !progress.reached_goal {
        return vec![Ok(last), Err(errors::self_play_time_limit(spec.time_limit))];
    }
    last.done = true;
    vec![Ok(last)]
}

fn report(spec: &JobSpec, progress: &Progress) -> v1::RunSelfPlayResponse {
    let totals = progress.totals;
    v1::RunSelfPlayResponse {
        done: false,
        seed: spec.seed.get(),
        start_word: spec.start_word,
        games: totals.games(),
        player_one_wins: totals.player_one_wins(),
        player_two_wins: totals.player_two_wins(),
        ties: totals.ties(),
        counts: totals.counts.into(),
        words: totals.words,
        discarded: totals.discarded,
        elapsed: Some(rps_proto::duration(progress.elapsed)),
        kernel: spec.kernel.name().into(),
        threads: spec.threads,
    }
}
