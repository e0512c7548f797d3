//! Every error that ends a call, with the stable reason that programs match on.
//!
//! Each error has a function here, so that its kind, reason and wording are written once. A message
//! begins with the request's field that is at fault, if there is one, and says what to do instead.
//! The comment on `GameService`, in `game_service.proto`, lists the reasons.

mod tournaments;

use std::{borrow::Cow, fmt::Display, time::Duration};

use rps_core::{
    quantity::format_duration,
    text::{printable, quoted},
};

pub(crate) use self::tournaments::*;

/// The reason of the error that [`too_large`] makes.
pub(crate) const REQUEST_TOO_LARGE: &str = "REQUEST_TOO_LARGE";
/// The reason of the error that [`over_budget`] makes.
pub(crate) const OVER_BUDGET: &str = "OVER_BUDGET";
/// The retry hint of an error whose cause may pass at any moment.
const SHORT_WAIT: Duration = Duration::from_secs(1);
/// The most characters in the message about a malformed request, which may quote the request.
const MAX_MALFORMED_MESSAGE_LENGTH: usize = 400;

/// Why the service refused or ended a call. `transport/status.rs` turns it into a gRPC status.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct ServiceError {
    pub(crate) kind: ErrorKind,
    /// A stable name for the cause, such as `UNKNOWN_TOKEN`.
    pub(crate) reason: Cow<'static, str>,
    /// The cause and the remedy, for a person to read.
    pub(crate) message: String,
    pub(crate) detail: Option<Box<Detail>>,
}

/// The broad class of an error, which tells a caller whether trying again can help. Each is named
/// after the gRPC code that it becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ErrorKind {
    Aborted,
    AlreadyExists,
    Cancelled,
    DataLoss,
    DeadlineExceeded,
    FailedPrecondition,
    Internal,
    InvalidArgument,
    NotFound,
    PermissionDenied,
    ResourceExhausted,
    Unauthenticated,
    Unavailable,
    Unimplemented,
    Unknown,
}

/// What a program can learn from an error besides its reason.
#[derive(Clone, Debug)]
pub(crate) enum Detail {
    /// The same call may succeed after this long.
    RetryAfter(Duration),
    /// The field of the request that is at fault.
    BadField { field: String, cause: String },
}

impl ServiceError {
    pub(crate) fn new(
        kind: ErrorKind,
        reason: impl Into<Cow<'static, str>>,
        message: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            reason: reason.into(),
            message: message.into(),
            detail: None,
        }
    }

    fn with_detail(mut self, detail: Detail) -> Self {
        self.detail = Some(Box::new(detail));
        self
    }
}

// Requests that cannot be read or routed.

/// The error for a request that could not be read as its message.
pub(crate) fn malformed(cause: impl Display) -> ServiceError {
    malformed_as(ErrorKind::InvalidArgument, cause)
}

/// As [`malformed`], for a fault to which gRPC or Connect gives a code of its own.
pub(crate) fn malformed_as(kind: ErrorKind, cause: impl Display) -> ServiceError {
    let cause = cause.to_string();
    let shortened: String = cause.chars().take(MAX_MALFORMED_MESSAGE_LENGTH).collect();
    ServiceError::new(kind, "MALFORMED_REQUEST", printable(&shortened))
}

pub(crate) fn too_large(limit: u32) -> ServiceError {
    let message = format!("a request has at most {limit} bytes (the server's --max-request-bytes)");
    ServiceError::new(ErrorKind::ResourceExhausted, REQUEST_TOO_LARGE, message)
}

pub(crate) fn unknown_rpc(message: impl Into<String>) -> ServiceError {
    ServiceError::new(ErrorKind::Unimplemented, "UNKNOWN_RPC", message)
}

/// The error for a request for the web page on a server that does not serve it.
pub(crate) fn no_page() -> ServiceError {
    ServiceError::new(ErrorKind::NotFound, "NO_PAGE", "this server has --no-page")
}

// Fields with a bad value.

/// The error for a value that no server would take.
pub(crate) fn invalid(field: &str, cause: impl Display) -> ServiceError {
    bad_field("INVALID_FIELD", field, cause.to_string())
}

/// The error for a value that a server with a higher `flag` would take.
pub(crate) fn over_limit(field: &str, limit: impl Display, flag: &str) -> ServiceError {
    let cause = format!("the limit is {limit} (the server's {flag})");
    bad_field("OVER_LIMIT", field, cause)
}

