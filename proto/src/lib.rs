//! The `rps.v1` gRPC API: messages, client and server stubs, and conversions to and from
//! `rps-core`.
//!
//! [`v1::game_service_client::GameServiceClient`] calls a server, and
//! [`v1::game_service_server::GameService`] is the trait that a server implements.

mod codec;
mod play_match;
mod rules;

pub use rules::InvalidEnum;

/// The generated code of package `rps.v1`.
#[allow(
    missing_docs,
    clippy::doc_lazy_continuation,
    clippy::large_enum_variant
)]
pub mod v1 {
    tonic::include_proto!("rps.v1");
}

/// The API and its imports as an encoded `FileDescriptorSet`, for server reflection.
pub const FILE_DESCRIPTOR_SET: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The name of every RPC, such as `PlayMatch`, for the server's metrics.
#[doc(hidden)]
pub const METHODS: &[&str] = include!(concat!(env!("OUT_DIR"), "/methods.rs"));

/// The metadata key that the token of a signed-in player's account travels in.
pub const PLAYER_TOKEN_KEY: &str = "rps-player-token";

/// Converts a duration for use in a message. One that is too long for protobuf is cut to the
/// longest that protobuf allows.
pub fn duration(duration: std::time::Duration) -> prost_types::Duration {
    /// The limit of `google.protobuf.Duration`, which is 10,000 years.
    const MAX_SECONDS: u64 = 315_576_000_000;
    prost_types::Duration {
        seconds: duration.as_secs().min(MAX_SECONDS) as i64,
        nanos: duration.subsec_nanos() as i32,
    }
}

/// A status code as gRPC spells it, such as `RESOURCE_EXHAUSTED`.
pub fn code_name(code: tonic::Code) -> &'static str {
    use tonic::Code;
    match code {
        Code::Ok => "OK",
        Code::Cancelled => "CANCELLED",
        Code::Unknown => "UNKNOWN",
        Code::InvalidArgument => "INVALID_ARGUMENT",
        Code::DeadlineExceeded => "DEADLINE_EXCEEDED",
        Code::NotFound => "NOT_FOUND",
        Code::AlreadyExists => "ALREADY_EXISTS",
        Code::PermissionDenied => "PERMISSION_DENIED",
        Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Code::FailedPrecondition => "FAILED_PRECONDITION",
        Code::Aborted => "ABORTED",
        Code::OutOfRange => "OUT_OF_RANGE",
        Code::Unimplemented => "UNIMPLEMENTED",
        Code::Internal => "INTERNAL",
        Code::Unavailable => "UNAVAILABLE",
        Code::DataLoss => "DATA_LOSS",
        Code::Unauthenticated => "UNAUTHENTICATED",
    }
}
