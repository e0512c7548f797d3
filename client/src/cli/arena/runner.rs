//! Playing matches, several at a time, with a progress bar.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio::{runtime, sync::RwLock, task::spawn_blocking};
use tokio_util::sync::CancellationToken;

use super::game::{Match, MatchResult};
use crate::cli::{console::Failure, program};

pub(super) struct Runner {
    /// How many matches the caller plays at a time.
    pub(super) jobs: usize,
    /// Matches share this lock. One that is to be played alone takes it whole.
    machine: RwLock<()>,
}

impl Runner {
    pub(super) fn new(jobs: usize) -> Self {
        // The tasks that kill users' programs on a signal must start on this runtime, which lasts.
        // Otherwise the first match would start them on its own runtime, which soon ends.
        program::watch_signals();
        Self {
            jobs,
            machine: RwLock::default(),
        }
    }

    /// Plays a match, and adds it to its entrants' histories. Dropping the future stops the match.
    ///
    /// If the other matches may have made a program late, the match is played again alone, and only
    /// that counts.
    pub(super) async fn play(&self, game: Match) -> Result<MatchResult, Failure> {
        let shared = self.machine.read().await;
        let mut result = play_on_own_thread(game.clone()).await?;
        drop(shared);
        if self.jobs > 1 && game.may_be_lost_to_load(&result) {
            let _alone = self.machine.write().await;
            result = play_on_own_thread(game.clone()).await?;
        }
        for (entrant, fault) in game.entrants.iter().zip(&result.faults) {
            entrant.record(&result.rounds, fault.as_ref());
        }
        Ok(result)
    }
}

/// Plays a match on a thread and runtime of its own. There the match may block while it copies
/// files, and no round has to wake another thread.
async fn play_on_own_thread(game: Match) -> Result<MatchResult, Failure> {
    let stop = CancellationToken::new();
    let _stop_when_dropped = stop.clone().drop_guard();
    let thread = spawn_blocking(move || {
        let runtime = runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        match runtime.block_on(stop.run_until_cancelled(game.play())) {
            Some(result) => result,
            None => Err(Failure::Interrupted),
        }
    });
    thread
        .await
        .map_err(|error| Failure::Failed(error.to_string()))?
}

/// A bar that counts up to `total` of `things`, and is cleared from the terminal when it is dropped.
pub(super) fn progress_bar(total: u64, things: &'static str) -> ProgressBar {
    let template = "[{bar:20}] {human_pos} of {human_len} {prefix}, {eta} left{msg}";
    let style = ProgressStyle::with_template(template)
        .expect("the template is valid")
        .progress_chars("=> ");
    let bar = ProgressBar::new(total)
        .with_style(style)
        .with_prefix(things);
    bar.tick();
    bar.with_finish(ProgressFinish::AndClear)
}
