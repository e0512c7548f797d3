//! Making callers take turns at something that all of them queue for.
//!
//! Each caller may have only a few jobs in the common queue, and its other jobs wait in a line of
//! its own. So however many jobs one caller brings, another's waits behind only those few.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::caller::Caller;
use crate::lock::locked;

#[derive(Clone)]
pub(crate) struct Turns {
    per_caller: usize,
    lines: Arc<Mutex<HashMap<Caller, Line>>>,
}

struct Line {
    places: Arc<Semaphore>,
    /// How many jobs wait or run. A line with none is removed.
    jobs: usize,
}

/// A job's leave to join the common queue, which passes to the caller's next job on being dropped.
pub(crate) struct Turn {
    turns: Turns,
    caller: Caller,
    /// None while the job waits in its caller's line.
    place: Option<OwnedSemaphorePermit>,
}

impl Turns {
    pub(crate) fn new(per_caller: usize) -> Self {
        Self {
            per_caller,
            lines: Arc::default(),
        }
    }

    pub(crate) async fn wait(&self, caller: Caller) -> Turn {
        let places = self.join_line(caller);
        // The turn is made before the wait, so that a job that is cancelled leaves the line too.
        let mut turn = Turn {
            turns: self.clone(),
            caller,
            place: None,
        };
        turn.place = places.acquire_owned().await.ok();
        turn
    }

    fn join_line(&self, caller: Caller) -> Arc<Semaphore> {
        let mut lines = locked(&self.lines);
        let line = lines.entry(caller).or_insert_with(|| Line {
            places: Arc::new(Semaphore::new(self.per_caller)),
            jobs: 0,
        });
        line.jobs += 1;
        line.places.clone()
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut lines = locked(&self.turns.lines);
        let Some(line) = lines.get_mut(&self.caller) else {
            return;
        };
        line.jobs -= 1;
        if line.jobs == 0 {
            lines.remove(&self.caller);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_caller_waits_only_for_its_own_jobs_and_leaves_no_line_behind() {
        let ada = Caller::from(IpAddr::from([192, 0, 2, 1]));
        let bo = Caller::from(IpAddr::from([192, 0, 2, 2]));
        let turns = Turns::new(1);
        let adas_turn = turns.wait(ada).now_or_never().unwrap();
        assert!(turns.wait(ada).now_or_never().is_none());
        assert!(turns.wait(bo).now_or_never().is_some());

        drop(adas_turn);
        assert!(locked(&turns.lines).is_empty());
    }
}
