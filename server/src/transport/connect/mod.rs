//! The [Connect protocol](https://connectrpc.com/docs/protocol), as a gateway: each call becomes a
//! gRPC call to the same routes. So the key, the bounds, deadlines, logs and metrics are gRPC's own,
//! and a new RPC needs no code here.

mod codec;
mod error;
mod request;
mod response;

use codec::Codec;
pub(super) use error::refusal;
use http::{
    HeaderMap, HeaderValue, Method, Request, Response, StatusCode, Version,
    header::{ALLOW, CONTENT_ENCODING, CONTENT_TYPE},
};
use hyper::body::Incoming;
use request::Reader;
use rps_core::text::quoted;
use tonic::{Status, body::Body, service::Routes};
use tower::ServiceExt;

use crate::errors;

pub(super) fn is_rpc(path: &str) -> bool {
    path.starts_with("/rps.") && codec::method_at(path).is_some()
}

pub(super) async fn answer(
    content_type: &str,
    request: Request<Incoming>,
    routes: &Routes,
    limit: u32,
) -> Response<Body> {
    let Some(method) = codec::method_at(request.uri().path()) else {
        let path = request.uri().path();
        let cause = format!("there is no RPC at {}; try {}", quoted(path), codec::similar_path(path));
        return refusal(StatusCode::NOT_FOUND, &Status::unimplemented(cause));
    };
    if request.method() != Method::POST {
        let mut response = refusal(StatusCode::METHOD_NOT_ALLOWED, &errors::malformed("an RPC is called with POST"));
        response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
        return response;
    }
    if request.version() != Version::HTTP_2 && (method.is_client_streaming() || content_type == "application/grpc") {
        let cause = errors::malformed("gRPC and two-way streams need HTTP/2; over HTTP/1, use Connect and TakeSeat");
        return refusal(StatusCode::HTTP_VERSION_NOT_SUPPORTED, &cause);
    }
    let is_stream = method.is_server_streaming();
    let [json, binary] = [Codec::Json, Codec::Binary].map(|codec| codec.content_type(is_stream));
    let Some(codec) =
        [Codec::Json, Codec::Binary].into_iter().find(|codec| codec.content_type(is_stream) == content_type)
    else {
        let cause =
            format!("{} takes the content-type {json} or {binary}, not {}", method.name(), quoted(content_type));
        return refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, &errors::malformed(cause));
    };
    let (mut head, body) = request.into_parts();
    let grpc = match translate_headers(&mut head.headers, is_stream) {
        Ok(is_gzip) => {
            // It is read only once the call has been let in, and within the call's time.
            let body = Reader { method: method.clone(), codec, is_gzip, limit }.into_grpc(body);
            let Ok(response) = routes.clone().oneshot(Request::from_parts(head, body)).await;
            response
        }
        Err(refusal) => refusal.into_http(),
    };
    if is_stream {
        response::stream(grpc, method.output(), codec)
    } else {
        response::unary(grpc, method.output(), codec).await
    }
}

/// Returns whether the messages may be compressed.
fn translate_headers(headers: &mut HeaderMap, is_stream: bool) -> Result<bool, Status> {
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    headers.remove("grpc-encoding");
    if let Some(timeout) = headers.get("connect-timeout-ms") {
        let millis = timeout.to_str().ok().and_then(|millis| millis.parse::<u64>().ok());
        let timeout = millis.and_then(|millis| format!("{millis}m").parse().ok());
        headers.insert(
            "grpc-timeout",
            timeout.ok_or_else(|| errors::malformed("connect-timeout-ms must be a whole number"))?,
        );
    }
    let encoding = if is_stream { headers.get("connect-content-encoding") } else { headers.get(CONTENT_ENCODING) };
    match encoding.map(HeaderValue::as_bytes) {
        None | Some(b"identity") => Ok(false),
        Some(b"gzip") => Ok(true),
        Some(_) => Err(Status::unimplemented("a request may be compressed only with gzip")),
    }
}
