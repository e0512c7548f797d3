//! Which failed calls are worth another try, and how long to wait before it.

use std::time::Duration;

use tokio::time::Instant;
use tonic::Code;

use super::error::Error;

const FIRST_BACKOFF: Duration = Duration::from_millis(50);
/// The longest wait between tries. After an outage a server gives players some extra time to throw,
/// and this is shorter, so a player reconnects before their turn clock can run out.
const MAX_BACKOFF: Duration = Duration::from_secs(2);
/// A server's retry hint is followed up to this length.
const MAX_HINT: Duration = Duration::from_secs(60);

const SHORT_BUDGET: Duration = Duration::from_secs(5);
const LONG_BUDGET: Duration = Duration::from_secs(300);

/// How long a failing call is retried, for each of the two kinds of temporary failure.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct RetryBudget {
    /// The limit while the server is unavailable.
    pub(crate) outage: Duration,
    /// The limit while the server refuses the call with a hint of when to try again.
    pub(crate) busy: Duration,
}

impl RetryBudget {
    /// Never retries.
    pub(crate) const NONE: Self = Self {
        outage: Duration::ZERO,
        busy: Duration::ZERO,
    };
    /// The budget for a command that a person is waiting on. It waits out a short outage, but
    /// reports a busy server at once.
    pub(crate) const UNLESS_BUSY: Self = Self {
        outage: SHORT_BUDGET,
        busy: Duration::ZERO,
    };
    /// For a load test. It waits out a long outage, but counts a busy server's refusal as an error.
    pub(crate) const THROUGH_OUTAGES: Self = Self {
        outage: LONG_BUDGET,
        busy: Duration::ZERO,
    };
    /// The budget for a player who is in a match, and would lose it by giving up. It waits for a
    /// busy server too, because when one server of a cluster dies, its players can fill the others
    /// for a moment.
    pub(crate) const SEATED: Self = Self {
        outage: LONG_BUDGET,
        busy: LONG_BUDGET,
    };
    /// The budget for a throw in a free-for-all. It waits out a long outage, during which the
    /// round's clock may stand still, but soon reports a busy server, whose clock runs on.
    pub(crate) const THROWING: Self = Self {
        outage: LONG_BUDGET,
        busy: SHORT_BUDGET,
    };
}

impl Default for RetryBudget {
    fn default() -> Self {
        Self {
            outage: SHORT_BUDGET,
            busy: SHORT_BUDGET,
        }
    }
}

/// The state of one unbroken run of failures. After a success, start a new one.
#[derive(Default)]
pub(crate) struct Retry {
    first_failure: Option<Instant>,
    backoff: Backoff,
}

impl Retry {
    /// Returns how long to wait before the next try. Returns `None` if the error is permanent, or
    /// if the next try would come later than `retry_budget` allows.
    pub(crate) fn wait_after(
        &mut self,
        error: &Error,
        retry_budget: RetryBudget,
    ) -> Option<Duration> {
        let hint = error.retry_after();
        // A busy server may have room sooner than it says, but a budget never refills early.
        if error.is_over_budget() && hint > Some(MAX_HINT) {
            return None;
        }
        let limit = if error.code() == Some(Code::Unavailable) {
            retry_budget.outage
        } else if hint.is_some() {
            retry_budget.busy
        } else {
            return None;
        };
        let first_failure = *self.first_failure.get_or_insert_with(Instant::now);
        let wait = self.backoff.next(hint);
        if first_failure.elapsed() + wait > limit {
            return None;
        }
        Some(wait)
    }
}

/// Exponential backoff with jitter.
#[derive(Default)]
pub(crate) struct Backoff {
    /// The last wait before jitter, or zero at first.
    delay: Duration,
}

impl Backoff {
    /// Returns the next wait, which comes on top of the server's hint. The jitter keeps all of a
    /// recovering server's clients from coming back at the same moment.
    pub(crate) fn next(&mut self, hint: Option<Duration>) -> Duration {
        self.delay = (2 * self.delay).clamp(FIRST_BACKOFF, MAX_BACKOFF);
        let jittered = self.delay.mul_f64(rand::random_range(0.5..1.0));
        let hint = hint.unwrap_or_default().min(MAX_HINT);
        hint + jittered
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the whole seconds to wait after a first refusal, or `None` if it is not retried.
    fn first_wait(code: Code, hint_seconds: Option<u64>, retry_budget: RetryBudget) -> Option<u64> {
        let error = Error::Refused {
            code,
            reason: String::new(),
            message: String::new(),
            retry_after: hint_seconds.map(Duration::from_secs),
        };
        let wait = Retry::default().wait_after(&error, retry_budget)?;
        Some(wait.as_secs())
    }

    #[test]
    fn waits_grow_to_a_limit() {
        let mut backoff = Backoff::default();
        let waits: Vec<Duration> = (0..20).map(|_| backoff.next(None)).collect();
        assert!((FIRST_BACKOFF / 2..=FIRST_BACKOFF).contains(&waits[0]));
        assert!((MAX_BACKOFF / 2..=MAX_BACKOFF).contains(&waits[19]));
    }

    #[test]
    fn a_busy_server_is_retried_after_its_hint_if_there_is_time() {
        let busy = Code::ResourceExhausted;
        assert_eq!(first_wait(busy, Some(7), RetryBudget::SEATED), Some(7));
        assert_eq!(
            first_wait(busy, Some(1_000_000), RetryBudget::SEATED),
            Some(60)
        );
        assert_eq!(first_wait(busy, Some(7), RetryBudget::default()), None);
        assert_eq!(first_wait(busy, None, RetryBudget::SEATED), None);
    }

    #[test]
    fn a_budget_that_takes_long_to_refill_is_reported_at_once() {
        for (hint_seconds, is_retried) in [(30, true), (61, false), (3600, false)] {
            let error = Error::Refused {
                code: Code::ResourceExhausted,
                reason: "OVER_BUDGET".into(),
                message: String::new(),
                retry_after: Some(Duration::from_secs(hint_seconds)),
            };
            let wait = Retry::default().wait_after(&error, RetryBudget::SEATED);
            assert_eq!(wait.is_some(), is_retried, "{hint_seconds}");
        }
    }

    #[test]
    fn an_outage_needs_no_hint_to_be_retried() {
        let outage = Code::Unavailable;
        assert_eq!(first_wait(outage, None, RetryBudget::default()), Some(0));
        assert_eq!(first_wait(outage, None, RetryBudget::NONE), None);
    }
}
