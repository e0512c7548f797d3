//! A player's requests after `start`.
//!
//! They are read as they arrive and queued here, whatever the match is doing, because h2 ends
//! the whole connection when too many small frames lie unread.

use std::{
    collections::VecDeque,
    future::poll_fn,
    sync::{Arc, Mutex},
    task::{Context, Poll, Waker, ready},
};

use futures_util::{Stream, TryStreamExt};
use rps_proto::v1::{self, play_match_request::Request};
use tokio::task::coop::cooperative;
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;

use crate::{
    errors,
    gate::Caller,
    handlers::State,
    limits::{Permit, Quota},
    lock::locked,
    net::companion,
};

/// Room for retries and mistakes, beyond a throw for every round.
const SPARE_ROOM: usize = 10_000;
/// A queue is counted against its caller this much at a time, after a first stretch that is free.
const STRETCH: usize = 256;

/// A request, small enough to queue by the hundred thousand.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    Play { throw: i32, round: u32 },
    Resign { abort: bool },
    Unknown,
}

pub(crate) struct Inbox {
    queue: Arc<Mutex<Queue>>,
    _reader: Option<AbortOnDropHandle<()>>,
}

#[derive(Default)]
struct Queue {
    orders: VecDeque<Order>,
    /// Why no more will come.
    ending: Option<Result<(), Status>>,
    waiter: Option<Waker>,
    permits: Vec<Permit>,
}

impl Inbox {
    pub(crate) fn new(
        mut requests: impl Stream<Item = Result<v1::PlayMatchRequest, Status>> + Send + Unpin + 'static,
        caller: Caller,
        state: &State,
    ) -> Self {
        let queue = Arc::<Mutex<Queue>>::default();
        let longest = state.config.max_rounds as usize + SPARE_ROOM;
        let reader = Reader { queue: queue.clone(), longest, caller, quota: state.limits.queued_throws.clone() };
        let reading = poll_fn(move |context| {
            let ending = reader.read(&mut requests, context);
            let mut queue = locked(&reader.queue);
            let progress = ending.map(|ending| queue.ending = Some(ending));
            if progress.is_ready() || !queue.orders.is_empty() {
                // A waiter on this same task is polled next anyway.
                queue.waiter.iter().filter(|waiter| !waiter.will_wake(context.waker())).for_each(Waker::wake_by_ref);
            }
            progress
        });
        Self { queue, _reader: companion::start(Box::pin(reading)) }
    }

    /// The next order. None once the caller has closed its side or gone, which look the same.
    /// Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Result<Option<Order>, Status> {
        cooperative(poll_fn(|context| locked(&self.queue).take(context))).await
    }
}

impl Queue {
    fn take(&mut self, context: &Context<'_>) -> Poll<Result<Option<Order>, Status>> {
        if let Some(order) = self.orders.pop_front() {
            if self.permits.len() > self.orders.len() / STRETCH {
                self.permits.pop();
                if self.orders.capacity() > 4 * self.orders.len() {
                    self.orders.shrink_to_fit();
                }
            }
            return Poll::Ready(Ok(Some(order)));
        }
        if let Some(ending) = &self.ending {
            return Poll::Ready(ending.clone().map(|()| None));
        }
        self.waiter.get_or_insert_with(|| context.waker().clone()).clone_from(context.waker());
        Poll::Pending
    }
}

struct Reader {
    queue: Arc<Mutex<Queue>>,
    longest: usize,
    caller: Caller,
    quota: Quota,
}

impl Reader {
    fn read(
        &self,
        requests: &mut (impl Stream<Item = Result<v1::PlayMatchRequest, Status>> + Unpin),
        context: &mut Context<'_>,
    ) -> Poll<Result<(), Status>> {
        for _ in 0..STRETCH {
            let Some(message) = ready!(requests.try_poll_next_unpin(context)?) else { return Poll::Ready(Ok(())) };
            self.push(match message.request {
                Some(Request::Start(_)) => return Poll::Ready(Err(errors::already_started())),
                Some(Request::Play(play)) => Order::Play { throw: play.throw, round: play.round },
                Some(Request::Resign(resign)) => Order::Resign { abort: resign.abort },
                _ => Order::Unknown,
            })?;
        }
        // A flood does not keep the thread from other calls.
        context.waker().wake_by_ref();
        Poll::Pending
    }

    fn push(&self, order: Order) -> Result<(), Status> {
        let mut queue = locked(&self.queue);
        if queue.orders.len() == self.longest {
            return Err(errors::too_far_ahead(self.longest));
        }
        if queue.permits.len() < queue.orders.len() / STRETCH {
            queue.permits.push(self.quota.take_many(self.caller, STRETCH as u32)?);
        }
        queue.orders.push_back(order);
        Ok(())
    }
}
