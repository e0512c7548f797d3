//! Deciding many callers' requests to one log together, and storing them as one entry.
//!
//! Appends to a log take turns, and each waits for the disk. Thousands of entrants who throw at
//! once would wait for one another's. So the requests that arrive during one append make up the
//! next. Nothing waits for a batch to gather.

use std::{
    collections::VecDeque,
    slice,
    sync::{Arc, Mutex},
};

use rps_core::game::Timestamp;
use tokio::sync::oneshot;

use super::{
    append::{AppendError, Appender},
    fold::{Entry, Fold},
    reader::LiveLog,
};
use crate::{
    admission::Meter,
    errors::{self, ServiceError},
    lock::locked,
};

/// The most requests in one entry, which bounds its size and the time that deciding it takes.
const MAX_BATCH: usize = 500;

/// About the size of a small request that has an entry to itself.
const BYTES_PER_REQUEST: usize = 120;

/// A request that can be decided together with others of its type.
pub(crate) trait Batched<S: Fold>: Sized + Send + Sync + 'static {
    /// Decides `requests` in order, each as if the earlier ones had been carried out. Returns the
    /// entry for them all, which is not stored if it has no events, and an outcome for each.
    fn decide_together(state: &S, requests: &[Self], now: Timestamp) -> (Entry<S>, Vec<Outcome>);

    /// About how much the request adds to the database. The entry is many callers', so this is what
    /// counts against a visitor's budget.
    fn stored_bytes(&self) -> usize {
        BYTES_PER_REQUEST
    }
}

/// Whether a request is carried out, or why it is refused.
pub(crate) type Outcome = Result<(), ServiceError>;

type Answer = oneshot::Sender<Result<(), AppendError>>;

/// The requests that wait for their turn at one log. The log's state holds this.
pub(crate) struct Batch<R>(Mutex<Waiting<R>>);

struct Waiting<R> {
    requests: VecDeque<(R, Answer)>,
    /// Whether a task is working through `requests`.
    is_being_stored: bool,
}

impl<R> Default for Batch<R> {
    fn default() -> Self {
        Self(Mutex::new(Waiting {
            requests: VecDeque::new(),
            is_being_stored: false,
        }))
    }
}

impl<R> Batch<R> {
    /// Queues a request. Returns true if a task must be started to store it.
    fn push(&self, request: R, answer: Answer) -> bool {
        let mut waiting = locked(&self.0);
        waiting.requests.push_back((request, answer));
        !std::mem::replace(&mut waiting.is_being_stored, true)
    }

    /// Takes the next requests whose callers still wait. With None, the task must end.
    fn take(&self) -> Option<(Vec<R>, Vec<Answer>)> {
        let mut waiting = locked(&self.0);
        waiting.requests.retain(|(_, answer)| !answer.is_closed());
        if waiting.requests.is_empty() {
            waiting.requests.shrink_to_fit();
            waiting.is_being_stored = false;
            return None;
        }
        let count = waiting.requests.len().min(MAX_BATCH);
        Some(waiting.requests.drain(..count).unzip())
    }
}

/// Queues `request` in `batch`, and waits until it has been decided and stored.
pub(super) async fn change<S: Fold, R: Batched<S>>(
    appender: &Arc<Appender<S>>,
    log: &Arc<LiveLog<S>>,
    batch: Arc<Batch<R>>,
    request: R,
) -> Result<(), AppendError> {
    Meter::current().store(request.stored_bytes())?;
    let (answer, answered) = oneshot::channel();
    if batch.push(request, answer) {
        tokio::spawn(store_waiting(appender.clone(), log.clone(), batch));
    }
    answered.await.map_err(|_| errors::shutting_down())?
}

async fn store_waiting<S: Fold, R: Batched<S>>(
    appender: Arc<Appender<S>>,
    log: Arc<LiveLog<S>>,
    batch: Arc<Batch<R>>,
) {
    while let Some((requests, answers)) = batch.take() {
        let mut results = store(&appender, &log, &requests).await;
        // One request with a token that is taken fails the whole entry, so each is then tried alone.
        if let [Err(AppendError::LostRace), _, ..] = results[..] {
            results.clear();
            for request in &requests {
                results.extend(store(&appender, &log, slice::from_ref(request)).await);
            }
        }
        for (answer, result) in answers.into_iter().zip(results) {
            _ = answer.send(result);
        }
    }
}

/// Decides `requests` and appends their entry. Returns a result for each.
async fn store<S: Fold, R: Batched<S>>(
    appender: &Appender<S>,
    log: &LiveLog<S>,
    requests: &[R],
) -> Vec<Result<(), AppendError>> {
    let mut outcomes = Vec::new();
    let decide = |state: &S, now| {
        let (entry, decided) = R::decide_together(state, requests, now);
        outcomes = decided;
        Ok::<_, AppendError>(entry.unless_empty())
    };
    let _append_guard = log.append_lock.lock().await;
    match appender
        .decide_and_append(log, &Meter::default(), decide)
        .await
    {
        Ok(()) => outcomes.into_iter().map(|outcome| Ok(outcome?)).collect(),
        Err(error) => vec![Err(error); requests.len()],
    }
}
