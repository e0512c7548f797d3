//! One run on threads of its own, so that the async threads stay free.

use std::{
    io,
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use rps_core::self_play::{Block, Played, Run, Totals};
use tokio::sync::{OwnedSemaphorePermit, oneshot, watch};

#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub(super) totals: Totals,
    pub(super) elapsed: Duration,
    pub(super) reached_goal: bool,
}

/// Dropping it stops the threads, each after the block it is on.
pub(super) struct Job {
    progress: watch::Receiver<Progress>,
    threads_gone: oneshot::Receiver<()>,
}

/// Lives until the last thread ends.
struct Shared {
    run: Mutex<Run>,
    started: Instant,
    time_limit: Duration,
    progress: watch::Sender<Progress>,
    _slot: OwnedSemaphorePermit,
    _alive: oneshot::Sender<()>,
}

impl Job {
    pub(super) fn start(run: Run, threads: u32, time_limit: Duration, slot: OwnedSemaphorePermit) -> io::Result<Self> {
        let (progress, watcher) = watch::channel(Progress { reached_goal: run.is_complete(), ..Progress::default() });
        let (alive, threads_gone) = oneshot::channel();
        let shared = Arc::new(Shared {
            run: Mutex::new(run),
            started: Instant::now(),
            time_limit,
            progress,
            _slot: slot,
            _alive: alive,
        });
        for _ in 0..threads {
            let shared = shared.clone();
            thread::Builder::new().name("self-play".into()).spawn(move || shared.work())?;
        }
        Ok(Self { progress: watcher, threads_gone })
    }

    pub(super) fn progress(&self) -> Progress {
        *self.progress.borrow()
    }

    /// Waits until the progress is final. It must not be called again after that.
    pub(super) async fn ended(&mut self) {
        _ = (&mut self.threads_gone).await;
    }
}

impl Shared {
    fn work(&self) {
        let mut played = None;
        while let Some(block) = self.exchange(played) {
            played = Some(block.play());
        }
    }

    /// Hands in one block and takes the next, unless it is time to stop.
    fn exchange(&self, played: Option<Played>) -> Option<Block> {
        let mut run = self.run.lock().ok()?;
        if let Some(played) = played {
            run.record(played);
            let progress =
                Progress { totals: run.totals(), elapsed: self.started.elapsed(), reached_goal: run.is_complete() };
            self.progress.send_replace(progress);
            if progress.elapsed >= self.time_limit {
                return None;
            }
        }
        if self.progress.is_closed() || self.time_limit.is_zero() { None } else { run.claim() }
    }
}
