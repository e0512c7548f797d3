//! Which failed calls are worth another try, and how long to wait before it.

use std::time::Duration;

use tonic::{Code, Status};
use tonic_types::StatusExt;

const FIRST_BACKOFF: Duration = Duration::from_millis(50);
/// Shorter than the grace that a server gives after an outage.
const LONGEST_BACKOFF: Duration = Duration::from_secs(2);
const LONGEST_HINT: Duration = Duration::from_secs(60);

/// tonic has several codes for a broken connection, where gRPC has `UNAVAILABLE`.
pub(crate) fn code_of(status: &Status) -> Code {
    let is_from_service = !status.details().is_empty();
    match status.code() {
        Code::Unknown | Code::Internal | Code::Cancelled if !is_from_service => Code::Unavailable,
        code => code,
    }
}

/// A seat is also kept through a full server: when a replica dies, its players may fill the others for a moment.
pub(crate) fn may_pass(status: &Status, is_seated: bool) -> bool {
    code_of(status) == Code::Unavailable || (is_seated && status.get_details_retry_info().is_some())
}

#[derive(Default)]
pub(crate) struct Backoff(Duration);

impl Backoff {
    /// At least the server's hint. Jitter keeps a recovering server from getting everyone at once.
    pub(crate) fn next(&mut self, status: Option<&Status>) -> Duration {
        self.0 = (2 * self.0).clamp(FIRST_BACKOFF, LONGEST_BACKOFF);
        let hint = status.and_then(|status| status.get_details_retry_info()?.retry_delay);
        hint.unwrap_or_default().min(LONGEST_HINT) + self.0.mul_f64(rand::random_range(0.5..1.0))
    }
}

#[cfg(test)]
mod tests {
    use tonic_types::ErrorDetails;

    use super::*;

    #[test]
    fn waits_grow_to_a_limit_and_respect_the_servers_hint() {
        let mut backoff = Backoff::default();
        let waits: Vec<Duration> = (0..20).map(|_| backoff.next(None)).collect();
        assert!((FIRST_BACKOFF / 2..=FIRST_BACKOFF).contains(&waits[0]));
        assert!((LONGEST_BACKOFF / 2..=LONGEST_BACKOFF).contains(&waits[19]));
        for (hint, least) in [(7, 7), (1_000_000, 60)] {
            let details = ErrorDetails::with_retry_info(Some(Duration::from_secs(hint)));
            let busy = Status::with_error_details(Code::ResourceExhausted, "busy", details);
            assert_eq!(Backoff::default().next(Some(&busy)).as_secs(), least);
        }
    }
}
