//! Keeping a quiet stream open through proxies.

use std::{task::Poll, time::Duration};

use futures_util::{FutureExt, Stream, StreamExt, stream};
use tokio::time::{Instant, sleep};

const SILENCE: Duration = Duration::from_secs(20);

/// `events`, with a `beat` after each stretch of silence.
pub(crate) fn in_silence<T>(mut events: impl Stream<Item = T> + Unpin, beat: fn() -> T) -> impl Stream<Item = T> {
    let mut silence = Box::pin(sleep(SILENCE));
    stream::poll_fn(move |context| {
        let next = match events.poll_next_unpin(context) {
            Poll::Pending => silence.poll_unpin(context).map(|()| Some(beat())),
            ready => ready,
        };
        if next.is_ready() {
            silence.as_mut().reset(Instant::now() + SILENCE);
        }
        next
    })
}
