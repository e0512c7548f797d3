//! A player's requests after `start`.
//!
//! They are read as they arrive and queued here, whatever the match is doing, because h2 ends
//! the whole connection when too many small frames lie unread.

use futures_util::{Stream, TryStreamExt};
use rps_proto::v1::{self, play_match_request::Request};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;

use crate::{
    errors,
    gate::Caller,
    handlers::State,
    limits::{Permit, Quota},
};

/// Room for retries and mistakes, beyond a throw for every round.
const SPARE_ROOM: usize = 10_000;
/// A queue is counted against its caller this much at a time, after a first stretch that is free.
const STRETCH: usize = 256;

/// A request, small enough to queue by the hundred thousand.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    Play { throw: i32, round: u32 },
    Resign,
    Unknown,
}

pub(crate) struct Inbox {
    orders: mpsc::Receiver<Order>,
    reader: Option<AbortOnDropHandle<Ending>>,
}

/// Why the orders ended, and the permits of those still to be played.
type Ending = (Result<(), Status>, Vec<Permit>);

impl Inbox {
    pub(crate) fn new(
        requests: impl Stream<Item = Result<v1::PlayMatchRequest, Status>> + Send + Unpin + 'static,
        caller: Caller,
        state: &State,
    ) -> Self {
        let (queue, orders) = mpsc::channel(state.config.max_rounds as usize + SPARE_ROOM);
        let mut reader = Reader { queue, caller, quota: state.limits.queued_throws.clone(), permits: Vec::new() };
        let reading = tokio::spawn(async move { (reader.read(requests).await, reader.permits) });
        Self { orders, reader: Some(AbortOnDropHandle::new(reading)) }
    }

    /// The next order. None once the caller has closed its side or gone, which look the same.
    /// Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Result<Option<Order>, Status> {
        if let Some(order) = self.orders.recv().await {
            return Ok(Some(order));
        }
        let Some(reader) = &mut self.reader else { return Ok(None) };
        let ending = reader.await;
        self.reader = None;
        ending.map_or_else(|_| Err(errors::shutting_down()), |(ending, _)| ending).map(|()| None)
    }
}

struct Reader {
    queue: mpsc::Sender<Order>,
    caller: Caller,
    quota: Quota,
    permits: Vec<Permit>,
}

impl Reader {
    async fn read(
        &mut self,
        mut requests: impl Stream<Item = Result<v1::PlayMatchRequest, Status>> + Unpin,
    ) -> Result<(), Status> {
        while let Some(message) = requests.try_next().await? {
            let order = match message.request {
                Some(Request::Start(_)) => return Err(errors::already_started()),
                Some(Request::Play(play)) => Order::Play { throw: play.throw, round: play.round },
                Some(Request::Resign(_)) => Order::Resign,
                _ => Order::Unknown,
            };
            let stretches = (self.queue.max_capacity() - self.queue.capacity()) / STRETCH;
            self.permits.truncate(stretches);
            if self.permits.len() < stretches {
                self.permits.push(self.quota.take_many(self.caller, STRETCH as u32)?);
            }
            if self.queue.try_send(order).is_err() {
                return Err(errors::too_far_ahead(self.queue.max_capacity()));
            }
        }
        Ok(())
    }
}
