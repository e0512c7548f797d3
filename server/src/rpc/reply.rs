//! Turning the server's results into tonic's responses.
//!
//! A handler applies `?` to each result, which turns a [`ServiceError`] into a [`Status`], and ends
//! with [`reply`] or [`reply_with_stream`].

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream::BoxStream};
use tonic::{Response, Status};

use crate::{errors::ServiceError, transport::ready_made::ReadyMade};

/// What the handler of a unary RPC returns.
pub(super) type Reply<T> = Result<Response<T>, Status>;

/// What the handler of a streaming RPC returns.
pub(super) type StreamReply<T> = Reply<BoxStream<'static, Result<T, Status>>>;

/// Answers a call with one message.
pub(super) fn reply<T>(message: T) -> Reply<T> {
    Ok(Response::new(message))
}

/// Answers a call with a stream of messages. An error in the stream ends the call with its status.
pub(super) fn reply_with_stream<T>(
    messages: impl Stream<Item = Result<T, ServiceError>> + Send + 'static,
) -> StreamReply<T> {
    reply(messages.err_into().boxed())
}

/// Answers a call with messages that are encoded already. `unused` is what the generated service
/// wants as a response, and is not sent.
pub(super) fn reply_with_encoded<T>(
    messages: impl Stream<Item = Result<Bytes, ServiceError>> + Send + 'static,
    unused: T,
) -> Reply<T> {
    let mut response = Response::new(unused);
    response.extensions_mut().insert(ReadyMade::new(messages));
    Ok(response)
}