fn bad_field(reason: &'static str, field: &str, cause: String) -> ServiceError {
    let message = format!("{field}: {cause}");
    let field = field.to_owned();
    ServiceError::new(ErrorKind::InvalidArgument, reason, message)
        .with_detail(Detail::BadField { field, cause })
}

// Callers who may not make the call.

pub(crate) fn shared_key_required() -> ServiceError {
    let message = "this server is private: send its key as `authorization: Bearer KEY` \
                   (with rps, --shared-key)";
    ServiceError::new(ErrorKind::Unauthenticated, "SHARED_KEY_REQUIRED", message)
}

/// The error for a call to a private server whose `authorization` header is a proxy's login.
pub(crate) fn shared_key_displaced() -> ServiceError {
    let message = "this server is private, and its key needs the `authorization` header, which a \
                   proxy's basic authentication has taken; the operator must use only one of the two";
    ServiceError::new(ErrorKind::Unauthenticated, "WRONG_SHARED_KEY", message)
}

pub(crate) fn wrong_shared_key() -> ServiceError {
    let message =
        "authorization: the shared key is wrong, or has been replaced; it goes after `Bearer`";
    ServiceError::new(ErrorKind::Unauthenticated, "WRONG_SHARED_KEY", message)
}

pub(crate) fn origin_not_allowed(origin: &str) -> ServiceError {
    let origin = quoted(origin);
    let message = format!(
        "a page from {origin} may not call this server; name it with --allow-origin, or if it is \
         the server's own address, with --public-address"
    );
    ServiceError::new(ErrorKind::PermissionDenied, "ORIGIN_NOT_ALLOWED", message)
}

pub(crate) fn invitation_only() -> ServiceError {
    let message = "this is somebody's `rps host`, which serves only their own match";
    ServiceError::new(ErrorKind::PermissionDenied, "INVITATION_ONLY", message)
}

// Bounds, and limits on rates and times.

/// The error for a call that the server has no room for now, but may have in a moment.
pub(crate) fn busy(cause: impl Display) -> ServiceError {
    let message = format!("{cause}; try again shortly");
    ServiceError::new(ErrorKind::ResourceExhausted, "BUSY", message)
        .with_detail(Detail::RetryAfter(SHORT_WAIT))
}

/// The error for a visitor who has used up the budget that `flag` sets to `limit`.
pub(crate) fn over_budget(limit: &str, flag: &str, wait: Duration) -> ServiceError {
    let cause = format!("a visitor may have {limit} (the server's {flag})");
    too_often(OVER_BUDGET, &cause, wait)
}

/// The error for a call that needs `things` of which `flag` allows none.
pub(crate) fn turned_off(things: &str, flag: &str) -> ServiceError {
    let message = format!("this server allows no {things} (the server's {flag} is 0)");
    ServiceError::new(ErrorKind::PermissionDenied, "TURNED_OFF", message)
}

pub(crate) fn too_many_guesses(wait: Duration) -> ServiceError {
    let cause = "too many wrong codes (the server's --max-wrong-codes)";
    too_often("TOO_MANY_WRONG_CODES", cause, wait)
}

pub(crate) fn too_many_wrong_keys(wait: Duration) -> ServiceError {
    let cause = "too many wrong shared keys (the server's --max-wrong-codes)";
    too_often("TOO_MANY_WRONG_CODES", cause, wait)
}

pub(crate) fn too_many_signups(wait: Duration) -> ServiceError {
    let cause = "too many sign-ups (the server's --max-signups)";
    too_often("TOO_MANY_SIGNUPS", cause, wait)
}

/// The error for a caller who has reached a rate limit, and must `wait` until it is lifted.
fn too_often(reason: &'static str, cause: &str, wait: Duration) -> ServiceError {
    // The hint is rounded up, so that a caller who follows it does not come back too early.
    let seconds = wait.as_secs() + 1;
    let message = match seconds {
        ..=120 => format!("{cause}; try again in {seconds}s"),
        _ => format!("{cause}; try again in {} minutes", seconds.div_ceil(60)),
    };
    ServiceError::new(ErrorKind::ResourceExhausted, reason, message)
        .with_detail(Detail::RetryAfter(Duration::from_secs(seconds)))
}

/// The error for a call that had no response within `--start-timeout`.
pub(crate) fn no_answer(limit: Duration) -> ServiceError {
    let limit = format_duration(limit);
    let message = format!(
        "the request did not arrive, or could not be answered, within {limit} \
         (the server's --start-timeout)"
    );
    ServiceError::new(ErrorKind::DeadlineExceeded, "START_TIMEOUT", message)
}

