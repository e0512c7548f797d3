//! Responses whose messages are encoded beforehand, so that many callers can be sent the same bytes.
//!
//! tonic copies each message into a buffer of the call's own, and keeps that buffer at its largest
//! size until the call ends. For a tournament's audience, that would be a view for each spectator.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use http::Response;
use http_body::Frame;
use http_body_util::StreamBody;
use prost::Message;
use tonic::{Status, body::Body};

use super::{connect::envelope, status::trailers};
use crate::{errors::ServiceError, lock::locked};

/// Encodes a message as gRPC sends it, for [`ReadyMade::new`].
pub(crate) fn encode(message: &impl Message) -> Bytes {
    envelope::wrap(envelope::PLAIN, &message.encode_to_vec())
}

/// An extension of a response, whose messages are sent in place of the response's own.
#[derive(Clone)]
pub(crate) struct ReadyMade(Arc<Mutex<Option<Body>>>);

impl ReadyMade {
    pub(crate) fn new(
        messages: impl Stream<Item = Result<Bytes, ServiceError>> + Send + 'static,
    ) -> Self {
        let frames = messages.map(|message| match message {
            Ok(bytes) => Ok(Frame::data(bytes)),
            Err(error) => trailers(&error.into()),
        });
        let success = stream::once(async { trailers(&Status::ok("")) });
        let body = Body::new(StreamBody::new(frames.chain(success)));
        Self(Arc::new(Mutex::new(Some(body))))
    }

    /// Gives `response` the body that is in its extensions, if there is one.
    pub(super) fn swap_into(response: &mut Response<Body>) {
        if let Some(Self(body)) = response.extensions_mut().remove()
            && let Some(body) = locked(&body).take()
        {
            *response.body_mut() = body;
        }
    }
}
