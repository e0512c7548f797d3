//! Every error that ends a call, with the stable reason that programs match on.

use std::{collections::HashMap, fmt::Display, time::Duration};

use rps_core::{Variant, quantity::format_duration};
use rps_proto::v1;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

const DOMAIN: &str = "rps";

fn details(reason: &str) -> ErrorDetails {
    ErrorDetails::with_error_info(reason, DOMAIN, HashMap::new())
}

fn status(code: Code, reason: &str, message: impl Into<String>) -> Status {
    Status::with_error_details(code, message, details(reason))
}

fn bad_field(reason: &str, field: &str, cause: impl Display) -> Status {
    let mut details = details(reason);
    details.add_bad_request_violation(field, cause.to_string());
    Status::with_error_details(Code::InvalidArgument, format!("{field}: {cause}"), details)
}

pub(crate) fn invalid(field: &str, cause: impl Display) -> Status {
    bad_field("INVALID_FIELD", field, cause)
}

/// A value that a server with a higher `flag` would take.
pub(crate) fn over_limit(field: &str, limit: impl Display, flag: &str) -> Status {
    bad_field("OVER_LIMIT", field, format_args!("the limit is {limit} (the server's {flag})"))
}

pub(crate) fn read_variant(number: i32) -> Result<Variant, Status> {
    v1::Variant::read(number).map_err(|_| {
        invalid("variant", format_args!("{number} is unknown; use VARIANT_CLASSIC or VARIANT_LIZARD_SPOCK"))
    })
}

pub(crate) fn read_duration(
    field: &str,
    duration: prost_types::Duration,
    limit: Duration,
    flag: &str,
) -> Result<Duration, Status> {
    let (Ok(seconds), Ok(nanos @ ..1_000_000_000)) = (u64::try_from(duration.seconds), u32::try_from(duration.nanos))
    else {
        return Err(invalid(field, "it must be a valid duration, and not negative"));
    };
    match Duration::new(seconds, nanos) {
        duration if duration > limit => Err(over_limit(field, format_duration(limit), flag)),
        duration => Ok(duration),
    }
}

pub(crate) fn start_required() -> Status {
    status(Code::FailedPrecondition, "START_REQUIRED", "the first request must be `start`")
}

pub(crate) fn already_started() -> Status {
    status(Code::FailedPrecondition, "ALREADY_STARTED", "`start` may be sent only once on a stream")
}

pub(crate) fn start_timeout(limit: Duration) -> Status {
    let message = format!("no `start` arrived within {} (the server's --start-timeout)", format_duration(limit));
    status(Code::DeadlineExceeded, "START_TIMEOUT", message)
}

pub(crate) fn too_far_ahead(limit: usize) -> Status {
    let message = format!("more than {limit} requests were sent ahead of their turn; the later ones were dropped");
    status(Code::ResourceExhausted, "TOO_FAR_AHEAD", message)
}

pub(crate) fn self_play_time_limit(limit: Duration) -> Status {
    let message = format!(
        "the run stopped at the limit of {} (the server's --max-self-play-time); go on from it with start_word",
        format_duration(limit)
    );
    status(Code::ResourceExhausted, "SELF_PLAY_TIME_LIMIT", message)
}

/// The server has no room now, and may have in a moment.
pub(crate) fn busy(cause: impl Display) -> Status {
    let mut details = details("BUSY");
    details.set_retry_info(Some(Duration::from_secs(1)));
    Status::with_error_details(Code::ResourceExhausted, format!("{cause}; try again shortly"), details)
}

pub(crate) fn deadline_passed() -> Status {
    status(Code::DeadlineExceeded, "DEADLINE_PASSED", "the call's deadline passed")
}

pub(crate) fn shutting_down() -> Status {
    status(Code::Unavailable, "SHUTTING_DOWN", "the server is shutting down")
}

/// Puts tonic's own refusal of an oversized message into the form of the other errors.
pub(crate) fn explain_oversize(error: Status, limit: u32) -> Status {
    if !error.details().is_empty() || !error.message().contains("message length too large") {
        return error;
    }
    let message = format!("a request has at most {limit} bytes (the server's --max-request-bytes)");
    status(Code::ResourceExhausted, "REQUEST_TOO_LARGE", message)
}
