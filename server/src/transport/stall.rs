//! Resetting streams that nobody reads.
//!
//! When a caller stops reading, flow control makes hyper stop polling the response's body. The body
//! can then neither time out nor send a status, and it would hold its resources for ever. Only the
//! task that hyper runs the call on can end it, by dropping it.
//!
//! So each body is wrapped in a [`WatchedBody`], which notes in a task-local whether it has just
//! given hyper a frame. Each call's task runs under a [`Supervisor`], which reads that note after
//! every poll. If hyper took a frame and did not come back for another, the response is waiting for
//! its caller, and the supervisor starts a timer. If the timer fires, the supervisor drops the
//! call.

use std::{
    cell::Cell,
    future::poll_fn,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use futures_util::FutureExt;
use http::Response;
use http_body::{Frame, SizeHint};
use tokio::{
    sync::watch,
    time::{Instant, Sleep, sleep_until},
};
use tonic::{Status, body::Body};

use super::context::Transport;
use crate::{admission::Meter, request_reader};

/// How long a stream outlives its deadline, so that a caller who is reading gets the call's status
/// and not a reset.
const DEADLINE_GRACE: Duration = Duration::from_millis(50);

/// A call's deadline. It travels in the extensions of the call's response.
#[derive(Clone, Copy)]
pub(super) struct Deadline(pub(super) Instant);

/// Whom a response is waiting for.
#[derive(Clone, Copy)]
enum WaitingFor {
    /// The service has no frame ready. That may last any time, as in a quiet match.
    Service,
    /// The body has made a frame, and hyper will not ask for another until the caller takes it.
    Caller(Option<Deadline>),
}

tokio::task_local! {
    /// What the task's response body noted in the current poll. It is None if the body was not
    /// polled.
    static WAITING_FOR: Cell<Option<WaitingFor>>;
}

/// Notes whether this task's response is waiting for the service or for its caller, so that the
/// task's [`Supervisor`] can time out a caller who does not read. It does nothing on a task that
/// has no supervisor.
fn tell_supervisor(waiting_for: WaitingFor) {
    _ = WAITING_FOR.try_with(|note| note.set(Some(waiting_for)));
}

/// A response's body, which tells its task's [`Supervisor`] whom it is waiting for. It runs
/// under its request's meter, which counts each piece that it gives.
pub(super) struct WatchedBody {
    body: Body,
    meter: Meter,
    deadline: Option<Deadline>,
    /// While this receiver exists, the connection has an open call and is not idle.
    _open_call: watch::Receiver<()>,
}

impl WatchedBody {
    pub(super) fn wrap(
        response: Response<Body>,
        meter: Meter,
        open_call: watch::Receiver<()>,
    ) -> Response<Self> {
        let deadline = response.extensions().get::<Deadline>().copied();
        response.map(|body| Self {
            body,
            meter,
            deadline,
            _open_call: open_call,
        })
    }
}

impl http_body::Body for WatchedBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Self { body, meter, .. } = &mut *self;
        let next = meter.measure(|| Pin::new(body).poll_frame(context));
        let next = next.map_ok(|frame| frame.map_data(|piece| meter.send(piece)));
        match next {
            Poll::Ready(_) => tell_supervisor(WaitingFor::Caller(self.deadline)),
            Poll::Pending => tell_supervisor(WaitingFor::Service),
        }
        next
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for WatchedBody {
    fn drop(&mut self) {
        // An HTTP/1 connection's task outlives each response. This stops the response's stall
        // timer, which would otherwise close the connection later.
        tell_supervisor(WaitingFor::Service);
    }
}

/// Runs a task that serves a response, and ends the task if the response stalls.
#[derive(Clone)]
pub(super) struct Supervisor {
    transport: Arc<Transport>,
}

impl Supervisor {
    pub(super) fn new(transport: Arc<Transport>) -> Self {
        Self { transport }
    }

    /// Runs `work` until it ends, or until its response has waited too long for the caller.
    ///
    /// This polls by hand because only the end of a poll shows that hyper has stopped asking for
    /// frames. With `select!`, the body would have to wake a timer's branch for every frame.
    pub(super) fn supervise(
        self,
        mut work: impl Future<Output = ()> + Unpin,
    ) -> impl Future<Output = ()> {
        let mut stall_timer = None;
        let supervised = poll_fn(move |context| {
            if work.poll_unpin(context).is_ready() {
                return Poll::Ready(());
            }
            match WAITING_FOR.with(Cell::take) {
                Some(WaitingFor::Service) => stall_timer = None,
                Some(WaitingFor::Caller(deadline)) => stall_timer = self.start_timer(deadline),
                // The connection did not ask the response for more data during this poll, so nothing
                // shows that the caller is reading again. A timer that will reset the call runs on.
                None => {}
            }
            let Some(timer) = &mut stall_timer else {
                return Poll::Pending;
            };
            ready!(timer.poll_unpin(context));
            self.transport.metrics.stalled_streams.inc();
            Poll::Ready(())
        });
        WAITING_FOR.scope(Cell::new(None), request_reader::run_beside(supervised))
    }

    /// A timer for `--stall-timeout` from now, or for just after the call's deadline if that is
    /// sooner. Returns None if both are too far off for the clock to represent.
    fn start_timer(&self, deadline: Option<Deadline>) -> Option<Pin<Box<Sleep>>> {
        let stalled = Instant::now().checked_add(self.transport.config.stall_timeout);
        let overdue = deadline.and_then(|Deadline(time)| time.checked_add(DEADLINE_GRACE));
        let sooner = [stalled, overdue].into_iter().flatten().min()?;
        Some(Box::pin(sleep_until(sooner)))
    }
}

/// hyper hands each HTTP/2 call to its executor to spawn, so as the executor, the supervisor gets
/// to wrap every call's task.
impl<F: Future<Output = ()> + Send + 'static> hyper::rt::Executor<F> for Supervisor {
    fn execute(&self, call: F) {
        tokio::spawn(self.clone().supervise(Box::pin(call)));
    }
}