pub(crate) fn deadline_passed() -> ServiceError {
    let message = "the call's deadline passed";
    ServiceError::new(ErrorKind::DeadlineExceeded, "DEADLINE_PASSED", message)
}

pub(crate) fn self_play_time_limit(limit: Duration) -> ServiceError {
    let limit = format_duration(limit);
    let message = format!(
        "the run stopped at the limit of {limit} (the server's --max-self-play-time); \
         go on from it with start_word"
    );
    ServiceError::new(
        ErrorKind::ResourceExhausted,
        "SELF_PLAY_TIME_LIMIT",
        message,
    )
}

// The order of requests on a `PlayMatch` stream.

pub(crate) fn start_required() -> ServiceError {
    let message = "the first request must be `start`";
    ServiceError::new(ErrorKind::FailedPrecondition, "START_REQUIRED", message)
}

pub(crate) fn already_started() -> ServiceError {
    let message = "`start` may be sent only once on a stream";
    ServiceError::new(ErrorKind::FailedPrecondition, "ALREADY_STARTED", message)
}

pub(crate) fn start_timeout(limit: Duration) -> ServiceError {
    let limit = format_duration(limit);
    let message = format!("no `start` arrived within {limit} (the server's --start-timeout)");
    ServiceError::new(ErrorKind::DeadlineExceeded, "START_TIMEOUT", message)
}

/// The error for a `PlayMatch` stream that has more than `limit` requests queued.
pub(crate) fn too_far_ahead(limit: usize) -> ServiceError {
    let message = format!(
        "more than {limit} requests were sent ahead of their turn; the later ones were dropped"
    );
    ServiceError::new(ErrorKind::ResourceExhausted, "TOO_FAR_AHEAD", message)
}

/// The error for a player who closed the request side of a `PlayMatch` stream while their stored
/// match still needed a throw from them.
pub(crate) fn side_closed() -> ServiceError {
    let message = "you closed your side before the match ended; the seat is still yours to resume";
    ServiceError::new(ErrorKind::Cancelled, "SIDE_CLOSED", message)
}

// Rooms, seats and throws.

pub(crate) fn unknown_code(field: &str, code: &str, hint: &str) -> ServiceError {
    let code = quoted(code);
    let message = format!("{field}: nothing here has the code {code}; {hint}");
    ServiceError::new(ErrorKind::NotFound, "UNKNOWN_CODE", message)
}

/// The error for the code of a room that existed, but can no longer be joined.
pub(crate) fn code_taken(code: &str) -> ServiceError {
    let code = quoted(code);
    let message = format!(
        "code: the room {code} is already taken or has expired; ask for a new code, or resume if \
         it was you who joined"
    );
    ServiceError::new(ErrorKind::NotFound, "UNKNOWN_CODE", message)
}

pub(crate) fn nobody_joined(limit: Duration) -> ServiceError {
    let limit = format_duration(limit);
    let message =
        format!("nobody joined within {limit} (the turn time, or the server's --room-timeout)");
    ServiceError::new(ErrorKind::DeadlineExceeded, "NOBODY_JOINED", message)
}

pub(crate) fn unknown_token() -> ServiceError {
    let message = "token: no seat has this token; its match may have been deleted";
    ServiceError::new(ErrorKind::NotFound, "UNKNOWN_TOKEN", message)
}

/// The error for a token that the caller made itself, and that already belongs to something else.
pub(crate) fn token_taken(field: &str) -> ServiceError {
    let message = format!("{field}: it is in use elsewhere; make a random one");
    ServiceError::new(ErrorKind::AlreadyExists, "TOKEN_TAKEN", message)
}

pub(crate) fn too_many_resumes() -> ServiceError {
    let message = "this seat has been resumed too often; throw with SubmitThrow";
    ServiceError::new(ErrorKind::ResourceExhausted, "TOO_MANY_RESUMES", message)
}

pub(crate) fn seat_taken_over() -> ServiceError {
    let message = "this seat was resumed somewhere else";
    ServiceError::new(ErrorKind::Aborted, "SEAT_RESUMED", message)
}

/// The error for a stream that is still open although its seat has been marked as disconnected, as
/// when other servers took this one for dead.
pub(crate) fn seat_dropped() -> ServiceError {
    let message = "the server lost touch with this seat; resume it";
    ServiceError::new(ErrorKind::Unavailable, "SEAT_DROPPED", message)
}

