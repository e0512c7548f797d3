//! Keeping heavy work out of the way of play.

use std::sync::Arc;

use tokio::{sync::Semaphore, task::yield_now};
use tokio_util::task::AbortOnDropHandle;

/// Lets short bursts of computing onto the async threads a few at a time. However many are
/// waiting, a round then queues behind only those few.
#[derive(Clone)]
pub(crate) struct HeavyQueue(Arc<Semaphore>);

impl HeavyQueue {
    pub(crate) fn new(width: u32) -> Self {
        Self(Arc::new(Semaphore::new(width as usize)))
    }

    /// None if `work` panicked. It has a task of its own, because a response that flow control
    /// holds back is not polled, and would keep its place in the queue all that time.
    pub(crate) async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        let places = self.0.clone();
        let task = tokio::spawn(async move {
            let _place = places.acquire().await;
            yield_now().await;
            work()
        });
        AbortOnDropHandle::new(task).await.ok()
    }
}

/// Makes the calling thread give way to every other. Only Linux has a priority for each thread
/// that this can set.
pub(super) fn give_way() {
    #[cfg(target_os = "linux")]
    {
        const NICENESS: i32 = 15;
        _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), NICENESS);
    }
}
