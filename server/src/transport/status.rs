//! The one place where a [`ServiceError`] becomes a gRPC status, and where the statuses that tonic
//! makes itself get a reason like any other.

use std::{collections::HashMap, mem};

use bytes::Bytes;
use http::HeaderMap;
use http_body::Frame;
use tonic::{Code, Status};
use tonic_types::{BadRequest, ErrorDetail, ErrorInfo, RetryInfo, StatusExt};

use crate::errors::{self, Detail, ErrorKind, ServiceError};

/// The `domain` of every `ErrorInfo` that this service sends.
const DOMAIN: &str = "rps";

impl From<ServiceError> for Status {
    fn from(error: ServiceError) -> Self {
        // The `ErrorInfo` goes first, because docs/api.md promises the reason in `details[0]`.
        let info = ErrorInfo::new(error.reason, DOMAIN, HashMap::new());
        let mut details = vec![ErrorDetail::from(info)];
        if let Some(detail) = error.detail {
            details.push(match *detail {
                Detail::RetryAfter(wait) => RetryInfo::new(Some(wait)).into(),
                Detail::BadField { field, cause } => {
                    BadRequest::with_violation(field, cause).into()
                }
            });
        }
        Status::with_error_details_vec(error.kind.into(), error.message, details)
    }
}

impl From<ErrorKind> for Code {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Aborted => Code::Aborted,
            ErrorKind::AlreadyExists => Code::AlreadyExists,
            ErrorKind::Cancelled => Code::Cancelled,
            ErrorKind::DataLoss => Code::DataLoss,
            ErrorKind::DeadlineExceeded => Code::DeadlineExceeded,
            ErrorKind::FailedPrecondition => Code::FailedPrecondition,
            ErrorKind::Internal => Code::Internal,
            ErrorKind::InvalidArgument => Code::InvalidArgument,
            ErrorKind::NotFound => Code::NotFound,
            ErrorKind::PermissionDenied => Code::PermissionDenied,
            ErrorKind::ResourceExhausted => Code::ResourceExhausted,
            ErrorKind::Unauthenticated => Code::Unauthenticated,
            ErrorKind::Unavailable => Code::Unavailable,
            ErrorKind::Unimplemented => Code::Unimplemented,
            ErrorKind::Unknown => Code::Unknown,
        }
    }
}

/// Adds this service's machine-readable `ErrorInfo` reason to a status with which tonic refused a
/// request before any handler saw it. Every other status is returned as it is.
pub(super) fn with_reason(mut refusal: Status, max_request_bytes: u32) -> Status {
    if !refusal.details().is_empty() {
        return refusal;
    }
    // The refusal's metadata is kept, because it may tell the caller which compressions are
    // accepted.
    let metadata = mem::take(refusal.metadata_mut());
    let mut explained: Status = match refusal.code() {
        // tonic's generated services answer an unknown method with no message at all.
        Code::Unimplemented if refusal.message().is_empty() => {
            errors::unknown_rpc("this service has no RPC of that name").into()
        }
        Code::Internal | Code::Unimplemented | Code::OutOfRange | Code::ResourceExhausted => {
            unreadable_request(refusal, max_request_bytes).into()
        }
        // Other codes, such as the health service's `NOT_FOUND`, do not mean that the request was
        // malformed, and are left as they are.
        _ => refusal,
    };
    *explained.metadata_mut() = metadata;
    explained
}

/// The error that ends a call when tonic could not read one of its requests.
pub(crate) fn unreadable_request(status: Status, max_request_bytes: u32) -> ServiceError {
    if is_oversize(&status) {
        return errors::too_large(max_request_bytes);
    }
    let kind = match status.code() {
        Code::Cancelled => ErrorKind::Cancelled,
        Code::InvalidArgument => ErrorKind::InvalidArgument,
        Code::Unimplemented => ErrorKind::Unimplemented,
        _ => ErrorKind::Internal,
    };
    errors::malformed_as(kind, status.message())
}

/// Whether `status` refuses a message over the size limit. tonic says so only in its wording, and
/// the Connect gateway says so by the reason.
fn is_oversize(status: &Status) -> bool {
    if let Some(info) = status.get_details_error_info() {
        return info.reason == errors::REQUEST_TOO_LARGE;
    }
    let message = status.message();
    message.contains("message length too large") || message.contains("exceeded while decompressing")
}

/// The frame that ends a gRPC response with `status`.
pub(super) fn trailers(status: &Status) -> Result<Frame<Bytes>, Status> {
    let mut trailers = HeaderMap::new();
    status.add_header(&mut trailers)?;
    Ok(Frame::trailers(trailers))
}
