//! The [Connect protocol](https://connectrpc.com/docs/protocol), as a gateway: each call becomes a
//! gRPC call to the same routes. So the shared key, the limits, deadlines, logs and metrics work as
//! they do for gRPC, and a new RPC needs no code here.

mod codec;
mod content_type;
mod descriptors;
pub(super) mod envelope;
mod error;
mod json;
mod request;
mod response;

use std::sync::Arc;

use codec::Codec;
pub(super) use content_type::ContentType;
pub(super) use error::refusal;
use http::{
    HeaderMap, HeaderValue, Method, Request, Response, StatusCode, Version,
    header::{ACCEPT_ENCODING, CONTENT_ENCODING},
};
use hyper::body::Incoming;
use prost_reflect::MethodDescriptor;
use request::Format;
use rps_core::text::quoted;
use tonic::{Status, body::Body, service::Routes};
use tower::ServiceExt;

use super::{call::Call, compression::header_lists, context::Transport};
use crate::errors::{self, ErrorKind, ServiceError};

/// Whether `path` is that of one of this API's RPCs, and so cannot be a file of the web page.
pub(super) fn is_rpc(path: &str) -> bool {
    // The prefix is tested first, so that serving the web page never loads the protobuf
    // descriptors.
    path.starts_with("/rps.") && descriptors::method_at(path).is_some()
}

/// Answers a Connect call by making the same call to the gRPC `routes`.
pub(super) async fn answer(
    content_type: Option<ContentType>,
    mut request: Request<Incoming>,
    routes: &Routes,
    transport: &Arc<Transport>,
) -> Response<Body> {
    let (method, codec) = match choose_method(content_type, &request) {
        Ok(chosen) => chosen,
        Err(NotConnect { http_status, error }) => {
            let status = Status::from(error);
            Call::log_refused(transport, &request, &status);
            return refusal(http_status, &status);
        }
    };
    let takes_gzip = header_lists(request.headers(), ACCEPT_ENCODING, "gzip");
    let max_bytes = transport.config.max_request_bytes;
    let grpc_response = match translate_headers(request.headers_mut(), &method, codec, max_bytes) {
        Ok(format) => {
            let grpc_request = request.map(|body| request::to_grpc(Body::new(body), format));
            let Ok(response) = routes.clone().oneshot(grpc_request).await;
            response
        }
        Err(error) => {
            let status = Status::from(error);
            Call::log_refused(transport, &request, &status);
            status.into_http()
        }
    };
    if method.is_server_streaming() {
        response::stream(grpc_response, method.output(), codec)
    } else {
        response::unary(grpc_response, method.output(), codec, takes_gzip).await
    }
}

/// Why a request is no Connect call at all. Such a request gets an HTTP status of its own, even at
/// the path of a stream, whose errors otherwise come with the status 200.
struct NotConnect {
    http_status: StatusCode,
    error: ServiceError,
}

/// The RPC that a request calls, and the codec of its messages.
///
/// A wrong HTTP method or content type has the code `unknown`. That is what a Connect client infers
/// from the HTTP statuses 405 and 415, and what the conformance suite expects.
fn choose_method<B>(
    content_type: Option<ContentType>,
    request: &Request<B>,
) -> Result<(MethodDescriptor, Codec), NotConnect> {
    let path = request.uri().path();
    let Some(method) = descriptors::method_at(path) else {
        let suggestion = descriptors::similar_path(path);
        let message = format!("there is no RPC at {}; try {suggestion}", quoted(path));
        return Err(NotConnect {
            http_status: StatusCode::NOT_FOUND,
            error: errors::unknown_rpc(message),
        });
    };
    if request.method() != Method::POST {
        return Err(NotConnect {
            http_status: StatusCode::METHOD_NOT_ALLOWED,
            error: errors::malformed_as(ErrorKind::Unknown, "an RPC is called with POST"),
        });
    }
    let needs_http2 = method.is_client_streaming() || content_type == Some(ContentType::Grpc);
    if needs_http2 && request.version() != Version::HTTP_2 {
        let cause = "gRPC and two-way streams need HTTP/2, from any proxy too (see docs/hosting.md); \
                     over HTTP/1, use Connect and TakeSeat";
        return Err(NotConnect {
            http_status: StatusCode::HTTP_VERSION_NOT_SUPPORTED,
            error: errors::malformed(cause),
        });
    }
    for codec in [Codec::Json, Codec::Binary] {
        if content_type == Some(content_type_for(&method, codec)) {
            return Ok((method, codec));
        }
    }
    let sent = content_type::media_type(request.headers());
    let mut cause = format!(
        "{} takes the content-type {} or {}, not {}",
        method.name(),
        content_type_for(&method, Codec::Json).name(),
        content_type_for(&method, Codec::Binary).name(),
        quoted(sent)
    );
    if sent.starts_with("application/grpc-web") {
        cause.push_str("; gRPC-Web is not served, so use Connect, as createConnectTransport does");
    }
    Err(NotConnect {
        http_status: StatusCode::UNSUPPORTED_MEDIA_TYPE,
        error: errors::malformed_as(ErrorKind::Unknown, cause),
    })
}

fn content_type_for(method: &MethodDescriptor, codec: Codec) -> ContentType {
    if method.is_server_streaming() {
        ContentType::ConnectStream(codec)
    } else {
        ContentType::ConnectUnary(codec)
    }
}

/// Rewrites a Connect request's headers as gRPC's, and returns the format that they give its body.
fn translate_headers(
    headers: &mut HeaderMap,
    method: &MethodDescriptor,
    codec: Codec,
    max_bytes: u32,
) -> Result<Format, ServiceError> {
    ContentType::Grpc.set(headers);
    // The gateway inflates messages itself, so tonic always gets them uncompressed.
    headers.remove("grpc-encoding");
    if let Some(timeout) = headers.get("connect-timeout-ms") {
        let timeout = to_grpc_timeout(timeout)
            .ok_or_else(|| errors::malformed("connect-timeout-ms must be a whole number"))?;
        headers.insert("grpc-timeout", timeout);
    }
    let encoding = if method.is_server_streaming() {
        headers.get("connect-content-encoding")
    } else {
        headers.get(CONTENT_ENCODING)
    };
    let is_gzip = match encoding.map(HeaderValue::as_bytes) {
        None | Some(b"identity") => false,
        Some(b"gzip") => true,
        Some(_) => {
            let cause = "a request may be compressed only with gzip";
            return Err(errors::malformed_as(ErrorKind::Unimplemented, cause));
        }
    };
    Ok(Format {
        method: method.clone(),
        codec,
        is_gzip,
        max_bytes,
    })
}

/// Connect's timeout is a number of milliseconds. gRPC's is the same with the unit `m` after it.
fn to_grpc_timeout(connect_timeout: &HeaderValue) -> Option<HeaderValue> {
    let millis: u64 = connect_timeout.to_str().ok()?.parse().ok()?;
    format!("{millis}m").parse().ok()
}

/// The gRPC body that a Connect body becomes, or None if there is no RPC at `path`.
#[cfg(fuzzing)]
pub(crate) fn to_grpc(
    path: &str,
    is_json: bool,
    is_gzip: bool,
    max_bytes: u32,
    body: Body,
) -> Option<Body> {
    let format = Format {
        method: descriptors::method_at(path)?,
        codec: if is_json { Codec::Json } else { Codec::Binary },
        is_gzip,
        max_bytes,
    };
    Some(request::to_grpc(body, format))
}
