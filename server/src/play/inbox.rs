//! A player's requests after `start`.
//!
//! They are read as they arrive and queued here, whatever the match is doing, because h2 ends
//! the whole connection when too many small frames lie unread.

use futures_util::{Stream, TryStreamExt};
use rps_proto::v1::{self, play_match_request::Request};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;

use crate::errors;

/// Room for retries and mistakes, beyond a throw for every round.
const SPARE_ROOM: usize = 10_000;

/// A request, small enough to queue by the hundred thousand.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    Play { throw: i32, round: u32 },
    Resign,
    Unknown,
}

pub(crate) struct Inbox {
    orders: mpsc::Receiver<Order>,
    /// Tells why the orders ended.
    reader: Option<AbortOnDropHandle<Result<(), Status>>>,
}

impl Inbox {
    pub(crate) fn new(
        requests: impl Stream<Item = Result<v1::PlayMatchRequest, Status>> + Send + Unpin + 'static,
        round_limit: u32,
    ) -> Self {
        let (queue, orders) = mpsc::channel(round_limit as usize + SPARE_ROOM);
        Self { orders, reader: Some(AbortOnDropHandle::new(tokio::spawn(read(requests, queue)))) }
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
        ending.unwrap_or_else(|_| Err(errors::shutting_down())).map(|()| None)
    }
}

async fn read(
    mut requests: impl Stream<Item = Result<v1::PlayMatchRequest, Status>> + Unpin,
    queue: mpsc::Sender<Order>,
) -> Result<(), Status> {
    while let Some(message) = requests.try_next().await? {
        let order = match message.request {
            Some(Request::Start(_)) => return Err(errors::already_started()),
            Some(Request::Play(play)) => Order::Play { throw: play.throw, round: play.round },
            Some(Request::Resign(_)) => Order::Resign,
            _ => Order::Unknown,
        };
        if queue.try_send(order).is_err() {
            return Err(errors::too_far_ahead(queue.max_capacity()));
        }
    }
    Ok(())
}
