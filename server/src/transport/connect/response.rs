//! Turning a gRPC response into a Connect response.
//!
//! gRPC sends its status in trailers, or in the headers if the call was refused at once. Connect
//! has no trailers: a unary call's status becomes the HTTP status, and a stream's becomes a last
//! envelope.

use bytes::Bytes;
use futures_util::stream;
use http::{HeaderMap, HeaderValue, Response, header::CONTENT_ENCODING};
use http_body::Frame;
use http_body_util::{BodyExt, Full, StreamBody};
use prost_reflect::MessageDescriptor;
use serde_json::json;
use tokio::task::yield_now;
use tonic::{Code, Status, body::Body};

use super::{
    codec::Codec,
    content_type::ContentType,
    envelope, error,
    json::{self, LargeResponse},
};
use crate::errors::{self, ServiceError};

/// Converting messages to JSON is slow, so a streaming response lets other calls run each time that
/// it has converted this many bytes. A stream that is not read holds no more than that.
const JSON_BYTES_PER_TURN: usize = 4 * 1024;

/// The response to a unary call, whose one message is of the type `output`.
pub(super) async fn unary(
    grpc: Response<Body>,
    output: MessageDescriptor,
    codec: Codec,
    takes_gzip: bool,
) -> Response<Body> {
    let protobuf = only_message(grpc).await;
    let written = protobuf.and_then(|protobuf| Ok(write(protobuf, &output, codec, takes_gzip)?));
    written.unwrap_or_else(|status| error::refusal(error::http_status(status.code()), &status))
}

/// The response that holds `protobuf` in the caller's codec. Large JSON is compressed if the caller
/// `takes_gzip`, which makes a tournament's view about a tenth of the size.
fn write(
    protobuf: Bytes,
    output: &MessageDescriptor,
    codec: Codec,
    takes_gzip: bool,
) -> Result<Response<Body>, ServiceError> {
    let response_of = |body| ContentType::ConnectUnary(codec).response(Body::new(Full::new(body)));
    if !takes_gzip || codec == Codec::Binary || protobuf.len() < json::LARGE_BYTES {
        return Ok(response_of(codec.write(output, protobuf)?));
    }
    let mut response = response_of(LargeResponse::of(output, protobuf)?.gzipped_json());
    let gzip = HeaderValue::from_static("gzip");
    response.headers_mut().insert(CONTENT_ENCODING, gzip);
    Ok(response)
}

/// Reads a unary gRPC response to its end, and returns its one message. Fails with the call's
/// status if that is not OK.
async fn only_message(grpc: Response<Body>) -> Result<Bytes, Status> {
    check_status(grpc.headers())?;
    let body = grpc.into_body().collect().await?;
    if let Some(trailers) = body.trailers() {
        check_status(trailers)?;
    }
    Ok(envelope::take_message(&mut body.to_bytes()).unwrap_or_default())
}

/// Fails if these headers or trailers hold a gRPC status other than OK.
fn check_status(headers: &HeaderMap) -> Result<(), Status> {
    match Status::from_header_map(headers) {
        Some(status) if status.code() != Code::Ok => Err(status),
        _ => Ok(()),
    }
}

/// The response to a streaming call, whose messages are of the type `output`.
pub(super) fn stream(
    grpc: Response<Body>,
    output: MessageDescriptor,
    codec: Codec,
) -> Response<Body> {
    let (head, body) = grpc.into_parts();
    let converter = StreamConverter {
        refusal: Status::from_header_map(&head.headers),
        body,
        unconverted: Bytes::new(),
        output,
        codec,
    };
    // The state of this `unfold` becomes None once the envelope with the call's final status has
    // been made, which ends the response's body.
    let frames = stream::unfold(Some(converter), async |converter| {
        let mut converter = converter?;
        let (envelopes, converter) = match converter.next_envelopes().await {
            Ok(envelopes) => (envelopes, Some(converter)),
            Err(status) => (last_envelope(&status), None),
        };
        Some((Ok::<_, Status>(Frame::data(envelopes)), converter))
    });
    let body = Body::new(StreamBody::new(frames));
    let mut response = ContentType::ConnectStream(codec).response(body);
    // Without `x-accel-buffering: no`, an nginx proxy would hold the stream's messages back until
    // its buffer is full, and players would see their rounds late.
    let headers = response.headers_mut();
    headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
    // The extensions carry the call's deadline to the code that watches for stalled streams.
    *response.extensions_mut() = head.extensions;
    response
}

/// Converts the messages of a gRPC stream to the caller's codec.
struct StreamConverter {
    /// The status in the gRPC headers, if the call was refused before it had a body.
    refusal: Option<Status>,
    body: Body,
    /// The part of the last gRPC frame that has not been written as JSON yet.
    unconverted: Bytes,
    output: MessageDescriptor,
    codec: Codec,
}

impl StreamConverter {
    /// The next envelopes to send. When there are no more, the error is the status that ended the
    /// stream, even if that is OK.
    async fn next_envelopes(&mut self) -> Result<Bytes, Status> {
        if let Some(refusal) = self.refusal.take() {
            return Err(refusal);
        }
        // gRPC's envelopes of protobuf are already what a binary caller expects.
        if self.codec == Codec::Binary {
            return self.next_grpc_frame().await;
        }
        if self.unconverted.is_empty() {
            self.unconverted = self.next_grpc_frame().await?;
        } else {
            yield_now().await;
        }
        // tonic puts only whole messages in a frame, so no message is split between two frames.
        let mut envelopes = Vec::new();
        while envelopes.len() < JSON_BYTES_PER_TURN
            && let Some(protobuf) = envelope::take_message(&mut self.unconverted)
        {
            let json = self.codec.write(&self.output, protobuf)?;
            envelopes.extend_from_slice(&envelope::wrap(envelope::PLAIN, &json));
        }
        Ok(envelopes.into())
    }

    /// The data in the gRPC body's next frame. When the frame is the trailers, the error is their
    /// status.
    async fn next_grpc_frame(&mut self) -> Result<Bytes, Status> {
        let no_status = || Status::from(errors::unwritable_response("the stream has no status"));
        let frame = self.body.frame().await.ok_or_else(no_status)??;
        frame.into_data().map_err(|frame| {
            let status = frame.trailers_ref().and_then(Status::from_header_map);
            status.unwrap_or_else(no_status)
        })
    }
}

/// The envelope that ends a Connect stream. It is JSON whatever the stream's codec.
fn last_envelope(status: &Status) -> Bytes {
    let end = match status.code() {
        Code::Ok => json!({}),
        _ => json!({ "error": error::to_json(status) }),
    };
    envelope::wrap(envelope::END_OF_STREAM, end.to_string().as_bytes())
}
