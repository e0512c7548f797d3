//! The library's one error type.

use std::{fmt::Display, time::Duration};

use rps_core::audit::Fault;
use tonic::Code;

/// Why a call failed. Text that came from a server is unchanged, so escape it before it goes to a
/// terminal.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An address, certificate, key, token or throw cannot be used. Nothing was sent.
    #[error("{0}")]
    Invalid(String),

    /// No connection could be made.
    #[error("cannot reach a server at {address} ({cause})")]
    #[non_exhaustive]
    Unreachable {
        /// The address that was tried.
        address: String,
        /// Whether it was tried with TLS.
        uses_tls: bool,
        /// The error that the system or the TLS library reported.
        cause: String,
    },

    /// Something accepted the connection, but has never answered as a gRPC server does.
    #[error("no answer from an rps server at {address} ({code:?}: {cause})")]
    #[non_exhaustive]
    NoAnswer {
        /// The address that was tried.
        address: String,
        /// The gRPC status code that stands for the failure.
        code: Code,
        /// The error that the system or the transport reported.
        cause: String,
    },

    /// A server that had answered is gone, and did not come back in time. A match against a bot
    /// that will not be recorded ends with its connection.
    #[error("the connection was lost (to {address}: {cause})")]
    #[non_exhaustive]
    ConnectionLost {
        /// The server's address.
        address: String,
        /// The error that the system or the transport reported.
        cause: String,
    },

    /// The server refused the call.
    #[error("{message}")]
    #[non_exhaustive]
    Refused {
        /// The gRPC status code.
        code: Code,
        /// A stable name to match on, such as `UNKNOWN_CODE`. It is empty if the refusal came from
        /// something other than the service, such as a proxy.
        reason: String,
        /// An explanation for people.
        message: String,
        /// How long the server asks the caller to wait before it tries again.
        retry_after: Option<Duration>,
    },

    /// The server broke a commitment or a rule.
    #[error("unfair play in {0}")]
    Unfair(#[from] Fault),

    /// The server sent something that the protocol does not allow.
    #[error("the server's answer makes no sense: {0}")]
    BadAnswer(String),

    /// A shared key or an account's token was not sent, because the connection has no TLS and leads
    /// to a public address. Begin the address with `https://`, or with `http://` to send it all the
    /// same.
    #[error("{address} is a public address, so no key or token is sent there without TLS")]
    #[non_exhaustive]
    NeedsTls {
        /// The server's address, as `HOST:PORT`.
        address: String,
    },
}

impl Error {
    pub(crate) fn bad_answer(cause: impl Display) -> Self {
        Self::BadAnswer(cause.to_string())
    }

    /// Returns the gRPC status code, if the error is the failure of a call or of its connection.
    pub(crate) fn code(&self) -> Option<Code> {
        match self {
            Self::Unreachable { .. } | Self::ConnectionLost { .. } => Some(Code::Unavailable),
            Self::NoAnswer { code, .. } | Self::Refused { code, .. } => Some(*code),
            Self::Invalid(_) | Self::Unfair(_) | Self::BadAnswer(_) | Self::NeedsTls { .. } => None,
        }
    }

    /// Returns the reason of a refusal, or an empty string for any other error.
    pub(crate) fn reason(&self) -> &str {
        match self {
            Self::Refused { reason, .. } => reason,
            _ => "",
        }
    }

    /// Whether the caller has used up one of the hourly budgets that a server gives its visitors.
    pub(crate) fn is_over_budget(&self) -> bool {
        self.reason() == "OVER_BUDGET"
    }

    /// Returns the server's retry hint, if it gave one.
    pub(crate) fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Refused { retry_after, .. } => *retry_after,
            _ => None,
        }
    }
}

impl From<rps_proto::InvalidEnum> for Error {
    fn from(error: rps_proto::InvalidEnum) -> Self {
        Self::bad_answer(error)
    }
}

/// Returns the text of the innermost error. The outer ones say little more than "transport error".
pub(super) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let mut innermost = error;
    while let Some(source) = innermost.source() {
        innermost = source;
    }
    innermost.to_string()
}
