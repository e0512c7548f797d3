//! Running self-play on threads of its own, so that the async threads stay free.
//!
//! A [`Run`] is cut into blocks of a few milliseconds. Each thread locks the run, hands in the
//! block that it has played, takes the next, and plays that one without the lock. The totals are
//! published after every block.

use std::{
    io,
    num::NonZeroU64,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU32, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use prometheus_client::metrics::counter::Counter;
use rps_core::self_play::{Block, Goal, Kernel, Played, Run, Totals};
use tokio::sync::{oneshot, watch};

use crate::{
    admission::{Budget, Permit},
    config,
    errors::ServiceError,
};

/// How many threads of this process are playing, in all runs together.
static PLAYING_THREADS: AtomicU32 = AtomicU32::new(0);

/// What a self-play run plays, and with how much of the machine.
#[derive(Clone, Copy)]
pub(crate) struct JobSpec {
    pub(crate) kernel: Kernel,
    pub(crate) seed: NonZeroU64,
    /// How far into the seed's sequence of random words the run begins.
    pub(crate) start_word: u64,
    pub(crate) threads: u32,
    /// Whether the threads give way to the rest of the server when the cores are busy.
    pub(crate) low_priority: bool,
    /// None for a run that goes on until its time limit.
    pub(crate) goal: Option<Goal>,
    pub(crate) time_limit: Duration,
}

#[derive(Clone, Default)]
pub(crate) struct Progress {
    pub(crate) totals: Totals,
    pub(crate) elapsed: Duration,
    pub(crate) reached_goal: bool,
    /// The refusal that stopped the run, if its caller has used up their budget.
    pub(crate) over_budget: Option<ServiceError>,
}

/// A running job. Dropping it stops the threads, each after the block that it is playing.
pub(crate) struct Job {
    progress: watch::Receiver<Progress>,
    /// Nothing is sent on this channel. It closes when the last thread ends.
    threads_ended: oneshot::Receiver<()>,
}

/// The state that a job's threads share. It is dropped when the last of them ends.
struct Shared {
    run: Mutex<Run>,
    started: Instant,
    time_limit: Duration,
    progress: watch::Sender<Progress>,
    /// The server's metric of all self-play games.
    games_played: Counter,
    /// Counts the job against `--max-self-play-runs` for as long as any of its threads is running.
    permit: Permit,
    budget: Budget,
    cores: u32,
    /// Dropping this sender tells the [`Job`] that the threads have ended.
    _threads_running: oneshot::Sender<()>,
}

impl Job {
    /// Starts the job's threads. It fails if the system cannot start one.
    pub(crate) fn start(
        spec: &JobSpec,
        permit: Permit,
        budget: Budget,
        games_played: Counter,
    ) -> io::Result<Self> {
        let goal = spec.goal.unwrap_or(Goal::Words(u64::MAX));
        let run = Run::new(spec.kernel, spec.seed, spec.start_word, goal);
        let (progress_sender, progress) = watch::channel(Progress {
            reached_goal: run.is_complete(),
            ..Progress::default()
        });
        let (threads_running, threads_ended) = oneshot::channel();
        let shared = Arc::new(Shared {
            run: Mutex::new(run),
            started: Instant::now(),
            time_limit: spec.time_limit,
            progress: progress_sender,
            games_played,
            permit,
            budget,
            cores: config::cores(),
            _threads_running: threads_running,
        });
        let low_priority = spec.low_priority;
        for _ in 0..spec.threads {
            let shared = shared.clone();
            thread::Builder::new()
                .name("self-play".into())
                .spawn(move || shared.play_blocks(low_priority))?;
        }
        Ok(Self {
            progress,
            threads_ended,
        })
    }

    pub(crate) fn progress(&self) -> Progress {
        self.progress.borrow().clone()
    }

    /// Waits until every thread has ended, and so the progress is final. Once this has completed,
    /// it must not be called again.
    pub(crate) async fn ended(&mut self) {
        _ = (&mut self.threads_ended).await;
    }
}

impl Shared {
    /// The body of one self-play thread. It plays blocks of games, each a few milliseconds long,
    /// until the run is over.
    fn play_blocks(&self, low_priority: bool) {
        if low_priority {
            lower_thread_priority();
        }
        PLAYING_THREADS.fetch_add(1, Ordering::Relaxed);
        let mut played = None;
        while let Some(block) = self.next_block(played) {
            let began = Instant::now();
            played = Some(block.play());
            // A block counts for its share of the whole machine, so runs that crowd each other out
            // use no more of a budget together than one alone would.
            let sharers = PLAYING_THREADS.load(Ordering::Relaxed).max(self.cores);
            let share = began.elapsed() / sharers;
            self.budget.add_time(self.permit.caller(), share);
        }
        PLAYING_THREADS.fetch_sub(1, Ordering::Relaxed);
    }

    /// Records the block that this thread has just `played`, if any, and claims another. Returns
    /// None if the goal, the time limit or the caller's budget is reached, the job was dropped, or
    /// another thread panicked.
    fn next_block(&self, played: Option<Played>) -> Option<Block> {
        let mut run = self.run.lock().ok()?;
        if let Some(played) = played {
            run.record(played);
            let progress = self.publish_progress(&run);
            if progress.elapsed >= self.time_limit || progress.over_budget.is_some() {
                return None;
            }
        }
        // The time limit is checked only after a block of games has been played, so any limit but
        // zero allows at least one block.
        if self.progress.is_closed() || self.time_limit.is_zero() {
            return None;
        }
        run.claim()
    }

    /// Gives the run's totals to the [`Job`], and adds the new games to the metric.
    fn publish_progress(&self, run: &Run) -> Progress {
        let progress = Progress {
            totals: run.totals(),
            elapsed: self.started.elapsed(),
            reached_goal: run.is_complete(),
            over_budget: self.budget.check(self.permit.caller()).err(),
        };
        let previous = self.progress.send_replace(progress.clone());
        let new_games = progress.totals.games() - previous.totals.games();
        self.games_played.inc_by(new_games);
        progress
    }
}

/// Makes the calling thread give way to all others. This works only on Linux, where `setpriority`
/// applies to one thread and not to the whole process.
fn lower_thread_priority() {
    #[cfg(target_os = "linux")]
    {
        const NICENESS: i32 = 15;
        _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), NICENESS);
    }
}