pub(crate) fn no_rematch(cause: &str) -> ServiceError {
    let message = format!("rematch: {cause}");
    ServiceError::new(ErrorKind::FailedPrecondition, "NO_REMATCH", message)
}

pub(crate) fn request_id_reused() -> ServiceError {
    let message = "request_id: it was used before, with other names or terms";
    ServiceError::new(ErrorKind::AlreadyExists, "REQUEST_ID_REUSED", message)
}

/// The error with which `SubmitThrow` refuses a throw. On a stream, the same refusal is a
/// `rejected` event, and the match goes on.
pub(crate) fn rejected(reason: &'static str, message: String) -> ServiceError {
    let kind = match reason {
        "INVALID_THROW" | "THROW_NOT_IN_VARIANT" => ErrorKind::InvalidArgument,
        _ => ErrorKind::FailedPrecondition,
    };
    ServiceError::new(kind, reason, message)
}

// Accounts and records.

pub(crate) fn sign_in_required() -> ServiceError {
    let message = "this needs an account: send its token as `rps-player-token`";
    ServiceError::new(ErrorKind::Unauthenticated, "SIGN_IN_REQUIRED", message)
}

pub(crate) fn unknown_player_token(field: &str) -> ServiceError {
    let message = format!(
        "{field}: no account here has this token; it may have been replaced, or its account \
         deleted or banned"
    );
    ServiceError::new(ErrorKind::Unauthenticated, "UNKNOWN_PLAYER_TOKEN", message)
}

pub(crate) fn player_token_taken(field: &str) -> ServiceError {
    let message = format!("{field}: another account has it; make a random one");
    ServiceError::new(ErrorKind::AlreadyExists, "PLAYER_TOKEN_TAKEN", message)
}

/// The error for a `name` that is, or looks like, the name of `account`.
pub(crate) fn name_taken(field: &str, name: &str, account: &str) -> ServiceError {
    let cause = if name == account {
        "is an account's name".to_owned()
    } else {
        format!("looks like the account {}", quoted(account))
    };
    let message = format!("{field}: {} {cause}; choose another", quoted(name));
    ServiceError::new(ErrorKind::AlreadyExists, "NAME_TAKEN", message)
}

pub(crate) fn name_banned(field: &str, name: &str) -> ServiceError {
    let name = quoted(name);
    let message = format!("{field}: {name} is not allowed here; choose another");
    ServiceError::new(ErrorKind::AlreadyExists, "NAME_TAKEN", message)
}

pub(crate) fn unknown_player(name: &str) -> ServiceError {
    let message = format!("name: no account is called {}", quoted(name));
    ServiceError::new(ErrorKind::NotFound, "UNKNOWN_PLAYER", message)
}

pub(crate) fn unknown_match(id: &str) -> ServiceError {
    let id = quoted(id);
    let message = format!(
        "match_id: no finished match is kept under {id}; a shortened id works only for your own \
         matches"
    );
    ServiceError::new(ErrorKind::NotFound, "UNKNOWN_MATCH", message)
}

// The state of the server and its database.

pub(crate) fn shutting_down() -> ServiceError {
    let message = "the server is shutting down";
    ServiceError::new(ErrorKind::Unavailable, "SHUTTING_DOWN", message)
}

pub(crate) fn no_database() -> ServiceError {
    let message = "this service has no database, so it has no accounts or stored matches";
    ServiceError::new(ErrorKind::FailedPrecondition, "NO_DATABASE", message)
}

/// The error for a call that needs the database while that is away, locked or full.
pub(crate) fn storage(cause: impl Display) -> ServiceError {
    let message = format!("the server cannot use its database: {cause}");
    ServiceError::new(ErrorKind::Unavailable, "STORAGE_UNAVAILABLE", message)
        .with_detail(Detail::RetryAfter(SHORT_WAIT))
}

pub(crate) fn damaged_match() -> ServiceError {
    let message = "the stored match cannot be read";
    ServiceError::new(ErrorKind::DataLoss, "MATCH_DAMAGED", message)
}

pub(crate) fn damaged_account() -> ServiceError {
    let message = "this account's stored totals cannot be read";
    ServiceError::new(ErrorKind::DataLoss, "ACCOUNT_DAMAGED", message)
}

/// The error for a response that the Connect gateway cannot convert. It always means a bug.
pub(crate) fn unwritable_response(cause: impl Display) -> ServiceError {
    let message = format!("the server cannot write its response: {cause}");
    ServiceError::new(ErrorKind::Internal, "UNWRITABLE_RESPONSE", message)
}
