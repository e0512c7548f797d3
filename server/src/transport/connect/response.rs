//! A gRPC response as Connect's.

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{HeaderMap, HeaderValue, Response};
use http_body::Frame;
use http_body_util::{BodyExt, Full, StreamBody};
use prost_reflect::MessageDescriptor;
use serde_json::json;
use tonic::{Code, Status, body::Body};

use super::{
    codec::{self, Codec, PREFIX_BYTES, with_type},
    error,
};

const END_OF_STREAM: u8 = 2;

fn check(headers: &HeaderMap) -> Result<(), Status> {
    Status::from_header_map(headers).filter(|status| status.code() != Code::Ok).map_or(Ok(()), Err)
}

pub(super) async fn unary(grpc: Response<Body>, output: MessageDescriptor, codec: Codec) -> Response<Body> {
    let (head, body) = grpc.into_parts();
    let answer = async {
        check(&head.headers)?;
        let body = body.collect().await?;
        body.trailers().map_or(Ok(()), check)?;
        let mut bytes = body.to_bytes();
        codec.write(&output, bytes.split_off(PREFIX_BYTES.min(bytes.len())))
    };
    match answer.await {
        Ok(message) => with_type(Body::new(Full::new(message)), codec.content_type(false)),
        Err(status) => error::refusal(error::http_status(status.code()), &status),
    }
}

pub(super) fn stream(grpc: Response<Body>, output: MessageDescriptor, codec: Codec) -> Response<Body> {
    let (head, body) = grpc.into_parts();
    let frames = stream::unfold(Some((body, Status::from_header_map(&head.headers))), move |state| {
        let output = output.clone();
        async move {
            let (mut body, refusal) = state?;
            let next =
                if let Some(refusal) = refusal { Err(refusal) } else { next_messages(&mut body, &output, codec).await };
            Some(match next {
                Ok(envelopes) => (envelopes, Some((body, None))),
                Err(status) => {
                    let end =
                        if status.code() == Code::Ok { json!({}) } else { json!({ "error": error::to_json(&status) }) };
                    (codec::envelope(END_OF_STREAM, end.to_string().as_bytes()), None)
                }
            })
        }
    });
    let body = StreamBody::new(frames.map(|bytes| Ok::<_, Status>(Frame::data(bytes))));
    let mut response = with_type(Body::new(body), codec.content_type(true));
    // nginx would otherwise hold a round back until its buffer is full.
    response.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
    *response.extensions_mut() = head.extensions;
    response
}

/// The error is the status that ends the stream, which may be OK.
async fn next_messages(body: &mut Body, output: &MessageDescriptor, codec: Codec) -> Result<Bytes, Status> {
    let frame = body.frame().await.transpose()?.map(Frame::into_data);
    let mut data = match frame {
        Some(Ok(data)) if codec == Codec::Binary => return Ok(data),
        Some(Ok(data)) => data,
        end => {
            let trailers = end.and_then(|end| end.err()?.into_trailers().ok()).unwrap_or_default();
            return Err(
                Status::from_header_map(&trailers).unwrap_or_else(|| Status::internal("the stream has no status"))
            );
        }
    };
    // tonic puts only whole messages in a frame.
    let mut envelopes = Vec::new();
    while let Some((_, length)) = codec::prefix(&data) {
        let message = data.split_to(PREFIX_BYTES + length).split_off(PREFIX_BYTES);
        envelopes.extend_from_slice(&codec::envelope(0, &codec.write(output, message)?));
    }
    Ok(envelopes.into())
}
