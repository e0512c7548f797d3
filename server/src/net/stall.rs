//! Resetting streams that nobody reads. While flow control holds a response back, its body is not
//! polled, so it can neither time out nor send a status. Only its task can end it.

use std::{cell::Cell, future::poll_fn, pin::Pin, sync::Arc, task::Poll, time::Duration};

use futures_util::FutureExt;
use tokio::{
    sync::watch,
    time::{Instant, Sleep, sleep_until},
};

use super::companion;
use crate::handlers::State;

/// After a deadline, for a caller that does read to be sent its status.
const DEADLINE_GRACE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub(crate) enum Awaiting {
    Service,
    /// To take the frame just made, before the call's deadline if it has one.
    Caller(Option<Instant>),
}

tokio::task_local! {
    static NEWS: Cell<Option<Awaiting>>;
}

/// Tells this call's supervisor what the response is waiting for. In-process calls have none.
pub(crate) fn note(awaiting: Awaiting) {
    _ = NEWS.try_with(|news| news.set(Some(awaiting)));
}

/// Runs the calls of one connection.
#[derive(Clone)]
pub(super) struct Supervisor {
    pub(super) state: Arc<State>,
    pub(super) calls: watch::Sender<()>,
}

impl<F: Future<Output = ()> + Send + 'static> hyper::rt::Executor<F> for Supervisor {
    fn execute(&self, call: F) {
        let (state, open) = (self.state.clone(), self.calls.subscribe());
        self.calls.send_replace(());
        let mut call = Box::pin(call);
        let mut alarm: Option<Pin<Box<Sleep>>> = None;
        let supervised = poll_fn(move |context| {
            let _open = &open;
            if call.poll_unpin(context).is_ready() {
                return Poll::Ready(());
            }
            match NEWS.with(Cell::take) {
                Some(Awaiting::Service) => alarm = None,
                Some(Awaiting::Caller(deadline)) => {
                    let stalled = Instant::now().checked_add(state.config.stall_timeout);
                    let late = deadline.and_then(|deadline| deadline.checked_add(DEADLINE_GRACE));
                    alarm = stalled.into_iter().chain(late).min().map(|time| Box::pin(sleep_until(time)));
                }
                None => {}
            }
            let rang = alarm.as_mut().map_or(Poll::Pending, |alarm| alarm.poll_unpin(context));
            rang.map(|()| _ = state.metrics.stalled_streams.inc())
        });
        tokio::spawn(NEWS.scope(Cell::new(None), companion::accompanied(supervised)));
    }
}
