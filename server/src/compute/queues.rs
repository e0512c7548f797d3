//! Queues that let only a few heavy jobs run at once, so that the cores stay free for ordinary
//! calls.

use std::sync::Arc;

use tokio::{
    sync::Semaphore,
    task::{spawn_blocking, yield_now},
};

use crate::admission::{Caller, Meter, Turns};

/// Runs heavy jobs a few at a time, with callers taking turns. However many jobs are waiting, an
/// ordinary call is scheduled behind only those few.
///
/// Await a job on a task of its own. A response that flow control holds back is not polled, so it
/// would keep a slot without using it.
#[derive(Clone)]
pub(crate) struct HeavyQueue {
    slots: Arc<Semaphore>,
    turns: Turns,
}

impl HeavyQueue {
    pub(crate) fn new(max_running: u32) -> Self {
        Self {
            slots: Arc::new(Semaphore::new(max_running as usize)),
            turns: Turns::new(max_running as usize),
        }
    }

    /// Runs a short burst of computing on the async thread.
    pub(crate) async fn run<T>(&self, caller: Caller, work: impl FnOnce() -> T) -> T {
        let _turn = self.turns.wait(caller).await;
        let _slot = self.slots.acquire().await;
        // Tasks that are already waiting for this thread go before the heavy job.
        yield_now().await;
        work()
    }

    /// Runs a job that is too long for the async threads on a blocking one. Returns None if it
    /// panicked. A job that has begun keeps its slot to its end, even if this future is dropped.
    pub(crate) async fn run_blocking<T: Send + 'static>(
        &self,
        caller: Caller,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let turn = self.turns.wait(caller).await;
        let slot = self.slots.clone().acquire_owned().await;
        let meter = Meter::current();
        let job = spawn_blocking(move || {
            let _held = (turn, slot);
            meter.measure(work)
        });
        job.await.ok()
    }
}

#[cfg(test)]
mod tests {
    use std::{
        net::IpAddr,
        sync::{Mutex, mpsc},
    };

    use futures_util::future::join_all;

    use super::*;
    use crate::lock::locked;

    #[tokio::test]
    async fn a_job_waits_for_one_of_another_callers_many_and_leaves_the_async_thread_free() {
        let ada = Caller::from(IpAddr::from([192, 0, 2, 1]));
        let bo = Caller::from(IpAddr::from([192, 0, 2, 2]));
        let queue = HeavyQueue::new(1);
        let finished = Arc::new(Mutex::new(Vec::new()));
        // Every job blocks on `gate` until `keep_shut` is dropped.
        let (keep_shut, gate) = mpsc::channel::<()>();
        let gate = Arc::new(Mutex::new(gate));
        let jobs = [ada, ada, ada, bo].map(|caller| {
            let finished = finished.clone();
            let gate = gate.clone();
            queue.run_blocking(caller, move || {
                locked(&gate).recv().unwrap_err();
                locked(&finished).push(caller);
            })
        });
        // The test has one async thread, which could not open the gate if a job ran on it.
        let open_the_gate = async {
            yield_now().await;
            drop(keep_shut);
        };
        tokio::join!(join_all(jobs), open_the_gate);
        assert_eq!(*locked(&finished), [ada, bo, ada, ada]);
    }
}
