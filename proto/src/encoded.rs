//! A response whose large part is encoded once, and then sent to many callers.

use prost::bytes::Bytes;

use crate::v1::Heartbeat;

/// What a server sends for `GetTournament` and `WatchTournament`. On the wire it is the same as
/// their declared responses, which are what clients read.
#[derive(Clone, PartialEq, prost::Message)]
pub struct EncodedTournamentResponse {
    /// An encoded `TournamentState`. It is empty in a heartbeat.
    #[prost(bytes = "bytes", tag = "1")]
    pub state: Bytes,
    /// Set in place of `state` on a stream on which nothing has happened for a while.
    #[prost(message, optional, tag = "2")]
    pub heartbeat: Option<Heartbeat>,
}
