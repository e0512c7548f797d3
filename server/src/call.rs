//! What ends a response stream from outside. tonic enforces a caller's deadline only until the
//! response headers, and waits for open streams for ever when it shuts down.

use std::{future::pending, task::Poll, time::Duration};

use futures_util::{
    FutureExt, Stream, StreamExt,
    stream::{self, BoxStream},
};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};

use crate::errors;

pub(crate) type Responses<T> = BoxStream<'static, Result<T, Status>>;

pub(crate) struct Call {
    deadline: Option<Instant>,
    shutdown: CancellationToken,
}

impl Call {
    pub(crate) fn new<T>(request: &Request<T>, shutdown: &CancellationToken) -> Self {
        let timeout = request.metadata().get("grpc-timeout").and_then(|value| parse_timeout(value.to_str().ok()?));
        Self { deadline: timeout.and_then(|timeout| Instant::now().checked_add(timeout)), shutdown: shutdown.clone() }
    }

    /// Streams `responses` until the deadline or the shutdown. Dropping them ends their work.
    pub(crate) fn respond<T: 'static>(
        self,
        responses: impl Stream<Item = Result<T, Status>> + Send + 'static,
    ) -> Response<Responses<T>> {
        let mut open = Some((responses.boxed(), self.cut_short().boxed()));
        Response::new(Box::pin(stream::poll_fn(move |context| {
            let Some((responses, cut_short)) = &mut open else { return Poll::Ready(None) };
            if let Poll::Ready(status) = cut_short.poll_unpin(context) {
                open = None;
                return Poll::Ready(Some(Err(status)));
            }
            responses.poll_next_unpin(context)
        })))
    }

    async fn cut_short(self) -> Status {
        tokio::select! {
            () = self.shutdown.cancelled() => errors::shutting_down(),
            () = sleep_until_some(self.deadline) => errors::deadline_passed(),
        }
    }
}

async fn sleep_until_some(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => sleep_until(deadline).await,
        None => pending().await,
    }
}

/// Reads a `grpc-timeout` header: digits, then a letter for the unit.
fn parse_timeout(header: &str) -> Option<Duration> {
    let (digits, unit) = header.split_at_checked(header.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(digits.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timeouts_are_read_in_every_unit() {
        for (header, nanos) in [
            ("2H", 7_200_000_000_000),
            ("2M", 120_000_000_000),
            ("2S", 2_000_000_000),
            ("2m", 2_000_000),
            ("2u", 2_000),
            ("2n", 2),
        ] {
            assert_eq!(parse_timeout(header), Some(Duration::from_nanos(nanos)));
        }
        for header in ["", "S", "2", "-2S", "2s", "99999999999H"] {
            assert_eq!(parse_timeout(header), None, "{header}");
        }
    }
}
